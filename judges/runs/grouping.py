"""Groups a run by keys in place of its categories."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from judges.errors import InputError
from judges.runs.keys import NONE, as_number, has_key, name_of, names_of, unknown_key, values_of
from judges.runs.run import Run
from judges.wording import quoted

CROSS = " × "
"""Joins the keys of a grouping by several, and the values that name each of its categories."""

_RANGE = re.compile(r"(?P<opening>up to |over )?(?P<number>\S+)(?: to \S+)?")


def regroup(run: Run, by: str | Sequence[str] | None) -> Run:
    """A copy whose categories are the values of one or more keys, so that any report groups by them.

    `KEY:10,45` groups a number into ranges. The real category becomes a tag. Judge the run before regrouping it,
    because a prompt may choose its template by category.
    """
    groupings = list(dict.fromkeys([by] if isinstance(by, str) else by or ()))
    if groupings in ([], ["category"]):
        return run
    keys, columns = zip(*(grouping_of(run, text) for text in groupings), strict=True)
    for key, names in zip(keys, columns, strict=True):
        if len({(item.id, name) for item, name in zip(run.items, names, strict=True)}) > len(run.by_id()):
            fix = "The repeats (seeds) of an item are averaged, so group by something that is the same in all of them."
            raise InputError(f"the tag {quoted(key)} differs between an item's seeds.", file=run.source.path, fix=fix)
    grouped = run.with_items(
        [
            item.model_copy(update={"category": CROSS.join(names), "tags": item.tags | {"category": item.category}})
            for item, *names in zip(run.items, *columns, strict=True)
        ]
    )
    grouped.summary = run.summary and run.summary.model_copy(update={"categories": {}})
    grouped.source = run.source.model_copy(update={"grouped_by": CROSS.join(keys)})
    return grouped


def key_of(text: str) -> str:
    """The key of `KEY` or `KEY:10,45`."""
    return re.sub(r":\s*[-+.\d][^:]*$", "", text).strip()


def grouping_of(run: Run, text: str) -> tuple[str, list[str]]:
    """The key, and for each item the name of its value or of its range."""
    key = text if has_key(run, text) else key_of(text)
    if not run.items or not has_key(run, key):
        before, colon, _ = key.partition(":")
        if colon and has_key(run, before):
            raise _no_ranges(text, before)
        raise unknown_key(key, [run])
    values = values_of(run, key)
    if key == text.strip():
        return key, names_of(values)
    parts = text.rsplit(":", 1)[-1].split(",")
    edges = [edge for part in parts if (edge := as_number(part)) is not None]
    if len(edges) < len(parts) or any(low >= high for low, high in pairwise(edges)):
        raise _no_ranges(text, key)
    ends = [name_of(edge) for edge in edges]
    ranges = [f"up to {ends[0]}", *(f"over {low} to {high}" for low, high in pairwise(ends)), f"over {ends[-1]}"]
    numbers = list(map(as_number, values))
    for item, value, number in zip(run.items, values, numbers, strict=True):
        if value is not None and number is None:
            cause = f"{key} is {quoted(value)} in item {quoted(item.id)}, which is not a number."
            raise InputError(cause, file=run.location, fix=f"Group by {key} with no ranges, or slice with --where.")
    return key, [NONE if number is None else ranges[bisect_left(edges, number)] for number in numbers]


def _no_ranges(text: str, key: str) -> InputError:
    return InputError(
        f"{quoted(text)} gives no ranges.", fix=f"List the upper end of each range, from low to high, as in {key}:10,45"
    )


class SortKey(NamedTuple):
    is_text: bool
    """Numbers and ranges come before all other names."""
    number: float
    is_over: bool
    """`over 10` comes after `up to 10`."""
    pieces: list[str]


def natural_order(name: str) -> list[SortKey]:
    """A sort key that puts numbers and ranges in their order, and `day 2` before `day 10`."""
    return [_sort_key(part) for part in name.split(CROSS)]


def _sort_key(name: str) -> SortKey:
    found = _RANGE.fullmatch(name)
    pieces = [piece.zfill(12) if piece.isdecimal() else piece.casefold() for piece in re.split(r"(\d+)", name)]
    if found and (number := as_number(found["number"])) is not None:
        return SortKey(is_text=False, number=number, is_over=found["opening"] == "over ", pieces=pieces)
    return SortKey(is_text=True, number=0, is_over=False, pieces=pieces)
