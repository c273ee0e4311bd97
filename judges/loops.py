"""Long loops over items, which a program may watch, and may let use every core.

Both are off unless a caller turns them on, and then only in its own thread: a library must not fork a process
that it does not own.
"""

import io
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from judges.errors import JudgesError

T = TypeVar("T")
R = TypeVar("R")

_TRIAL_SECONDS = 0.02
"""The first items are timed for this long, to tell how many processes the rest are worth."""
_SHARE_SECONDS = 0.1
"""Less work than this does not repay a fork."""
_MOST_PROCESSES = 8
_PARTS_A_PROCESS = 32
_MOST_A_FORK = 30_000
"""A forked worker copies the memory of each object that it reads, so a long loop starts new workers now and then."""


@dataclass
class Activity:
    """What is being done now, for another thread to read."""

    processes: int = 1
    title: str = ""
    done: int = 0
    total: int | None = None
    """How many things there are to do, where that is known."""


_activity: ContextVar[Activity | None] = ContextVar("activity", default=None)
_work: Callable[[int], Any]
"""Set in a worker alone: what gives the result for the item at an index."""


def usable_cores() -> int:
    """Only Linux forks safely, and a process that starts afresh costs more than it saves."""
    if sys.platform == "linux":
        return min(_MOST_PROCESSES, len(os.sched_getaffinity(0)))
    return 1


@contextmanager
def working(activity: Activity) -> Iterator[None]:
    token = _activity.set(activity)
    try:
        yield
    finally:
        _activity.reset(token)


@contextmanager
def step(title: str) -> Iterator[Activity]:
    activity = _activity.get() or Activity()
    before = activity.title, activity.done, activity.total
    activity.title, activity.done, activity.total = title, 0, None
    try:
        yield activity
    finally:
        activity.title, activity.done, activity.total = before


def each(function: Callable[[T], R], items: Sequence[T], title: str) -> list[R]:
    """The function's result for each item, in order. It must change nothing, and its results must pickle."""
    with in_background(function, items, title) as results:
        return results


@contextmanager
def in_background(function: Callable[[T], R], items: Sequence[T], title: str) -> Iterator[list[R]]:
    """As `each`, but any workers run while the block does. The list is complete once the block has ended."""
    results: list[R] = []
    # A loop inside this one would fork again, and hide this one's progress.
    with step(title) as activity, working(Activity()):
        activity.total = len(items)
        started = time.thread_time()
        for item in items:
            results.append(function(item))
            spent = time.thread_time() - started
            if spent > _TRIAL_SECONDS:
                break
        rest = range(len(results), len(items))
        parts = [rest[first : first + _MOST_A_FORK] for first in range(0, len(rest), _MOST_A_FORK)]
        # Beside the workers of a long loop, the block would copy the pages of all its items.
        overlaps = len(parts) == 1
        if not overlaps:
            yield results
        for part in parts:
            expected_seconds = spent / rest.start * len(part)
            processes = min(activity.processes, len(part), int(expected_seconds / _SHARE_SECONDS))
            with _mapped(lambda index: function(items[index]), part, processes) as found:
                if overlaps:
                    yield results
                for result in found:
                    results.append(result)
                    activity.done = len(results)


@contextmanager
def _mapped(work: Callable[[int], R], indices: range, processes: int) -> Iterator[Iterator[R]]:
    if processes < 2:
        yield map(work, indices)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    # A forked worker inherits the work and its items, so only indices and results are pickled.
    pool = ProcessPoolExecutor(processes, get_context("fork"), initializer=_start_worker, initargs=(work,))
    try:
        yield pool.map(_do_work, indices, chunksize=max(1, len(indices) // (processes * _PARTS_A_PROCESS)))
    except BrokenProcessPool:
        fix = "Memory may have run out. One process needs less: put taskset -c 0 before the command."
        raise JudgesError("a worker process was killed.", fix=fix) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[int], Any]) -> None:
    global _work
    _work = work
    # Ctrl-C reaches every process of the command, and the parent answers it for all.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Another thread of the parent may have held these streams' locks at the fork.
    sys.stdout = sys.stderr = io.StringIO()
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _do_work(index: int) -> Any:
    return _work(index)
