"""Freezes judges into the lock, with the parameters that they will send with every request."""

import copy
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from judges.errors import InputError
from judges.files import fold
from judges.frozen import lock_file
from judges.frozen.axis_prompts import default_prompt, for_axis, for_no_axis
from judges.frozen.both_orders import is_preference_judge
from judges.frozen.describing import JudgeEntry, describe
from judges.frozen.hashing import SCHEME, canonical, normalised
from judges.frozen.judge import Judge, Rule
from judges.frozen.kinds import BUILTIN, KINDS, RESERVED, build, builtin_versions, rebuild
from judges.frozen.lock import LOCK, Lock
from judges.frozen.lock_file import bare_name
from judges.frozen.lookup import find_judge
from judges.frozen.model_judge import ModelJudge
from judges.frozen.pair_prompts import HOW_TO_READ, check_pair_prompt, shows_a_pair
from judges.frozen.panel import Panel, model_judges
from judges.frozen.prompt import Prompt
from judges.frozen.prompt_files import (
    DEFAULT_PROMPT,
    YES_OR_NO,
    is_template,
    load_prompt,
    plain_text_of,
    prompt_of_text,
)
from judges.providers import DIALECTS, Dialect, split_model
from judges.reading.declared import declared_axes
from judges.replies import PARSERS
from judges.runs import Axis, Run
from judges.runs.axes import how_to_declare
from judges.wording import listing, quoted

_NAME = re.compile(r"\w[\w.+-]{0,79}")
_MOST_REPEATS = 100
_HOW_TO_FREEZE = {"model": "Give --model alone.", "panel": "Give --panel.", "offline": "Use --judge offline as it is."}
REMOVE: Any = object()
"""As a parameter's value, removes a parameter that came with the prompt."""

_NOT_PARAMETERS = {
    "model": "Give it as --model.",
    "messages": "The messages are made from the prompt. Leave this parameter out.",
    "system": "Put it in the prompt file.",
    "stream": "Replies are read whole. Leave this parameter out.",
    "api_key": "The lock is meant for git. Set the key in the environment.",
    "base_url": "The lock holds no address. Give --model NAME/MODEL, and set NAME_BASE_URL.",
}


class Frozen(JudgeEntry):
    created: bool
    """False if the newest version of the name already was this judge."""


def freeze(
    name: str,
    *,
    model: str,
    prompt: Prompt | str | Path | None = None,
    template: str | None = None,
    reply: Mapping[str, Any] | None = None,
    axis: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    repeats: int = 1,
    lock: str | Path = LOCK,
) -> Frozen:
    """Freezes `name@1`, or the next version if anything differs from the newest.

    The model is `provider/model`, or `kind/model`. With `axis`, one that `judges.toml` declares, the judge grades that
    axis, by default from its rubric.
    `prompt` is a shipped prompt's name, a file, or the template itself; `template` is always the text itself. `reply`
    stands in for a prompt's `[reply]` table. Without it, a plain text that asks for yes or no passes on yes.
    A prompt with `{{answer_a}}` and `{{answer_b}}` makes a preference judge, which judges pairs.
    """
    if prompt is not None and template is not None:
        raise InputError("both a prompt and a template are given.", fix="Give one of them.")
    if not 1 <= repeats <= _MOST_REPEATS:
        raise InputError(f"a judge cannot have {repeats} repeats.", fix=f"Give a number from 1 to {_MOST_REPEATS}.")
    kind, _, rest = model.strip().partition("/")
    if kind not in DIALECTS and kind not in _HOW_TO_FREEZE and kind in KINDS:
        if prompt not in (None, DEFAULT_PROMPT) or template or reply or axis or repeats != 1:
            raise InputError(f"a judge of the kind {kind} has no prompt, axis or repeats.", fix="Leave them out.")
        return freeze_kind(name, kind, rest, parameters, lock=lock)
    graded = _declared(axis) if axis else None
    prompt = prompt or (default_prompt(graded) if graded else DEFAULT_PROMPT)
    chosen, assumes_yes = _chosen_prompt(prompt, template, reply)
    if chosen.reply.format == "rubric" and not graded:
        raise InputError(
            "this prompt grades by the rubric of an axis.",
            fix="Add --axis with the name of an axis that judges.toml declares.",
        )
    dialect, model_name = split_model(model)

    def made(*, pairs: bool) -> ModelJudge:
        own = graded.for_pairs() if graded and pairs else graded
        written = for_axis(chosen, own) if own else for_no_axis(chosen)
        settled = settle(written, dialect, parameters or {})
        return ModelJudge(name, written, dialect.name, model_name, settled, repeats, axis=own, pairs=pairs).upgraded()

    judge = made(pairs=shows_a_pair(chosen))
    known = _as_frozen_before(name, [judge, made(pairs=False)], Lock(lock))
    if known is None and judge.pairs:
        check_pair_prompt(judge.prompt)
        if assumes_yes:
            raise InputError("the prompt does not say which answer a reply of yes prefers.", fix=HOW_TO_READ)
    ignored = dialect.ignores(judge.parameters)
    if known is None and ignored:
        raise InputError(
            f"{dialect.name} ignores {listing(list(ignored), 12)}, so the judge would not run as it is frozen.",
            fix=" ".join(ignored.values()),
        )
    frozen = freeze_as(name, known or judge, lock=lock)
    if assumes_yes:
        frozen.notes.append("A reply of yes passes, and no fails.")
    if not dialect.has_address:
        frozen.notes.append(f"{dialect.name}/ has no address here. {dialect.how_to_address()}")
    return frozen


