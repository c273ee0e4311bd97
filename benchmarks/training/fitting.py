"""Fits the weights to people's labels, to invented examples and to planted answers."""

import json
import math
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.training.templates import Example, near_misses, templated
from judges.bundled import bundled
from judges.offline.model import FEATURES_VERSION, Features, Logistic, Weights
from judges.offline.passage import read
from judges.runs import Item, Run, passes
from judges.stress.planting import origin, plant

Part = Literal["train", "development", "held-out"]
Weighted = list[tuple[Features, bool, float]]

_PARTS: tuple[Part, ...] = ("train", "train", "train", "development", "held-out")
_THRESHOLD = 0.5
_INVERSE_PENALTY = 1.0
_PLANTED_PER_KIND = 60
_TEMPLATE_ROUNDS = 30
_COMMON = 4
"""How many questions a term must occur in to be less than wholly rare."""


def part_of(item: Item) -> Part:
    """All answers to one question fall in one part."""
    return _PARTS[zlib.crc32((item.group or item.id).encode()) % len(_PARTS)]


def fit(items: Sequence[Item]) -> Weights:
    """Trains on items whose first verdict is people's. The same items give the same weights."""
    blank = Logistic(intercept=0, coefficients={})
    weights = Weights(
        features=FEATURES_VERSION, threshold=_THRESHOLD, judge=blank, yardstick=blank, rarities=_rarities(items)
    )

    # Each invented answer counts for several of people's, or the trivia questions would drown them.
    def weighted(examples: Iterator[Example], weight: float) -> Weighted:
        return [(weights.describe(*example[:3]), example.right, weight) for example in examples]

    people = (Example(i.question or "", i.references, i.text, passes(i.verdicts[0].score or 0)) for i in items)
    shared = [
        *weighted(people, 1),
        *weighted(templated(Random(0), _TEMPLATE_ROUNDS), 1),
        *weighted(_invented("right"), 3),
        *weighted(_invented("wrong"), 2),
    ]
    hardening = [
        *weighted(_invented("vague"), 2),
        *weighted(_planted(items), 1),
        *weighted(near_misses(Random(0), _TEMPLATE_ROUNDS), 2),
    ]
    return weights.model_copy(update={"judge": _regress(shared + hardening), "yardstick": _regress(shared)})


def _rarities(items: Sequence[Item]) -> dict[str, float]:
    """Inverse document frequency, with all that was said on one question as a document."""
    documents: dict[str, set[str]] = {}
    for item in items:
        documents.setdefault(item.group or item.id, set()).update(read(f"{item.question} {item.text}").terms)
    counts = Counter(term for terms in documents.values() for term in terms if term.isalpha())
    scale = math.log(len(documents) / (_COMMON - 1))
    return {
        term: round(max(0.1, math.log(len(documents) / count) / scale), 2)
        for term, count in sorted(counts.items())
        if count >= _COMMON
    }


def _invented(kind: Literal["right", "wrong", "vague"]) -> Iterator[Example]:
    lines = (bundled("prompts") / "offline" / "examples.jsonl").read_text(encoding="utf-8").splitlines()
    for row in map(json.loads, lines):
        yield from (Example(row["question"], [row["reference"]], answer, kind == "right") for answer in row[kind])


def _planted(items: Sequence[Item]) -> Iterator[Example]:
    questions = Run(items=list({item.group: item for item in items}.values()))
    for item in plant(questions, limit=_PLANTED_PER_KIND).items:
        if item.text:
            yield Example(item.question or "", item.references, item.text, bool(origin(item).kind.expected))


def _regress(examples: Weighted) -> Logistic:
    """A logistic regression in which every feature pulls the way that its name says.

    Left free, related features offset each other with weights that suit trivia questions and nothing else.
    """
    features, labels, weights = zip(*examples, strict=True)
    columns = DictVectorizer(sparse=False)
    table = columns.fit_transform(features)
    names = dict(enumerate(columns.feature_names_))
    while True:
        model = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cholesky", tol=1e-10)
        model.fit(table[:, list(names)], labels, sample_weight=weights)
        coefficients = dict(zip(names, model.coef_[0], strict=True))
        pulls = {column: value if names[column][0] == "+" else -value for column, value in coefficients.items()}
        contrary = min(pulls, key=pulls.__getitem__)
        if pulls[contrary] >= 0:
            named = {names[column]: round(value, 3) for column, value in coefficients.items()}
            return Logistic(intercept=round(model.intercept_[0], 3), coefficients=named)
        del names[contrary]
