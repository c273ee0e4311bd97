"""Finds what tells one row from another: its id, group, seed, system and judge."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, product
from pathlib import Path

from judges.advice import Advice, UnsettledError
from judges.files import fold
from judges.formats import ReadOptions
from judges.formats.records.columns import PARENT, Column, Columns, combined, repetition
from judges.formats.records.fields import Chosen
from judges.formats.records.names import NAMES
from judges.reading.benchmarks import CATEGORIES
from judges.wording import listing

_MOST_SYSTEMS = 40
_REPEATED_FROM = 1.5
"""Questions that come this often on average have been asked again, and are not a benchmark's few duplicates."""


def choose_identity(columns: Columns, chosen: Chosen, items_path: str, free: list[Column], file: Path) -> list[str]:
    """Fills in `id`, and `group`, `category`, `seed`, `system` and `judge` where the rows' repeats call for it."""
    ids = [*filter(None, [chosen["id"]])] if "id" in chosen else _id_candidates(columns)
    steps = ["", *items_path.split(".")]
    titles = [title for title, step in pairwise(steps) if step == "*"]
    for name, title in zip(("@key", "@key2"), [*titles, "", ""], strict=False):
        if (key := columns.at(name)) and key not in chosen.values():
            _place_key(key, field_of_title(title), chosen, ids, free)
    notes = _split_by_columns(chosen, ids, free, file)
    if "group" not in chosen and (parent := columns.at(f"{PARENT}.id")) and parent not in ids[:1]:
        chosen["group"] = parent
    keys = [key for name in ("@key", "@key2") if (key := columns.at(name))]
    if "id" not in chosen:
        chosen["id"] = _choose_id(ids, keys, chosen, free, notes)
    for key in keys:
        parts = _run_columns(chosen, "category", "group")
        if len(set(combined(*parts, key))) > max(1, len(set(combined(*parts)))):
            names = listing(sorted(key.distinct))
            notes.append(f"The items under {names} are pooled. For a score of each, add --map category={key.path}")
    return notes


def check_seed(columns: Columns, chosen: Chosen, options: ReadOptions) -> None:
    """A column such as `run` holds seeds only if it numbers them. Other words in it may be the names of systems."""
    seed = chosen.get("seed")
    if not seed or seed.name == "seed" or "seed" in options.mapping or _stems(seed) <= {"", *NAMES["seed"]}:
        return
    del chosen["seed"]
    asked = chosen.get("question") or chosen.get("id") or next(iter(_id_candidates(columns)), chosen.get("reference"))
    base = [asked, *_run_columns(chosen, "group", "reader")]
    is_a_key = fold(seed.path) in map(fold, options.keys)
    if asked and not is_a_key and repetition(*base, seed) < repetition(*base):
        advice = [
            Advice({"system": seed.path}, hint="reads them as systems"),
            Advice({"seed": seed.path}, hint="reads them as repeats of one system"),
        ]
        cause = f"the same questions repeat for each {seed.path}: {listing(sorted(seed.distinct))}."
        raise UnsettledError(cause, advice, file=options.file)


def _stems(column: Column) -> set[str]:
    """Its values without the numbers that they end in."""
    return {fold(name).rstrip("0123456789 ") for name in column.distinct}


def field_of_title(title: str) -> str | None:
    """What the keys under a title are: `category` for `by_type`, and `seed` for `trials`."""
    name = re.split("by |per ", fold(title))[-1]
    singulars = (name, name.removesuffix("s"), name.removesuffix("ies") + "y")
    fields = ("category", "seed", "judge", "group", "system", "reader", "setting")
    return next((field for field in fields if any(singular in NAMES[field] for singular in singulars)), None)


def _id_candidates(columns: Columns) -> list[Column]:
    named = [column for column in columns.named("id") if column.is_label]
    own = [column for column in named if not column.is_inherited]
    found = [*own, *filter(None, [columns.at("@id")]), *(column for column in named if column.is_inherited)]
    return [column for column in found if 2 * len(column.present) > len(column.values)]


def _run_columns(chosen: Chosen, *more: str) -> list[Column | None]:
    """The columns that tell one run or seed from another, and those of the `more` fields."""
    return [chosen.get(field) for field in ("system", "variant", "seed", "judge", *more)]


def _place_key(key: Column, titled: str | None, chosen: Chosen, ids: list[Column], free: list[Column]) -> None:
    """The same questions under several keys are systems, seeds or judges. Different ones are categories or groups."""
    text = chosen.get("question") or chosen.get("reference")
    stems = _stems(key)
    base = [text, *ids[:1], *_run_columns(chosen, "group")]
    is_repeated = bool(text or ids) and repetition(*base, key) <= repetition(*base) / _REPEATED_FROM
    # Each conversation may number its own questions, so ids alone do not show that they come again.
    is_a_conversation = titled == "group" or (titled is None and stems <= {"", *NAMES["group"]})
    if not is_repeated or (not text and is_a_conversation):
        if titled == "category" or CATEGORIES.issuperset(map(fold, key.distinct)):
            chosen.setdefault("category", key)
        elif titled == "group" or all(any(map(str.isdigit, name)) for name in key.distinct):
            category = chosen.get("category")
            if not category or not repetition(key) == repetition(key, category) == repetition(category):
                chosen.setdefault("group", key)
        return
    named = _name_beside(key, free)
    is_seed = not named and (stems <= set(NAMES["seed"]) or (stems == {""} and titled == "seed"))
    field = "judge" if titled == "judge" else "system"
    if is_seed:
        field = "seed"
    known = chosen.get(field)
    if field not in chosen or (known and len(known.distinct) == 1):
        chosen[field] = named or key
    elif known and field == "system":
        chosen[field] = _joined(known, named or key)