def _chosen_prompt(
    prompt: Prompt | str | Path, text: str | None, reply: Mapping[str, Any] | None
) -> tuple[Prompt, bool]:
    """The prompt, and whether its replies are read as yes or no because nothing says how."""
    name = "template"
    if text is None:
        if isinstance(prompt, Prompt):
            if reply:
                raise InputError("this prompt already says how its replies are read.", fix="Leave out reply.")
            return prompt, False
        if isinstance(prompt, str) and is_template(prompt):
            text = prompt
        elif (text := plain_text_of(prompt)) is None:
            return load_prompt(prompt, reply=reply), False
        else:
            name = Path(prompt).name
    written = prompt_of_text(text, name, reply)
    return written, not reply and written.reply.choices == YES_OR_NO["choices"]


def _declared(name: str) -> Axis:
    declared = declared_axes()
    if axis := next((axis for axis in declared if fold(axis.name) == fold(name)), None):
        return axis.model_copy(update={"better": axis.better or "higher"})
    there_are = f"It has {listing([axis.name for axis in declared], 12)}. " if declared else ""
    raise InputError(f"judges.toml declares no axis {quoted(name)}.", fix=f"{there_are}{how_to_declare(name)}")


def _as_frozen_before(name: str, readings: Sequence[ModelJudge], lock: Lock) -> ModelJudge | None:
    """A script that freezes a judge again, unchanged, must get the hash that it got before."""
    possible = (replace(judge, parser=parser) for judge in readings for parser in PARSERS)
    variants = {variant.record.hash: variant for variant in possible}
    hashes = map(lock.recorded_hash, reversed(lock.versions(name)))
    return next((variants[known] for known in hashes if known in variants), None)


def upgrade(name: str, run: Run | None = None, *, lock: str | Path = LOCK) -> Frozen:
    """Freezes a judge of the lock, or of the run, again under the newest parser. It reuses the old one's replies."""
    held = run and run.judges.get(run.find_judge(name) or "")
    old = find_judge(held.hash if held and held.hash else name, [run] if run else [], lock=lock)
    if not any(model_judges(old)):
        raise InputError(
            f"{old.record.name} reads no model's replies, so it has no parser to upgrade.", fix="Use it as it is."
        )
    bare = bare_name(old.record.name)
    return freeze_as(bare, _upgraded(old, bare, Path(lock)), lock=lock)


def _upgraded(judge: Judge, name: str, path: Path) -> Judge:
    """A panel's members are frozen on the way, since the lock holds them apart."""
    if not isinstance(judge, Panel):
        return judge.upgraded() if isinstance(judge, ModelJudge) else judge
    members = []
    for number, old in enumerate(judge.members, 1):
        lock = Lock(path)
        known = {lock.recorded_hash(label): label for label in lock.labels}
        own_name = bare_name(known.get(old.record.hash or "", f"{name}-{number}"))
        new = _upgraded(old, own_name, path)
        if new.record.hash in known:
            new = lock.judge(known[new.record.hash])
        elif (new.record.definition or {}).get("rule") not in BUILTIN:
            new = find_judge(freeze_as(own_name, new, lock=path).hash, lock=path)
        members.append(new)
    return Panel(name, members)


def freeze_kind(
    name: str, kind: str, model: str = "", parameters: Mapping[str, Any] | None = None, *, lock: str | Path = LOCK
) -> Frozen:
    """Freezes a judge of a kind that has no prompt, such as one that another package adds."""
    if kind in _HOW_TO_FREEZE:
        raise InputError(f"--kind {kind} is not needed.", fix=_HOW_TO_FREEZE[kind])
    given = {key: value for key, value in (parameters or {}).items() if value is not REMOVE}
    define = getattr(KINDS.require(kind), "define", _as_given)
    try:
        definition = normalised({"scheme": SCHEME, "kind": kind, **define(model, given)})
        return _add(name, Path(lock), lambda label: rebuild(build(label, definition).record))
    except (LookupError, TypeError, ValueError) as error:
        cause = f"the kind {kind} cannot make a judge of these options: {error!r}."
        raise InputError(cause, fix="Give what it needs with --model and --param KEY=VALUE.") from error


def _as_given(model: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in (("model", model), ("parameters", parameters)) if value}


