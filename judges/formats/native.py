"""The native run format."""

import json
from collections import Counter
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from judges.errors import InputError
from judges.files import write_text
from judges.formats.format import ReadOptions
from judges.formats.records.chats import read_chat
from judges.formats.records.preferences import as_pair
from judges.formats.records.tools import as_list, get
from judges.runs.item import Rival, seal_of
from judges.runs.preferences import holds_pairs
from judges.runs.run import Run
from judges.wording import quoted

FORMAT = "judges-run"
VERSION = 1

_RESTORE = "Correct it there, or write the run again with judges rescore."


def recognises(document: object) -> bool:
    return isinstance(document, dict) and document.get("format") == FORMAT


def read(document: Any, options: ReadOptions) -> list[Run]:
    path, version = options.file, document.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"its version is {quoted(version)}, not a whole number from 1.", file=path, fix=_RESTORE)
    if version > VERSION:
        cause = f"is a run of format version {version}, and this release reads up to version {VERSION}."
        raise InputError(cause, file=path, fix="Upgrade judges-audit.")
    content = {key: value for key, value in document.items() if key not in ("format", "version")}
    for entry in as_list(content.get("items")):
        if messages := read_chat(get(entry, "messages")):  # In any tool's shape.
            entry["messages"] = messages
    try:
        run = Run.model_validate({"name": path.stem} | content, by_name=False)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"]).lstrip(".")
        raise InputError(f"{first['msg']}.", file=path, place=place, fix=_RESTORE) from None
    for (item_id, seed), times in Counter(item.key for item in run.items).items():
        if times > 1:
            cause = f"id {quoted(item_id)} appears {times} times" + ("." if seed is None else f" with seed {seed}.")
            raise InputError(cause, file=path, place="items", fix="If these are repeats, give each its own seed.")
    named = {verdict.judge for item in run.items for verdict in item.verdicts} | {run.primary}
    if unknown := sorted(judge for judge in named if judge is not None and judge not in run.judges):
        raise InputError(f"the judge {quoted(unknown[0])} is not listed.", file=path, place="judges", fix=_RESTORE)
    _as_pairs(run)
    _void_edited_verdicts(run)
    return [run]


def _as_pairs(run: Run) -> None:
    """An earlier release saved a win rate with only the baseline's name, as the judge's `baseline`."""
    named = ((judge.model_extra or {}).get("baseline") for judge in run.judges.values())
    baseline = next(filter(None, named), None)
    if baseline and not holds_pairs(run):
        for item in run.items:
            as_pair(item, Rival(system=None if baseline == "its baseline" else str(baseline)))


def _void_edited_verdicts(run: Run) -> None:
    """Gives the status `edited` to each frozen judge's verdict that no longer fits its item."""
    digested = {verdict.judge for item in run.items for verdict in item.verdicts if verdict.digest}
    for key, record in run.judges.items():
        if not record.definition and key not in digested:
            continue
        held = ((item, item.verdict(key)) for item in run.items)
        unsealed = [
            (item, verdict)
            for item, verdict in held
            if verdict and verdict.status in ("ok", "undecided") and verdict.seal != seal_of(item, verdict, record.hash)
        ]
        if not unsealed:
            continue
        # Readers may not import the judges, so this is looked up by name, and only for a run that needs it.
        for verdict in resolve_name("judges.rescoring.verifying:edited_verdicts")(record, unsealed):
            verdict.as_stored = verdict.model_copy()
            verdict.status, verdict.score, verdict.shortfall = "edited", None, None
            verdict.axes = verdict.excerpt = verdict.entailment = None


def format_native(run: Run) -> str:
    """One JSON object with an item a line, so that it can be read, searched and diffed."""
    head = {"format": FORMAT, "version": VERSION, "name": run.name, "config": {}, "judges": {}, "primary": None}
    head |= run.model_dump(mode="json", exclude={"items"}, exclude_defaults=True) | (run.model_extra or {})
    lines = []
    for item in run.items:
        entry = item.model_dump(mode="json", exclude_defaults=True)
        entry["verdicts"] = [
            {"judge": verdict.judge, "status": verdict.status, "score": verdict.score} | stored
            for verdict, stored in zip(item.verdicts, entry.pop("verdicts", ()), strict=True)
        ]
        lines.append("    " + json.dumps(entry, ensure_ascii=False))
    opening = json.dumps(head, ensure_ascii=False, indent=2).removesuffix("\n}")
    return opening + ',\n  "items": [\n' + ",\n".join(lines) + "\n  ]\n}\n"


def save_run(run: Run, path: str | Path) -> None:
    """Writes a native run atomically. It refuses to overwrite a file that the run was read from."""
    write_text(Path(path), format_native(run), inputs=run.source.files)
