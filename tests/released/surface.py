"""Lists what the manual lets programs rely on: names with their parameters, flags, and JSON keys.

At a release, run it in an empty folder and keep what it prints as `RELEASE/surface.json`.
"""

import contextlib
import inspect
import io
import json
import re
import shutil
from importlib import import_module
from pathlib import Path

from pydantic import BaseModel
from typer.main import get_command

from judges.result import Result
from judges_app.cli import main
from judges_app.cli.program import build

HERE = Path(__file__).parent
A, B = "runs/run_a.json", "runs/run_b.json"
COMMANDS = [
    "demo",
    f"show {A}",
    "show story.jsonl",
    f"compare {A} {B} --flips 1",
    f"rank {A} {B} --judge offline --baseline run_a",
    f"export {A} -o a.csv",
    "freeze pinned --model openai/model-2026-01-01",
    "list",
    "list pinned strict",
    f"rescore {A} --judge pinned --dry-run",
    f"rescore {A} --judge offline -o a.json",
    "verify",
    "verify a.json",
    f"stress {A} --judge verbatim --limit 3",
    f"labels sheet {A} --rater one -n 2 -o sheet.xlsx",
    f"labels import runs/labels.csv --run {A} --run {B}",
    "labels export -o labels.csv",
    "labels invite one",
    "labels invites",
    "labels revoke one",
    f"audit {A} {B}",
    f"compare {A} {B}",
]
# The keys of these objects are users' names and settings, not ours.
NAMED_BY_USERS = {"categories", "kinds", "judges", "scores", "each", "config", "lengths", "gaps", "by_judge"}


# Beside all that the two packages export, the manual shows these.
SHOWN = {
    "judges": "Run.items Run.judges Run.primary Run.under Item.match Item.score Item.text Item.verdict",
    "judges.formats": "read_records",
    "judges.frozen": "Judge.requests Judge.decide Rule",
    "judges.providers": "Dialect",
    "judges.rescoring": "Settings verify_run",
    "judges.stress": "measure plant",
    "adjudication": "Labels.verdicts Sample.order",
}
# Programs are handed these, and the manual never makes one.
NEVER_MADE = {"Consensus", "Label", "Labels", "Sample"}


def parameters(value):
    """As in a signature: `*` before the keyword-only ones, and `=` after those with a default."""
    if inspect.isclass(value) and issubclass(value, BaseModel):  # Its signature changes once it is first used.
        return " ".join(f"*{name}" + "=" * (not field.is_required()) for name, field in value.model_fields.items())
    try:
        found = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return None
    marks = {inspect.Parameter.KEYWORD_ONLY: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return " ".join(marks.get(p.kind, "") + p.name + "=" * (p.default is not p.empty) for p in found)


def names():
    exported = [(package, name) for package in ("judges", "adjudication") for name in import_module(package).__all__]
    shown = [(package, name) for package, own in SHOWN.items() for name in own.split()]
    return {f"{package}.{name}": described(import_module(package), name) for package, name in (*exported, *shown)}


def described(package, name):
    """Its parameters, if programs call it. A name that is gone raises an error."""
    owner, _, member = name.partition(".")
    value = getattr(package, owner)
    if member:
        value = None if member in getattr(value, "model_fields", ()) else inspect.getattr_static(value, member)
        return parameters(value) if inspect.isfunction(value) else None
    is_result = inspect.isclass(value) and issubclass(value, Result)
    return None if is_result or name in NEVER_MADE else parameters(value)


def flags(command=None, words="judges"):
    command = command or get_command(build())
    found = {words: sorted(flag for parameter in command.params for flag in parameter.opts if flag.startswith("-"))}
    for name, inner in getattr(command, "commands", {}).items():
        found |= flags(inner, f"{words} {name}")
    return found


def keys(value, path=""):
    if isinstance(value, list):
        return {f"{path}[]"}.union(*(keys(entry, f"{path}[]") for entry in value))
    if not isinstance(value, dict):
        return {path}
    by_user = path.rpartition(".")[2] in NAMED_BY_USERS
    return {path}.union(*(keys(inner, f"{path}.{'*' if by_user else key}") for key, inner in value.items()))


def json_keys():
    """Runs the commands in the current folder."""
    shutil.copytree(HERE.parents[1] / "runs", "runs")
    shutil.copy(HERE.parent / "cases" / "probes" / "story.jsonl", ".")
    found = {}
    for command in COMMANDS:
        with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
            main([*command.split(), "--json"])
        name = " ".join(command.split()[: 1 + command.startswith("labels")])
        found.setdefault(name, set()).update(keys(json.loads(printed.getvalue())) - {""})
    return {name: " ".join(sorted(paths)) for name, paths in found.items()}


def shown_keys():
    """The JSON keys that the manual names."""
    pages = (HERE.parents[1] / "README.md", *(HERE.parents[1] / "docs").glob("*.md"))
    code = re.findall(r"```.*?```|`[^`]+`", "".join(page.read_text(encoding="utf-8") for page in pages), re.DOTALL)
    words = set(re.findall(r"\w+", " ".join(code)))
    return {
        command: " ".join(key for key in own.split() if words.issuperset(re.findall(r"\w+", key)))
        for command, own in json_keys().items()
    }


if __name__ == "__main__":
    listed = {"names": names(), "flags": {name: " ".join(own) for name, own in flags().items()}, "keys": shown_keys()}
    print(json.dumps(listed, indent=1))
