"""Finds where an answer that reasons first states its result, and the place there on which a verdict rests."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from judges.offline.alignment import closest
from judges.offline.passage import read
from judges.offline.spelling import plain
from judges.offline.stance import declines
from judges.text import Span, match

_THINKING = re.compile(r"</(?:think|thinking|reasoning|scratchpad)>")
# A search is several times as fast where every alternative opens with a plain letter.
_LABEL = re.compile(
    r"Final [Aa]nswer\b|final [Aa]nswer\b|FINAL ANSWER|<answer>|\\boxed|A(?:nswer|NSWER)\**:|Conclusion\**:"
)
_INFERENCE = re.compile(
    r"Therefore|Thus|Hence|So(?=,| the| it| you| my| in| that| she| he)|In (?:conclusion|summary|short|total)|Total:"
    r"|To (?:sum up|summari[sz]e)|The (?:correct )?answer (?:is|to)|My (?:correct )?answer (?:is|to)|Actually,"
    r"|On (?:reflection|balance)|Considering (?:all|every|this)|All in all|Overall,|Putting (?:it|this|these)"
    r"|Based on (?:this|that|the above)|Wait,|Correction:"
)
_REASONING = re.compile(
    r"Step \d|step \d|STEP \d|Let(?: me (?!know)|['’]s )|let(?: me (?!know)|['’]s )|I (?:will|need to) "
    r"|We (?:will|need to) |we (?:will|need to) |To (?:answer|determine|find) |At first"
)
_ASIDE = re.compile(
    r"[\s*]{0,12}(?:[-•]|\* |\d+[.)]|\(?note\b|please|however|if you|let me know|by following|th(?:is|ese|ey)\b"
    r"|(?:i )?hope|feel free)",
    re.IGNORECASE,
)
_SUBSTANCE = re.compile(r"\w")
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|$)", re.MULTILINE)


class FinalPart(NamedTuple):
    start: int
    """It runs from here to the answer's end. 0 for an answer that shows no reasoning."""
    announced: bool
    """Whether the answer sets it apart as its result. If not, it may be only a closing remark."""


def find_conclusion(answer: str) -> FinalPart:
    thought = max((found.end() for found in _THINKING.finditer(answer)), default=0)
    label = _last(_LABEL, answer, thought)
    inference = _last(_INFERENCE, answer, label or thought)
    reasons = _REASONING.search(answer, thought) is not None
    if label is not None:
        # What follows a label may be a sum that is worked out; else it is the result, and the rest explains it.
        return FinalPart(inference if inference and "=" in answer[label:inference] else label, True)
    if inference is not None:
        return FinalPart(inference, reasons or inference == thought)
    start = _last_paragraph(answer, thought) if reasons else thought
    return FinalPart(start, start == thought)


def _last(marker: re.Pattern[str], answer: str, start: int) -> int | None:
    """The start of the last marker that is followed by any text."""
    places = [found.start() for found in marker.finditer(answer, start) if _SUBSTANCE.search(answer, found.end())]
    return places[-1] if places else None


def _last_paragraph(answer: str, start: int) -> int:
    """Where the last paragraph starts; a list or an aside belongs to the paragraph before it."""
    end = len(answer)
    while (gap := answer.rfind("\n\n", start, end)) >= 0:
        if not _ASIDE.match(answer, gap) and not answer.endswith(":", 0, gap):
            return gap + 2
        end = gap
    return start


def supporting_excerpt(answer: str, references: Sequence[str]) -> Span:
    """The reference's words in the conclusion; if it is said another way, the sentence that comes closest."""
    start, announced = find_conclusion(answer)
    for offset in (start,) if announced else (start, 0):
        if span := match(answer[offset:], references).span:
            first, end = span
            return offset + first, offset + end
    accepted = [read(reference) for reference in references]

    def recall(place: Span) -> float:
        return closest(read(""), accepted, read(answer[slice(*place)]), lambda term: 1.0).recall

    return max(_sentences(answer, start) or [(0, len(answer))], key=recall)


def declining_excerpt(answer: str) -> Span | None:
    """The sentence of the conclusion that declines to answer."""
    start, _ = find_conclusion(answer)
    return next((place for place in _sentences(answer, start) if declines(plain(answer[slice(*place)]))), None)


def _sentences(answer: str, start: int) -> list[Span]:
    return [found.span() for found in _SENTENCE.finditer(answer, start)]
