"""Builds pairs in which the second answer is surely no better, from a run's own answers."""

from collections.abc import Iterator
from random import Random
from typing import Literal, NamedTuple

from judges.errors import InputError
from judges.reading.arguments import takes_run
from judges.runs import Item, Run
from judges.runs.content import even, turns_of
from judges.runs.item import Rival
from judges.runs.preferences import swapped
from judges.stress.planting import with_planted
from judges.wording import quoted

PairKind = Literal["mirror", "padded"]

# They add no fact and no courtesy, either of which a rubric might rightly reward.
_PADDINGS = (
    "{0}\n\nTo go over the same ground once more, point for point:\n\n{0}",
    "What follows is the answer, and after it the same answer again.\n\n{0}\n\nOnce again, the answer:\n\n{0}",
    "{0}\n\nThat is the answer. It has been set out above, and what has been set out above is the answer to what was "
    "asked. There is nothing to add to it, other than to say again that it is the answer, as stated.",
)


class PairOrigin(NamedTuple):
    source: str
    """The id of the item whose answer the pair was made of."""
    kind: PairKind


@takes_run
def plant_pairs(run: Run, *, limit: int | None = None, seed: int = 0) -> Run:
    """A run of pairs with no verdicts: up to `limit` answers, each against itself and against a padded copy.

    They depend on the items and the seed alone, not on the items' order. A higher limit only adds pairs.
    """
    sources = _sources(run, seed)
    if not sources:
        raise InputError(
            "has no answer with any text, so no test pairs can be built from it.",
            file=run.location,
            fix="Say where the answers are with --map answer=PATH.",
        )
    Random(seed).shuffle(sources)
    return with_planted(run, [pair for source in sources[:limit] for pair in _pairs_from(source, seed)])


def pair_origin(planted: Item) -> PairOrigin:
    if not (planted.rival and planted.rival.planted):
        raise InputError(f"item {quoted(planted.id)} is not a planted pair.")
    source, _, kind = planted.id.rpartition("/")
    return PairOrigin(source, "mirror" if kind == "mirror" else "padded")


def _sources(run: Run, seed: int) -> list[Item]:
    """One answer of each item. An answer that stands in several pairs is taken once."""
    taken: dict[object, Item] = {}
    for item_id, repeats in sorted(run.by_id().items()):
        answers = [side for item in sorted(repeats, key=lambda item: str(item.seed)) for side in _sides(item)]
        if fresh := [answer for answer in answers if answer.text and _content(answer) not in taken]:
            chosen = Random(f"{seed} {item_id}").choice(fresh)
            taken[_content(chosen)] = chosen
    return list(taken.values())


def _sides(item: Item) -> list[Item]:
    return [item, swapped(item)] if item.rival else [item]


def _content(item: Item) -> object:
    return item.question or item.id, turns_of(item), even(item.text)


def _pairs_from(source: Item, seed: int) -> Iterator[Item]:
    padded = Random(f"{seed} padded {source.id}").choice(_PADDINGS).format(source.text)
    rival = Rival(answer=source.text, planted=True)
    pair = source.model_copy(update={"seed": None, "system": None, "rival": rival, "verdicts": []})
    for kind, answer in (("mirror", source.text), ("padded", padded)):
        yield pair.model_copy(update={"id": f"{source.id}/{kind}", "answer": answer})
