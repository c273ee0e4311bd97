"""The frozen judges of a project."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from judges.frozen import lock_file
from judges.frozen.hashing import SCHEME
from judges.frozen.judge import Judge, Rule
from judges.frozen.kinds import EditedJudgeError, builtin_with_hash, rebuild
from judges.frozen.lock_file import split_label
from judges.frozen.model_judge import ModelJudge
from judges.frozen.panel import Panel
from judges.frozen.prompt import Prompt
from judges.runs import JudgeRecord

LOCK = Path("judges.lock")

_NOT_HASHED = ("hash", "prompt_name", "prompt_hash")


class Lock:
    """Reads `judges.lock`, if there is one. An edited judge is refused when it is used, and spoils no other."""

    def __init__(self, path: str | Path = LOCK) -> None:
        self.path = Path(path)
        self._tables = lock_file.read_tables(self.path)

    @property
    def labels(self) -> list[str]:
        """Each judge's `name@version`, the oldest of a name first."""
        return sorted(self._tables, key=split_label)

    def versions(self, name: str) -> list[str]:
        return [label for label in self.labels if split_label(label).name == name]

    def recorded_hash(self, label: str) -> str:
        return str(self._tables[label].get("hash", ""))

    def judge(self, label: str) -> Judge:
        try:
            judge = self._panel(label) if self._tables[label].get("kind") == "panel" else self._single(label)
        except (EditedJudgeError, LookupError, TypeError, ValueError, RecursionError):
            judge = None
        if judge is None or judge.record.hash != self.recorded_hash(label):
            raise EditedJudgeError(
                f"{label} has been edited: it no longer matches its hash.", file=self.path, fix=lock_file.RESTORE
            )
        return judge

    def add(self, judge: Judge) -> None:
        self._tables[judge.record.name] = _table(judge)
        lock_file.write_tables(self.path, self._tables)

    def _single(self, label: str) -> Judge | None:
        table = self._tables[label]
        definition = {key: value for key, value in table.items() if key not in _NOT_HASHED}
        if isinstance(definition.get("parameters"), str):
            definition["parameters"] = json.loads(definition["parameters"])
        judge = rebuild(JudgeRecord(name=label, hash=table["hash"], definition=definition))
        if not isinstance(judge, ModelJudge):
            return replace(judge, name=label) if isinstance(judge, Rule) else judge
        prompt = Prompt.model_validate({**judge.prompt.definition, "name": table["prompt_name"]})
        return replace(judge, prompt=prompt) if prompt.hash == table["prompt_hash"] else None

    def _panel(self, label: str) -> Judge | None:
        table = self._tables[label]
        panel = Panel(label, (self._member(member["name"], member["hash"]) for member in table["members"]))
        return panel if table.keys() == {"hash", "scheme", "kind", "members"} and table["scheme"] == SCHEME else None

    def _member(self, name: str, wanted: str) -> Judge:
        """Found by its hash, since resolving a conflict may have given it another version number."""
        labels = [label for label in self.labels if self.recorded_hash(label) == wanted]
        if not labels:
            return builtin_with_hash(wanted)
        return self.judge(name if name in labels else labels[0])


def _table(judge: Judge) -> dict[str, Any]:
    """The judge's own definition, with what a reader of the lock needs beside it."""
    table: dict[str, Any] = {"hash": judge.record.hash}
    if isinstance(judge, ModelJudge):
        table |= {"prompt_name": judge.prompt.name, "prompt_hash": judge.prompt.hash}
    table |= judge.record.definition or {}
    if isinstance(judge, Panel):
        table["members"] = [{"name": member.record.name, "hash": member.record.hash} for member in judge.members]
    as_json = json.dumps(table.get("parameters", {}), ensure_ascii=False)
    if "null" in as_json:  # TOML has no null.
        table["parameters"] = as_json
    return table


def resolve_conflicts(path: Path = LOCK) -> list[str]:
    """Keeps the judges of both sides of a git conflict. Says which had to take another version number."""
    with lock_file.changing(path):
        merged, theirs = lock_file.read_both_sides(path)
        clashing = [label for label in theirs if label in merged and merged[label] != theirs[label]]
        merged = theirs | merged
        renumbered = []
        for label in sorted(clashing, key=split_label):
            name = split_label(label).name
            newest = max(version for other, version in map(split_label, merged) if other == name)
            merged[f"{name}@{newest + 1}"] = theirs[label]
            renumbered.append(f"Both sides froze {label}; theirs is now {name}@{newest + 1}, with the same hash.")
        lock_file.write_tables(path, merged)
    return renumbered
