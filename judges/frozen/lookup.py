"""Finds the judge that a name stands for."""

import re
from collections.abc import Sequence
from pathlib import Path

from judges.errors import InputError
from judges.frozen.judge import Judge
from judges.frozen.kinds import BUILTIN, RESERVED, builtin_versions, rebuild
from judges.frozen.lock import LOCK, Lock
from judges.frozen.lock_file import bare_name
from judges.frozen.prompt_files import shipped_prompt
from judges.runs import JudgeRecord, Run
from judges.wording import listing, quoted

_HASH_PREFIX = re.compile(r"#?(?P<digits>[0-9a-f]{8,64})")


class UnknownJudgeError(InputError):
    """No frozen judge goes by that name."""


def find_judge(name: str, runs: Sequence[Run] = (), *, lock: str | Path = LOCK) -> Judge:
    """A built-in judge, one in the lock, or one that a run carries.

    The name is `name@version`, a bare name for the newest version, or eight or more digits of a hash.
    """
    if bare_name(name) in RESERVED and (judge := _built_in(name)):
        return judge
    locked = Lock(lock)
    if labels := [label for label in locked.labels if _goes_by(name, label, locked.recorded_hash(label))]:
        return locked.judge(labels[-1])
    carried = [record for run in runs for record in run.judges.values() if record.definition]
    # A built-in judge's bare name means its newest version, whichever one a run holds.
    carried = [record for record in carried if not (name == record.name and name in BUILTIN)]
    if records := [record for record in carried if _goes_by(name, record.name, record.hash or "")]:
        return rebuild(_newest(name, records))
    if judge := _built_in(name):
        return judge
    held = [record.name for run in runs for record in run.judges.values()]
    raise _unknown(name, list(dict.fromkeys([*locked.labels, *BUILTIN, *held])))


def _built_in(name: str) -> Judge | None:
    for bare in BUILTIN:
        if bare_name(name) == bare or _HASH_PREFIX.fullmatch(name):
            for number, judge in reversed(list(enumerate(builtin_versions(bare), 1))):
                if _goes_by(name, f"{bare}@{number}", judge.record.hash or ""):
                    return judge
    return None


def _goes_by(name: str, label: str, full_hash: str) -> bool:
    prefix = _HASH_PREFIX.fullmatch(name)
    return name in (label, bare_name(label)) or bool(prefix and full_hash.startswith(prefix["digits"]))


def _newest(name: str, records: Sequence[JudgeRecord]) -> JudgeRecord:
    newest = max(records, key=lambda record: (len(record.name), record.name))
    rivals = {record.hash: record.signature for record in records if record.name == newest.name}
    if len(rivals) > 1:
        raise InputError(
            f"the runs hold different judges named {quoted(name)}: {listing(list(rivals.values()))}.",
            fix=f"Name one by its hash, as in: --judge {(newest.hash or '')[:8]}",
        )
    return newest


def _unknown(name: str, known: Sequence[str]) -> UnknownJudgeError:
    bare = bare_name(name)
    prompt = f" --prompt {name}" if shipped_prompt(name) else ""
    return UnknownJudgeError(
        f"there is no judge named {quoted(name)}{', only a prompt' if prompt else ''}. There are {listing(known, 12)}.",
        fix=f"To make one: judges freeze {bare if bare not in BUILTIN else 'NAME'}{prompt} --model PROVIDER/MODEL",
    )