def freeze_panel(name: str, members: Sequence[str], *, lock: str | Path = LOCK) -> Frozen:
    """Freezes a panel of judges that are frozen already."""
    judges = [find_judge(member, lock=lock) for member in members]
    if len({judge.record.hash for judge in judges}) < max(2, len(judges)):
        raise InputError(
            "a panel needs two or more judges, all different.", fix="To ask one judge several times, use --repeats."
        )
    if len({is_preference_judge(judge.record) for judge in judges}) > 1:
        raise InputError(
            "some of these judges choose between two answers, and some judge one answer.", fix="Make a panel for each."
        )
    if any(judge.record.axis != judges[0].record.axis for judge in judges):
        raise InputError(
            "the members of a panel must grade the same axis, by one rubric.", fix="Make a panel for each."
        )
    return _add(name, Path(lock), lambda label: Panel(label, judges))


def freeze_as(name: str, judge: Judge, *, lock: str | Path = LOCK) -> Frozen:
    """Freezes a judge that exists already, under a name of its own. It keeps its hash."""

    def labelled(label: str) -> Judge:
        if isinstance(judge, ModelJudge | Rule):
            return replace(judge, name=label)
        return Panel(label, judge.members) if isinstance(judge, Panel) else build(label, judge.record.definition or {})

    return _add(name, Path(lock), labelled)


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or name in RESERVED:
        raise InputError(
            f"{quoted(name)} cannot name a judge.",
            fix="Use letters, digits, dots and hyphens. Leave out the version, such as @1, which is added for you. "
            "The names verbatim and offline are taken.",
        )


def _add(name: str, path: Path, labelled: Callable[[str], Judge]) -> Frozen:
    check_name(name)
    with lock_file.changing(path):
        lock = Lock(path)
        versions = lock.versions(name)
        number = lock_file.split_label(versions[-1]).version + 1 if versions else 1
        judge = labelled(f"{name}@{number}")
        newest = lock.judge(versions[-1]) if versions else None
        if newest and newest.record.hash == judge.record.hash:
            return Frozen(**dict(describe(newest)), created=False)
        twins = [label for label in lock.labels if lock.recorded_hash(label) == judge.record.hash]
        lock.add(judge)
    frozen = Frozen(**dict(describe(judge)), created=True)
    if twins:
        frozen.notes.append(f"It has the hash of {twins[0]}: it is the same judge, so the two share their verdicts.")
    if name in BUILTIN:
        built_in = (builtin_versions(name)[-1].record.hash or "")[:8]
        frozen.notes.append(
            f"In this folder, {name} now means this judge. For the built-in one, write --judge {built_in}."
        )
    return frozen


def parse_parameter(text: str) -> tuple[str, Any]:
    """`KEY=VALUE`, where the value is JSON, else text; `KEY=` removes."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--param {quoted(text)} is not KEY=VALUE.", fix="Write it as in: --param temperature=0")
    try:
        return key.strip(), json.loads(value) if value else REMOVE
    except (ValueError, RecursionError):
        return key.strip(), value


def settle(prompt: Prompt, dialect: Dialect, given: Mapping[str, Any]) -> dict[str, Any]:
    """The provider's defaults, the reply's schema, the prompt's parameters and the given ones; the later win."""
    schema = dialect.schema_parameters(prompt.reply.json_schema()) if prompt.reply.enforced else {}
    parameters: dict[str, Any] = {}
    for source in (dialect.required, schema, prompt.parameters, given):
        for path, value in source.items():
            _set(parameters, path, value)
    _check(parameters, dialect)
    settled: dict[str, Any] = normalised(parameters)
    return settled


def _set(parameters: dict[str, Any], path: str, value: Any) -> None:
    """A dotted path reaches inside a parameter, and an object adds to the object that is there."""
    *parents, key = path.split(".")
    for parent in parents:
        if not isinstance(parameters.get(parent), dict):
            parameters[parent] = {}
        parameters = parameters[parent]
    if value is REMOVE:
        parameters.pop(key, None)
    elif isinstance(value, dict) and isinstance(parameters.get(key), dict) and "type" not in value:
        parameters[key].update(copy.deepcopy(value))
    else:
        parameters[key] = copy.deepcopy(value)


def _check(parameters: Mapping[str, Any], dialect: Dialect) -> None:
    for key, fix in _NOT_PARAMETERS.items():
        if key in parameters:
            raise InputError(f"{key} cannot be frozen as a parameter.", fix=fix)
    if missing := [key for key in dialect.required if key not in parameters]:
        raise InputError(f"{dialect.name} requires {listing(missing)}.", fix="Give it a value, or keep the default.")
    if parameters.get("n", 1) != 1:
        raise InputError(
            "the parameter n asks for several replies, but only the first would be read.",
            fix="To ask several times, use --repeats.",
        )
    for key, value in parameters.items():
        try:
            canonical(value)
        except (TypeError, ValueError) as error:
            raise InputError(f"the parameter {key} is not JSON: {error}.", fix="Put the value in quotes.") from error
