"""Invented runs whose true verdicts are known, and raters who know them."""

import csv
import random
from pathlib import Path

from adjudication import Label
from adjudication.labels import Subjects
from adjudication.queue import Filters
from judges.runs import Item, JudgeRecord, Run, Verdict

_THINGS = ["copper", "lantern", "ribbon", "harbour", "whistle", "compass", "barrel", "anchor"]

# For each way of answering: its share, how often people pass it, and how often the lenient judge does.
_WAYS = {"verbatim": (0.5, 0.97, 0.99), "near": (0.25, 0.6, 0.9), "none": (0.25, 0.12, 0.3)}


def invented_run(size=60, seed=0, name="run"):
    """Each item's `truth` tag is what people would say. The judge `lenient` passes too much."""
    chance = random.Random(seed)
    items = []
    for number in range(size):
        thing = _THINGS[number % len(_THINGS)]
        way = chance.choices(list(_WAYS), [share for share, _, _ in _WAYS.values()])[0]
        truth = chance.random() < _WAYS[way][1]
        passed = truth if chance.random() < 0.5 else chance.random() < _WAYS[way][2]
        said = {"verbatim": f"the old green {thing}", "near": f"a green {thing}", "none": "something else"}[way]
        items.append(
            Item(
                id=f"q{number}",
                category="ab"[number % 2],
                question=f"What lay in chest {number}?",
                references=[f"old green {thing}"],
                answer=f"It was {said}.",
                tags={"truth": int(truth)},
                verdicts=[Verdict(judge="lenient", score=float(passed))],
            )
        )
    return Run(name=name, items=items, judges={"lenient": JudgeRecord(name="lenient")}, primary="lenient")


def truths(run):
    return {item.id: item.tags["truth"] for item in run.items}


def labelled(run, ids=None, rater="ann"):
    """True labels for these items, or for all."""
    subjects = Subjects(run)
    items = [item for item in run.items if ids is None or item.id in ids]
    return [Label(subjects.of(item), rater, "correct" if item.tags["truth"] else "wrong") for item in items]


def flat_rows(run):
    """The run as rows of a flat file."""
    return [
        item.model_dump(include={"id", "category", "question", "references", "answer"})
        | {"score": item.score(run.primary), "judge": run.primary}
        for item in run.items
    ]


def label_next(queue, rater, number=1, decision=None, **filters):
    """Labels the rater's next items, truthfully unless told otherwise, and gives their keys."""
    keys = []
    while len(keys) < number and (task := queue.next(rater, Filters(**filters))):
        truth = "correct" if queue.reveal(task.key)[0].item.tags.get("truth") else "wrong"
        queue.save(task.key, rater, decision or truth, span=task.proposed)
        keys.append(task.key)
    return keys


def fill(sheet, word):
    with Path(sheet).open(encoding="utf-8-sig", newline="") as stream:
        found = list(csv.DictReader(stream))
    with Path(sheet).open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(found[0]))
        writer.writeheader()
        writer.writerows(row | {"label": word} for row in found)
    return found
