"""Scores a run."""

from collections.abc import Iterable, Iterator

from judges.findings import Finding, gather
from judges.findings.finding import by_weight, on_axis
from judges.probes import NO_DECISIONS, Decisions, climb
from judges.probes.growth import growth
from judges.runs import ABSTENTION, Run
from judges.runs.axes import as_recorded, axis_names, find_axis, under_axis, under_chosen_axis
from judges.runs.keys import has_key, unknown_key
from judges.runs.preferences import baseline_of, contender_of, holds_pairs, lacks_score
from judges.scoring.checks.minimum import below_minimum
from judges.scoring.checks.run import self_judged, unjudged_items
from judges.scoring.habits import habits_of
from judges.scoring.scores import AxisScore, JudgeName, OwnScale, ScoredRun, Scores
from judges.scoring.tally import (
    Measured,
    Tally,
    add_text_figures,
    by_category,
    count_matches,
    measure,
    measuring_texts,
    over_seeds,
    overall_score,
    stated_tally,
    tally,
)
from judges.stats import mean

WITHOUT_BAD_ITEMS = "without bad items"

_Parts = dict[str, list[int]]
"""Sets of items by name, each item by its place."""


def show(
    run: Run,
    judge: str | None = None,
    decisions: Decisions = NO_DECISIONS,
    *,
    window: float | None = None,
    min_score: float | None = None,
) -> Scores:
    """The run's scores under its primary judge, or under another that it holds, with all that qualifies them.

    `window` is how many days of the story the system's transcript holds. A score under `min_score`, a fraction,
    raises `below-minimum`.
    """
    [run] = under_chosen_axis([run.under(judge) if judge else run])
    if window is not None and not has_key(run, "delay"):
        raise unknown_key("delay", [run])
    scores = scores_of(run, decisions, window, matched=run.axis is None)
    views = {} if run.axis else {name: under_axis(run, find_axis([run], name)) for name in axis_names([run])}
    scores.scorecard = {name: axis_score(view) for name, view in views.items()}
    scores.question = None if scores.scorecard or run.axis else run.question()
    scores.findings = by_weight(
        [*scores.findings, *below_minimum(run, scores, min_score), *axis_findings(run, views.values())]
    )
    return as_recorded(scores, run)


def axis_score(view: Run) -> AxisScore:
    """The row of a run that is seen under an axis."""
    found = as_recorded(tally(measure(view.by_id().values(), view.primary)), view)
    row = AxisScore(judge=JudgeName.of(view.judge), better=view.axis.better if view.axis else None, judged=found.judged)
    if view.axis and view.axis.is_scale_guessed:
        row.mean = None if found.score is None else view.axis.grade(found.score)
    elif not lacks_score(view):
        row.score, row.interval, row.group_interval = found.score, found.interval, found.group_interval
    return row


def axis_findings(run: Run, views: Iterable[Run]) -> Iterator[Finding]:
    """Checks the judges of the other axes for missing verdicts, and for a model that judged its own answers."""
    for view in views:
        if view.axis and view.judge and view.primary != run.primary:
            scores = Scores(
                **dict(tally(measure(view.by_id().values(), view.primary))), name=view.name, path=view.location
            )
            scored = ScoredRun(view, scores, NO_DECISIONS)
            for finding in (*unjudged_items(scored), *self_judged(scored)):
                yield on_axis(finding, view.axis.name)


def scores_of(
    run: Run, decisions: Decisions = NO_DECISIONS, window: float | None = None, *, matched: bool = False
) -> Scores:
    """As `show`, but with no scorecard, and with 1 as the best score even on an axis where lower is better.

    The kinds of match are counted only if `matched` is set, because that costs as much as all the other figures.
    """
    items = list(run.by_id().values())
    firsts = list(enumerate(repeats[0] for repeats in items))
    categories = by_category((item.category, number) for number, item in firsts)
    slices = {
        ABSTENTION: [number for number, item in firsts if item.expect == "abstain"],
        "without cued": [number for number, item in firsts if item.expect != "cued"],
        WITHOUT_BAD_ITEMS: [number for number, item in firsts if item.id not in decisions.bad_items],
    }
    slices = {name: part for name, part in slices.items() if 0 < len(part) < len(items)}
    with measuring_texts(items, matched=matched) as found:
        scores = _by_verdicts(run, measure(items, run.primary), categories, slices, decisions, window)
    if items:
        add_text_figures(scores, found)
        scores.matches = count_matches(found)
    for tallies, parts in ((scores.categories, categories), (scores.slices, slices)):
        for name, part in parts.items():
            add_text_figures(tallies[name], [found[number] for number in part])
    return scores


def _by_verdicts(
    run: Run, measured: list[Measured], by: _Parts, slices: _Parts, decisions: Decisions, window: float | None
) -> Scores:
    """All but what is told from the answers' wording."""

    def tallies(parts: _Parts) -> dict[str, Tally]:
        return {name: tally([measured[number] for number in part]) for name, part in parts.items()}

    if run.items or not run.summary:
        whole, categories = tally(measured), tallies(by)
    else:
        whole = stated_tally(run.summary)
        categories = {name: stated_tally(part) for name, [part] in by_category(run.summary.categories.items()).items()}
    scores = Scores(
        **dict(whole),
        name=run.name,
        macro=mean([part.score for part in categories.values() if part.score is not None])
        if categories
        else whole.score,
        axis=run.axis,
        own_scale=OwnScale.of(as_recorded(whole, run).score, run.judge),
        win_rate_of=contender_of(run),
        win_rate_against=baseline_of(run),
        preference=habits_of(run) if holds_pairs(run) else None,
        judge=JudgeName.of(run.judge),
        other_judges={key: overall_score(run.under(key)) for key in run.judges if key != run.primary},
        judged_by={
            key: len({item.id for item in run.items if item.score(key) is not None})
            for key in run.judges
            if key != run.primary
        },
        summary_only=not run.items,
        by=run.source.grouped_by,
        categories=categories,
        slices=tallies(slices),
        seeds=over_seeds(run),
        ladder=None if holds_pairs(run) else climb(run, decisions),
        growth=growth(run),
        config=run.config,
        format=run.source.format or None,
        mapping=run.source.mapping,
        notes=run.source.notes,
        path=run.location,
    )
    if lacks_score(run):
        _withhold_shares(scores)
    scores.findings = gather(
        "run",
        ScoredRun(run, scores, decisions, window),
        of_pairs=holds_pairs(run),
        is_on_axis=bool(run.axis),
    )
    return scores


def _withhold_shares(scores: Scores) -> None:
    """Pairs among several systems have no one win rate, so the mean of their verdicts would mislead."""
    for counts in (scores, *scores.categories.values(), *scores.slices.values()):
        counts.score = counts.interval = counts.group_interval = counts.bounds = None
    scores.macro = scores.seeds = scores.growth = None
    scores.other_judges = dict.fromkeys(scores.other_judges)
