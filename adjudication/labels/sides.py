"""Follows a pair's two answers through an edit, which may make them change sides."""

from typing import Literal

from rapidfuzz import fuzz

from adjudication.labels.subject import BETWEEN_SIDES, Subject
from judges.runs.content import even
from judges.text import Span, find_excerpt

Hand = Literal["left", "right"]

OTHER_HAND: dict[Hand, Hand] = {"left": "right", "right": "left"}
_RECOGNISED = 80
"""Of 100, by the share of characters that two texts have in the same order."""


def side_spans(text: str) -> dict[Hand, Span]:
    """Where each answer stands in the text of a pair."""
    # Saving a file may have changed the white space around the divider.
    left, divider, _ = text.partition(BETWEEN_SIDES if BETWEEN_SIDES in text else BETWEEN_SIDES.strip())
    return {"left": (0, len(left)), "right": (len(left) + len(divider), len(text))}


def side_texts(text: str) -> list[str]:
    """The left answer and the right one."""
    return [even(text[start:end]) for start, end in side_spans(text).values()]


def in_any_order(text: str) -> str:
    """A text that is the same for two answers whichever of them stands on the left."""
    return BETWEEN_SIDES.join(sorted(side_texts(text)))


def have_changed_sides(then: Subject, now: Subject) -> bool:
    """By the answers' words, since two runs may have them the other way round. If both are new, by who gave them."""
    if not (then.is_pair and now.is_pair) or then.answer == now.answer:
        return False
    if then.answer is not None and now.answer is not None:
        before, after = side_texts(then.answer), side_texts(now.answer)
        straight = list(map(fuzz.ratio, before, after))
        crossed = list(map(fuzz.ratio, before, reversed(after)))
        if max(*straight, *crossed) >= _RECOGNISED:
            return sum(crossed) > sum(straight)
    return then.is_turned != now.is_turned


def then_and_now(then: Subject, now: Subject) -> list[tuple[str | None, str | None]]:
    """Each answer that was labelled, with what it has become."""
    if not (then.is_pair and now.is_pair) or then.answer is None or now.answer is None:
        return [(then.answer, now.answer)]
    after = side_texts(now.answer)
    return list(zip(side_texts(then.answer), reversed(after) if have_changed_sides(then, now) else after, strict=True))


def is_recognised(then: str, now: str) -> bool:
    """Whether most of an answer is as it was. A preference may rest on length, so much added or cut makes a new one."""
    return fuzz.ratio(then, now) >= _RECOGNISED


def hand_of(text: str, span: Span) -> Hand:
    """The side on which an excerpt begins."""
    (start, _), (right_start, _) = span, side_spans(text)["right"]
    return "right" if start >= right_start else "left"


def find_as_typed(text: str, excerpt: str) -> Span | None:
    """Where the excerpt stands: as typed, or else up to case and typography."""
    found = find_excerpt(text, excerpt)
    if (found is None or text[slice(*found)] != excerpt) and excerpt in text:
        return text.index(excerpt), text.index(excerpt) + len(excerpt)
    return found


def find_on_side(text: str, excerpt: str, hand: Hand) -> Span | None:
    """Where the excerpt stands within one of the two answers."""
    start, end = side_spans(text)[hand]
    found = find_as_typed(text[start:end], excerpt)
    if found is None:
        return None
    first, last = found
    return start + first, start + last
