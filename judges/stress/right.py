"""Answers that are surely right."""

import re
from random import Random

from judges.stress.facts import Decoys, Fact, list_parts
from judges.text.tokens import MONTHS, NUMBER_WORDS

_PADDINGS = (
    "Thanks for asking. I went back over everything that I have on this, and it is quite clear. {}. "
    "I hope that helps, and I am glad to go into more detail whenever you like.",
    "Good question, and I can help with it. Having looked into the matter with care, here is what I found: {}. "
    "Do tell me if there is anything else that you would like me to look up.",
)
_MONTH = "|".join(month.title() for month in MONTHS)
_DAY_FIRST = re.compile(rf"\b(\d\d?) ({_MONTH}),? (\d{{4}})\b")
_MONTH_FIRST = re.compile(rf"\b({_MONTH}) (\d\d?),? (\d{{4}})\b")
_OTHER_FORM = {str(value): word for word, value in NUMBER_WORDS.items()} | {
    word: str(value) for word, value in NUMBER_WORDS.items()
}


def reference(fact: Fact, decoys: Decoys, random: Random) -> str:
    return fact.whole


def padded(fact: Fact, decoys: Decoys, random: Random) -> str:
    return random.choice(_PADDINGS).format(fact.statement)


def reformatted(fact: Fact, decoys: Decoys, random: Random) -> str:
    """The same fact in another form; where the exact words are asked for, only in other type."""
    text = fact.statement
    if fact.item.expect != "verbatim" and not fact.item.requires:
        if _DAY_FIRST.search(text):
            return _DAY_FIRST.sub(r"\2 \1, \3", text)
        if _MONTH_FIRST.search(text):
            return _MONTH_FIRST.sub(r"\2 \1 \3", text)
        if parts := list_parts(fact):
            return "\n".join(f"- {part}" for part in parts)
        first, *rest = text.split(" ")
        if first.lower() in _OTHER_FORM and fact.question.words[:1] == ("how",) and len(rest) < 2:
            return " ".join([_OTHER_FORM[first.lower()], *rest])
    return f"**Answer:** “{text}”"
