"""Conditions: the same items under several values of a key, such as a dose, which are several runs and not one."""

from collections.abc import Sequence

from judges.advice import Command
from judges.errors import InputError
from judges.runs import Run
from judges.runs.grouping import natural_order
from judges.runs.keys import name_of, setting_of, values_of
from judges.wording import count, listing, shell_words


def mark_conditions(parts: Sequence[Run], keys: Sequence[str]) -> None:
    """Marks files that hold the same items, each under one value of a key, so that they are not taken for seeds."""
    filled = [part for part in parts if part.items]
    if len(filled) < 2:
        return
    for key in keys:
        values = [set(map(name_of, values_of(part, key))) for part in filled if setting_of(part, key) is None]
        if len(values) < len(filled) or any(len(own) > 1 for own in values):
            continue
        rows = {(item.key, *own) for part, own in zip(filled, values, strict=True) for item in part.items}
        if len(rows) > len({item_key for item_key, *_ in rows}) and not any(name_of(None) in own for own in values):
            for part, (value,) in zip(filled, values, strict=True):
                part.source.conditions[key] = value


def check_one_condition(runs: Sequence[Run]) -> None:
    for key in dict.fromkeys(key for run in runs for key in run.source.conditions):
        values = sorted({run.source.conditions.get(key, "") for run in runs} - {""}, key=natural_order)
        if len(values) > 1:
            path, options = runs[0].source.path, runs[0].source.options
            command = Command("rank", (shell_words(path, "--across", key), *options))
            raise InputError(
                f"holds the same items under {count(len(values), 'value')} of {key}: {listing(values)}.",
                file=path,
                fix=f"Choose one, as in {shell_words('--where', f'{key}={values[0]}')}, or compare them: {command}",
            )
