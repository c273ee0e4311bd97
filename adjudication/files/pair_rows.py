"""Finds which pair a row of labels means, and which way round it has the two answers."""

from collections.abc import Collection
from typing import Any

from adjudication.files.layout import EMPTY_ANSWER, LabelLayout
from adjudication.labels import Decision
from adjudication.labels.sides import Hand, find_on_side
from adjudication.labels.subject import BETWEEN_SIDES
from adjudication.sampling import Answer
from judges.errors import InputError
from judges.files import Row, fold
from judges.files.cells import as_name, as_text
from judges.formats.records.names import PAIR_NAMES
from judges.formats.records.two_answers import read_two_answers, with_turn
from judges.runs.content import even
from judges.runs.item import Rival
from judges.text import Span
from judges.wording import quoted


def pair_id(row: Row, stated: str, known: Collection[str]) -> str:
    """Where several pairs share a question's id, a run tells them apart by the turn and the systems."""
    question = with_turn(stated, row.cells.get("turn"))
    first, second = (as_name(_cell(row, field)) for field in ("system_a", "system_b"))
    choices = (f"{question}:{first}:{second}", f"{question}:{second}:{first}", question)
    return next((choice for choice in choices if choice in known), question)


def is_b_left(row: Row, answer: Answer) -> bool:
    """Whether the row's `b` is the answer that raters see on the left. A row that names no sides has the run's."""
    item, rival = answer.item, answer.item.rival or Rival()
    answers = read_two_answers(_cell(row, "answer_a"), _cell(row, "answer_b"), row.cells.get("turn"))
    for field, named, own, other in (
        ("answer_a", answers.first or None, item.answer, rival.answer),
        ("system_a", as_name(_cell(row, "system_a")), item.system, rival.system),
    ):
        if named is None or own is None or other is None or even(own) == even(other):
            continue
        if even(named) not in (even(own), even(other)):
            raise InputError(f"its {field} is on neither side of the pair {quoted(item.id)}.")
        own_is_b = even(named) == even(other)
        return own_is_b == answer.subject.is_turned
    return bool(answer.subject.given and answer.subject.given.b_is_left)


def check_side(said: object, layout: LabelLayout) -> None:
    """A side that is named in the wrong words would be taken for the other one half of the time."""
    if said in ("a", "b") and layout.shows_sides:
        raise InputError(f"{quoted(said)} is not a side on a sheet; use left, tie or right.")
    if said in ("left", "right") and not (layout.shows_sides or "key" in layout.fields):
        raise InputError(f"{quoted(said)} is a side only on a sheet that judges labels sheet wrote; use a, b or tie.")


def shown_answers(row: Row, layout: LabelLayout) -> str | None:
    """A sheet's two answers, as the one text that its labels are about."""
    cells = [as_text(layout.cell(row, side)) for side in ("left", "right")]
    if not all(cells):
        return None
    return BETWEEN_SIDES.join("" if cell == EMPTY_ANSWER else (cell or "").strip() for cell in cells)


def pair_excerpt(cell: Any, text: str, start: int | None, decision: Decision | None) -> Span | None:
    """Where the excerpt stands. Words that both answers hold are taken from the one that was preferred."""
    excerpt = (as_text(cell) or "").strip()
    if not excerpt:
        return None
    if start is not None and text.startswith(excerpt, start):
        return start, start + len(excerpt)
    hands: list[Hand] = ["right", "left"] if decision == "right" else ["left", "right"]
    found = [span for hand in hands if (span := find_on_side(text, excerpt, hand))]
    if not found:
        raise InputError(f"the excerpt {quoted(excerpt)} is in neither answer.")
    return next((span for span in found if text[slice(*span)] == excerpt), found[0])


def _cell(row: Row, field: str) -> Any:
    return next((cell for heading, cell in row.cells.items() if fold(heading) in PAIR_NAMES[field]), None)
