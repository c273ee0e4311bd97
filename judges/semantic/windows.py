"""Cuts a text into sentences, and packs them into windows that a model can read whole."""

from collections.abc import Iterator

import regex

from judges.text import Span

Window = list[Span]
"""Sentences that follow one another."""

# In bytes of UTF-8, which follow the number of tokens in any script far better than words or letters do.
_WINDOW = 400
_QUESTION_START, _QUESTION_END = 160, 80

_ABBREVIATION = r"\b(?:\p{Lu}|Mrs?|Ms|Dr|St|vs|e\.g|i\.e)|^\s*\d+"
_SENTENCE = regex.compile(
    rf"\S.*?(?:(?:(?<!{_ABBREVIATION})\.|[!?])['\"”’»)*]*(?=\s+[^\s\p{{Ll}}])|[。！？][」』”]?|(?=[^\S\n]{{0,80}}$))",
    regex.MULTILINE,
)


def windows(text: str, start: int = 0) -> list[Window]:
    """All of the text from `start` on. Every word is in a window."""
    packed: list[Window] = []
    room = 0
    for sentence in _sentences(text, start):
        size = _size(text[slice(*sentence)]) + 1
        if size > room:
            # What a line that ends in a colon announces makes no sense without it.
            ends_in_a_colon = packed and len(packed[-1]) > 1 and text_of(packed[-1], text).endswith(":")
            packed.append([packed[-1].pop()] if ends_in_a_colon else [])
            room = _WINDOW - sum(_size(text[slice(*one)]) for one in packed[-1])
        packed[-1].append(sentence)
        room -= size
    return packed


def text_of(window: Window, text: str) -> str:
    start, _ = window[0]
    _, end = window[-1]
    return text[start:end]


def gist(question: str) -> str:
    """A long question by its start and its end, where the asking is. The model reads it twice for every window."""
    question = " ".join(question.split())
    raw = question.encode(errors="replace")
    if len(raw) <= _QUESTION_START + _QUESTION_END:
        return question
    start, end = (part.decode(errors="ignore") for part in (raw[:_QUESTION_START], raw[-_QUESTION_END:]))
    return f"{start.rpartition(' ')[0] or start} ... {end.partition(' ')[2] or end}"


def _sentences(text: str, start: int) -> Iterator[Span]:
    for found in _SENTENCE.finditer(text, start):
        yield from _pieces(text, *found.span())


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """A sentence too long for a window comes in pieces that overlap, so that a phrase is whole in one of them."""
    while _size(text[start : min(end, start + _WINDOW + 1)]) > _WINDOW:
        fits = len(text[start : start + _WINDOW].encode(errors="replace")[:_WINDOW].decode(errors="ignore"))
        yield start, _space_before(text, start + fits, fits // 4)
        start = _space_before(text, start + fits * 3 // 4, fits // 4)
        if text[start] == " ":
            start += 1
    yield start, end


def _space_before(text: str, place: int, most_steps_back: int) -> int:
    space = text.rfind(" ", place - most_steps_back, place)
    return place if space < 0 else space


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
