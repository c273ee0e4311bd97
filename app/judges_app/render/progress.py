"""Shows how far a command has come, on the standard error: as a bar on a terminal, and as lines in a log."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from rich.console import Console
from rich.live import Live
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Column

from judges.loops import Activity, step
from judges_app.render.terminal import tell, visible

_QUIET_SECONDS = 1.0
"""A command that is done sooner shows no bar."""
_SECONDS_BETWEEN_LINES = 30


class ProgressBar:
    """One line that follows the activity, and leaves nothing behind."""

    def __init__(self, terminal: TextIO, activity: Activity) -> None:
        self._activity = activity
        self._row = Progress(
            TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, max_width=40)),
            BarColumn(bar_width=20),
            TaskProgressColumn("{task.completed:,} of {task.total:,}"),
            TimeRemainingColumn(),
            disable=True,  # The live display below draws it.
        )
        self._task = self._row.add_task("")
        self._step: tuple[str, int | None] | None = None
        self._live = Live(
            console=Console(file=terminal),
            get_renderable=self._updated_row,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._timer = threading.Timer(_QUIET_SECONDS, self._appear)
        self._lock = threading.RLock()
        self._is_due = False

    @contextmanager
    def shown(self) -> Iterator[None]:
        self._timer.start()
        try:
            yield
        finally:
            self.end()

    def end(self) -> None:
        self._timer.cancel()
        self._timer.join()
        with self._lock:
            self._is_due = False
            self._live.stop()

    @contextmanager
    def giving_way(self, text: str) -> Iterator[None]:
        """Held while other text is written. The bar comes back below it, once its line is complete."""
        with self._lock:
            self._live.stop()
            yield
            if self._is_due and text.endswith("\n"):
                self._live.start()

    def _appear(self) -> None:
        with self._lock:
            self._is_due = True
            self._live.start(refresh=True)

    def _updated_row(self) -> Progress:
        title, total = self._activity.title or "Working", self._activity.total
        if (title, total) != self._step:
            self._step = title, total
            self._row.remove_task(self._task)
            self._task = self._row.add_task(visible(" ".join(title.split())), total=total)
        self._row.update(self._task, completed=self._activity.done)
        return self._row


@contextmanager
def counting_calls(title: str) -> Iterator[Callable[[int, int], None]]:
    """Gives what to tell how many calls to a model are done, and of how many. A log gets a line now and then."""
    last_line = time.monotonic()
    with step(title) as activity:

        def advance(done: int, total: int) -> None:
            nonlocal last_line
            activity.done, activity.total = done, total
            if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES and not sys.stderr.isatty():
                last_line = time.monotonic()
                tell(f"{title}: {done:,} of {total:,} calls")

        yield advance
