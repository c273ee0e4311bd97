"""Which option of a multiple-choice question an answer settles on."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from judges.offline import choosing
from judges.offline.conclusion import find_conclusion
from judges.text import Span, words

_LISTED = re.compile(
    r"(?:(?<=\s)|^)(?:\((?P<enclosed>[A-Ja-j])\)|(?P<bracketed>[A-Ja-j])\)|(?P<dotted>[A-J])[.:](?=\s))\s*"
)
_LETTER_REFERENCE = re.compile(
    r"(?:(?i:option|choice) )?"
    r"(?:\(?(?P<alone>[A-Ha-h])\)?\.?$|\(?(?P<bracketed>[A-Ha-h])\) |(?P<dotted>[A-H])[.:] )"
)
_LETTER = re.compile(
    r"""(?<![\w'’/-])(?<!\w\.)
        (?: (?P<capital>[B-HJ]|A(?!\ (?!(?:is|was|and|or|nor|as|because|since|but|can|cannot|does|seems|over)\b)[a-z]))
          | (?<=\()(?P<small>[a-j])(?=\))
        )(?![\w'’+\#/-]|\.\w)""",
    re.VERBOSE,
)
"""`A` before most words is the article."""
_BETWEEN = re.compile(r"(?:[\s,()*/&]|\b(?:and|or|nor|the|options?|maybe|perhaps|possibly)\b)*", re.IGNORECASE)
_NOT = re.compile(
    r"(?:\bnot|n['’]t|\bcannot|\bneither|\brather than|\binstead of|\bover)"
    r"(?: be| pick| choose)?\W*(?:options?\W*|the )?$",
    re.IGNORECASE,
)
_BEFORE_THE_LAST = re.compile(
    r"(?:[.!?;]|\b(?:so|but|therefore|thus|hence),?)(?: it(?: is|['’]s))? [(*]*$", re.IGNORECASE
)
_CLOSING = re.compile(r"[)\]*\"” ]*")
_OPENING = re.compile(r"\W*(?:(?:the|options?|both)\W+)*", re.IGNORECASE)


class PickedOption(NamedTuple):
    is_right: bool
    excerpt: Span


class _Place(NamedTuple):
    """Where the answer names an option, by its letter or by its text."""

    start: int
    end: int
    letter: str


class _Mention(NamedTuple):
    """One option, or several that are named together, as in `A, B and C`."""

    letters: frozenset[str]
    start: int
    end: int


def find_picked_option(question: str, references: Sequence[str], answer: str) -> PickedOption | None:
    """None where the reference is no option, or the answer does not plainly pick one or rule the right one out."""
    options = _options(question)
    right = {letter for reference in references if (letter := _letter_of(reference.strip(), options))}
    if not right:
        return None
    start, announced = find_conclusion(answer)
    mentions = _mentions(answer, options, start if announced else 0)
    picks = {found.end() for found in choosing.PICKS.finditer(answer)}
    before_the_options, *_ = _LISTED.split(question)
    is_reversed = choosing.may_ask_for_the_wrong_one(before_the_options.lower())
    rejected = [mention for mention in mentions if not is_reversed and _is_rejected(answer, mention)]
    standing = [mention for mention in mentions if mention not in rejected]
    picked = [
        mention
        for mention in standing
        if _follows_a_pick(answer, mention, picks) or (not is_reversed and choosing.IS_RIGHT.match(answer, mention.end))
    ]
    if standing and not picked and (options or rejected):
        picked = _standing_alone(answer, standing, bool(rejected))
    if picked:
        last = picked[-1]
        if not any(later.start > last.start and later.letters & last.letters for later in rejected):
            return PickedOption(last.letters <= right, (last.start, last.end))
    of_the_right = [mention for mention in mentions if mention.letters & right]
    if of_the_right and of_the_right[-1] in rejected:
        return PickedOption(False, (of_the_right[-1].start, of_the_right[-1].end))
    return None


def _standing_alone(answer: str, standing: list[_Mention], has_rejected: bool) -> list[_Mention]:
    """With no word of picking, the option that opens the answer or closes it is picked: `D. The pump…`, `…, so D.`"""
    first, last = standing[0], standing[-1]
    opens = _OPENING.fullmatch(answer, 0, first.start) is not None
    if opens and len(standing) == 1 and (has_rejected or len(first.letters) > 1):
        return [first]
    goes_through_them = len(_LISTED.findall(answer.rstrip(".") + " ")) > 1
    if opens and answer.startswith((".", "\n"), first.end) and not goes_through_them:
        return [first]
    closes = not answer[last.end :].strip(" .!)*") and _BEFORE_THE_LAST.search(answer, 0, last.start)
    return [last] if closes and not (goes_through_them and "\n" in answer) else []


def _options(question: str) -> dict[str, str]:
    """The texts of the options that the question lists, by their letters."""
    if not any(mark in question for mark in ("B)", "b)", "B.", "B:")):
        return {}
    marks: list[re.Match[str]] = []
    for found in _LISTED.finditer(question):
        letter = found["enclosed"] or found["bracketed"] or found["dotted"]
        if letter.upper() == chr(ord("A") + len(marks)):
            marks.append(found)
    if len(marks) < 2:
        return {}
    ends = [*(mark.start() for mark in marks[1:]), len(question)]
    texts = (
        question[mark.end() : end].partition("\n")[0].strip(" ,;.?") for mark, end in zip(marks, ends, strict=True)
    )
    return {chr(ord("A") + place): text.removesuffix(" or").rstrip(",") for place, text in enumerate(texts)}


def _letter_of(reference: str, options: dict[str, str]) -> str | None:
    named = [letter for letter, text in options.items() if words(text) == words(reference)]
    found = _LETTER_REFERENCE.match(reference)
    if named and not (found and found["alone"]):
        return named[0]
    if not found or (found["dotted"] and not options):  # `C. S. Lewis` is a name, unless the question lists options.
        return None
    return (found["alone"] or found["bracketed"] or found["dotted"]).upper()


def _mentions(answer: str, options: dict[str, str], start: int) -> list[_Mention]:
    places = [_Place(*found.span(), found[0].upper()) for found in _LETTER.finditer(answer, start)]
    for letter, text in options.items():
        if len(text) > 1:
            named = re.compile(rf"(?<![\w.-]){re.escape(text)}(?!\w|[.,/]\d)", re.IGNORECASE)
            places += [_Place(*found.span(), letter) for found in named.finditer(answer, start)]
    mentions: list[_Mention] = []
    for first, end, letter in sorted(places, key=lambda place: (place.start, -place.end)):
        if (options and letter not in options) or (mentions and first < mentions[-1].end):
            continue
        if mentions and _are_named_together(answer, mentions[-1], first, end, letter):
            mentions[-1] = _Mention(mentions[-1].letters | {letter}, mentions[-1].start, end)
        else:
            mentions.append(_Mention(frozenset(letter), first, end))
    return mentions


def _are_named_together(answer: str, earlier: _Mention, start: int, end: int, letter: str) -> bool:
    between = answer[earlier.end : start]
    if letter in earlier.letters:
        return not between.strip(" ()*.:,-–")  # A letter and its text.
    if "\n" in between or not _BETWEEN.fullmatch(between):
        return False
    # In `I pick D, and C is wrong`, the second opens a clause of its own.
    opens_a_clause = re.match(r"[)*]* (?!and\b|or\b|are\b|nor\b)[a-z]", answer[end : end + 12]) is not None
    return not (opens_a_clause and ("," in between or " is " in answer[end : end + 5]) and " or " not in between)


def _is_rejected(answer: str, mention: _Mention) -> bool:
    nearby_start = max(0, mention.start - 48)
    if _NOT.search(answer, nearby_start, mention.start):
        return True
    cues = choosing.RULES_OUT.finditer(answer, nearby_start, mention.start)
    if any(_OPENING.fullmatch(answer, cue.end(), mention.start) for cue in cues):
        return True
    closing = _CLOSING.match(answer, mention.end)
    return bool(closing and choosing.IS_WRONG.match(answer, closing.end()))


def _follows_a_pick(answer: str, mention: _Mention, picks: set[int]) -> bool:
    return any(0 <= mention.start - end <= 12 and _OPENING.fullmatch(answer, end, mention.start) for end in picks)
