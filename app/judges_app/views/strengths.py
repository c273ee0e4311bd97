"""The page of `judges rank` for systems that met in pairs."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from judges.ranking import Ranking, Standing
from judges.runs import Run
from judges.wording import count, items_cell, listing, percent
from judges_app.views.page import Block, Conclusion, Findings, Grid, Notes, Page
from judges_app.views.scorecard import STRENGTHS_LEGEND, axis_lines, strength_cell


def strengths_page(result: Ranking, runs: Sequence[Run]) -> Page:
    leagues = [list(own) for _, own in groupby(result.systems, key=lambda system: system.league)]
    headline, *others = map(_leader, leagues)
    details = [*others, *axis_lines(result.axis), f"Judge: {result.systems[0].judge.signature}."]
    if len(leagues) > 1:
        details.insert(0, headline)
        headline = f"The systems form {len(leagues)} sets that never met each other, so each set is ranked by itself."
    by = runs[0].source.grouped_by
    parts = _side_by_side(f"Strengths in each {by}", result.strengths_by_category)
    blocks: list[Block] = [
        Conclusion(headline, details),
        *(_table(league) for league in leagues),
        Notes(list(_notes(result))),
        _side_by_side("Strengths under each judge", result.strengths_by_judge),
        *([] if by == "category" else [parts]),
        Findings(result.findings),
    ]
    folded = [parts] if by == "category" and parts.rows else []
    title = f"Ranking of {count(len(result.systems), 'system')}"
    return Page(title, blocks, runs=runs, details=folded, about_details="each category")


def _leader(league: Sequence[Standing]) -> str:
    best, *rest = league
    systems = count(len(league), "system")
    if rivals := [system.name for system in rest if system.rank_range and min(system.rank_range) == 1]:
        return f"{best.name} is the first of {systems}, but cannot be told apart from {listing(rivals)}."
    return f"{best.name} is the strongest of {systems}."


def _table(league: Sequence[Standing]) -> Grid:
    rows = [
        [
            "–".join(map(str, dict.fromkeys(system.rank_range or ()))),
            system.name,
            strength_cell(system.strength, system.strength_interval),
            percent(system.score),
            items_cell(system.judged, system.items),
        ]
        for system in league
    ]
    return Grid(["rank", "system", "strength", "win rate", "pairs"], rows, text_columns=2)


def _notes(result: Ranking) -> Iterator[str]:
    yield f"{STRENGTHS_LEGEND} A win rate depends on which systems were met, and a strength allows for that."
    if result.has_prior:
        yield (
            "Some systems never lost, or never won, against the rest. To keep their strengths finite, one tie is added "
            "for each two systems that met, so the true gaps may be wider."
        )


def _side_by_side(title: str, fits: Mapping[str, Mapping[str, float]]) -> Grid:
    names = dict.fromkeys(name for fit in fits.values() for name in fit)
    rows = [[name, *(strength_cell(fit.get(name)) for fit in fits.values())] for name in names]
    return Grid(["system", *fits], rows, title)
