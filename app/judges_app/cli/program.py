"""Builds the program, and turns errors into messages and exit statuses."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, TextIO, cast

import typer

from judges.loops import Activity, usable_cores, working
from judges_app.cli.groups import StrictCommand

if TYPE_CHECKING:
    from judges.advice import Question
    from judges_app.render.progress import ProgressBar

_SYSTEM_OR_JUDGE = "Did the system change, or the judge?"
_FROZEN = "What is the score under a judge that cannot change?"
_PEOPLE = "What would people say?"
_BETTER = "Can the judge be made better?"

COMMANDS = {
    "demo": (_SYSTEM_OR_JUDGE, "See an example on bundled runs, with no API key and no network."),
    "show": (_SYSTEM_OR_JUDGE, "Score a run per category, and say how it was read."),
    "compare": (_SYSTEM_OR_JUDGE, "Compare two runs, and tell whether the system or the judge made the gap."),
    "rank": (_SYSTEM_OR_JUDGE, "Rank many systems under one judge."),
    "pair": (_SYSTEM_OR_JUDGE, "Set runs' answers side by side, to ask which is better."),
    "map": (_SYSTEM_OR_JUDGE, "Show how a file's columns are read, and remember how to read them."),
    "export": (_SYSTEM_OR_JUDGE, "Write a run with one row per item."),
    "freeze": (_FROZEN, "Freeze a prompt, a model and its parameters as a judge."),
    "list": (_FROZEN, "List prompts and judges, show one, or diff two."),
    "rescore": (_FROZEN, "Judge a run's answers again under a frozen judge."),
    "verify": (_FROZEN, "Check that frozen judges are unchanged, or recompute a rescored run."),
    "stress": (_FROZEN, "Try a judge on planted answers whose verdict is known."),
    "review": (_PEOPLE, "Open the review queue in a browser."),
    "labels": (_PEOPLE, "Move labels in and out, and invite raters."),
    "audit": (_PEOPLE, "Score judges against people, and correct the score."),
    "tune": (_BETTER, "Improve a judge from people's labels, and prove the gain."),
}


def _version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        typer.echo(f"judges {metadata.version('judges-audit')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Tells you whether a score from an LLM judge can be trusted. Start with: judges demo"""


def build(loaded: Collection[str] = COMMANDS) -> typer.Typer:
    """The program. Commands outside `loaded` are only listed, so that each pays for its own imports alone."""
    program = typer.Typer(
        name="judges",
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, (question, summary) in COMMANDS.items():
        command = import_module(f"judges_app.cli.commands.{name}").command if name in loaded else lambda: None
        if isinstance(command, typer.Typer):
            for inner in command.registered_commands:
                inner.cls = StrictCommand
            program.add_typer(command, name=name, short_help=summary, rich_help_panel=question)
        else:
            program.command(name, cls=StrictCommand, short_help=summary, rich_help_panel=question)(command)
    return program


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs one command and exits: 0 done, 1 a check failed, 2 bad input, 3 some calls gave no verdict."""
    activity, bar = Activity(), None
    if arguments is None:
        arguments = sys.argv[1:]
        # The process is our own, so it may be forked.
        activity.processes = usable_cores()
        # Runs are many small objects that live to the end; sweeping them again and again finds nothing.
        gc.set_threshold(200_000, 50, 100)
        atexit.register(gc.freeze)
        if sys.stderr and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            from judges_app.render.progress import ProgressBar

            bar = ProgressBar(cast(TextIO, _Stream(sys.stderr)), activity)
    out, err = _Stream(sys.stdout, bar, ends_bar=True), _Stream(sys.stderr, bar)
    with redirect_stdout(out), redirect_stderr(err), working(activity), bar.shown() if bar else nullcontext():
        try:
            _run(arguments)
        except SystemExit:
            out.flush()
            if out.failure is None:
                raise
            err.write(f"Error: the output cannot be written: {out.failure}.\n")
            sys.exit(2)


class _Stream:
    """An output stream that survives a closed pipe, so that the command finishes and exits with its own status."""

    def __init__(self, stream: TextIO | None, bar: "ProgressBar | None" = None, *, ends_bar: bool = False) -> None:
        """`ends_bar` is for the results: after them the work is done, and a pager may have the terminal."""
        self._stream, self._bar, self._ends_bar = stream or io.StringIO(), bar, ends_bar
        self.failure: str | None = None
        """Why output that someone wanted was lost, as on a full disk."""
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        if self._bar and self._ends_bar and text:
            self._bar.end()
        with self._bar.giving_way(text) if self._bar and text else nullcontext(), self._guarded():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._guarded():
            self._stream.flush()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Windows reports a closed pipe as an invalid argument.
            if error.errno not in (errno.EPIPE, errno.EBADF, errno.EINVAL):
                self.failure = error.strerror
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())


def _run(arguments: Sequence[str]) -> None:
    try:
        words = [word for word in arguments if not word.startswith("-")]
        program = build(loaded=words[:1])
        program(list(arguments), prog_name="judges")
    except Exception as error:
        from judges.advice import QuestionError
        from judges.errors import JudgesError
        from judges_app.render.terminal import tell

        if not isinstance(error, JudgesError):
            raise
        if isinstance(error, QuestionError):
            _ask(error.question, arguments)
        else:
            tell(f"Error: {error}")
        sys.exit(2)


def _ask(question: "Question", arguments: Sequence[str]) -> None:
    from judges.advice import Command
    from judges_app.render.terminal import draw, tell
    from judges_app.views.page import Page
    from judges_app.views.question import question_blocks

    name, *words = arguments
    tell(f"Error: {', '.join(filter(None, (question.file, question.place)))}: {question.cause}\n")
    draw(Page("Question", question_blocks(question, Command(name).plus(*words))), stderr=True)
