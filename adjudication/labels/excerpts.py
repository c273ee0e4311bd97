"""Which labels must rest on an excerpt, and which excerpt to offer."""

import regex

from adjudication.labels.label import Decision
from adjudication.labels.subject import Target, target_text
from judges.runs import Item
from judges.text import Span, match, matching_words

_SENTENCE = regex.compile(r"\S.*?(?:[.!?。！？]['\"”’)]*(?=\s)|[。！？]|(?=\s*\n)|$)", regex.DOTALL)
_SHORT = 160


def needs_excerpt(item: Item, target: Target = "answer") -> frozenset[Decision]:
    """The decisions that must point at the text: a pass, or the fail of an answer that must not show its reference."""
    if item.rival or not target_text(item, target):
        return frozenset()
    return frozenset({"partial", "wrong"} if target == "answer" and item.forbids_reference else {"correct"})


def propose_excerpt(item: Item, target: Target = "answer") -> Span | None:
    """Where the reference most nearly stands, in its words or in others.

    A judge's excerpt would give its verdict away. An entailment model's sentence does not: it names one for its fails
    too, and where it names none, the words choose one.
    """
    text = target_text(item, target)
    if not text or item.rival:
        return None
    found = match(text, item.references, item.requires)
    if found.kind == "verbatim":
        return found.span
    if len(text) <= _SHORT:
        return 0, len(text)
    seen = item.entailment(target)
    if seen and seen.excerpt and max(seen.excerpt) <= len(text):
        return seen.excerpt
    sentences = [sentence.span() for sentence in _SENTENCE.finditer(text)]
    if found.span:
        start, end = found.span
        edges = [edge for first, last in sentences if first < end and last > start for edge in (first, last)]
        return min(start, *edges), max(end, *edges)
    marks = matching_words(text, [*item.references, *item.requires]) or matching_words(text, [item.question or ""])

    def marks_in(sentence: Span) -> int:
        first, last = sentence
        return sum(first <= start < last for start, _ in marks)

    return max(sentences, key=marks_in)
