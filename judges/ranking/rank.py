"""Ranks systems, and with several judges tells whether they agree on the direction and size of each gap."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from judges.comparing.compare import needs_a_judge
from judges.comparing.gaps import groups_of
from judges.errors import InputError
from judges.findings import gather
from judges.frozen import VERBATIM, judge_offline
from judges.ranking.baselines import baseline_gaps, baselines_of, named_conditions, named_systems
from judges.ranking.checks import differences, of_each_system
from judges.ranking.conditions import divided, grouped, kept_apart, name_conditions
from judges.ranking.ranking import Effect, RankedSystems, Ranking, Standing, Trend
from judges.ranking.systems import System, gap_between, is_self_reported, paired_differences, shared_scores, systems_of
from judges.ranking.tournament import add_strengths, is_tournament, tournament
from judges.ranking.trend import in_order, trend
from judges.runs import Run
from judges.runs.axes import as_recorded, main_axis_of, under_chosen_axis, unknown_direction
from judges.runs.grouping import key_of, natural_order
from judges.runs.preferences import baseline_of, check_baselines
from judges.scoring import Scores
from judges.scoring.show import scores_of
from judges.scoring.tally import overall_score
from judges.stats import ALPHA, holm, mean_difference


def rank(
    runs: Sequence[Run],
    judge: str | None = None,
    *,
    baseline: str | None = None,
    within: str | Sequence[str] | None = None,
    across: str | None = None,
) -> Ranking:
    """The systems, best first, with the ranks that the evidence leaves open.

    `judge` is one that the runs hold. `baseline` names the system that the others are set against. With
    `within`, one or more keys such as `reader`, systems are ranked and given a baseline among those that share them.
    With `across`, that key's values are compared in place of the systems, and `baseline` is one of them.
    """
    runs = _judged(runs, judge)
    if is_tournament(runs):
        if baseline or within or across:
            raise InputError(
                "systems that met in pairs are ranked all together, with no --baseline, --within or --across.",
                fix="To rank them on a part of the pairs, use --where.",
            )
        return tournament(runs)
    groupings = list(dict.fromkeys([within] if isinstance(within, str) else within or ()))
    keys = list(map(key_of, groupings))
    if across in keys:
        raise InputError(f"{across} is given to both --across and --within.", fix="Keep one.")
    for text in filter(None, (*groupings, across)):
        runs = divided(runs, text)
    across = across and key_of(across)
    check_baselines(runs)
    everyone = systems_of(runs, [*keys, *filter(None, [across])])
    scores = {system: scores_of(_addressed(system.run, runs)) for system in everyone}
    everyone.sort(key=lambda system: (scores[system].score is None, -(scores[system].score or 0), system.name))
    among_measured = any(system.run.items for system in everyone)
    measured = [system for system in everyone if not is_self_reported(system, among_measured)]
    keys = kept_apart(measured, across, keys) if across else keys
    groups = grouped(measured, keys)
    trends: list[Trend] = []
    if across and measured:
        groups, named, trends = _conditions(groups, across, baseline)
        measured = [system for group in groups for system in group]
    else:
        named = named_systems(measured, baseline) if baseline else []
    standings = {system: one for group in groups for system, one in _standings(group, scores, across).items()}
    baselines = baselines_of(measured, named, baseline or "")
    pairs = [(b, a) for group in groups for a, b in combinations(group, 2)]
    if across and baselines:
        pairs = [(base, system) for system, base in baselines.items()]
    result = Ranking(
        axis=runs[0].axis if runs else None,
        systems=[standings[system] for system in measured],
        self_reported=[_standing(system, scores[system]) for system in everyone if system not in standings],
        within=", ".join(keys) or None,
        across=across,
        trend=trends[0] if trends and len(groups) == 1 else None,
        trends=trends,
        baselines=baseline_gaps(baselines),
        by_judge=_by_judge(measured),
        effects=effects((b, a) if baselines.get(a) is b else (a, b) for a, b in pairs),
    )
    if any(map(baseline_of, runs)):
        add_strengths(result.systems, runs)
    own = of_each_system({system: scores[system] for group in groups for system in group})
    result.findings = gather("ranking", RankedSystems(result, groups), own, of_pairs=any(map(baseline_of, runs)))
    return as_recorded(result, runs[0]) if runs else result


def _addressed(run: Run, runs: Sequence[Run]) -> Run:
    """Advice on one of a file's several systems must name it."""
    path = run.source.path
    if not path or "#" in path or all(other.name == run.name for other in runs if other.source.path == path):
        return run
    return run.model_copy(update={"source": run.source.model_copy(update={"path": f"{path}#{run.name}"})})


def _judged(runs: Sequence[Run], judge: str | None) -> Sequence[Run]:
    runs = under_chosen_axis([run.under(judge) if judge else run for run in runs])
    if runs and (axis := runs[0].axis) and not axis.better:
        raise unknown_direction([axis.name], "so nothing can be ranked on it")
    if judge:
        return runs
    for run in runs:
        run.require_headline()
    runs = [main_axis_of(run) for run in runs]
    return [judge_offline(run, VERBATIM) for run in runs] if all(map(needs_a_judge, runs)) else runs


