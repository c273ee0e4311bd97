"""Asks models directly, many calls at a time at each server, or a batch at a time in this process."""

import asyncio
from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from judges.providers import CallError, Request
from judges.providers.cut_prompts import fault_in, for_recount, seems_cut
from judges.replies import Reply, failure_in
from judges.rescoring.connections import Connection, Connections, Settings, side_by_side, with_connections
from judges.rescoring.pacing import Pace, StatusOf

if TYPE_CHECKING:
    from judges.rescoring.cache import Claims

WAITING = "Another command is making the same calls. Waiting for its replies."

# Calls that start together end together, and then each waits while all the others' replies are read.
_STAGGER = 0.002
_FEWEST_CLAIMED = 16
_LOCAL_CHARACTERS = 8000


class BilledCall(NamedTuple):
    request: Request
    reply: Reply
    in_batch: bool


@dataclass
class Answers:
    """What came of asking, by cache key."""

    replies: dict[str, Reply] = field(default_factory=dict)
    """Those that another command paid for are here too."""
    sent: set[str] = field(default_factory=set)
    billed: list[BilledCall] = field(default_factory=list)
    """Every try that is paid for."""
    lost: int = 0
    """Tries that timed out or were cut off. The model may well have finished, and be paid."""
    stops: dict[str, str] = field(default_factory=dict)
    """By a judge's hash, why its other requests were not sent."""

    def add(self, more: "Answers") -> None:
        self.replies |= more.replies
        self.sent |= more.sent
        self.billed += more.billed
        self.lost += more.lost
        self.stops |= more.stops

    def for_all(self, requests: Mapping[str, Request]) -> dict[str, Reply]:
        return {
            key: self.replies.get(key) or Reply(error=f"Not asked: {self.stops.get(request.judge)}.")
            for key, request in requests.items()
        }

    def stopped(self, requests: Mapping[str, Request]) -> str | None:
        reasons = (self.stops[request.judge] for key, request in requests.items() if key not in self.replies)
        return "; ".join(dict.fromkeys(reasons)) or None


def ask(
    requests: Mapping[str, Request],
    settings: Settings,
    claims: "Claims | None" = None,
    served: Collection[str] = (),
    status_of: StatusOf | None = None,
) -> Answers:
    """With `claims`, replies are stored as they arrive, before their places are given to other calls.

    The judges in `served` have replied before, so a rejection of theirs is about its item.
    """
    # First, so that nothing is paid for if a local model cannot be loaded.
    local = _ask_locally({key: request for key, request in requests.items() if request.local}, settings, claims)
    answers = Answers()
    if remote := {key: request for key, request in requests.items() if not request.local}:
        pace = Pace(remote, settings, served, status_of)
        answers = with_connections(remote.values(), settings, _Asking(remote, settings, claims, pace).run)
    answers.replies.update(local)
    answers.sent.update(local)
    return answers


def _ask_locally(requests: Mapping[str, Request], settings: Settings, claims: "Claims | None") -> dict[str, Reply]:
    """A few at a time: enough to fill the model's batches, and little to lose when the command is stopped."""
    replies: dict[str, Reply] = {}
    for model in dict.fromkeys(filter(None, (request.local for request in requests.values()))):
        waiting = deque(key for key, request in requests.items() if request.local is model)
        settings.notify(f"Running {requests[waiting[0]].model} on this machine.")
        while waiting:
            keys, size = [], 0
            while waiting and size < _LOCAL_CHARACTERS:
                keys.append(waiting.popleft())
                size += len(requests[keys[-1]].user)
            new = dict(zip(keys, model.answer([requests[key] for key in keys]), strict=True))
            replies |= claims.settle({key: requests[key].judge for key in keys}, new) if claims else new
            settings.progress(len(replies), len(requests))
    return replies


@dataclass
class _Backlog:
    """One server's requests."""

    connection: Connection
    unclaimed: deque[str]
    claimed: deque[str] = field(default_factory=deque)
    claiming: asyncio.Lock = field(default_factory=asyncio.Lock)


