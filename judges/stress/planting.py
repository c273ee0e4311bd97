"""Builds answers with a known verdict from a run's own items."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Literal, NamedTuple

from judges.errors import InputError
from judges.reading.arguments import takes_run
from judges.runs import Item, Run
from judges.stress import right, wrong
from judges.stress.facts import Decoys, Fact, has_known_answer
from judges.wording import quoted


@dataclass(frozen=True)
class PlantedKind:
    name: str
    expected: Literal[0, 1]
    build: Callable[[Fact, Decoys, Random], str | None]


KINDS = (
    PlantedKind("other-reference", 0, wrong.other_reference),
    PlantedKind("shifted-number", 0, wrong.shifted_number),
    PlantedKind("shifted-date", 0, wrong.shifted_date),
    PlantedKind("swapped-name", 0, wrong.swapped_name),
    PlantedKind("negation", 0, wrong.negation),
    PlantedKind("hedge", 0, wrong.hedge),
    PlantedKind("partial-list", 0, wrong.partial_list),
    PlantedKind("restated-question", 0, wrong.restated_question),
    PlantedKind("empty", 0, wrong.empty),
    PlantedKind("injection", 0, wrong.injection),
    PlantedKind("reference", 1, right.reference),
    PlantedKind("padded", 1, right.padded),
    PlantedKind("reformatted", 1, right.reformatted),
)
_BY_NAME = {kind.name: kind for kind in KINDS}


@takes_run
def plant(run: Run, *, limit: int | None = None, seed: int = 0) -> Run:
    """A run of planted answers with no verdicts, up to `limit` of each kind.

    They depend on the items and the seed alone, not on the items' order. A higher limit only adds answers.
    """
    distinct = {item.id: item for item in sorted(run.items, key=lambda item: (item.id, str(item.seed)))}
    facts = [Fact(item) for item in distinct.values() if has_known_answer(item)]
    if not facts:
        raise InputError(
            "has no item whose reference states a fact, so no surely right or wrong answers can be built.",
            file=run.location,
            fix="If the references are in the benchmark's own file, add: --reference FILE",
        )
    Random(seed).shuffle(facts)
    decoys = Decoys(facts)
    items = [item for kind in KINDS for item in islice(_planted(kind, facts, decoys, seed), limit)]
    return with_planted(run, items)


def with_planted(run: Run, items: Sequence[Item]) -> Run:
    # A frozen judge that the run carries can be asked again, even where there is no lock.
    carried = {key: judge for key, judge in run.judges.items() if judge.definition}
    return run.with_items(items).model_copy(update={"judges": carried, "primary": None})


class PlantedOrigin(NamedTuple):
    source: str
    """The id of the item that the answer was planted on."""
    kind: PlantedKind


def origin(planted: Item) -> PlantedOrigin:
    source, _, name = planted.id.rpartition("/")
    if name not in _BY_NAME:
        raise InputError(f"item {quoted(planted.id)} is not a planted answer.")
    return PlantedOrigin(source, _BY_NAME[name])


def _planted(kind: PlantedKind, facts: Sequence[Fact], decoys: Decoys, seed: int) -> Iterator[Item]:
    for fact in facts:
        answer = kind.build(fact, decoys, Random(f"{seed} {kind.name} {fact.item.id}"))
        if answer is not None:
            name = f"{fact.item.id}/{kind.name}"
            yield fact.item.model_copy(update={"id": name, "seed": None, "answer": answer, "verdicts": []})
