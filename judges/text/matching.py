"""Whether an answer says a reference word for word, nearly or not at all; holds an excerpt; or is an error message."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

import regex
from rapidfuzz import fuzz, process

from judges.text.tokens import RECENT, Span, content_stems, find_words, spans, stem, stretch, words

MatchKind = Literal["verbatim", "near", "none"]
Finder = Callable[[str, str], Span | None]
"""Takes a text and a phrase, and gives the phrase's place in the text."""

_NEAR_SHARE = 0.5
_SPELLING_SIMILARITY = 85
_ELLIPSIS = regex.compile(r"\[?(?:\.{3}|…)\]?")
_ERROR = regex.compile(
    r"""^[\s\[(<{"'*]*(?:
          (?i:(?:(?:api|llm|http|request|connection|generation|timeout|unexpected|internal|server)[ _])?
              (?:error|exception))\s*(?:[:\])>]|"\s*:|code\b|$)
        | (?i:error\ (?:generating|calling|during|while|processing|occurred))
        | (?i:an?\ (?:unexpected\ )?(?:error|exception)\ (?:has\ )?occurred)
        | Traceback\ \(most\ recent\ call\ last\)
        | [\w.]*[a-zA-Z](?:Error|Exception)\s*[:(]
        | (?i:(?:request\ )?timed\ out\W*$|timeout[\])>]|rate[ _]limit\ (?:exceeded|reached)|internal\ server\ error)
        | (?:HTTP\ )?[45]\d\d\ (?:Client\ Error|Server\ Error|Bad\ |Too\ Many|Service\ Un|Internal\ |Gateway\ )
    )""",
    regex.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Match:
    kind: MatchKind
    share: float
    """How much of the reference's content the answer holds, in any order or form."""
    _locate: Callable[[], Span] | None = field(default=None, repr=False, compare=False)

    @property
    def span(self) -> Span | None:
        """The place in the answer; for a near match, the shortest stretch that holds the matching words.

        It costs a second pass over the answer, so it is found only when asked for.
        """
        return self._locate() if self._locate else None


def find_verbatim(answer: str, reference: str) -> Span | None:
    """Where the reference stands in the answer as whole words, up to case, Unicode form and typography."""
    locate = _verbatim(answer, reference)
    return locate() if locate else None


def find_all_parts(find: Finder, text: str, parts: Sequence[str]) -> Span | None:
    """The stretch of the text that holds every part; None if one is missing, or if there are no parts."""
    places = [place for part in parts if (place := find(text, part))]
    if not parts or len(places) < len(parts):
        return None
    return min(start for start, _ in places), max(end for _, end in places)


def find_any(find: Finder, text: str, phrases: Sequence[str]) -> Span | None:
    """The place of the first of the phrases that the text holds."""
    return next(filter(None, (find(text, phrase) for phrase in phrases)), None)


def _verbatim(answer: str, reference: str) -> Callable[[], Span] | None:
    """None if the answer lacks the reference. Otherwise a function that finds its place, which takes another pass."""
    wanted = words(reference)
    if not wanted:
        signs = reference.strip()
        start = answer.find(signs) if signs else -1
        return (lambda: (start, start + len(signs))) if start >= 0 else None
    first = find_words(words(answer), wanted)
    return None if first is None else lambda: stretch(answer, first, first + len(wanted) - 1)


def match(answer: str, references: Sequence[str], requires: Sequence[str] = ()) -> Match:
    """The best match of any one reference. With `requires`, verbatim means that every part is said."""
    if requires:
        if place := find_all_parts(find_verbatim, answer, requires):
            return Match("verbatim", 1.0, lambda: place)
        references = [*references, " ".join(requires)]
    else:
        for reference in references:
            if locate := _verbatim(answer, reference):
                return Match("verbatim", 1.0, locate)
    each_held = [_held(answer, reference) for reference in references]
    share, spelled = max(each_held, key=lambda held: held.share, default=_Held(0.0, {}))
    if share < _NEAR_SHARE:
        return Match("none", share)
    return Match("near", share, lambda: stretch(answer, *_tightest(_hits(answer, spelled))))


def matching_words(answer: str, references: Sequence[str]) -> list[Span]:
    """The places of the answer's words that some reference holds too, for marking on a page."""
    places = spans(answer)
    indices = {hit.position for reference in references for hit in _hits(answer, _held(answer, reference).spelled)}
    return [places[index] for index in sorted(indices)]


class _Held(NamedTuple):
    """What an answer holds of a reference."""

    share: float
    """The share of the reference's stems."""
    spelled: dict[str, str]
    """Each of those stems, by the answer's spelling of it."""


class _Hit(NamedTuple):
    """A word of the answer that the reference has too."""

    position: int
    stem: str


@lru_cache(maxsize=RECENT)
def _wanted(reference: str) -> frozenset[str]:
    return frozenset(content_stems(words(reference)))


def _held(answer: str, reference: str) -> _Held:
    wanted = _wanted(reference)
    said = list(map(stem, words(answer)))
    spelled = {form: form for form in wanted.intersection(said)}
    for form in sorted(wanted.difference(spelled)):
        if len(form) >= 6 and form.isalpha():
            close = process.extractOne(form, said, scorer=fuzz.ratio, score_cutoff=_SPELLING_SIMILARITY)
            if close:
                spelling, _, _ = close
                spelled.setdefault(spelling, form)
    return _Held(len(spelled) / len(wanted) if wanted else 0.0, spelled)


def _hits(answer: str, spelled: dict[str, str]) -> list[_Hit]:
    return [_Hit(index, spelled[form]) for index, form in enumerate(map(stem, words(answer))) if form in spelled]


def _tightest(hits: list[_Hit]) -> tuple[int, int]:
    """The first and last word of the shortest stretch that holds every stem that was hit."""
    stems = len({hit.stem for hit in hits})
    first, last, left = hits[0].position, hits[-1].position, 0
    inside: Counter[str] = Counter()
    for hit in hits:
        inside[hit.stem] += 1
        while inside[hits[left].stem] > 1:
            inside[hits[left].stem] -= 1
            left += 1
        if len(inside) == stems and hit.position - hits[left].position < last - first:
            first, last = hits[left].position, hit.position
    return first, last


def find_excerpt(text: str, excerpt: str) -> Span | None:
    """The excerpt's place, allowing for case, typography and an ellipsis, but never for a changed word."""
    if whole := _find(text, excerpt.strip()):
        return whole
    start, end = None, 0
    for piece in filter(None, map(str.strip, _ELLIPSIS.split(excerpt))):
        found = _find(text[end:], piece)
        if found is None:
            return None
        piece_start, piece_end = found
        if start is None:
            start = end + piece_start
        end += piece_end
    return None if start is None else (start, end)


def _find(text: str, piece: str) -> Span | None:
    found = find_verbatim(text, piece)
    if found is None:
        return None
    # Words alone would leave out the quotes and stops at the excerpt's edges.
    start, end = found
    exact = text.find(piece, max(0, end - len(piece)), start + len(piece))
    return (exact, exact + len(piece)) if exact >= 0 else found


def is_error_message(answer: str) -> bool:
    """Whether the answer opens as an error does. One that merely talks about an error does not count."""
    return _ERROR.match(answer[:200]) is not None


class Matcher(NamedTuple):
    """One version of the matching that frozen judges rest on."""

    match: Callable[[str, Sequence[str], Sequence[str]], Match]
    find_verbatim: Finder
    find_excerpt: Finder
    is_error_message: Callable[[str], bool]


MATCHERS = {1: Matcher(match, find_verbatim, find_excerpt, is_error_message)}
"""A judge's stored version chooses its matcher."""

MATCHER_VERSION = max(MATCHERS)
"""What a newly frozen judge gets."""
