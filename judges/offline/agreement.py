"""Features for how much of the reference an answer says, and how much else."""

import math
import re

from judges.offline import stance
from judges.offline.alignment import Alignment, Named
from judges.offline.passage import Passage, read
from judges.text.tokens import find_words

_SEPARATOR = re.compile(r"[,;&] ?| and ")
_GLOSS = re.compile(r", (?:who|which|when|where|in|as|a|an|the|with|because|since) |[:;] | - |(?<=\w{3})\. |(?<=\d)\. ")
_CAPITALS = re.compile(r"[A-Z](?<=\b.)[A-Z]{1,5}\b")
_ASKS_WHY = re.compile(r"why |how (?:did|does|do|is|was|has|are) ")
_SHORT = 15
_LONGEST_THING = 3


def agreement_features(one: Alignment) -> Named:
    yield from _recall(one)
    yield from _precision(one)
    if one.recall < 1:
        for features in (_partial, _lettering, _paraphrase):
            yield from features(one)


def _recall(one: Alignment) -> Named:
    yield "+verbatim", find_words(one.answer.sequence, one.reference.sequence) is not None
    yield "-given_away", one.reference.terms <= one.question.terms and bool(one.hit) and one.options is None
    yield "+recall_any", bool(one.hit)
    yield "+recall_third", one.recall >= 1 / 3
    yield "+recall_all", one.recall == 1
    yield "+recall_with_question", one.share(one.said, one.reference.terms)
    yield "-weight_missed", min(one.weight(one.missed), 3) / 3
    yield "+rarest_said", max(map(one.rarity, one.hit), default=0)
    yield "-rarest_missed", max(map(one.rarity, one.missed), default=0)
    yield "-respelled", one.share(one.respelled, one.wanted)


def _precision(one: Alignment) -> Named:
    known = one.offered - one.spare
    precision = one.share(known, one.offered)
    yield "+precision", precision
    yield "+nothing_else", precision == 1
    yield "+other_references", min(one.weight(known - one.reference.terms), 2) / 2 * (1 - one.recall)
    if one.recall < 1 and len(one.offered) < _SHORT:
        given = stance.vague_words(f"{one.reference.text} {one.question.text}")
        yield "-vague", bool(stance.vague_words(one.answer.text) - given)


def _partial(one: Alignment) -> Named:
    """Which part is said: a surname, the fact before its gloss, or some things of a list."""
    if not one.hit:
        return
    ordered = [term for term in one.reference.sequence if term in one.wanted]
    # Among dozens of other names for a thing, some word is bound to match.
    yield "-many_references", min(math.log(len(one.accepted)) / 3, 1)
    yield "+last_said", ordered[-1] in one.hit
    asks_person = "who" in one.question.words and " and " not in one.reference.text
    yield "+surname_said", asks_person and ordered[-1] in one.hit & one.reference.names
    if gloss := _GLOSS.search(one.reference.raw):
        lead = read(one.reference.raw[: gloss.start()]).terms & one.wanted
        if lead and lead <= one.hit:
            yield "+lead_said", 1 - one.recall
            return
    yield from _list(one)


def _list(one: Alignment) -> Named:
    parts = [terms for part in _SEPARATOR.split(one.reference.raw) if (terms := read(part).terms & one.wanted)]
    if len(parts) > 1 and not one.reference.dates:
        covered = sum(one.share(one.hit, part) >= 0.5 for part in parts) / len(parts)
        yield "+list_covered", covered == 1
        yield "-list_mostly_missed", covered < 0.5
        if covered < 1 and max(map(len, parts)) <= _LONGEST_THING and (len(parts) > 2 or " and " in one.reference.raw):
            yield "-list_incomplete", 1
            yield "-list_cut_short" if len(parts) > 2 else "-pair_cut_short", one.offered <= one.reference.terms


def _lettering(one: Alignment) -> Named:
    yield "+likeness", max(0, one.likeness - 0.7) / 0.3 * (1 - one.recall)
    yield "+other_spacing", one.likeness == 1
    yield "+initials", _abbreviates(one.reference, one.answer) or _abbreviates(one.answer, one.reference)


def _abbreviates(short: Passage, long: Passage) -> bool:
    capitals = _CAPITALS.findall(short.raw)
    initials = "".join(term[0] for term in long.sequence if term in long.names) if capitals else ""
    return any(word.lower() in initials and word.lower() not in long.words for word in capitals)


def _paraphrase(one: Alignment) -> Named:
    """A description can be said in other words; a name or a figure cannot."""
    exact = one.reference.names | {term for term in one.wanted if term[0].isdigit()}
    descriptive = 1 - one.share(exact, one.wanted)
    yield "+descriptive", descriptive
    yield "+room_for_paraphrase", min(math.log1p(len(one.offered)) / 3.5, 1) * (1 - one.recall)
    yield "+asks_where", ("where" in one.question.words[:2]) * (1 - descriptive)
    yield "+asks_why", _ASKS_WHY.match(one.question.text) is not None
