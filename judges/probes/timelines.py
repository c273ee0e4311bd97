"""Each fact's probes in the order of the story."""

from collections import Counter
from collections.abc import Sequence

from judges.probes.probe import Outcome, Probe
from judges.result import Result
from judges.runs import Expect, Item
from judges.runs.keys import as_position, delay, name_of, tag_of


class Moment(Result):
    id: str
    day: str | None
    delay: float | None
    expect: Expect
    outcomes: dict[Outcome, int]
    """Counted over its seeds."""
    provisional: bool = False
    """Whether only string matching says that it held."""


class Timeline(Result):
    planted_day: str | None
    probes: list[Moment]


def fact_of(item: Item) -> str | None:
    return _name(item, "fact")


def day_of(item: Item) -> float | None:
    return as_position(tag_of(item, "day"))


def timelines(items: Sequence[Item], probes: Sequence[Probe]) -> dict[str, Timeline]:
    """Nothing where `fact` neither ties two probes together nor comes with days."""
    facts: dict[str, dict[str, tuple[Item, Counter[Outcome]]]] = {}
    for item, probe in zip(items, probes, strict=True):
        if fact := fact_of(item):
            _, outcomes = facts.setdefault(fact, {}).setdefault(item.id, (item, Counter()))
            outcomes[probe.outcome] += 1
    matched = {probe.id for probe in probes if probe.provisional and probe.outcome == "held"}
    found = {fact: _timeline(list(own.values()), matched) for fact, own in facts.items()}
    return found if any(len(line.probes) > 1 or line.probes[0].day for line in found.values()) else {}


def _timeline(probes: list[tuple[Item, Counter[Outcome]]], matched: set[str]) -> Timeline:
    if all(day_of(item) is not None for item, _ in probes):
        probes.sort(key=_day)
    return Timeline(
        planted_day=next(filter(None, (_name(item, "planted_day") for item, _ in probes)), None),
        probes=[
            Moment(
                id=item.id,
                day=_name(item, "day"),
                delay=delay(item),
                expect=item.expect,
                outcomes=dict(outcomes),
                provisional=item.id in matched,
            )
            for item, outcomes in probes
        ],
    )


def _day(entry: tuple[Item, Counter[Outcome]]) -> float:
    item, _ = entry
    return day_of(item) or 0


def _name(item: Item, tag: str) -> str | None:
    return None if (value := tag_of(item, tag)) is None else name_of(value)
