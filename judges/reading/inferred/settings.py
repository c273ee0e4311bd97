"""Reads the settings that a file records beside its items."""

import re
from typing import Any

from judges.advice import Scale
from judges.files import fold
from judges.formats.records.columns import flatten
from judges.formats.records.names import NAMES, last_step, listed

_KNOWN = {
    "system": (*NAMES["system"], "adapter", "method", "framework"),
    "reader": NAMES["reader"],
    "judge": (*NAMES["judge"], "llm judge model", "evaluation model"),
    "benchmark": listed("benchmark, benchmark name, dataset, dataset name"),
    "variant": (*NAMES["variant"], "split", "dataset split"),
    "seed": listed("seed, run idx, run index"),
}
_PARTS = listed("judge, reader, dataset, eval")
"""A key inside such an object is about it: `judge.model` is the judge's."""
_SECTIONS = listed("config, configuration, meta, metadata, settings, args, params, parameters, options, sampling, info")
_NO_SETTINGS = frozenset(
    listed(
        """date, time, timestamp, at, elapsed, seconds, ms, duration, total, count, n, num, mean, median, std, accuracy,
        acc, score, scores, correct, f1, overall, macro, micro, cost, id, name, url, endpoint, path, dir, file, note,
        notes, checksum, hash, status, error, key, apikey, token, secret, password, auth, authorization, authentication,
        credential, credentials, header, headers"""
    )
)
_SCALES = listed("scale, range, score scale, score range, judge scale, rating scale, grading scale")
_LONGEST = 120


def recorded_settings(header: dict[str, Any]) -> dict[str, Any]:
    """The settings by plain names. Results, times, paths and anything like a credential are left out."""
    values: dict[str, Any] = {}
    for path, value in sorted(flatten(header), key=lambda entry: entry[0].count(".")):
        *sections, name = map(fold, path.split("."))
        section = sections[-1] if sections else "config"
        is_plain = isinstance(value, str | int | float) and value == value and 0 < len(str(value)) <= _LONGEST
        if is_plain and len(sections) <= 2 and (section in _PARTS or section.split(" ")[-1] in _SECTIONS):
            values.setdefault(f"{section} {name}" if section in _PARTS else name, value)
    settings: dict[str, Any] = {}
    for setting, names in _KNOWN.items():
        found = [values.pop(name) for name in names if name in values]
        given = [value for value in found if not isinstance(value, bool)]
        if given:
            settings[setting] = given[0] if setting == "seed" else str(given[0])
    others = {name: value for name, value in values.items() if _NO_SETTINGS.isdisjoint(name.split())}
    return settings | {name.replace(" ", "_"): value for name, value in others.items() if "://" not in str(value)}


def recorded_scale(header: dict[str, Any], highest: float) -> Scale | None:
    """The scale of the items' scores, where the file says it: `"scale": [1, 5]`, `"1-5"` or `"max_score": 10`.

    `max_score` may be that of the whole run, so it counts only if no total is given and the `highest` score needs it.
    """
    figures = {
        fold(last_step(path)): [float(end) for end in re.findall(r"\d+(?:\.\d+)?", str(value)[:60])]
        for path, value in flatten(header)
    }
    for name in _SCALES:
        match figures.get(name):
            case [low, high] if low in (0, 1):
                return (low, high) if low < high else None
    (low, *_), (high, *_) = (
        figures.get(f"{end} score") or figures.get(f"score {end}") or [0.0] for end in ("min", "max")
    )
    return (low, high) if highest > 1 and high > low and "total score" not in figures else None
