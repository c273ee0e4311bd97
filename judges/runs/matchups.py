"""Makes pairs of the answers that several runs gave to the same items."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from judges.errors import InputError
from judges.runs.item import Item, Rival
from judges.runs.pairing import Pair, pair_items, same_conversation
from judges.runs.preferences import holds_pairs
from judges.runs.run import Run
from judges.wording import count


def pair(runs: Sequence[Run]) -> Run:
    """A run of pairs, with no verdicts: each two of these runs meet on every item that both answered.

    Of two runs, the second's answers stand second, so the score will be its win rate.
    """
    _check(runs)
    names = _names(runs)
    items: list[Item] = []
    left_out = Counter[str]()
    for (a, first), (b, second) in combinations(zip(runs, names, strict=True), 2):
        pairing = pair_items(a, b)
        if unshared := len(pairing.only_a) + len(pairing.only_b):
            left_out["only one of two runs has the item"] += unshared
        for shared in pairing.pairs:
            for one, other in _seed_by_seed(shared):
                if reason := _why_no_pair(one, other):
                    left_out[reason] += 1
                else:
                    items.append(_paired(one, other, (first, second), among_many=len(runs) > 2))
    if not items:
        reasons = "; ".join(left_out)
        raise InputError(f"these runs give no pair: {reasons}.", fix="Give runs that answer the same questions.")
    paired = Run(name="pairs", items=items)
    paired.source.files = {file: digest for run in runs for file, digest in run.source.files.items()}
    paired.source.notes = [f"Left out {count(times, 'pair')}, as {reason}." for reason, times in left_out.items()]
    if empty := sum(not (item.text and item.rival and item.rival.text) for item in items):
        paired.source.notes.append(
            f"{count(empty, 'pair has', 'pairs have')} an empty answer, which will be judged like any other."
        )
    return paired


def _check(runs: Sequence[Run]) -> None:
    if len(runs) < 2:
        raise InputError("a pair takes the answers of two runs.", fix="Give two runs or more.")
    for run in runs:
        if holds_pairs(run):
            raise InputError("holds pairs already.", file=run.location, fix="Give runs with one answer to each item.")
        if all(item.answer is None for item in run.items):
            raise InputError("records no answers.", file=run.location, fix="Say where they are with --map answer=PATH.")


def _names(runs: Sequence[Run]) -> list[str]:
    """The systems' names, or else the runs' names or their paths: the first of these that tells them apart."""
    choices = (
        [str(run.config.get("system") or run.name) for run in runs],
        [run.name for run in runs],
        [run.location for run in runs],
    )
    numbered = [f"{run.name} ({number})" for number, run in enumerate(runs, start=1)]
    return next((names for names in choices if len(set(names)) == len(runs)), numbered)


def _seed_by_seed(shared: Pair) -> Iterator[tuple[Item, Item]]:
    """A run with fewer seeds has its answers used again."""
    for number in range(max(len(shared.a), len(shared.b))):
        one, other = shared.a[number % len(shared.a)], shared.b[number % len(shared.b)]
        seed = (one if len(shared.a) >= len(shared.b) else other).seed
        yield one.model_copy(update={"seed": seed}), other


def _why_no_pair(one: Item, other: Item) -> str | None:
    if one.answer is None or other.answer is None:
        return "an answer is not recorded"
    if not same_conversation(one, other):
        return "the two were asked in different words or conversations"
    return None


def _paired(one: Item, other: Item, systems: tuple[str, str], *, among_many: bool) -> Item:
    first, second = systems
    asked = one if one.question else other
    return Item(
        id=f"{one.id}:{first}:{second}" if among_many else one.id,
        seed=one.seed,
        category=one.category or other.category,
        group=one.group or other.group or (one.id if among_many else None),
        question=asked.question,
        messages=asked.messages,
        references=one.references or other.references,
        expect=one.expect,
        # Each system may have retrieved its own passages, and then neither's belong to the pair.
        context=one.context if one.context == other.context else None,
        tags={name: value for name, value in one.tags.items() if other.tags.get(name) == value},
        answer=other.answer,
        system=second,
        rival=Rival(answer=one.answer, system=first),
    )
