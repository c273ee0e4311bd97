"""Asks a run's judge again, past the cache, to see whether the model behind it still decides as it did."""

from collections.abc import Callable, Iterable

from pydantic import Field

from judges.errors import InputError
from judges.frozen import Judge
from judges.frozen.kinds import rebuild
from judges.frozen.votes import single_votes
from judges.providers import Request
from judges.rescoring.asking import ask
from judges.rescoring.connections import Settings
from judges.rescoring.judging import Failure, check_ready, failures_in, some_items
from judges.rescoring.planning import Plan, plan_requests
from judges.result import Figure, Interval, Result
from judges.runs import Item, Run, Verdict, passes
from judges.runs.preferences import holds_pairs, is_mirror, preference_of
from judges.stats import mean_difference, wilson


class Change(Result):
    id: str
    was: float
    now: float


class Drift(Result):
    judge: str
    asked: int
    compared: int
    """The items that got a verdict again."""
    flipped: int
    """Those that went from pass to fail, or back; of pairs, those whose preference changed."""
    flipped_interval: Interval | None = None
    offset: Figure = Field(default_factory=Figure)
    """The mean score now, minus then."""
    changes: list[Change] = Field(default_factory=list)
    served_then: list[str]
    served_now: list[str]
    model_changed: bool
    drifted: bool
    """The served model changed, or more flipped than is allowed."""
    failures: list[Failure] = Field(default_factory=list)


class LiveCheck:
    """Puts some of a run's judged items to its primary judge again. Nothing is stored."""

    def __init__(self, run: Run, number: int) -> None:
        if run.axis_judges and not (run.judge and run.judge.definition):
            run = run.under(next(iter(run.axis_judges.values())))
        judge = rebuild(run.judge) if run.judge and run.judge.definition else None
        judged = [item for item in run.items if item.score(run.primary) is not None and not is_mirror(item)]
        if judge is None or not any(map(judge.requests, judged)):
            raise InputError(
                "holds no verdicts of a frozen judge that calls a model, so there is none to ask again.",
                file=run.location,
                fix="Verify it without --live.",
            )
        self._judge: Judge = judge
        self._primary = run.primary
        self._outcome: Callable[[float], object] = preference_of if holds_pairs(run) else passes
        self._items = some_items(run.with_items(judged), number).items[:number]
        self._requests: dict[str, Request] = {
            f"{place}.{n}": request
            for place, item in enumerate(self._items)
            for n, request in enumerate(judge.requests(item))
        }

    def plan(self, settings: Settings | None = None) -> Plan:
        return plan_requests([self._judge], list(self._requests.values()), settings or Settings())

    def run(self, settings: Settings | None = None, *, allowed: float = 0.0) -> Drift:
        """`allowed` is the share of verdicts that may flip, for a model that does not always repeat itself."""
        again = self._ask(settings or Settings())
        scores = [
            Change(id=item.id, was=item.score(self._primary) or 0, now=verdict.score)
            for item, verdict in zip(self._items, again, strict=True)
            if verdict.score is not None
        ]
        flipped = sum(self._outcome(pair.was) != self._outcome(pair.now) for pair in scores)
        offset = mean_difference([pair.now - pair.was for pair in scores]) if scores else None
        then, now = _served(item.verdict(self._primary) for item in self._items), _served(again)
        model_changed = bool(then and set(now) - set(then))
        return Drift(
            judge=self._judge.record.signature,
            asked=len(again),
            compared=len(scores),
            flipped=flipped,
            flipped_interval=wilson(flipped / len(scores), len(scores)) if scores else None,
            offset=Figure(value=offset.value, interval=offset.interval) if offset else Figure(),
            changes=[pair for pair in scores if pair.was != pair.now],
            served_then=then,
            served_now=now,
            model_changed=model_changed,
            drifted=model_changed or flipped > allowed * len(scores),
            failures=failures_in(again),
        )

    def _ask(self, settings: Settings) -> list[Verdict]:
        check_ready(self._requests, settings)
        replies = ask(self._requests, settings).for_all(self._requests)

        def verdict(place: int, item: Item) -> Verdict:
            return self._judge.decide(item, [replies[f"{place}.{n}"] for n in range(len(self._judge.requests(item)))])

        return [verdict(place, item) for place, item in enumerate(self._items)]


def _served(verdicts: Iterable[Verdict | None]) -> list[str]:
    return sorted({vote.model for verdict in verdicts if verdict for vote in single_votes(verdict) if vote.model})
