"""How an item differs from the one that a label was given to."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal

from pydantic import Field
from rapidfuzz import fuzz

from adjudication.labels.sides import then_and_now
from adjudication.labels.subject import Given, Subject, evened
from judges.result import Result
from judges.runs.content import even
from judges.text import words

Part = Literal[
    "question", "conversation", "reference", "required parts", "expectation", "answer", "memory", "context", "ids"
]
"""An item without a question is known by its id among the `ids` of its run."""

_ALIKE = 80
"""Of 100, by the share of characters that two texts have in the same order."""
_RELATED = 60
_NEGATIONS = frozenset({"no", "not", "never", "none", "neither", "nor", "cannot", "t"})
_CODE_PAGES = (*(f"cp{number}" for number in (874, 932, 936, 949, 950, *range(1250, 1259))), "utf-8")
"""Windows saves text in these. Read as Western European, it turns into other letters."""
_NUMBER = re.compile(r"(?<!\w)-(?=\d)|\d+(?:[.,]\d+)*|[<>≤≥≠]")
"""With the signs that would turn one around."""


class ItemChange(Result):
    part: Part
    then: str | None = None
    """`None` where the label does not record this text."""
    now: str | None = None
    is_lack: bool = Field(default=False, exclude=True)
    """One of the two does not record this part, so they need not disagree on it."""


def differences(then: Subject, given: Given | None, now: Subject, *, graded: bool) -> list[ItemChange]:
    """`given` came with the labelled text. It is `None` if all that is known is that the item no longer holds it."""
    current = now.given or Given()
    found = [*_of_texts("question", then.question or None, now.question or None)]
    if given is None:
        found.append(_unknown(now, current))
    else:
        found += _of_digests("conversation", given.conversation, current.conversation)
        found += _of_texts("reference", _joined(given.references), _joined(current.references))
        found += _of_texts("required parts", _joined(given.requires), _joined(current.requires))
        if given.expect != current.expect:
            # A file of references also says which items are to be declined.
            bare = given if given.expect == "answer" else current
            is_lack = bare.expect == "answer" and not bare.references and any(map(_comes_with_references, found))
            found.append(ItemChange(part="expectation", then=given.expect, now=current.expect, is_lack=is_lack))
        found += _of_digests("memory", given.memory, current.memory)
        decides = graded or not (given.has_reference and current.has_reference)
        if now.target == "context" or (now.target == "answer" and decides):
            found += _of_digests("context", given.context, current.context)
    if now.target == "answer":
        for before, after in then_and_now(then, now):
            found += _of_texts("answer", before, after)
    return found


def is_misreading(then: str | None, now: str | None) -> bool:
    """Whether one cell could be read as either: in another encoding, or as a number and as a spreadsheet shows it."""
    if then is None or now is None:
        return False
    if even(then) == even(now):
        return True
    for encoding in _CODE_PAGES:
        if even(now.encode(encoding, "replace").decode("cp1252", "replace")) == even(then):
            return True
    with suppress(ValueError):
        return math.isclose(_number(then), _number(now))
    return False


def is_edit(then: str, now: str) -> bool:
    """Whether the new text is the old one with a small change, which leaves its numbers and negations as they were."""
    if is_misreading(then, now):
        return True
    before, after = words(then), words(now)
    if _NUMBER.findall(then) != _NUMBER.findall(now) or _negations(before) != _negations(after):
        return False
    return _are_alike(then, now, _ALIKE)


def is_rewording(then: str, now: str) -> bool:
    """Whether two questions have enough in common to be versions of one."""
    return is_misreading(then, now) or _are_alike(then, now, _RELATED)


def _are_alike(then: str, now: str, least: int) -> bool:
    shorter, longer = sorted((" ".join(words(then)), " ".join(words(now))), key=len)
    return fuzz.ratio(shorter, longer) >= least or (bool(shorter) and f" {shorter} " in f" {longer} ")


def _of_texts(part: Part, then: str | None, now: str | None) -> Iterator[ItemChange]:
    if then is None or now is None:
        if then != now:
            yield ItemChange(part=part, then=then, now=now, is_lack=True)
    elif then != now and even(then) != even(now):
        yield ItemChange(part=part, then=then, now=now)


def _of_digests(part: Part, then: str | None, now: str | None) -> Iterator[ItemChange]:
    if then != now:
        yield ItemChange(part=part, is_lack=None in (then, now))


def _comes_with_references(change: ItemChange) -> bool:
    return change.is_lack and change.part in ("question", "reference")


def _unknown(now: Subject, current: Given) -> ItemChange:
    if now.target != "answer":
        return ItemChange(part=now.target)
    return ItemChange(part="reference", now=_joined((*current.references, *current.requires)))


def _joined(texts: tuple[str, ...]) -> str | None:
    return " | ".join(evened(texts)) or None


def _negations(text: Sequence[str]) -> int:
    return sum(word in _NEGATIONS or word.endswith("n't") for word in text)


def _number(text: str) -> float:
    plain = re.sub(r"[,$€£\s]", "", text)
    return float(plain.removesuffix("%")) / 100 if plain.endswith("%") else float(plain)
