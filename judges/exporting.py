"""A run as flat rows, which read back as the same run."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from judges.files import write_table, write_text
from judges.formats import pairs
from judges.formats.export import COLUMNS, as_cells
from judges.formats.native import save_run
from judges.formats.records.verdicts import RECORDED
from judges.frozen.longmemeval import official_rows
from judges.probes import NO_DECISIONS, Decisions, climb
from judges.runs.axes import axis_names, recorded_grades, under_chosen_axis
from judges.runs.conversation import as_dicts
from judges.runs.item import Item
from judges.runs.preferences import holds_pairs
from judges.runs.run import Run
from judges.text import overlap


def export(run: Run, path: str | Path, decisions: Decisions = NO_DECISIONS) -> int:
    """Writes a row per item and seed as `.jsonl`, `.csv`, `.tsv` or `.xlsx`, or the whole run natively as `.json`."""
    path = Path(path)
    if path.suffix.lower() == ".json":
        save_run(run, path)
        return len(run.items)
    rows = export_rows(run, decisions)
    if holds_pairs(run):
        written = list(rows)
        filled = [name for name in pairs.COLUMNS if any(row[name] is not None for row in written)]
        write_table(path, filled, ({name: row[name] for name in filled} for row in written), inputs=run.source.files)
        return len(written)
    if path.suffix.lower() != ".jsonl":
        rows = map(as_cells, rows)
    write_table(path, COLUMNS, rows, inputs=run.source.files)
    return len(run.items)


def export_rows(run: Run, decisions: Decisions = NO_DECISIONS) -> Iterator[dict[str, Any]]:
    [run] = under_chosen_axis([run])
    if run.judges and not axis_names([run]):
        run.require_headline()
    if holds_pairs(run):
        return (row for item in run.items for row in pairs.rows_for(item, run))
    ladder = climb(run, decisions)
    culprits = {(probe.id, probe.seed): probe.culprit for probe in ladder.items} if ladder else {}
    graded = [] if run.axis else [recorded_grades(run, name) for name in axis_names([run])]
    known = [axis for axis in (run.axis, *(axis for axis, _ in graded)) if axis and not axis.is_scale_guessed]
    scales = {axis.name: axis.model_dump(mode="json", include={"scale", "better"}) for axis in known} or None
    return (
        _row(item, run)
        | {"axes": {axis.name: own[place] for axis, own in graded if own[place] is not None} or None}
        | {"culprit": culprits.get(item.key), "axis_scales": scales}
        for place, item in enumerate(run.items)
    )


def export_longmemeval(run: Run, path: str | Path) -> int:
    """Writes the result file that LongMemEval's own metrics script reads."""
    run.require_headline()
    rows = official_rows(run)
    write_text(Path(path), "".join(json.dumps(row) + "\n" for row in rows), inputs=run.source.files)
    return len(rows)


def _row(item: Item, run: Run) -> dict[str, Any]:
    verdict = item.verdict(run.primary)
    found = item.match() if item.answer is not None and (item.references or item.requires) else None
    score = verdict.score if verdict and verdict.status == "ok" else None
    span = (verdict and verdict.excerpt) if run.axis else item.excerpt(run.primary)
    judge = run.judge.name if run.judge else None
    if run.judge and not run.judge.hash and verdict and verdict.model:
        judge = verdict.model  # One file may record the verdicts of several models.
    return item.model_dump(exclude={"verdicts", "columns", "rival"}) | {
        "messages": as_dicts(item.messages),
        "answer_recorded": item.answer is not None,
        "run": run.whole.name,
        "score_axis": run.axis and run.axis.name,
        "tags": item.all_tags,
        "reference": item.references[0] if len(item.references) == 1 else item.references or None,
        "system": item.system or run.config.get("system"),
        "score": score if score is None or run.axis is None else run.axis.turned(score),
        "judge": None if judge == RECORDED else judge,
        "status": verdict and verdict.status,
        "excerpt": item.text[slice(*span)] if span else None,
        "reason": verdict and verdict.reason,
        "match": found and found.kind,
        "f1": overlap(item.text, item.references).f1 if found and item.references else None,
    }
