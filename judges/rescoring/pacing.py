"""When a direct call may go, and when a judge's calls had better stop."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache

from judges.providers import CallError, Request
from judges.replies import Reply
from judges.rescoring.budget import OVER_BUDGET
from judges.rescoring.connections import Settings
from judges.runs import Status

UNREADABLE = "gave no readable verdict"

_FAILURES_BEFORE_STOPPING = 32
_REJECTIONS_BEFORE_STOPPING = 5
_FIRST_REPLIES = 20
_READABLE_AMONG_THEM = 3

StatusOf = Callable[[str, Reply], Status]
"""What the judge makes of the reply to a request, which is given by its cache key."""


@dataclass
class _History:
    """Of one judge's calls."""

    in_flight: int = 0
    failures_in_a_row: int = 0
    readable: int = 0
    unreadable: Counter[Status] = field(default_factory=Counter)

    @property
    def replies(self) -> int:
        return self.readable + self.unreadable.total()

    @property
    def is_proven(self) -> bool:
        """Whether enough of its replies could be read for the rest to be worth paying for."""
        return self.readable >= _READABLE_AMONG_THEM


class Pace:
    def __init__(
        self, requests: Mapping[str, Request], settings: Settings, served: Collection[str], status_of: StatusOf | None
    ) -> None:
        self.stops: dict[str, str] = {}
        """By a judge's hash, why no more of its calls go."""
        self.tell_once = cache(settings.notify)
        self._requests = requests
        self._settings = settings
        self._budget = settings.budget
        self._served_before = served
        self._status_of = status_of
        self._histories: dict[str, _History] = defaultdict(_History)
        self._set_aside: dict[str, float] = {}
        self._changed = asyncio.Event()
        self._sizes = Counter(request.provider for request in requests.values())
        self._places = {key: place for place, key in enumerate(requests)}
        self._furthest_place = dict.fromkeys(self._sizes, 0)
        """How far down the requests each busy server has come."""

    async def admit(self, key: str) -> bool:
        """Waits until the call may be tried, after which `ended` is due. False if it never may."""
        request = self._requests[key]
        history = self._histories[request.judge]
        if self._places[key] > self._furthest_place.get(request.provider, -1):
            self._furthest_place[request.provider] = self._places[key]
            self._changed.set()
        while request.judge not in self.stops:
            is_on_trial = self._status_of and not history.is_proven
            must_wait_for_replies = is_on_trial and history.replies + history.in_flight >= _FIRST_REPLIES
            if not must_wait_for_replies and self._affords(key):
                history.in_flight += 1
                return True
            if request.judge not in self.stops:
                self._changed.clear()
                await self._changed.wait()
        return False

    def ended(self, key: str) -> None:
        self._histories[self._requests[key].judge].in_flight -= 1
        self._set_aside.pop(key, None)
        self._changed.set()

    def mark_idle(self, provider: str) -> None:
        """The server has nothing to send for now, so the others need not keep step with it."""
        self._furthest_place.pop(provider, None)
        self._changed.set()

    def replied(self, key: str, reply: Reply) -> None:
        """Stops a judge whose first replies show that nearly all would be paid for in vain."""
        request = self._requests[key]
        history = self._histories[request.judge]
        history.failures_in_a_row = 0
        status = self._status_of(key, reply) if self._status_of and not history.is_proven else "ok"
        if status in ("truncated", "unparsed"):
            history.unreadable[status] += 1
        else:
            history.readable += 1
        if history.replies >= _FIRST_REPLIES and not history.is_proven:
            share = f"{history.unreadable.total()} of the first {history.replies} replies"
            self._stop(
                [request], f"{share} of {request.model} {UNREADABLE} ({' or '.join(sorted(history.unreadable))})"
            )

    def failed(self, request: Request, error: CallError) -> None:
        """Stops a judge whose every call would fail, which could take hours to find out call by call."""
        history = self._histories[request.judge]
        if error.is_transient or error.if_lasting:
            history.failures_in_a_row += 1
        failures = history.failures_in_a_row
        all_rejected = failures >= _REJECTIONS_BEFORE_STOPPING and request.judge not in self._served_before
        if error.if_lasting and not history.replies and (error.status is None or all_rejected):
            raise error.if_lasting
        if failures >= _FAILURES_BEFORE_STOPPING:
            self._stop([request], f"{_FAILURES_BEFORE_STOPPING} calls in a row to {request.model} had failed")

    def _affords(self, key: str) -> bool:
        """Sets the call's ceiling aside, if it fits beside those of the calls in flight."""
        request, budget = self._requests[key], self._budget
        if budget.limit is None:
            return True
        if reason := budget.missing_tier_price(request):
            self._stop(self._requests.values(), reason)
            return False
        # A fast server must not spend the budget on items that a slow member of its panel will never reach.
        lead = self._places[key] - min(self._furthest_place.values(), default=len(self._places))
        if lead > 2 * self._settings.concurrency * len(self._sizes) and len(self._furthest_place) > 1:
            return False
        fits = budget.affords(budget.worst_cost(request) + sum(self._set_aside.values()))
        # A judge's first call goes alone, to show what its calls really cost.
        if fits and (budget.has_seen(request) or not self._set_aside):
            self._set_aside[key] = budget.ceiling(request)
            return True
        if not self._set_aside:
            self._stop(self._requests.values(), OVER_BUDGET)
        elif not fits:
            latest_in_flight = self._requests[next(reversed(self._set_aside))]
            if advice := budget.cap_advice(latest_in_flight):
                self.tell_once(advice)
        return False

    def _stop(self, requests: Collection[Request], reason: str) -> None:
        for request in requests:
            self.stops.setdefault(request.judge, reason)
        self._changed.set()
