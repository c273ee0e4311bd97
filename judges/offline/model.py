"""What the model sees of an answer, the trained weights, and prediction from them with no library."""

import math
from collections.abc import Sequence
from functools import cache

from pydantic import BaseModel, ConfigDict

from judges.bundled import bundled
from judges.offline import stance
from judges.offline.agreement import agreement_features
from judges.offline.alignment import Alignment, Rarity, closest
from judges.offline.commitment import commitment_features
from judges.offline.conclusion import find_conclusion
from judges.offline.conflicts import conflict_features
from judges.offline.figures import figure_features
from judges.offline.passage import read
from judges.offline.references import alternatives

Features = dict[str, float]
"""Those that are 0 are left out. A name opens with + if it can only speak for the answer, with - if only against."""


def describe(question: str, references: Sequence[str], answer: str, rarity: Rarity) -> Features:
    """The features of the answer's conclusion, against the reference that it comes closest to."""
    return features_of(align(question, references, answer, rarity))


def align(question: str, references: Sequence[str], answer: str, rarity: Rarity) -> Alignment:
    asked = read(question)
    accepted = [read(text) for reference in references for text in alternatives(reference)]
    start, announced = find_conclusion(answer)
    best = closest(asked, accepted, read(answer[start:]), rarity)
    if not announced and best.recall < 1 and not _offers_a_rival(best):
        best = closest(asked, accepted, read(answer), rarity)
    return best


def features_of(best: Alignment) -> Features:
    named = (*agreement_features(best), *figure_features(best), *conflict_features(best), *commitment_features(best))
    return {name: float(value) for name, value in named if value}


def _offers_a_rival(aligned: Alignment) -> bool:
    """Whether it gives a thing of the kind that the reference is, or says that there is none to give."""
    return bool(
        (aligned.reference.quantities and aligned.answer.quantities)
        or (aligned.reference.dates and aligned.answer.dates)
        or (aligned.reference.names and aligned.answer.names & aligned.offered)
        or stance.declines(aligned.answer.text)
        or "answer" in aligned.answer.words
    )


FEATURES = {1: describe}
"""Weights name the version that they were trained on. Whatever changes a feature's value needs a new one."""

FEATURES_VERSION = max(FEATURES)


class Logistic(BaseModel):
    """A logistic regression."""

    model_config = ConfigDict(defer_build=True)

    intercept: float
    coefficients: dict[str, float]

    def probability(self, features: Features) -> float:
        logit = self.intercept + sum(self.coefficients.get(name, 0) * value for name, value in features.items())
        # Rounded, so that a verdict is the same on every machine.
        return round(1 / (1 + math.exp(-logit)), 4)


class Weights(BaseModel):
    model_config = ConfigDict(defer_build=True)

    features: int
    """The version of the features that they were trained on."""
    threshold: float
    judge: Logistic
    """Gives the verdicts. It was also trained on wrong answers that were built to fool it."""
    yardstick: Logistic
    """Measures gaps between runs. It was trained without those answers, which makes it fairer to short ones."""
    rarities: dict[str, float]
    """For common terms; any other has a rarity of 1."""

    def describe(self, question: str, references: Sequence[str], answer: str) -> Features:
        return FEATURES[self.features](question, references, answer, self.rarity)

    def rarity(self, term: str) -> float:
        return self.rarities.get(term, 1.0)


@cache
def load_weights(version: int = 1) -> Weights:
    return Weights.model_validate_json((bundled("prompts") / "offline" / f"{version}.json").read_bytes())
