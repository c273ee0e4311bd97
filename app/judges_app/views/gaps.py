"""Tables of paired gaps."""

from collections.abc import Iterable, Mapping

from judges.comparing import Gap
from judges.wording import (
    MISSING,
    decimal,
    listing,
    p_value,
    percent,
    points,
    points_range,
    signed,
    signed_range,
    whole,
)
from judges_app.views.page import Grid, Point

GROUPS_NOTE = "The intervals allow for related items, such as questions on one conversation."


def gap_table(
    heading: str,
    rows: Mapping[str, Gap],
    totals: Mapping[str, Gap],
    *,
    title: str = "",
    note: str = "",
    method: str = "",
    sides: tuple[str, str] = ("A", "B"),
) -> Grid:
    """Stated figures have no items, interval or test, so those columns are left out for them."""
    rows, totals = ({name: gap for name, gap in part.items() if gap.gap is not None} for part in (rows, totals))
    every = [*rows.values(), *totals.values()]
    is_tested = any(gap.size for gap in every)

    def row(name: str, gap: Gap) -> list[str]:
        figures = [percent(gap.a), percent(gap.b), points(gap.gap)]
        if not is_tested:
            return [name, *figures]
        items = " and ".join(map(whole, gap.unpaired)) if gap.unpaired else whole(gap.paired)
        return [name, items, *figures, points_range(gap.quoted_interval), *verdict_cells(gap)]

    body, foot = ([row(name, gap) for name, gap in part.items()] for part in (rows, totals))
    if not is_tested:
        return Grid([heading, *sides, "gap"], body, title, foot, note=note)
    return Grid(
        [heading, "items", *sides, "gap", "95% interval", *verdict_headings(rows)],
        body,
        title,
        foot,
        note=f"{sure_note(every)} {note}".strip(),
        method=f"{p_note(rows, totals)} {method}".strip(),
        test_columns=1,
    )


def axis_table(axes: Mapping[str, Gap], title: str, sides: tuple[str, str] = ("A", "B")) -> Grid:
    """Gaps in the judge's own grades, not in percentage points."""
    rows = [[axis, whole(gap.paired), *grade_cells(gap), *verdict_cells(gap)] for axis, gap in axes.items()]
    columns = ["axis", "items", *sides, "gap", "95% interval", *verdict_headings(axes)]
    return Grid(columns, rows, title, note=sure_note(axes.values()), method=p_note(axes, {}), test_columns=1)


def grade_cells(gap: Gap) -> list[str]:
    return [decimal(gap.a), decimal(gap.b), signed(gap.gap), signed_range(gap.quoted_interval)]


def gap_points(gaps: Mapping[str, Gap], series: str = "") -> list[Point]:
    return [Point(name, gap.gap, gap.quoted_interval, series) for name, gap in gaps.items() if gap.gap is not None]


def verdict_headings(rows: Mapping[str, Gap]) -> list[str]:
    return ["sure", "Holm p" if _is_corrected(rows) else "p"]


def verdict_cells(gap: Gap) -> list[str]:
    if gap.deciding_p is None:
        return [MISSING, MISSING]
    return ["yes" if gap.beyond_noise else "no", p_value(gap.deciding_p)]


def sure_note(gaps: Iterable[Gap]) -> str:
    gaps = list(gaps)
    sentences = ["A gap is sure if chance is unlikely to explain it."]
    if any(gap.p_holm is not None and gap.excludes_zero and not gap.beyond_noise for gap in gaps):
        sentences.append(
            "One category in several may look different by luck, so a category needs more evidence to count as sure."
        )
    elif any(gap.size and gap.excludes_zero != gap.beyond_noise for gap in gaps):
        sentences.append("A row whose interval suggests otherwise is borderline.")
    if any(gap.group_interval for gap in gaps):
        sentences.append(GROUPS_NOTE)
    return " ".join(sentences)


def p_note(rows: Mapping[str, Gap], totals: Mapping[str, Gap]) -> str:
    if not _is_corrected(rows):
        return "A gap is sure if p is under 0.05."
    note = (
        f"A gap is sure if p is under 0.05. Holm p is raised to allow for testing {len(rows)} rows at once. The "
        "intervals are not adjusted"
    )
    return f"{note}, nor is the p of {listing(list(totals))}." if totals else f"{note}."


def _is_corrected(rows: Mapping[str, Gap]) -> bool:
    return len(rows) > 1 and any(gap.p_holm is not None for gap in rows.values())
