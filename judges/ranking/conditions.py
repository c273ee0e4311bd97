"""Divides runs by the keys that they are compared across and within, and groups the systems that result."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from judges.errors import InputError
from judges.ranking.systems import System
from judges.runs import Item, Run
from judges.runs.grouping import grouping_of, key_of, natural_order
from judges.runs.keys import has_key, name_of, setting_of, unknown_key
from judges.runs.pairing import pair_items
from judges.runs.slicing import part_of
from judges.wording import listing, quoted, shell_words

_SETTINGS = ("system", "reader", "variant")


def divided(runs: Sequence[Run], text: str) -> list[Run]:
    """A run for each value of the key, or each of its ranges, which becomes one of that run's settings."""
    key = key_of(text)
    if key not in _SETTINGS and not any(has_key(run, key) for run in runs):
        raise unknown_key(key, runs)
    found = []
    for run in runs:
        if (setting := setting_of(run, key)) is not None:
            found.append(run.model_copy(update={"config": run.config | {key: name_of(setting)}}))
        elif has_key(run, key):
            found += _parts(run, text)
        else:
            found.append(run)
    return found


def _parts(run: Run, text: str) -> list[Run]:
    key, names = grouping_of(run, text)
    items: dict[str, list[Item]] = {}
    for item, name in zip(run.items, names, strict=True):
        items.setdefault(name, []).append(item)
    parts = []
    for name in sorted(items, key=natural_order):
        part = part_of(run, items[name])
        part.config = run.config | {key: name}
        if key == text and (len(items) > 1 or key in run.source.conditions):
            part.source.options = [*run.source.options, shell_words("--where", f"{key}={name}")]
        parts.append(part)
    return parts


def grouped(systems: Sequence[System], within: Sequence[str]) -> list[list[System]]:
    groups: dict[tuple[str | None, ...], list[System]] = {}
    for system in systems:
        values = tuple(_recorded(system, key, systems) for key in within)
        system.within = ", ".join(values) or None
        groups.setdefault(values, []).append(system)
    return list(groups.values())


def _recorded(system: System, key: str, systems: Sequence[System]) -> str:
    if (value := system.value(key)) is None:
        unknown = listing([other.name for other in systems if other.value(key) is None])
        fix = f"Give rank a table with the columns path, system and {key}."
        raise InputError(f"no {key} is recorded for {unknown}.", fix=fix)
    return value


def kept_apart(systems: Sequence[System], across: str, within: Sequence[str]) -> list[str]:
    """The keys to group by: `within`, and any further setting that is needed so that no group has a condition twice."""
    for system in systems:
        system.condition = _recorded(system, across, systems)

    def repeats(keys: Sequence[str]) -> list[tuple[str | None, ...]]:
        rows = Counter((system.condition, *map(system.value, keys)) for system in systems)
        return [row for row, times in rows.items() for _ in range(times - 1)]

    keys = list(within)
    for key in (*_SETTINGS, *(key for system in systems for key in system.run.source.conditions)):
        if len(repeats([*keys, key])) < len(repeats(keys)):
            keys.append(key)
    if twice := repeats(keys):
        condition, *_ = twice[0]
        fix = "Add --within KEY for what tells them apart. If they are repeats, give them seeds and one folder."
        raise InputError(f"several runs have {quoted(condition)} as their {across}.", fix=fix)
    return sorted(keys, key=lambda key: key != "system")


def name_conditions(groups: Sequence[Sequence[System]], across: str) -> None:
    """A condition goes by its value, and by whatever else it takes to tell it from the others."""
    systems = [system for group in groups for system in group]
    if all(len(group) < 2 for group in groups):
        fix = f"Give runs under two or more values of {across}."
        raise InputError(f"no system has more than one {across}, so there is nothing to compare.", fix=fix)
    pairs = (pair for group in groups for pair in combinations((system.run for system in group), 2))
    if not any(not (a.items and b.items) or pair_items(a, b).pairs for a, b in pairs):
        fix = f"For the scores of different items, use --by {shell_words(across)} in place of --across."
        raise InputError(f"no item comes under two values of {across}, so none can be paired.", fix=fix)
    several = across != "system" and len({system.setting("system") for system in systems}) > 1
    for system in systems:
        whose = None
        if len(groups) > 1:
            whose = system.within
        elif several:
            whose = system.setting("system")
        system.name = f"{whose} ({system.condition})" if whose else str(system.condition)
        system.prefix = "" if whose or across == "system" else f"{across} "
