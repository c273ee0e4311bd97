"""An audit's tables of agreement."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from adjudication.auditing import Agreement, Audit
from adjudication.auditing.results import JudgePair
from judges.result import Interval
from judges.wording import (
    MISSING,
    decimal,
    decimal_range,
    listing,
    percent,
    percent_range,
    points,
    points_range,
    whole,
    with_interval,
)
from judges_app.views.audit_sentences import replacements
from judges_app.views.page import Grid

_UNDEFINED = "undefined"
_INTERVALS = "With each figure is its 95% interval."


class _Column(NamedTuple):
    heading: str
    value: Callable[[float], str]
    interval: Callable[[Interval | None], str]


def _share(heading: str) -> _Column:
    return _Column(heading, percent, lambda interval: percent_range(interval, 0))


def _ratio(heading: str) -> _Column:
    return _Column(heading, decimal, decimal_range)


_AGREEMENT = {"agreement": _share("agree"), "kappa": _ratio("kappa")}
_ERRORS = {"false_accept": _share("false accept"), "false_reject": _share("false reject")}
_MISSED = {"missed": _share("preferences missed")}
_LENIENCY = {"leniency": _Column("leniency", points, lambda interval: points_range(interval, 0))}


def judges_tables(title: str, judges: Mapping[str, Agreement], *, graded: bool) -> Iterator[Grid]:
    # On a scale, the order of the grades says more than a second measure of passes.
    others = {"spearman": _ratio("Spearman")} if graded else {"alpha": _ratio("alpha"), "ac1": _ratio("AC1")}
    legend = f"{_INTERVALS} Kappa is agreement beyond chance: 0 is none, and 1 is perfect."
    if graded:
        legend += " Spearman says how alike the two sides order the answers, on the same scale."
    else:
        legend += " Alpha and AC1 measure the same thing in other ways."
    yield _table(title, "judge", judges, _AGREEMENT | others, legend)
    if _are_of_pairs(judges):
        legend = "A preference is missed if the label is for one answer, and the judge chose the other or a tie."
        yield _table("Their errors", "judge", judges, _MISSED, legend)
        return
    legend = (
        "False accepts are the share of the wrong answers that the judge passes. False rejects are the share of the "
        "right answers that it fails."
    )
    yield _table("Their errors", "judge", judges, _ERRORS, legend)


def _are_of_pairs(parts: Mapping[str, Agreement]) -> bool:
    return any(part.choices for part in parts.values())


def agreement_table(title: str, heading: str, parts: Mapping[str, Agreement], *, leniency: bool = True) -> Grid:
    """Without `leniency` where the table of scores has it."""
    errors = _MISSED if _are_of_pairs(parts) else _ERRORS | (_LENIENCY if leniency else {})
    table = _table(title, heading, parts, _AGREEMENT | errors)
    if any(part.too_few for part in parts.values()):
        return replace(table, note=f"A row with too few labels has no figures. {table.note}".strip())
    return table


def raters_tables(audit: Audit) -> Iterator[Grid]:
    each = {f"{name} (model)" if rater.model else name: rater for name, rater in audit.raters.each.items()}
    against = {name: rater.against_rest for name, rater in each.items() if rater.against_rest.items}
    legend = (
        f"{_INTERVALS} From a sample, the figures are weighted to stand for the whole run. A rater who shares only a "
        "few items with others has none."
    )
    yield _table("Each rater against the rest", "rater", against, _AGREEMENT | _leniency(audit), legend)
    axes = {name: found for name, found in audit.raters.axes.items() if found.items > 1}
    rows = [
        [
            name,
            whole(found.items),
            _UNDEFINED if found.alpha is None else decimal(found.alpha),
            decimal_range(found.interval),
        ]
        for name, found in axes.items()
    ]
    notes = _notes({name: found.note for name, found in axes.items()})
    yield Grid(["axis", "items", "ordinal alpha", "95% interval"], rows, "Among the raters", note=notes)


def replacement_table(audit: Audit) -> Grid:
    rows, epsilon = [], 0.0
    for name, judge in audit.judges.items():
        for axis, test in replacements(judge).items():
            if test.passes is not None:
                figures = whole(test.raters), decimal(test.winning_rate), decimal(test.advantage)
                rows.append([name, axis, *figures, "yes" if test.passes else "no"])
                epsilon = test.epsilon
    note = (
        "The winning rate is the share of the raters that the judge is shown to match, with an allowance (epsilon) of "
        f"{epsilon:g} for its lower cost. The judge passes if that share is 0.5 or more. The advantage is how often "
        "it agrees with the other raters at least as well as a rater does."
    )
    if selected := [name for name, rater in audit.raters.each.items() if rater.selected]:
        note += f" The items of {listing(selected)} were selected for disagreement, which weakens the test."
    columns = ["judge", "on", "raters", "winning rate", "advantage", "passes"]
    return Grid(columns, rows, "Can a judge replace a rater?", text_columns=2, note=note)


def between_table(audit: Audit) -> Grid:
    pairs = {" and ".join(pair.judges): pair for pair in audit.between_judges if pair.items}
    legend = "These figures are on all the items that both judged."
    if not audit.of_pairs:
        legend += " Leniency is the first one's mean minus the second's, in points."
    return _table("Judge against judge", "judges", pairs, _AGREEMENT | _leniency(audit), legend)


def _leniency(audit: Audit) -> dict[str, _Column]:
    """Nobody is lenient in choosing between two answers."""
    return {} if audit.of_pairs else _LENIENCY


def _table(
    title: str,
    heading: str,
    parts: Mapping[str, Agreement | JudgePair],
    columns: Mapping[str, _Column],
    legend: str = "",
) -> Grid:
    shown = {name: part for name, part in parts.items() if not (isinstance(part, Agreement) and part.too_few)}
    rows = [
        [
            name,
            whole(part.items),
            *(_cell(part, key, one) if name in shown else MISSING for key, one in columns.items()),
        ]
        for name, part in parts.items()
    ]
    notes = _notes({name: part.note for name, part in shown.items()})
    headings = [heading, "items", *(column.heading for column in columns.values())]
    return Grid(headings, rows, title, note="\n".join(filter(None, (legend, notes))))


def _cell(part: Agreement | JudgePair, figure: str, column: _Column) -> str:
    value = getattr(part, figure)
    return (
        _UNDEFINED if value is None else with_interval(column.value(value), column.interval(part.intervals.get(figure)))
    )


def _notes(notes: Mapping[str, str | None]) -> str:
    """A sentence that holds for several rows is given once."""
    names: dict[str, list[str]] = {}
    for name, note in notes.items():
        if note:
            names.setdefault(note, []).append(name)
    return "\n".join(f"{', '.join(own)}: {note}" for note, own in names.items())
