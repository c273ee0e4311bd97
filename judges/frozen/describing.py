"""Describes prompts and judges: all in brief, one in full, or two as a diff."""

import difflib
import json
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import Field

from judges.errors import NotInstalledError
from judges.frozen.both_orders import is_preference_judge
from judges.frozen.hashing import fingerprint
from judges.frozen.judge import Judge
from judges.frozen.kinds import BUILTIN, EditedJudgeError, builtin_versions
from judges.frozen.lock import LOCK, Lock
from judges.frozen.longmemeval import official_standing
from judges.frozen.lookup import UnknownJudgeError, find_judge
from judges.frozen.model_judge import ModelJudge
from judges.frozen.pair_prompts import shows_a_pair
from judges.frozen.panel import Panel
from judges.frozen.prompt import Prompt, placeholders
from judges.frozen.prompt_files import load_prompt, shipped_prompt, shipped_prompts
from judges.providers import DIALECTS, find_dialect
from judges.providers.models import is_pinned, may_think, shutdown_date
from judges.result import Result
from judges.wording import count

_SINGLE_BRACES = re.compile(r"(?<!\{)\{(?:question|reference|answer|context|messages)\}(?!\})")
_NEAR = timedelta(days=90)
_ROOM_TO_THINK = 2048


class PromptEntry(Result):
    name: str
    hash: str
    reply: str
    description: str = ""
    text: str | None = None
    """The prompt as a TOML file, where it was asked for in full."""


class JudgeEntry(Result):
    name: str
    version: int
    hash: str
    kind: str
    """Its kind; `edited` if it no longer gives its hash, and `missing` if its kind is not installed."""
    signature: str
    model: str | None = None
    parameters: dict[str, Any] = Field(default_factory=dict)
    repeats: int = 1
    pairs: bool = False
    """It is a preference judge, which chooses between two answers."""
    prompt: PromptEntry | None = None
    members: list[str] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    text: str | None = None
    """All that its hash covers, where it was asked for in full."""


class Catalogue(Result):
    judges: list[JudgeEntry] = Field(default_factory=list)
    prompts: list[PromptEntry] = Field(default_factory=list)
    diff: str | None = None
    """Between two that were asked for; empty if they are the same."""


def catalogue(names: Sequence[str] = (), *, lock: str | Path = LOCK) -> Catalogue:
    """The named judges, prompts or prompt files in full; with no names, all that there are, in brief."""
    if not names:
        rules = [describe(builtin_versions(name)[-1]) for name in BUILTIN]
        return Catalogue(judges=[*_locked(Lock(lock)), *rules], prompts=list(map(_describe_prompt, shipped_prompts())))
    entries = [_in_full(name, lock) for name in names]
    return Catalogue(
        judges=[entry for entry in entries if isinstance(entry, JudgeEntry)],
        prompts=[entry for entry in entries if isinstance(entry, PromptEntry)],
        diff=_diff(*entries) if len(entries) == 2 else None,
    )


def describe(judge: Judge) -> JudgeEntry:
    record = judge.record
    name, _, version = record.name.partition("@")
    entry = JudgeEntry(
        name=name,
        version=int(version) if version else [rule.record for rule in builtin_versions(name)].index(record) + 1,
        hash=record.hash or "",
        kind=(record.definition or {})["kind"],
        signature=record.signature,
        pairs=is_preference_judge(record),
    )
    if isinstance(judge, Panel):
        entry.members = sorted(member.record.signature for member in judge.members)
    elif isinstance(judge, ModelJudge):
        entry.model, entry.parameters, entry.repeats = judge.full_model, dict(judge.parameters), judge.repeats
        entry.prompt, entry.notes = _describe_prompt(judge.prompt), list(_notes(judge))
    else:
        entry.model, entry.parameters = record.model, (record.definition or {}).get("parameters", {})
    return entry


