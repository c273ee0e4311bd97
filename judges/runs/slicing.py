"""Keeps the items that `--where`, `--only` and `--skip` ask for.

Each option becomes a `Filter`, and `_passing` applies them. They differ only in what the result is. `--only` and
`--skip` say which items the run consists of, so labels are sampled from those alone. `--where` gives a *slice*: a view
that remembers the whole run, and shares its labels and its sample.
"""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Protocol, Self

from judges.errors import InputError
from judges.files import fold
from judges.runs.grouping import natural_order
from judges.runs.item import ABSTENTION, Item
from judges.runs.keys import NONE, as_position, has_key, name_of, same_value, setting_of, unknown_key, values_of
from judges.runs.pairing import pair_items
from judges.runs.run import Run, Summary
from judges.wording import count, listing, quoted

_CLAUSE = re.compile(r"(?P<key>[^=!<>]+)(?P<sign>==|!=|>=|<=|=|>|<)(?![=<>])(?P<text>.*)", re.DOTALL)
_ORDERS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


class Filter(Protocol):
    def values(self, run: Run) -> Sequence[Any]:
        """What it looks at in each item."""

    def holds(self, value: Any) -> bool:
        """Whether an item with this value is kept."""


@dataclass(frozen=True)
class CategoryFilter:
    """`--only` and `--skip`. The name `abstention` stands for the abstention items of every category."""

    only: Sequence[str]
    skip: Sequence[str]
    aliases: Mapping[str, str]
    """Other names for categories, such as LoCoMo's numbers."""

    def values(self, run: Run) -> list[list[str]]:
        return [
            [item.category or "", ABSTENTION] if item.expect == "abstain" else [item.category or ""]
            for item in run.items
        ]

    def holds(self, value: Sequence[str]) -> bool:
        names = set(map(fold, value))
        only, skip = ({fold(self.aliases.get(name, name)) for name in given} for given in (self.only, self.skip))
        return names.isdisjoint(skip) and (not only or not names.isdisjoint(only))

    def check(self, runs: Sequence[Run]) -> None:
        """Refuses a category that none of the runs has. It is fine for only some of them to lack it."""
        present = sorted({name for run in runs for name in run.source.categories})
        known = set(map(fold, [*present, *self.aliases, *self.aliases.values(), ABSTENTION]))
        for name in (*self.only, *self.skip):
            if runs and fold(name) not in known:
                fix = f"Its categories are {listing(present, 12)}." if present else "It has none: add --reference FILE."
                files = listing([run.source.path for run in runs])
                raise InputError(f"has no category {quoted(name)}.", file=files, fix=fix)


@dataclass(frozen=True)
class Clause:
    """One `--where`, such as `delay>=10`."""

    key: str
    sign: str
    text: str

    @classmethod
    def parse(cls, text: str) -> Self:
        found = _CLAUSE.fullmatch(text.strip())
        if not found:
            raise InputError(
                f"--where {quoted(text)} is not a condition.",
                fix='Write KEY=A,B or KEY!=A or "KEY>=N". Keep the quotes, or the shell reads > and < as redirection.',
            )
        clause = cls(found["key"].strip(), found["sign"].replace("==", "="), found["text"].strip())
        if clause.sign in _ORDERS and as_position(clause.text) is None:
            fix = f"{clause.sign} takes one number, or a date such as 2025-03-31."
            raise InputError(f"--where {quoted(text)} does not compare with a number.", fix=fix)
        return clause

    def __str__(self) -> str:
        return f"{self.key}{self.sign}{self.text}"

    @property
    def wanted(self) -> list[str]:
        return [name_of(part.strip() or None) for part in self.text.split(",")]

    def values(self, run: Run) -> list[Any]:
        return values_of(run, self.key)

    def holds(self, value: Any) -> bool:
        """A list holds if one of its members does. An item with no value meets only `!=` and `KEY=`."""
        members = value if isinstance(value, list) else [value]
        if self.sign in _ORDERS:
            limit = as_position(self.text) or 0
            return any(_ORDERS[self.sign](at, limit) for at in map(as_position, members) if at is not None)
        found = any(same_value(name_of(one), name) for one in members for name in (self.text, *self.wanted))
        return found == (self.sign == "=")


