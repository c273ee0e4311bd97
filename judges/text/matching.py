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


def _verbatim(answer: str, reference: str) -> Callable[[], Span] | None:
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
        parts = [span for part in requires if (span := find_verbatim(answer, part))]
        if len(parts) == len(requires):
            return Match("verbatim", 1.0, lambda: (min(start for start, _ in parts), max(end for _, end in parts)))
        references = [*references, " ".join(requires)]
    else:
        for reference in references:
            if locate := _verbatim(answer, reference):
                return Match("verbatim", 1.0, locate)
    share, spelled = max((_held(answer, one) for one in references), key=lambda held: held[0], default=(0.0, {}))
    if share < _NEAR_SHARE:
        return Match("none", share)
    return Match("near", share, lambda: stretch(answer, *_tightest(_hits(answer, spelled))))


def matching_words(answer: str, references: Sequence[str]) -> list[Span]:
    """The places of the answer's words that some reference holds too, for marking on a page."""
    places = spans(answer)
    indices = {index for reference in references for index, _ in _hits(answer, _held(answer, reference)[1])}
    return [places[index] for index in sorted(indices)]


@lru_cache(maxsize=RECENT)
def _wanted(reference: str) -> frozenset[str]:
    return frozenset(content_stems(words(reference)))


def _held(answer: str, reference: str) -> tuple[float, dict[str, str]]:
    """The share of the reference's stems that the answer holds, and each of those under the answer's spelling."""
    wanted = _wanted(reference)
    said = list(map(stem, words(answer)))
    spelled = {form: form for form in wanted.intersection(said)}
    for form in sorted(wanted.difference(spelled)):
        if len(form) >= 6 and form.isalpha():
            close = process.extractOne(form, said, scorer=fuzz.ratio, score_cutoff=_SPELLING_SIMILARITY)
            if close:
                spelled.setdefault(close[0], form)
    return (len(spelled) / len(wanted) if wanted else 0.0), spelled


def _hits(answer: str, spelled: dict[str, str]) -> list[tuple[int, str]]:
    return [(index, spelled[form]) for index, form in enumerate(map(stem, words(answer))) if form in spelled]


def _tightest(hits: list[tuple[int, str]]) -> tuple[int, int]:
    """The first and last word of the shortest stretch that holds every stem that was hit."""
    kinds = len({form for _, form in hits})
    best, left = (hits[0][0], hits[-1][0]), 0
    inside: Counter[str] = Counter()
    for index, form in hits:
        inside[form] += 1
        while inside[hits[left][1]] > 1:
            inside[hits[left][1]] -= 1
            left += 1
        if len(inside) == kinds and index - hits[left][0] < best[1] - best[0]:
            best = hits[left][0], index
    return best


def find_excerpt(text: str, excerpt: str) -> Span | None:
    """The excerpt's place, allowing for case, typography and an ellipsis, but never for a changed word."""
    if whole := _find(text, excerpt.strip()):
        return whole
    start, end = None, 0
    for piece in filter(None, map(str.strip, _ELLIPSIS.split(excerpt))):
        found = _find(text[end:], piece)
        if found is None:
            return None
        start = end + found[0] if start is None else start
        end += found[1]
    return None if start is None else (start, end)


def _find(text: str, piece: str) -> Span | None:
    found = find_verbatim(text, piece)
    if found is None:
        return None
    # Words alone would leave out the quotes and stops at the excerpt's edges.
    exact = text.find(piece, max(0, found[1] - len(piece)), found[0] + len(piece))
    return (exact, exact + len(piece)) if exact >= 0 else found


def is_error_message(answer: str) -> bool:
    """Whether the answer opens as an error does. One that merely talks about an error does not count."""
    return _ERROR.match(answer[:200]) is not None


class Matcher(NamedTuple):
    """One version of the matching that frozen judges rest on."""

    match: Callable[[str, Sequence[str], Sequence[str]], Match]
    find_verbatim: Callable[[str, str], Span | None]
    find_excerpt: Callable[[str, str], Span | None]
    is_error_message: Callable[[str], bool]


MATCHERS = {1: Matcher(match, find_verbatim, find_excerpt, is_error_message)}
"""A judge's stored version chooses its matcher."""

MATCHER_VERSION = max(MATCHERS)
"""What a newly frozen judge gets."""
