"""Words that are equal up to case, Unicode form and typography; their stems; and token F1."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple, TypeVar

import regex

T = TypeVar("T")
Span = tuple[int, int]

RECENT = 256
"""How many texts each cache keeps. A much larger cache is slower, because it crowds the processor's own."""
_MOST_CACHED_WORDS = 2**17
_LONGEST_CACHED_WORD = 40

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc\uff70"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_INNER = rf"[[\p{{L}}\p{{N}}\p{{M}}\xad\u200c\u200d\u2060]--[{_UNSPACED}]]"
_TOKEN = regex.compile(
    rf"""
      [A-Za-z]++(?=[ ,]|$)                                   # most words, found quickly
    | (?:(?<![\w\p{{Pd}})%]|\d\s)[-−–‑－][$€£¥]?)?            # a sign, unless it joins a range or a compound
      (?: \d{{1,3}}(?:[,\u202f\u2009]\d{{3}})+(?!\d)(?:\.\d+)?
        | (?<!\d,)\d+,\d\d?(?!,?\d)                          # a decimal comma
        | (?<!/)\d\d?/\d\d?(?![\d/])                         # a fraction
        | \d+(?:[.:．]\d+)*
        | (?<![\w.])\.\d+
      ){_INNER}*
    | [A-Za-z](?:\.(?:[ ]?[A-Za-z]\.)+|(?:\.[A-Za-z]\b)+)    # initials
    | {_LETTER}{_INNER}*(?:['’]t\b|\+\+|[+\#](?!\w))?
    | [{_UNSPACED}][\p{{M}}\uff9e\uff9f]*                    # scripts without spaces go by character
    | [[\p{{Sc}}\p{{So}}%％]--[™®©]]
    """,
    regex.VERBOSE | regex.V1,
)
# The only places where `_TOKEN` looks across a space.
_SPACED_INITIAL = re.compile(r"\. [A-Za-z]\.")
_SPACED_SIGN = re.compile(r" [-−–‑－][^ A-Za-z]")
_TYPOGRAPHY = str.maketrans("−–‐’", "---'", "\xad\u200c\u200d\u2060")
_THOUSANDS = regex.compile(r"(?<=\d)[, ](?=\d{3})")
ARTICLES = frozenset({"a", "an", "the"})
STOP_WORDS = ARTICLES | frozenset(
    regex.findall(
        r"\w+",
        """am and are as at be been but by did do does for from had has have he her him his i in is it its me my of
        on or our s she so that their them they this to was we were with you your""",
    )
)

_ONES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: n for n, word in enumerate(_ONES.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), start=2)
}
_IRREGULAR_ORDINALS = {"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12}
ORDINAL_WORDS = {re.sub("y$", "ie", word) + "th": value for word, value in NUMBER_WORDS.items()} | _IRREGULAR_ORDINALS
SCALE_WORDS = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
MONTHS = tuple(
    re.findall(r"\w+", "january february march april may june july august september october november december")
)

_ORDINAL = regex.compile(r"(\d+)(?:st|nd|rd|th)")
_ENDING = regex.compile(r"(?<=\p{L}{3})(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$")
_ACCENTS = regex.compile(r"[\u0300-\u036f]")


def per_word(compute: Callable[[str], T]) -> Callable[[str], T]:
    """Caches a function of one word. It costs half as much as `lru_cache`, because it keeps no order."""

    class Known(dict[str, T]):
        def __missing__(self, word: str) -> T:
            if len(self) >= _MOST_CACHED_WORDS:
                self.clear()
            result = compute(word)
            if len(word) <= _LONGEST_CACHED_WORD:
                self[word] = result
            return result

    return Known().__getitem__


@per_word
def _normalise(token: str) -> str:
    word = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", token).casefold()).translate(_TYPOGRAPHY)
    if word[0].isalpha():
        return word.replace(".", "").replace(" ", "")
    return "0" + word if word[0] == "." else _THOUSANDS.sub("", word)


def _scan(text: str) -> tuple[str, ...]:
    return tuple(map(_normalise, _TOKEN.findall(text)))


_words_of_piece = per_word(_scan)
"""The words of what stands between two spaces. Texts differ, but nearly all their pieces have been met before."""


@lru_cache(maxsize=RECENT)
def words(text: str) -> tuple[str, ...]:
    """The words of a text, normalised. Numbers stay whole, with their sign and decimals."""
    may_have_a_sign = " -" in text or not text.isascii()
    if _SPACED_INITIAL.search(text) or (may_have_a_sign and _SPACED_SIGN.search(text)):
        return _scan(text)
    return tuple(chain.from_iterable(map(_words_of_piece, text.split(" "))))


def spans(text: str) -> list[Span]:
    """Where each of `words(text)` stands in the text, in code points."""
    return [found.span() for found in _TOKEN.finditer(text)]


def stretch(text: str, first: int, last: int) -> Span:
    """From the start of one word to the end of another, by their indices in `words(text)`."""
    found = list(islice(_TOKEN.finditer(text), first, last + 1))
    return found[0].start(), found[-1].end()


def find_words(haystack: tuple[str, ...], needle: tuple[str, ...], start: int = 0) -> int | None:
    """The first index, from `start`, at which the needle's words stand in a row."""
    try:
        while needle:
            start = haystack.index(needle[0], start)
            if haystack[start : start + len(needle)] == needle:
                return start
            start += 1
    except ValueError:
        pass
    return None


@per_word
def stem(word: str) -> str:
    """`coppers` and `copper`, `nine` and `9`, `7th` and `7`, `Ángel` and `Angel` each share a stem."""
    if word in NUMBER_WORDS:
        return str(NUMBER_WORDS[word])
    if ordinal := _ORDINAL.fullmatch(word):
        return str(ordinal[1])
    return _ENDING.sub("", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))


def content_stems(words: tuple[str, ...]) -> set[str]:
    """The stems that carry meaning; all of them where there are only stop words and signs."""
    meaningful = {stem(word) for word in words if word not in STOP_WORDS and (len(word) > 1 or word.isalnum())}
    return meaningful or {stem(word) for word in words}


class Overlap(NamedTuple):
    f1: float
    recall: float


def overlap(answer: str, references: Sequence[str]) -> Overlap:
    """The best F1 and the best recall over the references. Articles count only if a reference has nothing else."""
    said = words(answer)
    f1 = recall = 0.0
    for reference in references:
        whole = words(reference)
        wanted = [word for word in whole if word not in ARTICLES]
        if common := set(wanted or whole).intersection(said):
            said_size = len(said) - sum(map(said.count, ARTICLES)) if wanted else len(said)
            wanted = wanted or list(whole)
            shared = len(common) if len(set(wanted)) == len(wanted) else (Counter(wanted) & Counter(said)).total()
            f1 = max(f1, 2 * shared / (len(wanted) + said_size))
            recall = max(recall, shared / len(wanted))
    return Overlap(f1, recall)
