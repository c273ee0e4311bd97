"""The page of `judges rank`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from judges.ranking import BaselineGap, Effect, Ranking, Standing
from judges.runs import Run, passes
from judges.runs.keys import as_number
from judges.runs.pairing import pair_items
from judges.wording import MISSING, Numeral, count, items_cell, listing, percent, percent_range, points, quoted
from judges_app.views.conditions import condition_blocks, findings_in_words, gaps_by_category
from judges_app.views.crossed import scores_two_way
from judges_app.views.gaps import GROUPS_NOTE, axis_table, gap_points, gap_table
from judges_app.views.page import (
    Block,
    Chart,
    Conclusion,
    Example,
    Examples,
    Findings,
    Grid,
    Notes,
    Page,
    Point,
    Quote,
    asked,
)
from judges_app.views.scorecard import axis_lines, grades_table
from judges_app.views.strengths import strengths_page

_SIDES = ("baseline", "system")
_MOST_SERIES = 8
_MOST_LEADS = 3
_MOST_NOTES = 3
_ROOM = 58  # What 80 columns leave beside the systems' names.


def rank_page(result: Ranking, runs: Sequence[Run], *, percent_axes: bool = False) -> Page:
    if result.by_strength:
        return strengths_page(result, runs)
    conclusion = _conclusion(result)
    notes, further_notes = _how_read(runs)
    blocks: list[Block] = [
        replace(conclusion, details=[*axis_lines(result.axis), *conclusion.details]),
        Chart(
            f"Scores across {result.across}" if result.across else "Scores",
            [Point(system.name, system.score, system.group_interval or system.interval) for system in result.systems],
        ),
        *_score_tables(result),
        grades_table(_heading(result), {one.name: one.axes for one in result.systems}, out_of_100=percent_axes),
        *_baselines(result),
        *_judges(result),
        Grid(
            ["system", "source", "score"],
            [[system.name, system.source or MISSING, percent(system.score)] for system in result.self_reported],
            "Self-reported, not ranked",
            text_columns=2,
            note="Each figure comes from its own judge and settings, so their order means nothing.",
        ),
        Findings(result.findings),
        Examples("Items that the systems disagree on", _contested(runs)),
        notes,
    ]
    title = f"Scores across {result.across}" if result.across else f"Ranking of {count(len(result.systems), 'system')}"
    by = runs[0].source.grouped_by
    details = [*_categories(result, by), *_baseline_details(result, by), further_notes]
    about = f"each {by}, the tests and how each file was read" if further_notes.lines else f"each {by} and the tests"
    return Page(title, blocks, runs=runs, details=details, about_details=about)


def _score_tables(result: Ranking) -> list[Block]:
    if not result.across:
        return [_table(group, result) for group in _groups(result)]
    # The table of gaps gives both scores of each gap, so the short report needs no other if it has every condition.
    in_gaps = {name for gap in result.baselines if gap.gap is not None for name in (gap.name, gap.baseline)}
    is_repeated = all(system.name in in_gaps and system.comparable for system in result.systems)
    return [replace(_table(result.systems, result), is_detail=is_repeated), *condition_blocks(result)]


def _how_read(runs: Sequence[Run]) -> tuple[Notes, Notes]:
    """The notes for the short report, and those for its details: of many, the ones that not all runs share."""
    notes = list(dict.fromkeys(note for run in runs for note in run.source.notes))
    if len(notes) <= _MOST_NOTES:
        return Notes(notes, "How they were read"), Notes([])
    shared = [note for note in notes if all(note in run.source.notes for run in runs)]
    own = [f"{run.name}: {note}" for run in runs for note in run.source.notes if note not in shared]
    return Notes(shared, "How they were read"), Notes(list(dict.fromkeys(own)), "How each file was read")


def _heading(result: Ranking) -> str:
    """What the systems' names are."""
    return result.across if result.across and all(s.name == s.condition for s in result.systems) else "system"


def _groups(result: Ranking) -> list[list[Standing]]:
    groups: dict[str | None, list[Standing]] = {}
    for system in result.systems:
        groups.setdefault(system.within, []).append(system)
    return list(groups.values())


def _conclusion(result: Ranking) -> Conclusion:
    ranked = [system for system in result.systems if system.rank]
    if not ranked:
        what = "Every figure is self-reported" if result.self_reported and not result.systems else "No run has a score"
        return Conclusion(f"{what}, so nothing can be ranked.")
    if result.across and (sentences := findings_in_words(result)):
        return Conclusion(sentences[0], [*sentences[1:], *_details(result)])
    groups = [sorted(group, key=lambda system: system.rank or len(ranked) + 1) for group in _groups(result)]
    leads = [_lead(group, result.within) for group in groups if group[0].rank]
    if len(leads) > _MOST_LEADS:
        return Conclusion(
            f"There are {len(leads)} rankings, one for each {result.within}.", [*leads, *_details(result)]
        )
    return Conclusion(" ".join(leads), list(_details(result)))


