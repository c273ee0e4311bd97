"""One run of six items, of which four pass, as rows whose columns can have any name."""

import pytest

FACTS = [
    ("Where did Ana move?", "Lisbon", "She moved to Lisbon in spring.", 1),
    ("What is the dog called?", "Pepper", "The dog is called Pepper.", 1),
    ("Which instrument does Ben play?", "the cello", "He plays drums.", 0),
    ("What did Cleo bake?", "rye bread", "She baked rye bread.", 1),
    ("Which river did they row on?", "the Douro", "I do not know.", 0),
    ("What colour is the van?", "mustard yellow", "It is mustard yellow.", 1),
]


def rows(id="id", question="question", reference="reference", answer="answer", score="score", verdict=lambda s: s):
    names = (id, question, reference, answer, score)
    values = [(f"q{n}", q, r, a, verdict(s)) for n, (q, r, a, s) in enumerate(FACTS)]
    return [{name: value for name, value in zip(names, row, strict=True) if name} for row in values]


def plus(records, **extra):
    return [row | {k: v(row) if callable(v) else v for k, v in extra.items()} for row in records]


def facts_of(run):
    return sorted((item.question, *item.references, item.answer, item.score(run.primary)) for item in run.items)


PLAIN = rows()


BARE = rows(score=None)
RIGHT = pytest.approx(4 / 6)


def passed(row):
    return PLAIN[int(row["id"][1:])]["score"]
