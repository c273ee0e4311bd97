"""Runs whose verdicts are preferences between two answers, and what cannot be done with them."""

from collections.abc import Iterable, Sequence

from judges.advice import Command
from judges.errors import InputError
from judges.runs.run import Run

UNNAMED_BASELINE = "its baseline"


def baseline_of(run: Run) -> str | None:
    return run.judge.baseline if run.judge else None


def refuse_preferences(runs: Iterable[Run]) -> None:
    """For whatever judges or labels one answer by itself."""
    for run in filter(baseline_of, runs):
        raise InputError(
            "holds preferences between two answers, and this needs a verdict on one answer by itself.",
            file=run.location,
            fix=f"show, compare and rank give the win rate: {Command('show').plus(run.location)}",
        )


def check_baselines(runs: Sequence[Run]) -> None:
    """A win rate stands only beside one against the same baseline."""
    judged = [(run, run.judge) for run in runs if run.judge and run.items]
    for (a, first), (b, second) in ((one, other) for one in judged for other in judged):
        named = {first.baseline, second.baseline} - {UNNAMED_BASELINE}
        if first.baseline and (len(named) > 1 or None in named):
            other = f"is against {second.baseline}" if second.baseline else "judges each answer by itself"
            raise InputError(
                f"holds preferences against {first.baseline}, while {b.name} {other}.",
                file=a.location,
                fix="Give runs that were set against one baseline.",
            )