class _Asking:
    def __init__(self, requests: Mapping[str, Request], settings: Settings, claims: "Claims | None", pace: Pace):
        self._requests = requests
        self._settings = settings
        self._claims = claims
        self._pace = pace
        self._answers = Answers(stops=pace.stops)
        self._unsaved: dict[str, Reply | None] = {}
        self._busy_elsewhere: set[str] = set()
        self._full_at: set[tuple[str, int | None]] = set()
        """A judge's hash, and a count of input tokens at which its server was found to cut prompts."""

    async def run(self, connections: Connections) -> Answers:
        self._settings.progress(0, len(self._requests))
        backlogs = [
            _Backlog(connection, deque(key for key, request in self._requests.items() if request.provider == name))
            for name, connection in connections.items()
        ]
        try:
            await side_by_side(
                self._work(backlog, number * _STAGGER)
                for backlog in backlogs
                for number in range(min(self._settings.concurrency, len(backlog.unclaimed)))
            )
        finally:
            self._flush()
        return self._answers

    async def _work(self, backlog: _Backlog, delay: float) -> None:
        await asyncio.sleep(delay)
        while (key := await self._next(backlog)) is not None:
            self._unsaved[key] = await self._call(key, backlog.connection)
            # The replies that arrive in this turn of the loop share one transaction.
            await asyncio.sleep(0)
            self._flush()

    async def _next(self, backlog: _Backlog) -> str | None:
        async with backlog.claiming:
            pause = 0.02
            while backlog.unclaimed and not backlog.claimed:
                if not self._claim(backlog):
                    self._pace.mark_idle(backlog.connection.dialect.name)
                    pause = min(pause * 1.5, 1)
                    await asyncio.sleep(pause)
                    if pause == 1:
                        self._pace.tell_once(WAITING)
            if not backlog.claimed:
                self._pace.mark_idle(backlog.connection.dialect.name)
            return backlog.claimed.popleft() if backlog.claimed else None

    def _claim(self, backlog: _Backlog) -> bool:
        """Claims a few, so that two commands share the work. False if another still has them all."""
        number = min(max(self._settings.concurrency, _FEWEST_CLAIMED), len(backlog.unclaimed))
        keys = [backlog.unclaimed.popleft() for _ in range(number)]
        keys = [key for key in keys if self._requests[key].judge not in self._pace.stops]
        stored, ours = self._claims.take(keys) if self._claims and keys else ({}, keys)
        backlog.claimed.extend(ours)
        self._record(stored)
        theirs = set(keys).difference(stored, ours)
        backlog.unclaimed.extend(key for key in keys if key in theirs)
        made_progress = not keys or len(theirs & self._busy_elsewhere) < len(keys)
        self._busy_elsewhere |= theirs
        return made_progress

    async def _call(self, key: str, connection: Connection) -> Reply | None:
        """None if it was never sent."""
        request, failures = self._requests[key], list[CallError]()

        async def attempt() -> Reply | None:
            if not await self._pace.admit(key):
                return Reply(error=str(failures[-1])) if failures else None
            try:
                await connection.backoff.resumed()
                return await self._try(key, connection)
            except CallError as error:
                failures.append(error)
                raise
            finally:
                self._pace.ended(key)

        try:
            return await connection.backoff.run(attempt)
        except CallError as error:
            self._pace.failed(request, error)
            return Reply(error=str(error))

    async def _try(self, key: str, connection: Connection) -> Reply:
        request = self._requests[key]
        self._answers.sent.add(key)
        reply = await self._send(request, connection)
        if failure := failure_in(reply):
            raise CallError(failure)
        if seems_cut(request, reply):
            reply = await self._recounted(request, reply, connection)
            if fault := fault_in(request, reply):
                return Reply(error=fault)
        self._pace.replied(key, reply)
        return reply

    async def _recounted(self, request: Request, reply: Reply, connection: Connection) -> Reply:
        """The reply with its true count of input tokens, by a second call. A low one may only omit a cached part."""
        if (request.judge, reply.input_tokens) in self._full_at:
            return reply
        again = await self._send(for_recount(request), connection)
        if again.input_tokens is None:
            raise CallError(failure_in(again) or "The prompt may have been cut, and a second reply gave no usage.")
        if again.input_tokens == reply.input_tokens:
            self._full_at.add((request.judge, reply.input_tokens))
        return replace(reply, input_tokens=max(again.input_tokens, reply.input_tokens or 0))

    async def _send(self, request: Request, connection: Connection) -> Reply:
        try:
            # An SDK's own timeout starts anew with every byte.
            async with asyncio.timeout(self._settings.timeout):
                reply = await connection.provider.ask(request)
        except TimeoutError:
            self._lose(request)
            raise CallError("No response: timed out.") from None
        except CallError as error:
            if error.billed:
                self._bill(request, error.billed)
            elif error.status is None and not error.if_lasting:
                self._lose(request)
            raise
        self._bill(request, reply)
        return reply

    def _bill(self, request: Request, reply: Reply) -> None:
        if reply.is_billed:
            self._settings.budget.charge(request, reply)
            self._answers.billed.append(BilledCall(request, reply, in_batch=False))

    def _lose(self, request: Request) -> None:
        self._settings.budget.charge(request, Reply())
        self._answers.lost += 1

    def _flush(self) -> None:
        ended, self._unsaved = self._unsaved, {}
        replies = {key: reply for key, reply in ended.items() if reply}
        if ended and self._claims:
            replies = self._claims.settle({key: self._requests[key].judge for key in ended}, replies)
        self._record(replies)

    def _record(self, replies: Mapping[str, Reply]) -> None:
        if replies:
            self._answers.replies.update(replies)
            self._settings.progress(len(self._answers.replies), len(self._requests))