def _name_beside(key: Column, free: list[Column]) -> Column | None:
    """For a place in a list, what the record in that place calls itself."""
    if not all(isinstance(place, int) for place in key.values):
        return None
    for column in free:
        is_a_name = column.is_inherited and (column.name in ("name", "label") or column.is_named("setting", "reader"))
        if is_a_name and repetition(key) == repetition(key, column) == repetition(column):
            return column
    return None


def _split_by_columns(chosen: Chosen, ids: list[Column], free: list[Column], file: Path) -> list[str]:
    """Where the same questions come again under each of a column's values, the rows are never pooled."""
    asked = chosen.get("question") or next(iter(ids), None) or chosen.get("reference")
    asked = asked or next((one for one in free if one.name.endswith(" id") and None not in one.names), None)
    reader = chosen.get("reader")
    notes: list[str] = []
    for column in (column for column in free if column.is_named("metric") and column.is_label):
        if len(column.distinct) > 1 and repetition(column) >= 2:
            chosen["judge"] = column
    if not asked or ("system" in chosen and not chosen["system"]):
        return notes
    for column in (*filter(None, [reader]), *(column for column in free if column.is_named("setting"))):
        if _explains_repeats(column, [asked, *_run_columns(chosen, "group"), None if column is reader else reader]):
            if column is reader:
                chosen.setdefault("system", column)
                continue
            notes.append(f"The questions repeat for each {column.path}. To pool them, add --map system= --map id=")
            values = [f"{column.name} {name}" if name and name[0].isdigit() else name for name in column.names]
            setting = Column(column.path, values)
            chosen["system"] = _joined(known, setting) if (known := chosen.get("system")) else setting
    # Rows that repeat an id are refused later, with their places.
    if not ids or repetition(ids[0], *_run_columns(chosen, "group", "reader")) == 1:
        _check_is_one_system([asked, *_run_columns(chosen, "group", "reader")], free, file)
    return notes


def _explains_repeats(column: Column, base: Sequence[Column | None]) -> bool:
    size = len(column.distinct) if column.is_label and None not in column.names else 0
    if not 1 < size <= _MOST_SYSTEMS:
        return False
    before, after = repetition(*base), repetition(*base, column)
    # Where settings cover different questions, it takes a column that accounts for nearly every repeat.
    return before >= _REPEATED_FROM and (before >= 0.8 * size * after or after < 1.1)


def _check_is_one_system(base: Sequence[Column | None], free: list[Column], file: Path) -> None:
    times = repetition(*base)
    if times < _REPEATED_FROM:
        return
    for column in free:
        if (
            column.is_label
            and len(column.distinct) < times + 1
            and repetition(column) > 1
            and repetition(*base, column) < 1.1
        ):
            advice = [
                Advice({"system": column.path}),
                Advice({"seed": column.path, "id": ""}, hint="reads them as seeds"),
            ]
            advice.append(Advice({"system": ""}, hint="pools the rows"))
            cause = f"the same questions repeat for each {column.path}: {listing(sorted(column.distinct))}."
            raise UnsettledError(cause, advice, file=file)


def _joined(a: Column, b: Column) -> Column:
    return Column(a.path, [f"{first}/{second}" for first, second in combined(a, b)])


def _choose_id(
    ids: Sequence[Column], keys: Sequence[Column], chosen: Chosen, free: list[Column], notes: list[str]
) -> Column | None:
    apart, question, group = _run_columns(chosen, "reader"), chosen.get("question"), chosen.get("group")
    for column in (column for column in ids if repetition(column, *apart) == 1):
        if column is group:
            del chosen["group"]
        return column
    for column in ids:
        if group and group is not column and repetition(column, group, *apart) == 1:
            notes.append(f"{column.path} starts again in each group, so ids are GROUP:ID.")
            return Column(column.path, [f"{a}:{b}" if b else None for a, b in combined(group, column)])
    for column, key in product(ids, keys):
        asks_anew = question and repetition(column, question, *apart) == 1
        if asks_anew and not column.is_named("group") and repetition(column, key, *apart) == 1:
            notes.append(f"{column.path} starts again under each key, so ids are KEY:ID.")
            return Column(column.path, [f"{a}:{b}" if b else None for a, b in combined(key, column)])
    turn = next((column for column in free if column.name in ("turn", "step", "part", "turn id")), None)
    if ids and turn and repetition(ids[0], turn, *apart) == 1:
        chosen.setdefault("group", ids[0])
        return Column(ids[0].path, [f"{a}:{b}" if a else None for a, b in combined(ids[0], turn)])
    for column in ids:
        if not (column.is_inherited or (question and _is_a_group(column, question, apart))):
            return column  # Its repeats are an error, reported with their places.
        if chosen.setdefault("group", column) is column and not column.is_named("group"):
            notes.append(f"{column.path} stands for several rows at a time, so it is read as their group.")
    others = (column for column in free if ids and column.name.endswith(" id") and None not in column.names)
    return next((column for column in others if repetition(column, *apart) == 1), None)


def _is_a_group(ids: Column, question: Column, apart: list[Column | None]) -> bool:
    """Whether the ids name groups of items.

    A conversation's id spans many questions. A question's id may have any number of answers, while seeds would give
    each the same number.
    """
    asked, known = len(set(combined(ids, question, *apart))), Counter(combined(ids, *apart))
    if asked - len(known) > max(2, len(ids.values) - asked):
        return True
    return repetition(ids, *apart) >= _REPEATED_FROM and len(set(known.values())) > 3
