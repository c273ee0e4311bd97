"""Scores a run."""

from functools import cache

from judges.findings import gather
from judges.loops import meanwhile
from judges.probes import NO_DECISIONS, Decisions, climb
from judges.probes.growth import growth
from judges.runs import ABSTENTION, Run
from judges.runs.keys import has_key, unknown_key
from judges.scoring.scores import JudgeName, OwnScale, ScoredRun, Scores
from judges.scoring.tally import (
    Measured,
    Tally,
    add_wording,
    by_category,
    count_matches,
    measure,
    over_seeds,
    overall_score,
    stated_tally,
    tally,
    wordings,
)
from judges.stats import mean

WITHOUT_BAD_ITEMS = "without bad items"

_Parts = dict[str, list[int]]
"""Sets of items by name, each item by its place."""


def show(
    run: Run, judge: str | None = None, decisions: Decisions = NO_DECISIONS, *, window: float | None = None
) -> Scores:
    """The run's scores under its primary judge, or under another that it holds, with all that qualifies them.

    `window` is how many days of the story the system's transcript holds.
    """
    run = run.under(judge) if judge else run
    if window is not None and not has_key(run, "delay"):
        raise unknown_key("delay", [run])
    return scores_of(run, decisions, window, matched=True)


def scores_of(
    run: Run, decisions: Decisions = NO_DECISIONS, window: float | None = None, *, matched: bool = False
) -> Scores:
    """As `show`. Only if `matched` are the kinds of match counted, which costs as much as all other figures."""
    items = list(run.by_id().values())
    firsts = list(enumerate(repeats[0] for repeats in items))
    categories = by_category((item.category, number) for number, item in firsts)
    slices = {
        ABSTENTION: [number for number, item in firsts if item.expect == "abstain"],
        "without cued": [number for number, item in firsts if item.expect != "cued"],
        WITHOUT_BAD_ITEMS: [number for number, item in firsts if item.id not in decisions.bad_items],
    }
    slices = {name: part for name, part in slices.items() if 0 < len(part) < len(items)}
    by_verdicts = cache(lambda: _by_verdicts(run, measure(items, run.primary), categories, slices, decisions, window))
    with meanwhile(by_verdicts):
        found = wordings(items, matched=matched)
    scores = by_verdicts()
    if items:
        add_wording(scores, found)
        scores.matches = count_matches(found)
    for tallies, parts in ((scores.categories, categories), (scores.slices, slices)):
        for name, part in parts.items():
            add_wording(tallies[name], [found[number] for number in part])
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
        own_scale=OwnScale.of(whole.score, run.judge),
        win_rate_against=run.judge.baseline if run.judge else None,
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
        ladder=climb(run, decisions),
        growth=growth(run),
        config=run.config,
        format=run.source.format or None,
        mapping=run.source.mapping,
        notes=run.source.notes,
        path=run.location,
    )
    scores.findings = gather(
        "run", ScoredRun(run, scores, decisions, window), preferences=bool(scores.win_rate_against)
    )
    return scores
