"""Replies in the store, and the claims that keep two commands from paying for the same one."""

import json
import secrets
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime

from sqlalchemy import bindparam
from sqlmodel import Session, col, delete, select

from judges.providers import Request
from judges.providers.cut_prompts import fault_in
from judges.replies import Reply, failure_in
from judges.store import StoreError
from judges.store.database import Store, insert_new
from judges.store.presence import is_present, present
from judges.store.tables.rescoring import CachedReply, Claim

_KEYS_PER_QUERY = 900

# Built once: they run for every few replies, in the loop that makes the calls.
_REPLIES = select(CachedReply.key, CachedReply.reply).where(col(CachedReply.key).in_(bindparam("keys")))
_END_CLAIMS = delete(Claim).where(col(Claim.owner) == bindparam("owner"), col(Claim.key).in_(bindparam("keys")))


def cached_replies(store: Store, requests: Mapping[str, Request]) -> dict[str, Reply]:
    with store.reading() as session:
        stored = _stored(session, requests)
    return {key: reply for key, reply in stored.items() if not fault_in(requests[key], reply)}


class Claims:
    """One command's hold on the requests that it is sending. It lapses when the command ends, however it ends."""

    def __init__(self, store: Store, owner: int, requests: Mapping[str, Request]) -> None:
        self.store = store
        self._owner = owner
        self._requests = requests

    def take(self, keys: Collection[str]) -> tuple[dict[str, Reply], list[str]]:
        """The replies that are stored by now, and the keys that are now ours. Another command has the rest."""
        with self.store.writing(lock="replies") as session:
            held: dict[str, int] = {}
            for some in _chunks(keys):
                held.update(session.exec(select(Claim.key, Claim.owner).where(col(Claim.key).in_(some))).all())
            others = set(held.values()) - {self._owner}
            running = {owner for owner in others if is_present(session, owner)}
            for owner in others - running:
                session.exec(delete(Claim).where(col(Claim.owner) == owner))
            stored = self._sound(session, keys)
            ours = [key for key in keys if key not in stored and held.get(key) not in running]
            insert_new(session, Claim, [{"key": key, "owner": self._owner} for key in ours])
        return stored, ours

    def settle(self, judges: Mapping[str, str], replies: Mapping[str, Reply]) -> dict[str, Reply]:
        """Ends the claims on the keys of `judges`, and gives the replies that count: of two, the first stored.

        Only errors are left out, to be tried again. Asking until a reply parses would bias the score.
        """
        now = datetime.now(UTC)
        with self.store.writing(lock="replies") as session:
            first = self._sound(session, replies)
            rows = [
                {"key": key, "judge": judges[key], "reply": _as_json(reply), "received_at": now}
                for key, reply in replies.items()
                if reply.error is None
            ]
            insert_new(session, CachedReply, rows)
            for some in _chunks(judges):
                session.connection().execute(_END_CLAIMS, {"owner": self._owner, "keys": some})
        return {**replies, **first}

    def release(self, requests: Mapping[str, Request]) -> None:
        self.settle({key: request.judge for key, request in requests.items()}, {})

    def _sound(self, session: Session, keys: Collection[str]) -> dict[str, Reply]:
        """The usable stored replies. An earlier release also stored failures and cut prompts, which this deletes."""
        stored = _stored(session, keys)
        failed = {key for key, reply in stored.items() if self._is_faulty(key, reply)}
        for some in _chunks(failed):
            session.exec(delete(CachedReply).where(col(CachedReply.key).in_(some)))
        return {key: reply for key, reply in stored.items() if key not in failed}

    def _is_faulty(self, key: str, reply: Reply) -> bool:
        request = self._requests.get(key)
        return bool(fault_in(request, reply) if request else failure_in(reply))


@contextmanager
def claiming(store: Store, requests: Mapping[str, Request] | None = None) -> Iterator[Claims]:
    owner = secrets.randbits(63)
    with present(store, owner):
        try:
            yield Claims(store, owner, requests or {})
        finally:
            with suppress(StoreError), store.writing(lock="replies") as session:
                session.exec(delete(Claim).where(col(Claim.owner) == owner))


def _stored(session: Session, keys: Collection[str]) -> dict[str, Reply]:
    rows = (row for some in _chunks(keys) for row in session.connection().execute(_REPLIES, {"keys": some}))
    return {key: Reply(**json.loads(reply)) for key, reply in rows}


def _as_json(reply: Reply) -> str:
    """Earlier releases may share the store, and fail on a field that they do not know."""
    return json.dumps({name: value for name, value in asdict(reply).items() if name != "tier"})


def _chunks(keys: Collection[str]) -> Iterator[list[str]]:
    listed = list(keys)
    return (listed[start : start + _KEYS_PER_QUERY] for start in range(0, len(listed), _KEYS_PER_QUERY))
