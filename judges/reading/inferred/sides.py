"""Rows that hold several systems' answers side by side, as in `rag_answer`, `rag_score` and `base_answer`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from judges.advice import Advice, UnsettledError
from judges.errors import InputError
from judges.files import Row, Table, fold
from judges.formats.format import ReadOptions
from judges.formats.records.columns import Column, Columns
from judges.formats.records.fields import Chosen
from judges.formats.records.names import CONTAINERS, NAMES, listed
from judges.reading.inferred.mapping import reads
from judges.reading.inferred.offers import may_be_a_score
from judges.wording import listing

_ANSWERS = listed("generated answer, predicted answer, answer, ans, response, prediction, pred, hypothesis, output")


def one_side_a_row(table: Table, columns: Columns, options: ReadOptions) -> Table | None:
    """The table with a row for each side, if each has verdicts of its own. A `--map` that picks one prevails."""
    leaves = [column for column in columns if column.share(lambda value: isinstance(value, dict)) < 0.5]
    answers = {side: column for column in leaves if (side := _side_of(column))}
    sides = set(answers)
    if len(sides) < 2 or any(columns.at(options.mapping.get(field, "")) for field in ("answer", "reference")):
        return None
    own: dict[str, dict[str, Column]] = {side: {} for side in sorted(sides, key=len, reverse=True)}
    shared = {}
    for column in leaves:
        # The longest name goes first, as `rag v2` holds `rag`.
        if side := next((side for side in own if _without(column, side)), ""):
            own[side][_without(column, side).replace(" ", "_")] = column
        else:
            shared[column.path] = column
    judged = sorted(
        side for side in own if any(may_be_a_score(Column(name, c.values)) for name, c in own[side].items())
    )
    mapped = columns.at(options.mapping.get("score", ""))
    if len(judged) < 2 and sides in ({"a", "b"}, {"1", "2"}, {"0", "1"}) and not columns.named("answer"):
        raise InputError(
            "each row sets two answers against each other, so the file has no score for a single system.",
            file=options.file,
            fix="To read them as pairs, add --map answer_a=COLUMN --map answer_b=COLUMN, and --map winner=COLUMN if "
            "one says which answer won.",
        )
    if len(judged) < 2 or (mapped and mapped.path not in shared):
        return None
    field = "seed" if all(side.rstrip("0123456789 ") in NAMES["seed"] for side in judged) else "system"
    names = _without_container([_as_written(side, answers[side].path) for side in judged], columns)
    rows = [
        Row(row.place, {path: column.values[index] for path, column in (shared | own[side]).items()} | {field: name})
        for side, name in zip(judged, names, strict=True)
        for index, row in enumerate(table.rows)
    ]
    note = f"Each row holds the answers of {listing(names)}, which are read as {field}s."
    return replace(table, rows=rows, notes=[*table.notes, note])


def other_answer(score: Column, free: Sequence[Column], columns: Columns) -> Column | None:
    """The unread answers that a score is of: `base_answer` for `base_score`, in a file that has `score` too."""
    sides = ((column, _without(score, side)) for column in free if (side := _side_of(column)))
    return next((column for column, plain in sides if plain and columns.at(plain)), None)


def check_one_side(columns: Columns, chosen: Chosen, free: Sequence[Column], options: ReadOptions) -> None:
    """One system's verdicts are not put on another's answers, unless the user says so."""
    score, answer = chosen.get("score"), chosen.get("answer")
    if score and answer and "answer" not in options.mapping and (other := other_answer(score, free, columns)):
        # Once it is not the answer, a column called `answer` would be taken for the reference.
        beside = {"reference": ""} if answer.name == "answer" and not chosen.get("reference") else {}
        advice = [
            Advice({"answer": other.path, **beside}, hint=reads("answer", other)),
            Advice({"answer": answer.path}, hint=reads("answer", answer)),
        ]
        cause = f"{score.path} could be the score of {other.path} or of {answer.path}."
        raise UnsettledError(cause, advice, file=options.file)


def _as_written(side: str, path: str) -> str:
    """`GPT-4.1` for the side `gpt 4 1` in `Answer (GPT-4.1)`."""
    words = r"[\W_]*".join(map(re.escape, side.split()))
    found = re.search(rf"(?<![^\W_]){words}(?![^\W_])", path, re.IGNORECASE)  # No letter or digit may adjoin it.
    name = found.group() if found else side
    return f"{name})" if name.count("(") > name.count(")") else name


def _without_container(names: list[str], columns: Columns) -> list[str]:
    """The object that holds all the sides is no part of their names."""
    outer = names[0].split(".")[0]
    if all(name.startswith(f"{outer}.") for name in names) and (columns.at(outer) or fold(outer) in CONTAINERS):
        return [name.removeprefix(f"{outer}.") for name in names]
    return names


def _side_of(column: Column) -> str:
    if column.is_named("reference", "reader", "reply") or column.share(lambda value: isinstance(value, str)) <= 0.5:
        return ""
    name = next((name for name in _ANSWERS if f" {name} " in f" {fold(column.path)} "), None)
    return _without(column, name) if name else ""


def _without(column: Column, words: str) -> str:
    """What is left of the column's path, if it has these words."""
    before, found, after = f" {fold(column.path)} ".partition(f" {words} ")
    return f"{before} {after}".strip() if found and not column.path.startswith("@") else ""
