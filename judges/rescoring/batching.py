"""Asks through the providers' batch services, and waits for the results."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from judges.advice import Step
from judges.providers import CallError, ProviderError, RemoteBatch, Request
from judges.providers.cut_prompts import fault_in
from judges.providers.provider import QueueFullError
from judges.replies import Reply, failure_in
from judges.rescoring.asking import WAITING, Answers, BilledCall
from judges.rescoring.budget import OVER_BUDGET
from judges.rescoring.cache import Claims
from judges.rescoring.connections import Connections, Settings, side_by_side, with_connections
from judges.rescoring.submitting import BatchRecords, Submitter, held_by_batches, split
from judges.store.tables.rescoring import Batch
from judges.wording import count, listing

FIRST_POLL = 0.5
_SLOWEST_POLL = 60.0

_Requests = dict[str, Request]


def ask_in_batches(requests: Mapping[str, Request], settings: Settings, claims: Claims, answers: Answers) -> None:
    """Adds what comes of the requests to `answers`."""

    async def run(connections: Connections) -> None:
        await _Batching(requests, settings, claims, answers, connections).run()

    try:
        with_connections(requests.values(), settings, run)
    except CallError as error:
        raise ProviderError(
            f"the batch service failed. {error}",
            fix="Run the same command again: nothing is submitted twice. "
            "If the server has no batch service, drop --batch.",
        ) from error


def collect_left_batches(requests: Mapping[str, Request], settings: Settings, claims: Claims, answers: Answers) -> None:
    """Before direct calls: adds to `answers` what stopped commands' batches hold, and raises if one has not ended."""
    if not (held := held_by_batches(claims.store, requests)):
        return

    async def run(connections: Connections) -> None:
        await _Batching(held, settings, claims, answers, connections).collect_left()

    try:
        with_connections(held.values(), settings, run)
    except CallError as error:
        raise ProviderError(
            f"an earlier batch holds {count(len(held), 'request')} of these, and could not be collected. {error}",
            fix="Run the same command again.",
        ) from error
    # Rows that failed or expired are left for the direct calls.
    answers.replies = {key: reply for key, reply in answers.replies.items() if reply.error is None}