def _passing(run: Run, filters: Sequence[Filter]) -> list[Item]:
    """The items that every filter keeps."""
    is_kept = [True] * len(run.items)
    for one in filters:
        values = one.values(run)
        distinct = {str(value): value for value in values}
        holds = {text: one.holds(value) for text, value in distinct.items()}
        is_kept = [so_far and holds[str(value)] for so_far, value in zip(is_kept, values, strict=True)]
    return list(compress(run.items, is_kept))


def in_categories(run: Run, categories: CategoryFilter) -> Run:
    """The run with only the chosen categories: their items, or their stated scores if it has no items."""
    if not categories.only and not categories.skip:
        return run
    stated = run.summary.categories if run.summary and not run.items else {}
    run.source.categories = sorted({item.category for item in run.items if item.category} | set(stated))
    chosen = run.with_items(_passing(run, [categories]))
    if kept := {name: score for name, score in stated.items() if categories.holds([name])}:
        chosen.summary = Summary(categories=kept)
    if not chosen.items and not chosen.summary:
        replace(categories, skip=()).check([run])
        raise InputError(
            "no item is left after --only and --skip.", file=run.source.path, fix="Choose more categories."
        )
    if run.items:
        chosen.source.notes.append(f"Chose {len(chosen.by_id()):,} of {count(len(run.by_id()), 'item')} by category.")
    chosen.source.is_selection = True
    return chosen


def sliced(run: Run, clauses: Sequence[Clause]) -> Run | None:
    """The items that meet every clause, or `None` if none does. A summary can meet them only by its settings."""
    if not run.items:
        return run if all(clause.holds(setting_of(run, clause.key)) for clause in clauses) else None
    items = _passing(run, clauses)
    if not items:
        return None
    part = part_of(run, items)
    part.source.where = [str(clause) for clause in clauses]
    if len(items) < len(run.items):
        rows = "item" if len(run.seeds) < 2 else "answer"
        notes = [f"--where keeps {len(items):,} of {count(len(run.items), rows)}."]
        if any(re.search(r"\d", note) for note in run.source.notes):
            notes.append("The figures in the notes above are for the whole run.")
        for key in dict.fromkeys(clause.key for clause in clauses if clause.sign in _ORDERS):
            if lacking := sum(as_position(value) is None for value in values_of(run, key)):
                notes.append(f"Among those left out, {count(lacking, 'has', 'have')} no number for {key}.")
        part.source.notes = [*run.source.notes, " ".join(notes)]
    return part


def part_of(run: Run, items: Sequence[Item]) -> Run:
    """A slice with these items. It shares the whole run's labels and sample, but not its stated score."""
    if len(items) == len(run.items):
        return run.model_copy(update={"source": run.source.model_copy()})
    part = run.with_items(items)
    part.source = run.source.model_copy(update={"whole": run.whole, "is_selection": True})
    return part


def sliced_out(run: Run, other: Run) -> set[str]:
    """The ids of the run's items that the other run has too, but outside its slice."""
    if other.source.whole is None:
        return set()
    whole, part = ({pair.a[0].id for pair in pair_items(run, one).pairs} for one in (other.whole, other))
    return whole - part


def check_clauses(runs: Sequence[Run], clauses: Sequence[Clause]) -> None:
    """Refuses a key or a value that no run has. It is a typo, which would silently keep or drop the wrong items."""
    for clause in clauses:
        bare = [run for run in runs if not run.items]
        if bare and all(setting_of(run, clause.key) is None for run in runs):
            cause = f"has only an overall score and no items, so --where {clause} cannot slice it."
            raise InputError(cause, file=bare[0].location, fix="Give the file of answers, or leave this one out.")
        if not any(has_key(run, clause.key) for run in runs):
            raise unknown_key(clause.key, runs)
        values = [value for run in runs for value in values_of(run, clause.key) or [setting_of(run, clause.key)]]
        present = {name_of(one) for value in values for one in (value if isinstance(value, list) else [value])}
        fix = f"Its values are {listing([quoted(name, 30) for name in sorted(present, key=natural_order)], 12)}."
        if clause.sign in _ORDERS:
            if all(as_position(name) is None for name in present):
                raise InputError(f"--where {clause} needs numbers, and {clause.key} has none.", fix=fix)
        elif not any(same_value(clause.text, name) for name in present):
            for wanted in clause.wanted:
                if wanted != NONE and not any(same_value(wanted, name) for name in present):
                    raise InputError(f"no item has {quoted(wanted)} as its {clause.key}.", fix=fix)
