"""Pairs the items of two runs."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from judges.runs.content import deciding_context, even, turns_of
from judges.runs.item import Item
from judges.runs.run import Run
from judges.stats import mean
from judges.text import words


def mean_score(repeats: Sequence[Item], judge: str | None) -> float | None:
    """An item's score: the mean over the seeds in which it was judged."""
    if len(repeats) == 1:
        return repeats[0].score(judge)
    return mean([score for item in repeats if (score := item.score(judge)) is not None])


def weight_of(repeats: Sequence[Item], judge: str | None) -> float:
    """What an item counts for in the score: 1, unless its tool weights items."""
    if len(repeats) == 1:
        return repeats[0].weight(judge)
    return mean([item.weight(judge) for item in repeats if item.score(judge) is not None]) or 1.0


@dataclass(frozen=True, slots=True)
class Pair:
    """One item as both runs have it, each side with its repeats over seeds."""

    a: list[Item]
    b: list[Item]
    on_axis: bool = False

    @property
    def id(self) -> str:
        return self.a[0].id

    @property
    def category(self) -> str | None:
        return self.a[0].category or self.b[0].category

    @property
    def group(self) -> Hashable:
        """What the item is clustered by: itself, if it has no group."""
        return self.a[0].group or self.b[0].group or (self.id,)

    @property
    def identical(self) -> bool:
        """Whether both runs gave the same answers in the same conversation."""
        if any(item.answer is None for item in (*self.a, *self.b)):
            return False
        return self._all_among(self.a, self.b) and (len(self.a) == len(self.b) == 1 or self._all_among(self.b, self.a))

    def _all_among(self, items: Sequence[Item], others: Sequence[Item]) -> bool:
        return all(any(_same_answer(item, other, self.on_axis) for other in others) for item in items)


def _same_answer(a: Item, b: Item, on_axis: bool) -> bool:
    """A run that leaves out its questions or contexts is taken to have had the other's."""
    if a.text != b.text and even(a.text) != even(b.text):
        return False
    if a.rival and b.rival and even(a.rival.text) != even(b.rival.text):
        return False
    if not same_conversation(a, b):
        return False
    first, second = deciding_context(a, on_axis=on_axis), deciding_context(b, on_axis=on_axis)
    return first is None or second is None or first == second


@dataclass(frozen=True)
class Pairing:
    pairs: list[Pair]
    only_a: list[str]
    only_b: list[str]
    by_question: bool


def pair_items(a: Run, b: Run) -> Pairing:
    """Pairs by id; by question and order of occurrence where the ids are absent or mean different things."""
    first, second = a.by_id(), b.by_id()
    left, right = list(first.values()), list(second.values())
    pairs = [Pair(repeats, second[item_id]) for item_id, repeats in first.items() if item_id in second]
    agreeing = sum(same_question(pair.a[0], pair.b[0]) for pair in pairs)
    by_question = False
    if agreeing < min(len(left), len(right)):
        others = _by_question(left, right)
        # Ids under which most questions differ are row numbers, even if no question is shared.
        by_question = len(others) > agreeing or agreeing < len(pairs) / 2
        pairs = others if by_question else pairs
    if a.axis:
        pairs = [Pair(pair.a, pair.b, on_axis=True) for pair in pairs]
    if len(pairs) == len(left) == len(right):
        return Pairing(pairs, [], [], by_question)
    in_a, in_b = {pair.a[0].id for pair in pairs}, {pair.b[0].id for pair in pairs}
    return Pairing(
        pairs,
        only_a=[repeats[0].id for repeats in left if repeats[0].id not in in_a],
        only_b=[repeats[0].id for repeats in right if repeats[0].id not in in_b],
        by_question=by_question,
    )


def same_question(a: Item, b: Item) -> bool:
    """True unless both questions are recorded and differ. One may hold the other, as when a date is put before it."""
    if not a.question or not b.question or (a.question == b.question and not a.messages):
        return True
    are_conversations = bool(a.messages and b.messages)
    questions = (_asked(a), _asked(b)) if are_conversations else (a.question, b.question)
    first, second = (f" {' '.join(words(question))} " for question in questions)
    return first in second or second in first


def same_conversation(a: Item, b: Item) -> bool:
    """True unless both questions are recorded, and they or the turns around them differ."""
    return same_question(a, b) and (not a.question or not b.question or turns_of(a) == turns_of(b))


def _asked(item: Item) -> str:
    """All that the user said. The other turns may be the system's own, and differ between runs of one test."""
    return "\n".join(message.content for message in item.conversation if message.role == "user")


def same_references(a: Item, b: Item) -> bool:
    """True unless both items have references, and these differ by more than order and typography."""
    if not a.references or not b.references or a.references == b.references:
        return True
    return set(map(words, a.references)) == set(map(words, b.references))


def _by_question(left: list[list[Item]], right: list[list[Item]]) -> list[Pair]:
    def numbered(side: list[list[Item]]) -> dict[Hashable, list[Item]]:
        seen: Counter[Hashable] = Counter()
        found: dict[Hashable, list[Item]] = {}
        for repeats in side:
            if question := _asked(repeats[0]):
                name = words(question)
                seen[name] += 1
                found[name, seen[name]] = repeats
        return found

    others = numbered(right)
    return [Pair(repeats, others[name]) for name, repeats in numbered(left).items() if name in others]
