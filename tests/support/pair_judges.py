"""Invented pairs, and simulated models that choose between two answers."""

import json
import re

MODEL = "openai/judge-2026-01-01"
RIGHT, WRONG = "It is locker {}.", "Having thought about guest {} at some length, I believe that it is the cellar."
SIDES = [(WRONG, RIGHT)] * 5 + [(RIGHT, WRONG)] * 2 + [(RIGHT, RIGHT)]


def pair_rows():
    """The new system is right in five pairs and the old one in two, and in one they say the same. Wrong is longer."""
    return [
        {"id": f"q{n}", "question": f"Where is bag {n}?", "system_a": "old", "system_b": "new"}
        | {"answer_a": a.format(n), "answer_b": b.format(n)}
        for n, (a, b) in enumerate(SIDES, 1)
    ]


def shown(call):
    """The two answers under judgement, as the shipped prompt has them."""
    item = call.user.rpartition("The examples end here.")[2]
    return [text for _, text in re.findall(r"^Answer [AB]:\n(`{3,})\n(.*?)\n\1$", item, re.DOTALL | re.MULTILINE)]


def says(winner):
    return json.dumps({"reason": "Compared.", "winner": winner})


def by(worth):
    """A model that prefers the answer of greater worth, wherever it stands."""

    def script(call):
        first, second = map(worth, shown(call))
        return says("A" if first > second else "B" if second > first else "tie")

    return script


fair = by(lambda answer: "locker" in answer)
loves_length = by(len)


def loves_the_first(call):
    return says("A")
