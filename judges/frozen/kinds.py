"""The kinds of judge, each of which rebuilds its judges from the definition that a lock or a run holds."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any, Protocol

from judges.errors import JudgesError
from judges.frozen.hashing import fingerprint
from judges.frozen.judge import Judge
from judges.frozen.lock_file import bare_name
from judges.plugins import Registry
from judges.runs import JudgeRecord


class Kind(Protocol):
    """A module will do. It may also have `define(model, parameters)`, which gives the definition to freeze."""

    def rebuild(self, name: str, definition: Mapping[str, Any]) -> Judge:
        """The judge that has this definition. It raises `LookupError` or `ValueError` for one it does not know."""


class EditedJudgeError(JudgesError):
    """A frozen judge no longer has the hash that is recorded with it."""


class _Rules:
    """The kind `offline`. Another package's rule is rebuilt by the kind that its `rule` key, or its name, gives."""

    @staticmethod
    def rebuild(name: str, definition: Mapping[str, Any]) -> Judge:
        rule = str(definition.get("rule") or bare_name(name))
        return builtin_with_hash(fingerprint(definition)) if rule in RESERVED else build(name, definition, rule)


KINDS: Registry[Kind] = Registry(
    "judges.kinds",
    "kind of judge",
    {
        "model": "judges.frozen.model_judge:ModelJudge",
        "panel": "judges.frozen.panel:Panel",
        "offline": "judges.frozen.kinds:_Rules",
        "nli": "judges.semantic:Semantic",
    },
)
BUILTIN = {
    "verbatim": "judges.frozen.verbatim:versions",
    "offline": "judges.offline:versions",
    "semantic": "judges.semantic:versions",
}
"""The judges that need no freezing, each with the function that gives its versions, the oldest first."""
RESERVED = ("verbatim", "offline")
"""The names that no frozen judge may take. A user's own `semantic` may be older than ours, and comes first."""


def builtin_versions(name: str) -> Sequence[Judge]:
    versions: Sequence[Judge] = resolve_name(BUILTIN[name])()
    return versions


def builtin_with_hash(wanted: str) -> Judge:
    for name in BUILTIN:
        for judge in builtin_versions(name):
            if judge.record.hash == wanted:
                return judge
    raise LookupError(wanted)


def build(name: str, definition: Mapping[str, Any], kind: str = "") -> Judge:
    return KINDS.require(kind or str(definition["kind"])).rebuild(name, definition)


def rebuild(record: JudgeRecord) -> Judge:
    """The judge of a record. It is sure to have the record's hash, or an error says why not."""
    if not _hashes_to(record.definition, record.hash):
        raise EditedJudgeError(f"{record.name} has been edited: its definition no longer matches its hash.")
    try:
        judge = build(record.name, record.definition or {})
    except (LookupError, TypeError, ValueError):
        judge = None
    # What this version does not know, such as a later option, is lost in the building and so changes the hash.
    if judge is None or judge.record.hash != record.hash:
        raise JudgesError(f"{record.name} was frozen by a newer version of judges.", fix="Upgrade judges.")
    if record.model not in (None, judge.record.model):
        raise EditedJudgeError(f"{record.name} has been edited: it names another model than its definition does.")
    return judge


def _hashes_to(definition: Any, expected: str | None) -> bool:
    try:
        return fingerprint(definition) == expected
    except (TypeError, ValueError):
        return False
