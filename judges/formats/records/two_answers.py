"""The two answers in a row of pairs, each of which may be given as its whole conversation."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from judges.files import fold
from judges.files.cells import as_count, as_name, as_turn, structured
from judges.formats.records.chats import cut_at_answer, read_chat
from judges.runs import Message
from judges.runs.conversation import transcript

_COMPARISONS = {"a>b": "a", "b<a": "a", "b>a": "b", "a<b": "b", "a=b": "tie", "b=a": "tie"}


class TwoAnswers(NamedTuple):
    shared: list[Message]
    """The turns that both sides had before them."""
    first: str
    second: str


def read_two_answers(first: Any, second: Any, turn: Any) -> TwoAnswers:
    """Where the conversations part ways before their last turn, each answer is all that follows on its side."""
    chats = [_up_to(read_chat(structured(cell)), as_count(turn)) for cell in (first, second)]
    if not all(chats):
        return TwoAnswers([], *(as_turn(cell, "assistant") or "" for cell in (first, second)))
    exchanges = list(map(cut_at_answer, chats))
    turns = zip(*(exchange.messages for exchange in exchanges), strict=False)
    shared = []
    for one, other in turns:
        if one.model_dump_json() != other.model_dump_json():
            break
        shared.append(one)
    answers = []
    for exchange in exchanges:
        own, answer = exchange.messages[len(shared) :], exchange.answer or ""
        answers.append(transcript([*own, Message(role="assistant", content=answer)]) if own else answer)
    return TwoAnswers(shared, *answers)


def with_turn(item_id: str, turn: Any) -> str:
    """The id of the pair on one turn of a conversation. Runs and label files must make it alike."""
    number = as_name(turn)
    return f"{item_id}:{number}" if number and number != "1" else item_id


def winner_word(text: str) -> str:
    """The text without case or punctuation. A comparison such as `A>B` becomes the side that wins it."""
    return _COMPARISONS.get("".join(text.casefold().split()).replace(">>", ">")) or fold(text)


def _up_to(messages: Sequence[Message], turn: int | None) -> Sequence[Message]:
    """MT-Bench gives the whole conversation in the row of each of its turns."""
    asked = [place for place, message in enumerate(messages) if message.role == "user"]
    return messages[: asked[turn]] if turn and 0 < turn < len(asked) else messages