def _conditions(
    groups: list[list[System]], across: str, baseline: str | None
) -> tuple[list[list[System]], list[System], list[Trend]]:
    """The groups in order, their baselines and their trends. Unless a baseline is named, it is the lowest dose."""
    name_conditions(groups, across)
    named = named_conditions([system for group in groups for system in group], baseline, across) if baseline else []
    arranged = []
    trends: list[Trend] = []
    for group in sorted(groups, key=lambda group: natural_order(group[0].within or "")):
        base = next((system for system in group if system in named), None)
        ordered = in_order(group, base)
        arranged.append(ordered or sorted(group, key=lambda system: system is not base))
        if ordered:
            if not baseline:
                named.append(ordered[0])
            trends += filter(None, [trend(ordered, base)])
    return arranged, named, trends


def _standing(system: System, scores: Scores) -> Standing:
    return Standing(
        name=system.name,
        score=scores.score,
        own_scale=scores.own_scale,
        win_rate_against=scores.win_rate_against,
        interval=scores.interval,
        group_interval=scores.group_interval,
        macro=scores.macro,
        axes=scores.axes,
        judge=scores.judge,
        items=scores.items,
        judged=scores.judged,
        reader=system.setting("reader"),
        variant=system.setting("variant"),
        source=system.setting("source"),
        within=system.within,
        condition=system.condition,
        categories=scores.categories,
    )


def _standings(group: Sequence[System], scores: Mapping[System, Scores], across: str | None) -> dict[System, Standing]:
    ranked = [system for system in group if scores[system].score is not None]
    beats = _paired_tests(ranked)
    standings = {system: _standing(system, scores[system]) for system in group}
    for system, differs_in in differences(group, across).items():
        standings[system].differs_in, standings[system].comparable = differs_in, not differs_in
    for system, below in zip(ranked, [*ranked[1:], None], strict=False):
        standing = standings[system]
        standing.rank = 1 + sum((scores[other].score or 0) > (standing.score or 0) for other in ranked)
        if any((system, other) in beats for other in ranked):
            best = 1 + sum(beats.get((other, system), False) for other in ranked)
            standing.rank_range = best, len(ranked) - sum(beats.get((system, other), False) for other in ranked)
        if below and (system, below) in beats:
            standing.tied_with_next = not (beats[system, below] or beats[below, system])
    return standings


def _paired_tests(systems: Sequence[System]) -> dict[tuple[System, System], bool]:
    """For each two systems with shared items, whether the first beats the second, Holm-corrected over all pairs."""
    tested = paired_differences(systems)
    beats = {}
    for (a, b), p in zip(tested, holm([found.p for found in tested.values()]), strict=True):
        gap = tested[a, b].value
        beats[a, b], beats[b, a] = p < ALPHA and gap < 0, p < ALPHA and gap > 0
    return beats


def _by_judge(systems: Sequence[System]) -> dict[str, dict[str, float]]:
    if all(len(system.judged_by) < 2 for system in systems):
        return {}
    table: dict[str, dict[str, float]] = {}
    for system in systems:
        for judge, run in system.judged_by.items():
            if (score := overall_score(run)) is not None:
                table.setdefault(judge, {})[system.name] = score
    return table


def effects(pairs: Iterable[tuple[System, System]]) -> list[Effect]:
    found = []
    for a, b in pairs:
        common = [judge for judge in a.judged_by if judge in b.judged_by]
        if len(common) < 2:
            continue
        measured = {judge: gap_between(a.judged_by[judge], b.judged_by[judge]).gap for judge in common}
        gaps = {judge: gap for judge, gap in measured.items() if gap is not None}
        if len(gaps) > 1:
            low, high = min(gaps, key=gaps.__getitem__), max(gaps, key=gaps.__getitem__)
            found.append(
                Effect(
                    a=a.name,
                    b=b.name,
                    gaps=gaps,
                    same_direction=len({(gap > 0) - (gap < 0) for gap in gaps.values()}) == 1,
                    order_changes=gaps[low] < 0 < gaps[high],
                    size_difference=gaps[high] - gaps[low],
                    same_size=_same_size(a, b, low, high),
                )
            )
    return found


def _same_size(a: System, b: System, first: str, second: str) -> bool | None:
    """Whether two judges see the same gap between the systems, within noise."""
    others = {entry.pair.id: entry.b - entry.a for entry in shared_scores(a.judged_by[second], b.judged_by[second])}
    both = [entry for entry in shared_scores(a.judged_by[first], b.judged_by[first]) if entry.pair.id in others]
    if not both:
        return None
    changes = [others[entry.pair.id] - (entry.b - entry.a) for entry in both]
    return not mean_difference(changes, groups_of(both)).beyond_noise
