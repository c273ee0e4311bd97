"""Submits requests to a batch service exactly once, though neither provider takes an idempotency key."""

import asyncio
import json
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import aclosing
from datetime import UTC, datetime
from itertools import count

from sqlmodel import Session, col, select

from judges import wording
from judges.providers import CallError, Dialect, ProviderError, RemoteBatch, Request
from judges.rescoring.connections import Connection, Settings
from judges.store.database import Store
from judges.store.tables.rescoring import Batch

SETTLING = 5.0
"""Seconds after which a submission that the provider does not list is taken not to have arrived."""

_ALWAYS_LOOKED_AT = 50
_ROW_OVERHEAD = 200


class BatchRecords:
    """The record of one judge's batches at one endpoint, which lets a restart go on without submitting twice."""

    def __init__(self, store: Store, judge: str, endpoint: str) -> None:
        self._store = store
        self._judge = judge
        self._endpoint = endpoint

    def open_for(self, keys: Collection[str]) -> list[Batch]:
        """The batches, not yet collected, that hold any of these requests."""
        with self._store.reading() as session:
            return self._open_for(session, keys)

    def intend(self, keys: list[str]) -> Batch | None:
        """Records a batch before it is submitted. None if another process has just taken some of its requests."""
        with self._store.writing(lock="batches") as session:
            if self._open_for(session, keys):
                return None
            now = datetime.now(UTC)
            batch = Batch(id=uuid.uuid4().hex, judge=self._judge, endpoint=self._endpoint, keys=keys, created_at=now)
            session.add(batch)
            return batch

    def known_remote_ids(self, other_than: Batch) -> set[str | None]:
        with self._store.reading() as session:
            return set(session.exec(select(Batch.remote_id).where(Batch.id != other_than.id)))

    def submitted(self, batch: Batch, remote_id: str) -> None:
        with self._store.writing() as session:
            session.get_one(Batch, batch.id).remote_id = batch.remote_id = remote_id

    def close(self, batch: Batch) -> None:
        with self._store.writing() as session:
            session.get_one(Batch, batch.id).closed_at = datetime.now(UTC)

    def _open_for(self, session: Session, keys: Collection[str]) -> list[Batch]:
        query = select(Batch).where(Batch.endpoint == self._endpoint)
        wanted = set(keys)
        batches = session.exec(query.where(col(Batch.closed_at).is_(None)).order_by(col(Batch.created_at)))
        return [batch for batch in batches if not wanted.isdisjoint(batch.keys)]


def held_by_batches(store: Store, requests: Mapping[str, Request]) -> dict[str, Request]:
    """Those of the requests that are in a batch which was not yet collected."""
    with store.reading() as session:
        held = {key for keys in session.exec(select(Batch.keys).where(col(Batch.closed_at).is_(None))) for key in keys}
    return {key: request for key, request in requests.items() if key in held}


def split(requests: Mapping[str, Request], dialect: Dialect) -> Iterator[dict[str, Request]]:
    """Parts that each keep to the provider's limits on count and size."""
    part: dict[str, Request] = {}
    size = 0
    for key, request in requests.items():
        row = len(json.dumps(dialect.body(request))) + _ROW_OVERHEAD
        if part and (len(part) == dialect.batch_requests or size + row > dialect.batch_bytes):
            yield part
            part, size = {}, 0
        part[key] = request
        size += row
    if part:
        yield part


class Submitter:
    def __init__(self, connection: Connection, records: BatchRecords, settings: Settings) -> None:
        self._provider = connection.provider
        self._backoff = connection.backoff
        self.records = records
        self._settings = settings

    async def resume(self, requests: Mapping[str, Request]) -> list[Batch]:
        """The batches that earlier commands left at the provider."""
        return [batch for batch in self.records.open_for(requests) if batch.remote_id or await self._arrived(batch)]

    async def submit(self, requests: Mapping[str, Request]) -> Batch | None:
        """None if another process got there first."""
        send = await self._backoff.run(lambda: self._provider.prepare_batch(requests))
        for failures in count():
            batch = self.records.intend(list(requests))
            if batch is None:
                break
            try:
                self.records.submitted(batch, await send(batch.id))
            except ProviderError:
                self.records.close(batch)
                raise
            except CallError as error:
                if error.status is not None and error.status < 500 and error.status != 408:
                    self.records.close(batch)
                elif await self._arrived(batch):
                    return batch
                await self._backoff.wait_after(error, failures)
            else:
                return batch
        return None

    async def _arrived(self, batch: Batch) -> bool:
        """Finds out what became of a submission that got no clear answer, and records it."""
        remote = await self._find(batch)
        seconds_left = SETTLING - (datetime.now(UTC) - batch.created_at).total_seconds()
        if remote is None and seconds_left > 0:
            await asyncio.sleep(min(seconds_left, SETTLING))
            remote = await self._find(batch)
        if remote:
            self.records.submitted(batch, remote.id)
        else:
            self.records.close(batch)
        return remote is not None

    async def _find(self, batch: Batch) -> RemoteBatch | None:
        listed = await self._backoff.run(lambda: self._listed_since(batch.created_at))
        taken = self.records.known_remote_ids(other_than=batch)
        candidates = [
            remote
            for remote in listed
            if remote.ours is None and remote.size == len(batch.keys) and remote.id not in taken
        ]
        adopted = [remote for remote in candidates if remote.id in self._settings.adopt]
        if candidates and not adopted and "none" not in self._settings.adopt:
            raise _unclear(batch, candidates)
        return next((remote for remote in listed if remote.ours == batch.id or remote in adopted), None)

    async def _listed_since(self, moment: datetime) -> list[RemoteBatch]:
        """The newest batches whatever their dates, as our clock may be wrong, and all others since that moment."""
        listed: list[RemoteBatch] = []
        async with aclosing(self._provider.batches()) as batches:
            async for remote in batches:
                if len(listed) >= _ALWAYS_LOOKED_AT and remote.created_at < moment:
                    break
                listed.append(remote)
        return listed


def _unclear(batch: Batch, candidates: list[RemoteBatch]) -> ProviderError:
    lines = "".join(f"\n  {remote.id}, created {remote.created_at:%Y-%m-%d %H:%M:%S %Z}" for remote in candidates)
    return ProviderError(
        f"it is not known whether the batch of {wording.count(len(batch.keys), 'request')} that was sent at "
        f"{batch.created_at:%Y-%m-%d %H:%M:%S %Z} arrived. It may be one of these:{lines}",
        fix=f"Run the command again and name the one that it is, as in --adopt-batch {candidates[0].id}. "
        "If it is none of them, --adopt-batch none submits it anew.",
    )
