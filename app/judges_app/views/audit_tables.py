"""An audit's figures in tables. A figure's interval stands in the row below it, so that all fit a terminal."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from adjudication.auditing import Agreement, Audit, RunAudit
from adjudication.auditing.results import JudgePair, JudgeScore
from adjudication.sampling import CategoryEstimate
from judges.result import Interval
from judges.runs.grouping import natural_order
from judges.wording import MISSING, count, decimal, limit, listing, percent, percent_range, points
from judges_app.views.audit_sentences import replacements
from judges_app.views.captions import judges_named
from judges_app.views.page import Grid

_UNDEFINED = "undefined"
_BELOW = "Below each figure is its 95% interval."


class _Form(NamedTuple):
    value: Callable[[float], str]
    limit: Callable[[float], str]


_SHARE = _Form(percent, lambda share: f"{share * 100:z.0f}")
_POINTS = _Form(points, lambda share: limit(share * 100, 0))
_RATIO = _Form(decimal, lambda ratio: limit(ratio, 2, ""))

_Columns = Mapping[str, tuple[str, _Form]]

_AGREEMENT: _Columns = {"agreement": ("agree", _SHARE), "kappa": ("kappa", _RATIO)}
_LENIENCY: _Columns = {"leniency": ("leniency", _POINTS)}
_BRIEF: _Columns = {**_AGREEMENT, **_LENIENCY}
_ERRORS: _Columns = {"false_accept": ("false\naccept", _SHARE), "false_reject": ("false\nreject", _SHARE), **_LENIENCY}


def judges_tables(title: str, judges: Mapping[str, Agreement], *, graded: bool) -> Iterator[Grid]:
    measures = {**_AGREEMENT, "alpha": ("alpha", _RATIO), "ac1": ("AC1", _RATIO)}
    if graded:  # The order of the grades says more than a second measure of passes.
        measures = {**_AGREEMENT, "spearman": ("Spearman", _RATIO)}
    yield _table(title, "judge", judges, measures, _BELOW)
    legend = (
        "False accepts are the share of the labelled fails that the judge passes, and false rejects the reverse. "
        "Leniency is how many points better it scores the answers than the labels do."
    )
    yield replace(_table("Their errors", "judge", judges, _ERRORS), note=legend)


def agreement_table(title: str, heading: str, parts: Mapping[str, Agreement]) -> Grid:
    return _table(title, heading, parts, {**_AGREEMENT, **_ERRORS})


def raters_tables(audit: Audit) -> Iterator[Grid]:
    each = {f"{name} (model)" if rater.model else name: rater for name, rater in audit.raters.each.items()}
    against = {name: rater.against_rest for name, rater in each.items() if rater.against_rest.items}
    yield _table("Each rater against the rest", "rater", against, _BRIEF, _BELOW)
    axes = {name: found for name, found in audit.raters.axes.items() if found.items > 1}
    rows = [
        [name, f"{found.items:,}", _value(found.alpha, _RATIO), _limits(found.interval, _RATIO)]
        for name, found in axes.items()
    ]
    notes = _notes({name: found.note for name, found in axes.items()})
    yield Grid(["axis", "items", "ordinal alpha", "95% interval"], rows, "Among the raters", note=notes)


def scores_table(audit: Audit, run: RunAudit, by: str) -> Grid:
    """The table to publish: people and every judge, in each category and overall."""
    who = "model-labelled" if audit.model_labelled else "people"
    scores = {name: score for name, score in run.scores.items() if score.judged}
    systems = {name: audit.judges[name].systems[run.name] for name in scores}

    def rows(
        part: str, people: CategoryEstimate | None, judged: Mapping[str, tuple[JudgeScore, Agreement | None]]
    ) -> list[list[str]]:
        own = [[who, *_people(people), "", ""]] if people else []
        too_few = people is not None and people.score is None
        for name, (score, found) in judged.items():
            against = [percent(found.agreement), points(found.leniency)] if found and not too_few else [MISSING] * 2
            own.append([name, f"{score.judged:,}", percent(score.score), percent_range(score.interval), *against])
        return [[part, *row] for row in own]

    estimates = run.estimate.categories if run.estimate else {}
    parts = sorted({*estimates, *(part for score in scores.values() for part in score.categories)}, key=natural_order)
    body = []
    for part in parts if len(parts) > 1 else ():
        judged = {
            n: (s.categories[part], systems[n].categories.get(part)) for n, s in scores.items() if part in s.categories
        }
        body += rows(part, estimates.get(part), judged)
    totals = rows("overall", run.estimate, {n: (s.good_items or s, systems[n]) for n, s in scores.items()})
    notes = [f"{judges_named([score.signature for score in scores.values()])}."] if scores else []
    compared = any(system.items for system in systems.values())
    if run.estimate and not run.estimate.complete:
        few = f"; a {by} with too few has no figures" if any(one.score is None for one in estimates.values()) else ""
        notes.append(f"The {who} rows, agreement and leniency are weighted estimates from the labelled items{few}.")
    elif not run.estimate and compared:
        notes.append("Agreement and leniency are on the labelled items alone, which may not represent the run.")
    if run.estimate:
        doubt = "ties and unsure labels" if run.estimate.complete else "which items were labelled, and ties"
        others = "; a judge's allows for the choice of questions" if scores else ""
        notes.append(f"The interval of a labelled score allows only for {doubt}{others}.")
    if run.bad_items:
        totals += rows("with bad items", None, {name: (score, None) for name, score in scores.items()})
        notes.append(f"The other rows leave out {count(len(run.bad_items), 'bad item')}.")
    columns = [by, "scored by", "items", "score", "95% interval", "agree", "leniency"]
    shown = len(columns) if compared else -2
    body, totals = ([row[:shown] for row in own] for own in (body, totals))
    return Grid(columns[:shown], body, f"Scores of {run.name}", totals, text_columns=2, note=" ".join(notes))


def _people(found: CategoryEstimate) -> list[str]:
    exact = found.score is not None and found.interval == (found.score, found.score)
    return [f"{found.scored:,}", percent(found.score), MISSING if exact else percent_range(found.interval)]


def replacement_table(audit: Audit) -> Grid:
    tests = [
        (name, axis, found)
        for name, judge in audit.judges.items()
        for axis, found in replacements(judge).items()
        if found.passes is not None
    ]
    rows = [
        [
            name,
            axis,
            f"{one.raters:,}",
            decimal(one.winning_rate),
            decimal(one.advantage),
            "yes" if one.passes else "no",
        ]
        for name, axis, one in tests
    ]
    note = (
        "The winning rate is the share of raters that it is shown to match, with an allowance (epsilon) of "
        f"{tests[0][2].epsilon if tests else 0:g}; 0.5 passes. The advantage is how often it fits the "
        "other raters at least as well as a rater does."
    )
    if selected := [name for name, rater in audit.raters.each.items() if rater.selected]:
        note += f" The items of {listing(selected)} were selected for disagreement, which weakens the test."
    columns = ["judge", "on", "raters", "winning rate", "advantage", "passes"]
    return Grid(columns, rows, "Can a judge replace a rater?", text_columns=2, note=note)


def between_tables(audit: Audit) -> Iterator[Grid]:
    pairs = {" and ".join(pair.judges): pair for pair in audit.between_judges}
    legend = "On all the answers that both judged. Leniency is the first one's mean minus the second's, in points."
    yield _table(
        "Judge against judge", "judges", {name: one for name, one in pairs.items() if one.items}, _BRIEF, legend
    )


def _table(
    title: str,
    heading: str,
    parts: Mapping[str, Agreement | JudgePair],
    columns: _Columns,
    legend: str = "",
) -> Grid:
    rows = []
    for name, part in parts.items():
        rows.append(
            [name, f"{part.items:,}", *(_value(getattr(part, key), form) for key, (_, form) in columns.items())]
        )
        if part.intervals:
            rows.append(["", "", *(_limits(part.intervals.get(key), form) for key, (_, form) in columns.items())])
    notes = _notes({name: part.note for name, part in parts.items()})
    headings = [heading, "items", *(name for name, _ in columns.values())]
    return Grid(headings, rows, title, note="\n".join(filter(None, (legend, notes))))


def _value(value: float | None, form: _Form) -> str:
    return _UNDEFINED if value is None else form.value(value)


def _limits(interval: Interval | None, form: _Form) -> str:
    if interval is None:
        return ""
    low, high = map(form.limit, interval)
    return f"{low} to {high}" if low[0] in "+-" else f"{low}–{high}"


def _notes(notes: Mapping[str, str | None]) -> str:
    """A sentence that holds for several rows is given once."""
    names: dict[str, list[str]] = {}
    for name, note in notes.items():
        if note:
            names.setdefault(note, []).append(name)
    return "\n".join(f"{', '.join(own)}: {note}" for note, own in names.items())