def _notes(judge: ModelJudge) -> Iterator[str]:
    if standing := official_standing(judge):
        yield standing
    if lineage := judge.lineage:
        yield (
            f"It was tuned from the judge #{lineage.parent[:8]} on {count(len(lineage.seen), 'label')}. "
            "An audit of it leaves those labels out."
        )
    yield from _model_notes(judge)
    if single := _SINGLE_BRACES.search(" ".join([judge.prompt.system, *judge.prompt.templates])):
        yield f"The model will see the text {single[0]}. To have it filled in, write {{{single[0]}}}."
    if not is_pinned(judge.model):
        yield (
            f"{judge.model} is undated, so it may be an alias: the provider could one day serve another model under "
            "that name. Prefer a name with a date in it, if there is one."
        )
    if judge.pairs:
        return
    if shows_a_pair(judge.prompt):
        yield (
            "It was frozen as a judge of one answer, so {{answer_a}} and {{answer_b}} are ordinary columns. "
            "To judge pairs, freeze its prompt under another name."
        )
    elif not all("answer" in placeholders(judge.prompt.system + template) for template in judge.prompt.templates):
        yield "A template has no {{answer}}, so the model will not see the answer."


def _model_notes(judge: ModelJudge) -> Iterator[str]:
    day = shutdown_date(judge.provider, judge.model)
    if day and day - date.today() <= _NEAR:
        when = "was to be" if day <= date.today() else "will be"
        yield (
            f"{judge.model} {when} shut down on {day}, according to its provider's SDK. "
            "After that it cannot judge new answers."
        )
    if judge.provider in DIALECTS:
        for name, instead in find_dialect(judge.provider).ignores(judge.parameters).items():
            yield f"{judge.provider} ignores {name}. {instead}"
    for name in ("max_completion_tokens", "max_tokens"):
        cap = judge.parameters.get(name)
        if isinstance(cap, int) and cap < _ROOM_TO_THINK and may_think(judge.model, judge.parameters):
            yield (
                f"{judge.model} may think before it replies, and its thinking counts against {name}={cap}. Replies may "
                f"then be truncated, and still paid for. Prefer --param {name}={2 * _ROOM_TO_THINK} or more."
            )


def _describe_prompt(prompt: Prompt) -> PromptEntry:
    return PromptEntry(name=prompt.name, hash=prompt.hash, reply=prompt.reply.format, description=prompt.description)


def _locked(lock: Lock) -> Iterator[JudgeEntry]:
    for label in lock.labels:
        try:
            yield describe(lock.judge(label))
        except (EditedJudgeError, NotInstalledError) as error:
            name, _, version = label.partition("@")
            recorded, kind = lock.recorded_hash(label), "edited" if isinstance(error, EditedJudgeError) else "missing"
            yield JudgeEntry(
                name=name, version=int(version), hash=recorded, kind=kind, signature=label, notes=[error.cause]
            )


def _in_full(name: str, lock: str | Path) -> JudgeEntry | PromptEntry:
    try:
        judge = find_judge(name, lock=lock)
    except UnknownJudgeError:
        if not (shipped_prompt(name) or Path(name).is_file()):
            raise
        prompt = load_prompt(name)
        parameters = {"parameters": prompt.parameters} if prompt.parameters else {}
        return _describe_prompt(prompt).model_copy(update={"text": _toml(prompt.definition | parameters)})
    return describe(judge).model_copy(update={"text": _judge_text(judge)})


def _judge_text(judge: Judge) -> str:
    definition = dict(judge.record.definition or {})
    if isinstance(judge, Panel):
        definition["members"] = sorted(member.record.signature for member in judge.members)
    if seen := definition.get("seen"):
        definition["seen"] = f"{count(len(seen), 'label')} #{fingerprint(seen)[:8]}"
    prompt, parameters = definition.pop("prompt", None), definition.pop("parameters", {})
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in definition.items()]
    lines += [f"parameters.{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in parameters.items()]
    return "".join(lines) + (f"\n{_toml(prompt)}" if prompt else "")


def _toml(fields: dict[str, Any]) -> str:
    return tomli_w.dumps(fields, multiline_strings=True)


def _diff(a: JudgeEntry | PromptEntry, b: JudgeEntry | PromptEntry) -> str:
    first, second = [entry.signature if isinstance(entry, JudgeEntry) else entry.name for entry in (a, b)]
    lines = difflib.unified_diff((a.text or "").split("\n"), (b.text or "").split("\n"), first, second, lineterm="")
    return "\n".join(lines)
