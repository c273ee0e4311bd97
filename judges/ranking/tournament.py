"""Ranks the systems that meet in runs of pairs."""

from collections.abc import Sequence

from judges.errors import InputError
from judges.findings import Finding
from judges.findings.finding import by_weight
from judges.ranking.ranking import Ranking, Standing
from judges.ranking.systems import judge_label
from judges.runs import Run
from judges.runs.preferences import baseline_of, holds_pairs, judging_step, systems_in
from judges.scoring import JudgeName
from judges.scoring.show import scores_of
from judges.scoring.strengths import Meeting, Strength, meeting_on, meetings_in, strengths
from judges.scoring.tally import UNCATEGORISED, by_category
from judges.stats import interval_if_grouped, mean, score_interval


def is_tournament(runs: Sequence[Run]) -> bool:
    """Several systems that each met one baseline alone are ranked by their win rates, like any other scores."""
    if not runs or not all(map(holds_pairs, runs)):
        return False
    baselines = {baseline_of(run) for run in runs}
    return len(runs) == 1 or None in baselines or len(baselines) > 1


def tournament(runs: Sequence[Run]) -> Ranking:
    """Under the first run's judge. No two judges' verdicts go into one fit."""
    _check(runs)
    by_judge: dict[str, list[Run]] = {}
    for run in runs:
        for key in sorted(run.judges, key=lambda key: key != run.primary):
            by_judge.setdefault(judge_label(run.judges[key]), []).append(run.under(key))
    fits = {judge: strengths(meetings_in(own)) for judge, own in by_judge.items()}
    judge, ranked = next(iter(by_judge.items()))
    meetings = list(meetings_in(ranked))
    standings = [_standing(one, meetings, ranked) for one in fits[judge]]
    findings = [_named(finding, run, ranked) for run in ranked for finding in scores_of(run).findings]
    if len(ranked) < len(runs):
        message = f"The runs have different judges, and the ranking is by {judge} alone."
        findings.append(Finding(code="judge-mismatch", message=message))
    return Ranking(
        axis=runs[0].axis,
        by_strength=True,
        has_prior=any(one.has_prior for one in fits[judge]),
        systems=standings,
        strengths_by_judge={
            name: {one.name: one.strength for one in fit} for name, fit in fits.items() if fits.keys() != {judge}
        },
        strengths_by_category=_by_category(ranked),
        findings=by_weight(findings),
    )


def add_strengths(standings: Sequence[Standing], runs: Sequence[Run]) -> None:
    """To the systems that are ranked by their win rates against one baseline, if one judge gave these."""
    if len({JudgeName.of(run.judge).signature for run in runs}) > 1 or not any(meetings_in(runs)):
        return
    found = {one.name: one for one in strengths(meetings_in(runs))}
    for standing in standings:
        if own := found.get(standing.name):
            standing.strength, standing.strength_interval = own.strength, own.interval


def _by_category(runs: Sequence[Run]) -> dict[str, dict[str, float]]:
    parts = by_category((item.category, run) for run in runs for item in run.items)
    found = {}
    for name in parts if len(parts) > 1 else ():
        own = [run.with_items([item for item in run.items if (item.category or UNCATEGORISED) == name]) for run in runs]
        found[name] = {one.name: one.strength for one in strengths(meetings_in(own)) if one.league == 1}
    return found


def _check(runs: Sequence[Run]) -> None:
    for run in runs:
        if not any(meeting_on(item, 0) for item in run.items):
            raise InputError(
                "does not say which systems gave its answers, so there are none to rank.",
                file=run.location,
                fix="Add the columns system_a and system_b, or name others with --map system_a=COLUMN.",
            )
        if not any(meetings_in([run])):
            raise InputError("has no verdicts to rank by.", file=run.location, fix=judging_step())


def _named(finding: Finding, run: Run, runs: Sequence[Run]) -> Finding:
    return finding.model_copy(update={"message": f"{run.name}: {finding.message}"}) if len(runs) > 1 else finding


def _standing(found: Strength, meetings: Sequence[Meeting], runs: Sequence[Run]) -> Standing:
    """Its score is its win rate against whichever systems it met."""
    own = [one for one in meetings if found.name in (one.first, one.second)]
    shares = [one.share if one.second == found.name else 1 - one.share for one in own]
    groups = [one.group for one in own]
    return Standing(
        name=found.name,
        strength=found.strength,
        strength_interval=found.interval,
        league=found.league,
        rank=found.rank,
        rank_range=found.rank_range,
        score=mean(shares),
        interval=score_interval(shares),
        group_interval=interval_if_grouped(shares, groups),
        judge=JudgeName.of(runs[0].judge),
        items=sum(len({item.id for item in run.items if found.name in systems_in(item)}) for run in runs),
        judged=len(own),
    )
