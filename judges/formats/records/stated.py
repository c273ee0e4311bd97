"""What a file states beside its items: its own figures, and its settings."""

import re
from pathlib import Path
from typing import Any

from judges.advice import Scale
from judges.errors import InputError
from judges.files.cells import as_count, as_seed, decimals_of, read_score
from judges.formats.records.verdicts import RECORDED
from judges.runs import JudgeRecord, Run, Stated, Summary
from judges.wording import quoted


def apply_settings(run: Run, settings: dict[str, Any]) -> None:
    seed = as_seed(settings.pop("seed", None))
    for item in run.items:
        item.seed = seed if item.seed is None else item.seed
    run.config = settings | run.config
    named = run.config.pop("judge", None)
    if run.summary and not run.items and not run.judges:
        run.judges[RECORDED], run.primary = JudgeRecord(name=RECORDED), RECORDED
    if named and run.judge and run.judge.name == RECORDED:
        run.judge.name = run.judge.model = named
    elif named and not run.judge:
        run.config["judge"] = named  # It may name the judge of another file in the folder.


def as_figure(value: Any) -> float | None:
    """A stated score, such as `0.8`, `80%` or `4/5`. Unlike `as_number`, it reads 80% as 0.8."""
    try:
        return read_score(value) if not isinstance(value, bool | dict) and re.search(r"\d", str(value)[:9]) else None
    except ValueError:
        return None


def summarise(
    overall: dict[str, Any], categories: dict[str, dict[str, Any]], scale: Scale | None, file: Path
) -> Summary:
    """Brings stated figures to 0 to 1. Where any is above 1, they are percentages."""
    blocks = [overall, *categories.values()]
    scale = scale or scale_of([block.get("score") for block in blocks])
    _, f1_top = scale_of([block.get("f1") for block in blocks])
    stated = [_stated(block, scale, f1_top, file) for block in blocks]
    summary = Summary(**stated[0].model_dump(), categories=dict(zip(categories, stated[1:], strict=True)))
    if summary.items is None and categories and all(part.items for part in stated[1:]):
        summary.items = sum(part.items or 0 for part in stated[1:])
    return summary


def scale_of(cells: list[Any]) -> Scale:
    are_percentages = any((as_figure(cell) or 0) > 1 for cell in cells)
    return (0.0, 100.0) if are_percentages else (0.0, 1.0)


def _stated(block: dict[str, Any], scale: Scale, f1_top: float, file: Path) -> Stated:
    cell, f1 = block.get("score"), as_figure(block.get("f1"))
    stated = Stated(items=as_count(block.get("count")) or None, f1=None if f1 is None else f1 / f1_top)
    if (figure := as_figure(cell)) is not None:
        low, high = (0.0, 1.0) if re.search("[%/]", str(cell)) else scale
        if not low <= figure <= high:
            cause = f"the score {quoted(cell)} is outside the scale from {low:g} to {high:g}."
            raise InputError(
                cause, file=file, place=block.get("place", ""), fix="Give its scale with --scale LOW:HIGH."
            )
        stated.score = round((figure - low) / (high - low), 15)
        if (low, high) in ((0, 1), (0, 100)) and "/" not in str(cell):
            stated.decimals = decimals_of(cell) + 2 if high == 100 else decimals_of(cell)
    return stated