def _in_group(system: Standing) -> str:
    """Its name, where its group has just been named."""
    return system.name.removesuffix(f" ({system.within})")


def _lead(group: list[Standing], within: str | None) -> str:
    best = group[0]
    part = f"{best.judged:,} of " if 0 < best.judged < best.items else ""
    size = f" on {part}{count(best.items, 'item')}" if best.items else ""
    lead = f"{_in_group(best)} {'scores' if len(group) == 1 else 'leads with'} {percent(best.score)}{size}"
    if best.tied_with_next is None and len(group) > 1 and group[1].score == best.score:
        lead += f", level with {_in_group(group[1])}"
    elif best.tied_with_next is not None:
        lead += (
            f", but cannot be told apart from {_in_group(group[1])}"
            if best.tied_with_next
            else f", clearly ahead of {_in_group(group[1])}"
        )
    return f"With {within} {best.within}, {lead}." if within else f"{lead}."


def _details(result: Ranking) -> Iterator[str]:
    judges = list(dict.fromkeys(system.judge.signature for system in result.systems if system.rank))
    yield f"{'Judge' if len(judges) == 1 else 'Judges'}: {listing(judges)}."
    if baseline := result.systems[0].win_rate_against:
        yield f"The scores are win rates against {baseline}."
    ties = [f"{a.name} and {b.name}" for group in _groups(result) for a, b in pairwise(group[1:]) if a.tied_with_next]
    if ties and not (result.across and result.baselines):
        yield f"Neighbours that cannot be told apart: {'; '.join(ties)}."
    if result.baselines and not any(gap.below for gap in result.baselines):
        yield f"No {'condition' if result.across else 'system'} is clearly worse than its baseline."
    words = [s.condition for s in result.systems if s.condition and as_number(s.condition) is None]
    if words and not result.trends and len({s.condition for s in result.systems if str(s.condition)[:1].isdigit()}) > 1:
        yield f"There is no trend, as {quoted(words[0])} is not a plain number."
    based = {gap.within for gap in result.baselines}
    if based and (alone := [str(g[0].within) for g in _groups(result) if g[0].within not in based]):
        yield f"There is no baseline to compare with for {result.within} {'; '.join(alone)}."
    if result.effects:
        swaps = [f"{effect.a} and {effect.b}" for effect in result.effects if effect.order_changes]
        yield (
            f"The order of {'; '.join(swaps)} changes with the judge."
            if swaps
            else "No pair changes order with the judge."
        )
    if len(result.effects) == 1:
        [effect] = result.effects
        gaps = listing([f"{points(gap)} under {judge}" for judge, gap in effect.gaps.items()])
        yield f"{effect.b} minus {effect.a} is {gaps}: {_agreement(effect)}."


def _table(group: list[Standing], result: Ranking) -> Grid:
    def ranks(system: Standing) -> str:
        if not system.rank_range:
            return MISSING
        best, worst = map(str, system.rank_range)
        return Numeral(best if best == worst else f"{best}–{worst}", {"low": best, "high": worst})

    def name_cell(system: Standing) -> str:
        name = system.name if result.across else f"{system.rank or MISSING} {system.name}"
        return name if system.comparable else f"{name} †"

    columns = {_heading(result): list(map(name_cell, group))}
    already_named = (result.across, *(result.within or "").split(", "))
    for setting in ("reader", "variant"):
        values = [getattr(system, setting) or MISSING for system in group]
        if setting not in already_named and len(set(values)) > 1:
            columns[setting] = values
    words = len(columns)
    columns |= {
        "items": [items_cell(system.judged, system.items) for system in group],
        "win rate" if group[0].win_rate_against else "score": [percent(system.score) for system in group],
        "own scale": [str(system.own_scale or MISSING) for system in group],
        "95% interval": [percent_range(system.group_interval or system.interval) for system in group],
        "macro": [percent(system.macro) if len(system.categories) > 1 else MISSING for system in group],
        "rank range": list(map(ranks, group)),
    }
    columns = {name: cells for name, cells in columns.items() if set(cells) != {MISSING}}
    apart = listing(list(dict.fromkeys(name for system in group for name in system.differs_in)))
    notes = [f"† Not comparable with the unmarked runs, since it has another {apart}."] if apart else []
    if "reader" in columns:
        notes.append("The reader is the model that answered.")
    if "macro" in columns:
        notes.append("In macro, each category counts alike.")
    if "rank range" in columns:
        notes.append("The rank range is the best and worst place that a system could hold, given the noise.")
    if any(system.group_interval for system in group):
        notes.append(GROUPS_NOTE)
    note = " ".join(notes)
    title = f"{result.within}: {group[0].within}" if result.within and not result.across else ""
    return Grid(list(columns), list(zip(*columns.values(), strict=True)), title, text_columns=words, note=note)


