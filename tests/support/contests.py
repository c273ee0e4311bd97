"""Invented pairs of answers, whose true strengths and winners are known."""

import math
import random
from itertools import combinations


def pair(item_id, winner, a="old", b="new", **fields):
    texts = {"answer_a": f"{a} on {item_id}", "answer_b": f"{b} on {item_id}"}
    return {"id": item_id, "question": f"{item_id}?", "system_a": a, "system_b": b, **texts, "winner": winner} | fields


def turned(row, winner=None):
    """The same pair in the other order. Unless another winner is given, the same answer wins."""
    sides = {f"{name}_{to}": row[f"{name}_{of}"] for name in ("answer", "system") for to, of in ("ab", "ba")}
    return row | sides | {"winner": winner or {"a": "b", "b": "a"}.get(row["winner"], row["winner"])}


def contest(strengths, questions, seed, *, ties=0.0, sway=0.0):
    """Each two systems meet on every question.

    With `sway`, that share of the questions has one ranking of the answers, which decides all its pairs. The ranking
    is drawn so that each pair's chances stay those of the strengths.
    """
    chance, rows = random.Random(seed), []

    def merits():
        return {name: value - math.log(-math.log(chance.random())) for name, value in strengths.items()}

    for question in range(questions):
        shared = merits() if chance.random() < sway else None
        for a, b in combinations(strengths, 2):
            merit = shared or merits()
            winner = "tie" if chance.random() < ties else "a" if merit[a] > merit[b] else "b"
            rows.append(pair(f"q{question}-{a}{b}", winner, a, b, question=f"Question {question}?"))
    return rows
