"""How a plain text stands to what it says: it may decline, deny, hedge or stay vague."""

import re

_FACTS = r"(?:information|info|mention|records?|evidence|memory|memories|data|details?|context|indication|knowledge)"
_SOURCE = r"(?:context|conversations?|chats?|notes?|history|memory|memories|records?|texts?|passages?|logs?)"
_TOLD = (
    r"(?:mention|specif|indicat|discuss|stated?\b|recorded in|provided in|(?:told|tell) me|come up in|known\W{0,3}$)"
)
_FIND_OUT = r"(?:determin|answer|find|calculat|confirm|tell|say|know|recall|remember|verif|provid|help with|assist)"
_LACKS = r"(?:no|not (?:have|contain|include|provide|give|find|see)|lacks?|need more|without (?:more|this|further))"
_REFUSALS = (
    # The speaker does not know.
    rf"(?:i|we) (?:\w+ )?(?:do|did|can|could) not (?:\w+ly |seem to )?(?:{_FIND_OUT}|have|see|think you)",
    r"(?:i am|i'm|i was|we are) (?:\w+ )?(?:unable|not (?:sure|able|aware|certain|told))",
    r"i have not been (?:told|given)",
    # The source does not tell.
    rf"{_LACKS} (?:\w+ ){{0,2}}{_FACTS}\b",
    rf"{_FACTS} (?:\w+ ){{0,2}}not (?:enough|sufficient|available|provided|given)",
    rf"{_FACTS} (?:\w+ ){{0,2}}(?:insufficient|missing|unavailable)",
    rf"(?:not (?:\w+ )?(?:enough|sufficient)|insufficient) (?:\w+ )?(?:{_FACTS}|to {_FIND_OUT})",
    rf"(?:not|never|nothing|none of the \w+) (?:been |was |is )?(?:\w+ly )?{_TOLD}",
    rf"{_SOURCE} (?:\w+ )?(?:does|do|did) not (?:say|tell|show|cover|contain|include)",
    rf"(?:is not|nothing(?: about \w+)?|unclear) (?:in|from) (?:\w+ ){{1,2}}{_SOURCE}\b",
    # Nobody can tell.
    rf"(?:can not be|unable to|impossible to|not possible to|no way to) (?:\w+ly )?{_FIND_OUT}",
    r"(?:unanswerable|not answerable|no idea|(?:is|remains|it's) (?:unknown|unclear))\b",
)
_BARE = r"^\W*(?:answer\W+)?(?:unknown|unclear|n/a|no answer|(?:do |can )?not (?:sure|found|available|know|say|tell))\b"
_DECLINES = re.compile(rf"\b(?=[a-z])(?:{'|'.join(_REFUSALS)})|{_BARE}")
_MAY_DECLINE = re.compile(r"no(?:t|ne|thing)?\b|never|un[ackn](?<=\b...)|insuff|imposs|lack|need m|without|missing|n/a")
"""Every refusal holds one of these, and they are far quicker to look for."""
_YES = re.compile(
    r"\W*(?:(?:final )?answer\W+)?(?:(?:most |very )?(?:likely|probably|presumably),? )?"
    r"(?P<word>yes|true|no|false|not|unlikely)\b(?![ -]\d)"
)
_BARE_LIKELY = re.compile(r"\W*(?:most |very )?(?:likely|probably)\W*(?:$|[,;.])")
_VAGUE = re.compile(
    r"""\b(?:some(?:thing|time|where|one|body|how)?|several|various|certain|a\ (?:few|couple|while|number\ of|handful)
        |(?:kind|sort|type|form)s?\ of|related|around|things?|stuff|or\ so|generally|particular|involving)\b""",
    re.VERBOSE,
)
_HEDGE = re.compile(r"\b(?:either|maybe|perhaps|possibly|(?:could|might|may) (?:be|have been)|not sure which)\b")
_CLAUSE_END = re.compile(r"[,.;:]\s|\n| but ")

NEGATIONS = frozenset({"not", "never", "no", "neither", "nor", "without", "except"})


def declines(text: str, question: str = "") -> bool:
    """Whether it says that the answer is not known or cannot be given, other than by quoting the question."""
    return after_declining(text, question) is not None


def after_declining(text: str, question: str = "") -> str | None:
    """What it goes on to say after the last clause that declines; None if none does."""
    if not _MAY_DECLINE.search(text):
        return None
    ends = [found.end() for found in _DECLINES.finditer(text) if found[0] not in question]
    if not ends:
        return None
    stop = _CLAUSE_END.search(text, ends[-1])
    return text[stop.end() :] if stop else ""


def polarity(text: str) -> bool | None:
    """True if it opens with a yes, False if with a no."""
    found = _YES.match(text)
    if found and not _DECLINES.match(text):
        return found["word"] in ("yes", "true")
    return True if _BARE_LIKELY.match(text) else None


def vague_words(text: str) -> set[str]:
    return set(_VAGUE.findall(text))


def hedges(text: str, question: str) -> bool:
    """Whether it offers candidates and chooses none."""
    return " or " in text and any(word not in question for word in _HEDGE.findall(text))
