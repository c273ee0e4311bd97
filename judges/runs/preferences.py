"""Pairs: items with two answers. A score on one is the share of the preference that goes to the second answer."""

from collections.abc import Sequence
from itertools import product
from typing import Literal

from judges.advice import Command, Step
from judges.errors import InputError
from judges.runs.content import even
from judges.runs.item import Item, Rival, Verdict
from judges.runs.run import Run, command_for
from judges.wording import listing

Preference = Literal["a", "b", "tie"]

SHARES: dict[Preference, float] = {"a": 0.0, "tie": 0.5, "b": 1.0}
FIRST_ANSWER, SECOND_ANSWER = "the first answer", "the second answer"
"""What the sides are called where a file names no systems."""


def holds_pairs(run: Run) -> bool:
    """A run's items are all pairs, or none is."""
    return bool(run.items) and run.items[0].rival is not None


def check_alike(runs: Sequence[Run]) -> None:
    """Refuses a mix of pairs and single answers, which need different labels and different judges."""
    paired = next(filter(holds_pairs, runs), None)
    single = next((run for run in runs if run.items and not holds_pairs(run)), None)
    if paired and single:
        raise InputError(
            f"holds pairs of answers, while {single.name} has one answer to each item.",
            file=paired.location,
            fix="Give them in separate commands.",
        )


def preference_of(share: float) -> Preference:
    if share == SHARES["tie"]:
        return "tie"
    return "b" if share > SHARES["tie"] else "a"


def preferred(verdict: Verdict) -> Preference | None:
    """A judge that was asked in both orders has a preference only if the two agree."""
    if verdict.status != "ok" or verdict.score is None:
        return None
    return "tie" if changes_with_order(verdict) else preference_of(verdict.score)


def changes_with_order(verdict: Verdict) -> bool:
    return len({preference_of(vote.score) for vote in in_each_order(verdict) if vote.score is not None}) > 1


def in_each_order(verdict: Verdict) -> list[Verdict]:
    """The verdicts behind this one for which it is known which answer was shown first."""
    return [vote for vote in verdict.votes or [verdict] if vote.order]


def from_both_orders(judge: str, votes: Sequence[Verdict]) -> Verdict:
    """One verdict from the two orders. If either failed there is none, as one alone carries the bias for a position."""
    if failed := next((vote for vote in votes if vote.status != "ok"), None):
        return Verdict(judge=judge, status=failed.status, reason=failed.reason, votes=list(votes))
    said = {preference_of(vote.score or 0.0) for vote in votes}
    score = SHARES[said.pop()] if len(said) == 1 else SHARES["tie"]
    return Verdict(judge=judge, score=score, reason=votes[0].reason, votes=list(votes))


def swapped(item: Item) -> Item:
    """The same pair with its answers on the other sides."""
    rival = item.rival or Rival()
    return item.model_copy(
        update={
            "answer": rival.answer,
            "system": rival.system,
            "rival": Rival(answer=item.answer, system=item.system, stood_second=not rival.stood_second),
            "verdicts": list(map(for_the_other_side, item.verdicts)),
        }
    )


def for_the_other_side(verdict: Verdict) -> Verdict:
    return verdict.model_copy(
        update={
            "score": None if verdict.score is None else 1 - verdict.score,
            "order": verdict.order and ("ba" if verdict.order == "ab" else "ab"),
            "votes": verdict.votes and list(map(for_the_other_side, verdict.votes)),
        }
    )


def on_fixed_sides(items: Sequence[Item]) -> list[Item]:
    """Where two systems change sides from pair to pair, each is put on the side that it has in the first pair."""
    systems = {system for item in items for system in systems_in(item)}
    if len(systems) != 2 or None in systems or any(len(set(systems_in(item))) < 2 for item in items):
        return list(items)
    return [item if item.system == items[0].system else swapped(item) for item in items]


def is_mirror(item: Item) -> bool:
    """Whether both sides have the same answer, so that there is nothing to choose between."""
    if not item.rival or item.answer is None or item.rival.answer is None:
        return False
    return even(item.answer) == even(item.rival.answer)


def longer_side(item: Item) -> Preference | None:
    """The side whose answer has more characters, if both are recorded and they differ in length."""
    if not item.rival or item.answer is None or item.rival.answer is None or len(item.text) == len(item.rival.text):
        return None
    return "b" if len(item.text) > len(item.rival.text) else "a"


def systems_in(item: Item) -> tuple[str | None, str | None]:
    return item.rival.system if item.rival else None, item.system


def has_win_rate(run: Run) -> bool:
    """Whether one system gave every second answer, so that the run's score is that system's win rate."""
    return holds_pairs(run) and len({item.system for item in run.items}) == 1


def lacks_score(run: Run) -> bool:
    """Whether it holds pairs among many systems. The share won by whichever stood second then means nothing."""
    return holds_pairs(run) and not has_win_rate(run)


def contender_of(run: Run) -> str | None:
    """Whose win rate the run's score is, if it has one."""
    return (run.items[0].system or SECOND_ANSWER) if has_win_rate(run) else None


def baseline_of(run: Run) -> str | None:
    """What the run's win rate is against, if it has one."""
    if not has_win_rate(run):
        return None
    systems = {item.rival.system for item in run.items if item.rival and item.rival.system}
    return listing(sorted(systems)) or FIRST_ANSWER


def judging_step() -> Step:
    command = Command("freeze").plus("better", "--prompt", "pairwise", "--model", "PROVIDER/MODEL")
    return Step.run("To make a judge of pairs", command)


def facing_like(run: Run, other: Run) -> Run:
    """The run with its sides swapped, if `other` has the same two systems the other way round."""
    if not has_win_rate(run) or (contender_of(run), baseline_of(run)) != (baseline_of(other), contender_of(other)):
        return run
    return run.with_items(list(map(swapped, run.items)))


def check_baselines(runs: Sequence[Run]) -> None:
    """Refuses win rates that cannot be compared, because they are not against the same baseline."""
    if many := next(filter(lacks_score, runs), None):
        raise InputError(
            "holds pairs of more than two systems, so it has no single score.",
            file=many.location,
            fix=f"To rank them: {command_for('rank', many)}",
        )
    judged = [(run, baseline_of(run)) for run in runs if run.judge and run.items]
    for (a, first), (b, second) in product(judged, repeat=2):
        named = {first, second} - {FIRST_ANSWER}
        if first and (len(named) > 1 or None in named):
            other = f"is against {second}" if second else "judges each answer by itself"
            raise InputError(
                f"holds preferences against {first}, while {b.name} {other}.",
                file=a.location,
                fix="Give runs that were all compared with the same baseline.",
            )
