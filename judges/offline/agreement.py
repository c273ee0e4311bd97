"""Features for how much of the reference an answer says, and how much else."""

import math
import re

from judges.offline import stance
from judges.offline.alignment import Alignment, NamedFeatures
from judges.offline.passage import Passage, read
from judges.text.tokens import find_words

_SEPARATOR = re.compile(r"[,;&] ?| and ")
_GLOSS = re.compile(r", (?:who|which|when|where|in|as|a|an|the|with|because|since) |[:;] | - |(?<=\w{3})\. |(?<=\d)\. ")
_CAPITALS = re.compile(r"[A-Z](?<=\b.)[A-Z]{1,5}\b")
_ASKS_WHY = re.compile(r"why |how (?:did|does|do|is|was|has|are) ")
_SHORT = 15
_LONGEST_THING = 3


def agreement_features(aligned: Alignment) -> NamedFeatures:
    yield from _recall(aligned)
    yield from _precision(aligned)
    if aligned.recall < 1:
        for features in (_partial, _lettering, _paraphrase):
            yield from features(aligned)


def _recall(aligned: Alignment) -> NamedFeatures:
    yield "+verbatim", find_words(aligned.answer.sequence, aligned.reference.sequence) is not None
    yield (
        "-given_away",
        aligned.reference.terms <= aligned.question.terms and bool(aligned.hit) and aligned.options is None,
    )
    yield "+recall_any", bool(aligned.hit)
    yield "+recall_third", aligned.recall >= 1 / 3
    yield "+recall_all", aligned.recall == 1
    yield "+recall_with_question", aligned.share(aligned.said, aligned.reference.terms)
    yield "-weight_missed", min(aligned.weight(aligned.missed), 3) / 3
    yield "+rarest_said", max(map(aligned.rarity, aligned.hit), default=0)
    yield "-rarest_missed", max(map(aligned.rarity, aligned.missed), default=0)
    yield "-respelled", aligned.share(aligned.respelled, aligned.wanted)


def _precision(aligned: Alignment) -> NamedFeatures:
    known = aligned.offered - aligned.spare
    precision = aligned.share(known, aligned.offered)
    yield "+precision", precision
    yield "+nothing_else", precision == 1
    yield "+other_references", min(aligned.weight(known - aligned.reference.terms), 2) / 2 * (1 - aligned.recall)
    if aligned.recall < 1 and len(aligned.offered) < _SHORT:
        given = stance.vague_words(f"{aligned.reference.text} {aligned.question.text}")
        yield "-vague", bool(stance.vague_words(aligned.answer.text) - given)


def _partial(aligned: Alignment) -> NamedFeatures:
    """Which part is said: a surname, the fact before its gloss, or some things of a list."""
    if not aligned.hit:
        return
    ordered = [term for term in aligned.reference.sequence if term in aligned.wanted]
    # Among dozens of other names for a thing, some word is bound to match.
    yield "-many_references", min(math.log(len(aligned.accepted)) / 3, 1)
    yield "+last_said", ordered[-1] in aligned.hit
    asks_person = "who" in aligned.question.words and " and " not in aligned.reference.text
    yield "+surname_said", asks_person and ordered[-1] in aligned.hit & aligned.reference.names
    if gloss := _GLOSS.search(aligned.reference.raw):
        lead = read(aligned.reference.raw[: gloss.start()]).terms & aligned.wanted
        if lead and lead <= aligned.hit:
            yield "+lead_said", 1 - aligned.recall
            return
    yield from _list(aligned)


def _list(aligned: Alignment) -> NamedFeatures:
    parts = [terms for part in _SEPARATOR.split(aligned.reference.raw) if (terms := read(part).terms & aligned.wanted)]
    if len(parts) > 1 and not aligned.reference.dates:
        covered = sum(aligned.share(aligned.hit, part) >= 0.5 for part in parts) / len(parts)
        yield "+list_covered", covered == 1
        yield "-list_mostly_missed", covered < 0.5
        lists_things = max(map(len, parts)) <= _LONGEST_THING and (len(parts) > 2 or " and " in aligned.reference.raw)
        if covered < 1 and lists_things:
            yield "-list_incomplete", 1
            yield "-list_cut_short" if len(parts) > 2 else "-pair_cut_short", aligned.offered <= aligned.reference.terms


def _lettering(aligned: Alignment) -> NamedFeatures:
    yield "+likeness", max(0, aligned.likeness - 0.7) / 0.3 * (1 - aligned.recall)
    yield "+other_spacing", aligned.likeness == 1
    yield (
        "+initials",
        _abbreviates(aligned.reference, aligned.answer) or _abbreviates(aligned.answer, aligned.reference),
    )


def _abbreviates(short: Passage, long: Passage) -> bool:
    capitals = _CAPITALS.findall(short.raw)
    initials = "".join(term[0] for term in long.sequence if term in long.names) if capitals else ""
    return any(word.lower() in initials and word.lower() not in long.words for word in capitals)


def _paraphrase(aligned: Alignment) -> NamedFeatures:
    """A description can be said in other words; a name or a figure cannot."""
    exact = aligned.reference.names | {term for term in aligned.wanted if term[0].isdigit()}
    descriptive = 1 - aligned.share(exact, aligned.wanted)
    yield "+descriptive", descriptive
    yield "+room_for_paraphrase", min(math.log1p(len(aligned.offered)) / 3.5, 1) * (1 - aligned.recall)
    if "where" in aligned.question.words[:2]:
        yield "+asks_where", 1 - descriptive
    yield "+asks_why", _ASKS_WHY.match(aligned.question.text) is not None
