"""`judges verify`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from judges.errors import InputError
from judges.frozen import LOCK
from judges.frozen.lock import resolve_conflicts
from judges.rescoring import Drift, LiveCheck, verify_lock, verify_run
from judges.runs import Run
from judges_app.cli.calling import Calling
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Output
from judges_app.cli.reading import Reading
from judges_app.render.terminal import tell
from judges_app.views.verification import lock_page, run_page


@with_groups
def command(
    reading: Reading,
    calling: Calling,
    output: Output,
    path: Annotated[Path | None, Argument(metavar="RUN", help="A rescored run.", show_default=False)] = None,
    live: Annotated[int | None, Option(metavar="N", min=1, help="Also ask the judge again about N items.")] = None,
    max_drift: Annotated[
        float,
        Option(
            metavar="PERCENT",
            min=0,
            max=100,
            help="The percentage of those verdicts that may change before --live fails.",
        ),
    ] = 0,
    resolve: Annotated[
        bool, Option("--resolve", help="Mend a merge conflict in the lock, keeping both sides.")
    ] = False,
) -> None:
    """Check the hashes in judges.lock, or recompute a rescored run from its raw replies."""
    if live and not path:
        raise InputError("--live goes with a run, and none is given.", fix="Name the file that judges rescore wrote.")
    if resolve and path:
        raise InputError("--resolve mends judges.lock, and takes no run.", fix="Run: judges verify --resolve")
    if calling.batch:
        raise InputError("--live asks directly, not in a batch.", fix="Leave out --batch.")
    if path is None:
        if resolve and LOCK.exists():
            for renumbered in resolve_conflicts():
                tell(renumbered)
        result = verify_lock()
        output.emit(result, lock_page(result))
    else:
        run = reading.load(path)
        # Only the whole file can be shown to be intact. Options that pick items choose what --live asks about.
        result = verify_run(run.whole)
        if live and result.ok:
            result.live = _ask_again(run, live, max_drift / 100, calling, output)
        output.emit(result, run_page(result))
    if not result.ok:
        raise Exit(1)
    if result.live and result.live.failures:
        raise Exit(3)


def _ask_again(run: Run, number: int, allowed: float, calling: Calling, output: Output) -> Drift:
    check = LiveCheck(run, number)
    if calling.dry_run:
        calling.stop_with(check.plan(calling.settings), output)
    with calling.watched("Asking again") as settings:
        return check.run(settings, allowed=allowed)
