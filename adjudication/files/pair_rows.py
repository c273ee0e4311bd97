"""Finds which pair a row of labels means, and which way round it has the two answers."""

from collections.abc import Collection

from adjudication.sampling import Answer
from judges.errors import InputError
from judges.files import Row, fold
from judges.files.cells import as_name
from judges.formats.records.names import PAIR_NAMES
from judges.runs.content import even
from judges.runs.item import Rival
from judges.wording import quoted


def pair_id(row: Row, stated: str, known: Collection[str]) -> str:
    """Where several pairs share a question's id, a run tells them apart by the turn and the systems."""
    turn = as_name(row.cells.get("turn"))
    question = f"{stated}:{turn}" if turn and turn != "1" else stated
    first, second = _cell(row, "system_a"), _cell(row, "system_b")
    choices = (f"{question}:{first}:{second}", f"{question}:{second}:{first}", question)
    return next((choice for choice in choices if choice in known), question)


def is_b_left(row: Row, answer: Answer) -> bool:
    """Whether the row's `b` is the answer that raters see on the left. A row that names no sides has the run's."""
    item, rival = answer.item, answer.item.rival or Rival()
    for field, own, other in (("answer_a", item.answer, rival.answer), ("system_a", item.system, rival.system)):
        named = _cell(row, field)
        if named is None or own is None or other is None or even(own) == even(other):
            continue
        if even(named) not in (even(own), even(other)):
            raise InputError(f"its {field} is on neither side of the pair {quoted(item.id)}.")
        own_is_b = even(named) == even(other)
        return own_is_b == answer.subject.is_turned
    return bool(answer.subject.given and answer.subject.given.b_is_left)


def _cell(row: Row, field: str) -> str | None:
    return next((as_name(cell) for heading, cell in row.cells.items() if fold(heading) in PAIR_NAMES[field]), None)