class _Batching:
    """Works in rounds. Each submits what the budget and the accounts' queues allow, and waits for all of it."""

    def __init__(
        self,
        requests: Mapping[str, Request],
        settings: Settings,
        claims: Claims,
        answers: Answers,
        connections: Connections,
    ) -> None:
        self._requests = requests
        self._settings = settings
        self._budget = settings.budget
        self._claims = claims
        self._answers = answers
        self._connections = connections
        self._tell_once = cache(settings.notify)
        self._under_way: dict[str, int] = {}
        self._most: dict[str, int] = {}
        """By judge, the most requests in a round, once the account's queue has refused more."""

    async def run(self) -> None:
        pause = FIRST_POLL
        while pending := self._pending():
            stored, ours = self._claims.take(pending)
            self._answers.replies.update(stored)
            if ours:
                await self._round({key: pending[key] for key in ours})
                self._claims.release(pending)
            elif not stored:
                pause = await self._wait_for_another_command(pause)

    async def collect_left(self) -> None:
        """Submits nothing. A command that is still waiting for its batch is left to collect it."""
        pause, pending = FIRST_POLL, dict(self._requests)
        while pending:
            stored, ours = self._claims.take(pending)
            self._answers.replies.update(stored)
            requests = {key: pending[key] for key in ours}
            await self._collect_ended(await self._resumed(requests))
            self._claims.release(requests)
            pending = {key: each for key, each in pending.items() if key not in stored and key not in requests}
            if pending:
                pause = await self._wait_for_another_command(pause)

    async def _wait_for_another_command(self, last_pause: float) -> float:
        """Waits a little longer than the last time, and says how long."""
        self._tell_once(WAITING)
        pause = min(last_pause * 1.5, _SLOWEST_POLL)
        await asyncio.sleep(pause)
        return pause

    async def _collect_ended(self, batches: list[tuple[Batch, Request]]) -> None:
        running = []
        for batch, first in batches:
            if await self._has_ended(batch, first):
                self._settings.notify(f"Collecting batch {batch.remote_id}, which an earlier command submitted.")
                await self._collect(batch, first)
            else:
                running.append(batch)
        if running:
            held = {key for batch in running for key in batch.keys if key in self._requests}
            raise ProviderError(
                f"{count(len(held), 'request')} of this command would be paid for twice, because an earlier command "
                f"put them in a batch that has not ended ({listing([batch.remote_id or '' for batch in running])}).",
                fix=Step.add("Cancel it at the provider and run this again, or, to wait for it", "--batch"),
            )

    async def _state(self, batch: Batch, first: Request) -> RemoteBatch:
        connection = self._connections[first.provider]
        return await connection.backoff.run(lambda: connection.provider.batch(batch.remote_id or ""))

    async def _has_ended(self, batch: Batch, first: Request) -> bool:
        try:
            return (await self._state(batch, first)).ended
        except CallError as error:
            if error.status != 404:
                raise
            return True

    async def _resumed(self, requests: _Requests) -> list[tuple[Batch, Request]]:
        """The batches that earlier commands left, each with one of its requests."""
        batches: dict[str, tuple[Batch, Request]] = {}
        for own in _by_judge(requests):
            first = next(iter(own.values()))
            batches |= {batch.id: (batch, first) for batch in await self._submitter(first).resume(own)}
        return list(batches.values())

    def _pending(self) -> _Requests:
        done, stops = self._answers.replies, self._answers.stops
        return {key: each for key, each in self._requests.items() if key not in done and each.judge not in stops}

    async def _round(self, requests: _Requests) -> None:
        batches = await self._resumed(requests)
        for batch, _ in batches:
            self._settings.notify(f"Resuming batch {batch.remote_id}.")
        covered = {key for batch, _ in batches for key in batch.keys}
        admitted = self._admitted(requests, covered)
        if not admitted and not batches:
            self._answers.stops |= {request.judge: OVER_BUDGET for request in self._pending().values()}
        for own in _by_judge(admitted):
            first = next(iter(own.values()))
            for part in split(own, self._connections[first.provider].dialect):
                if sent := await self._submit(part, first):
                    batches.append((sent, first))
        await side_by_side(self._collect(*batch) for batch in batches)

    def _admitted(self, requests: _Requests, covered: set[str]) -> _Requests:
        """In the items' order, so that a panel's members all get as far."""
        budget, room = self._budget, dict(self._most)
        admitted: _Requests = {}
        under_way = [request for key, request in requests.items() if key in covered]
        set_aside = sum(budget.ceiling(request, batch=True) for request in under_way)
        for key, request in requests.items():
            if key in covered or room.get(request.judge) == 0:
                continue
            if budget.limit is not None and not budget.affords(set_aside + budget.worst_cost(request, batch=True)):
                advice = next(filter(None, map(budget.cap_advice, admitted.values())), None)
                if advice:
                    self._tell_once(advice)
                break
            set_aside += budget.ceiling(request, batch=True)
            admitted[key] = request
            if request.judge in room:
                room[request.judge] -= 1
        return admitted

    def _submitter(self, request: Request) -> Submitter:
        connection = self._connections[request.provider]
        records = BatchRecords(self._claims.store, request.judge, connection.dialect.endpoint())
        return Submitter(connection, records, self._settings)

    async def _submit(self, part: _Requests, first: Request) -> Batch | None:
        try:
            batch = await self._submitter(first).submit(part)
        except QueueFullError as error:
            self._shrink(first, len(part), str(error))
            return None
        if batch:
            self._settings.notify(f"Submitted batch {batch.remote_id} of {count(len(part), 'request')}.")
            self._tell_once("A batch may take a day. You can stop, and run the same command later.")
        return batch

    def _shrink(self, request: Request, size: int, said: str) -> None:
        """The limit is on all that is in the queue, so the smaller batches go one after another."""
        if size == 1:
            self._answers.stops[request.judge] = f"the account's queue has no room for one request. {said}".rstrip(".")
            return
        self._most[request.judge] = most = min((size + 1) // 2, self._most.get(request.judge, size))
        self._settings.notify(f"The account's token limit refused {size:,} requests. Trying {most:,} at a time.")

    async def _collect(self, batch: Batch, first: Request) -> None:
        replies: dict[str, Reply] = {}
        try:
            replies = await self._results(batch, first)
        except QueueFullError as error:
            self._shrink(first, len(batch.keys), str(error))
        except CallError as error:
            if error.status != 404:
                raise
            replies = dict.fromkeys(batch.keys, Reply(error=f"The provider no longer has the batch. {error}"))
        sound = {key: self._checked(key, reply) for key, reply in replies.items()}
        # An earlier command may have put more in the batch than this one needs. All of it is paid for, and is kept.
        kept = self._claims.settle(dict.fromkeys(replies, batch.judge), sound)
        self._submitter(first).records.close(batch)
        self._under_way.pop(batch.id, None)
        for key in replies.keys() & self._requests.keys():
            self._answers.replies[key] = kept[key]
            self._answers.sent.add(key)
            if replies[key].is_billed:
                self._budget.charge(self._requests[key], replies[key], batch=True)
                self._answers.billed.append(BilledCall(self._requests[key], replies[key], in_batch=True))

    def _checked(self, key: str, reply: Reply) -> Reply:
        fault = fault_in(self._requests[key], reply) if key in self._requests else failure_in(reply)
        return Reply(error=fault) if fault else reply

    async def _results(self, batch: Batch, first: Request) -> dict[str, Reply]:
        connection, remote_id, pause = self._connections[first.provider], batch.remote_id or "", FIRST_POLL
        remote = await self._state(batch, first)
        while not remote.ended:
            self._report(batch, remote.done)
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _SLOWEST_POLL)
            remote = await self._state(batch, first)
        if remote.too_large:
            raise QueueFullError(remote.why_missing)
        self._report(batch, len(batch.keys))
        results = await connection.backoff.run(lambda: connection.provider.batch_replies(remote_id))
        return {key: results.get(key, Reply(error=remote.why_missing)) for key in batch.keys}

    def _report(self, batch: Batch, done: int) -> None:
        self._under_way[batch.id] = done
        done = len(self._answers.replies.keys() & self._requests.keys()) + sum(self._under_way.values())
        self._settings.progress(min(done, len(self._requests)), len(self._requests))


def _by_judge(requests: _Requests) -> list[_Requests]:
    """A batch holds one model, so each member of a panel gets its own."""
    groups: dict[tuple[str, str], _Requests] = defaultdict(dict)
    for key, request in requests.items():
        groups[request.judge, request.provider][key] = request
    return list(groups.values())
