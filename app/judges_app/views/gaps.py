"""Tables of paired gaps."""

from collections.abc import Mapping

from judges.comparing import Gap
from judges.wording import MISSING, decimal, limit, listing, p_value, percent, points, points_range
from judges_app.views.page import Grid, Point


def gap_table(
    heading: str,
    rows: Mapping[str, Gap],
    totals: Mapping[str, Gap],
    *,
    title: str = "",
    note: str = "",
    sides: tuple[str, str] = ("A", "B"),
) -> Grid:
    """Stated figures have no items, interval or test, so those columns are left out for them."""
    tested = any(gap.size for gap in (*rows.values(), *totals.values()))

    def row(name: str, gap: Gap) -> list[str]:
        figures = [percent(gap.a), percent(gap.b), points(gap.gap)]
        items = " and ".join(f"{size:,}" for size in gap.unpaired or [gap.paired])
        return [name, items, *figures, points_range(gap.interval), _p(gap)] if tested else [name, *figures]

    columns = (
        [heading, "items", *sides, "gap", "95% interval", _p_heading(rows)] if tested else [heading, *sides, "gap"]
    )
    body, foot = ([row(name, gap) for name, gap in part.items() if gap.gap is not None] for part in (rows, totals))
    return Grid(columns, body, title, foot, note=" ".join(filter(None, (_p_note(rows, totals), note))))


def axis_table(axes: Mapping[str, Gap], title: str, sides: tuple[str, str] = ("A", "B")) -> Grid:
    def interval(gap: Gap) -> str:
        return " to ".join(limit(end, 2) for end in gap.interval) if gap.interval else MISSING

    rows = [
        [axis, f"{gap.paired:,}", decimal(gap.a), decimal(gap.b), f"{gap.gap or 0:+z.2f}", interval(gap), _p(gap)]
        for axis, gap in axes.items()
    ]
    return Grid(["axis", "items", *sides, "gap", "95% interval", _p_heading(axes)], rows, title, note=_p_note(axes, {}))


def gap_points(gaps: Mapping[str, Gap], series: str = "") -> list[Point]:
    return [Point(name, gap.gap, gap.interval, series) for name, gap in gaps.items() if gap.gap is not None]


def _corrected(rows: Mapping[str, Gap]) -> bool:
    return len(rows) > 1 and any(gap.p_holm is not None for gap in rows.values())


def _p_heading(rows: Mapping[str, Gap]) -> str:
    return "Holm p" if _corrected(rows) else "p"


def _p_note(rows: Mapping[str, Gap], totals: Mapping[str, Gap]) -> str:
    notes = []
    if _corrected(rows):
        apart = f", but not for {listing(list(totals))}" if totals else ""
        notes.append(f"Holm p is corrected for testing {len(rows)} rows{apart}. The intervals are not.")
    if split := [name for name, gap in rows.items() if gap.excludes_zero != gap.beyond_noise]:
        notes.append(f"Borderline: {listing(split)}, where the interval and p differ; p decides.")
    return " ".join(notes)


def _p(gap: Gap) -> str:
    return p_value(gap.p_mean if gap.p_holm is None else gap.p_holm)
