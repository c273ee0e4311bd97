"""The check of a score against the least that its owner accepts."""

from collections.abc import Iterator

from judges.errors import InputError
from judges.findings import Finding
from judges.runs import Run
from judges.runs.axes import axis_names, unknown_direction
from judges.runs.preferences import lacks_score
from judges.scoring.tally import Tally
from judges.wording import percent, shell_words


def below_minimum(run: Run, merits: Tally, minimum: float | None) -> Iterator[Finding]:
    """`minimum` is as the score is printed, so on an axis where lower is better it is the highest that passes."""
    if minimum is None:
        return
    if not 0 <= minimum <= 1:
        raise InputError(f"a minimum score of {minimum:g} is not a fraction.", fix="For 80%, give 0.8.")
    if run.axis and not run.axis.better:
        raise unknown_direction([run.axis.name], "so a minimum could be either end of it")
    if merits.score is None or (run.axis and run.axis.is_scale_guessed):
        raise _no_score(run)
    turned = run.axis.turned if run.axis else float
    limit = f"below the minimum of {percent(minimum)}"
    if run.axis and run.axis.better == "lower":
        limit = f"above the limit of {percent(minimum)}, and lower is better"
    least = turned(minimum) - 1e-9
    score = percent(turned(merits.score))
    lowest = min(merits.bounds or [merits.score]) * merits.items / (merits.items + run.taken_out or 1)
    if merits.score < least:
        yield Finding(code="below-minimum", message=f"The score is {score}, which is {limit}.")
    elif run.items and lowest < least:
        worst = percent(turned(lowest))
        message = f"The score is {score}, but if the items with no verdict fail it is {worst}, which is {limit}."
        yield Finding(code="below-minimum", message=message)


def _no_score(run: Run) -> InputError:
    fix = "Judge it first, with --judge."
    if run.axis and run.axis.is_scale_guessed:
        fix = f"Declare the scale of {run.axis.name} in judges.toml."
    elif lacks_score(run):
        fix = "A win rate is between two systems. Give a file that holds only their pairs."
    elif not run.axis and (axes := axis_names([run])):
        fix = f"Say which axis is meant, as with {shell_words('--axis', axes[0])}."
    return InputError("has no score to check against --min-score.", file=run.location, fix=fix)