def _categories(result: Ranking, by: str) -> Iterator[Block]:
    systems = [system for system in result.systems if system.rank]
    names = list(dict.fromkeys(name for system in systems for name in system.categories))
    if len(names) < 2 or len(systems) < 2:
        return
    title = f"Scores by {by}"
    if len(systems) <= _MOST_SERIES:
        parts = ((name, system, system.categories.get(name)) for name in names for system in systems)
        yield Chart(title, [Point(name, part.score, part.quoted_interval, s.name) for name, s, part in parts if part])
    grid = [
        [s.name, *(percent(s.categories[n].score) if n in s.categories else MISSING for n in names)] for s in systems
    ]
    if crossed := [table for s in systems for table in scores_two_way(f"Score of {s.name}", by, s.categories)]:
        yield from crossed
    elif sum(max(len(name), len("100.0%")) + 2 for name in names) <= _ROOM:
        yield Grid([_heading(result), *names], grid, title)
    else:
        numbers = [f"#{number + 1}" for number in range(len(systems))]
        for part in (slice(start, start + _MOST_SERIES) for start in range(0, len(systems), _MOST_SERIES)):
            key = ", ".join(f"{number} {s.name}" for number, s in zip(numbers[part], systems[part], strict=True))
            rows = [*zip(names, *(row[1:] for row in grid[part]), strict=True)]
            yield Grid([by, *numbers[part]], rows, title, note=f"{key}.")


def _contested(runs: Sequence[Run]) -> Iterator[Example]:
    """The items that some systems pass and others fail."""
    first, *others = [run for run in runs if run.items] or runs
    twins = [{pair.id: pair.b[0] for pair in pair_items(first, run).pairs} for run in others]
    for item_id, (item, *_) in first.by_id().items():
        given = zip((first, *others), (item, *(twin.get(item_id) for twin in twins)), strict=True)
        judged = [
            (run, own, passes(score)) for run, own in given if own and (score := own.score(run.primary)) is not None
        ]
        if len({passed for *_, passed in judged}) > 1:
            answers = [
                Quote(
                    f"{', '.join([run.name, *run.source.conditions.values()])} {'passed' if passed else 'failed'}",
                    own.text,
                    own.excerpt(run.primary),
                )
                for run, own, passed in judged
            ]
            opening = asked(item.question, item.references, item.messages)
            yield Example(f"{item_id} · {item.category or 'item'}", [*opening, *answers])


def _named_gaps(result: Ranking) -> dict[str, BaselineGap]:
    has_several_judges = len({gap.judge for gap in result.baselines}) > 1
    return {f"{gap.name} under {gap.judge}" if has_several_judges else gap.name: gap for gap in result.baselines}


def _baselines(result: Ranking) -> Iterator[Block]:
    named = _named_gaps(result)
    bases = {system.name: system.condition or system.name for system in result.systems}
    title = listing(list(dict.fromkeys(bases[gap.baseline] for gap in result.baselines)))
    title = f"Against {result.across} {title}" if result.across else f"Against {title}"
    yield Chart(title, gap_points(named), signed=True)
    sides = ("baseline", "condition") if result.across else _SIDES
    yield gap_table(_heading(result), named, {}, title=title, sides=sides)


def _baseline_details(result: Ranking, by: str) -> Iterator[Block]:
    named = _named_gaps(result)
    if result.across:
        yield gaps_by_category(named, _heading(result), by)
    for name, gap in named.items():
        if len(gap.categories) > 1 and not result.across:
            yield gap_table(by, gap.categories, {}, title=f"{name} against {gap.baseline}", sides=_SIDES)
        yield axis_table(gap.axes, f"{name} against {gap.baseline}, by axis", _SIDES)


def _judges(result: Ranking) -> Iterator[Block]:
    table = result.by_judge
    if not table:
        return
    yield Chart(
        "Scores by judge", [Point(s.name, table[j].get(s.name), None, j) for s in result.systems for j in table]
    )
    rows = [
        [system.name, *(percent(scores.get(system.name)) for scores in table.values())] for system in result.systems
    ]
    yield Grid([_heading(result), *table], rows, "Scores by judge")
    rows = [
        [f"{e.b} minus {e.a}", _agreement(e), *(points(e.gaps.get(judge)) for judge in table)] for e in result.effects
    ]
    yield Grid(["gap", "the judges give", *table], rows if len(rows) > 1 else [], "Gaps by judge", text_columns=2)


def _agreement(effect: Effect) -> str:
    if effect.order_changes:
        return "opposite directions"
    direction = "the same direction" if effect.same_direction else "a gap or none"
    if effect.same_size or effect.size_difference < 5e-4:
        return f"{direction}, a similar size"
    return f"{direction}, a different size (by {effect.size_difference * 100:.1f} points)"
