"""Personal links, with which raters sign in. Importing this module loads SQLModel."""

import hashlib
import secrets
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field
from sqlmodel import Session, col, select

from adjudication.storage import known_name, release
from judges.errors import InputError
from judges.result import Result
from judges.store.database import Store, insert_new
from judges.store.tables.review import StoredInvite
from judges.wording import listing, quoted

Refusal = Literal["revoked", "replaced", "unknown"]

_STANDING = select(StoredInvite).where(col(StoredInvite.revoked_at).is_(None))


class Invite(Result):
    rater: str
    lead: bool
    """A lead also sees the pages that show verdicts, systems and other raters' labels."""
    invited_at: datetime


class Revoked(Invite):
    released: int
    """The items on their screen and sheets, which went back to the queue."""


class Invites(Result):
    invites: list[Invite] = Field(default_factory=list)


def invite(store: Store, rater: str, *, lead: bool | None = None) -> str:
    """A new token, which cannot be read back later. The rater's earlier one stops working, but passes its role on."""
    rater, token = known_name(store, rater), secrets.token_hex(24)
    with store.writing(lock="invites") as session:
        earlier = _revoke(session, rater)
        lead = bool(earlier and earlier.lead) if lead is None else lead
        session.add(StoredInvite(token_hash=_hashed(token), rater=rater, lead=lead, invited_at=datetime.now(UTC)))
    return token


def revoke(store: Store, rater: str) -> Revoked:
    """Ends the rater's access, and gives the items that they hold back to the queue. Their labels stay."""
    rater = known_name(store, rater)
    with store.writing(lock="invites") as session:
        revoked = _revoke(session, rater)
    if revoked is None:
        names = listing([quoted(one.rater) for one in invites(store)], 12)
        raise InputError(
            f"{quoted(rater)} has no link.", fix=f"These have one: {names}." if names else "Nobody has one."
        )
    return Revoked(**dict(revoked), released=release(store, rater))


def invites(store: Store) -> list[Invite]:
    """Those that stand, oldest first."""
    with store.reading() as session:
        return list(map(_invite, session.exec(_STANDING.order_by(col(StoredInvite.invited_at)))))


def has_invited(store: Store) -> bool:
    """Whether anyone was ever given a link. A revoked one counts, as its holder is to be kept out."""
    with store.reading() as session:
        return session.exec(select(StoredInvite.token_hash).limit(1)).first() is not None


def refusal(store: Store, token: str) -> Refusal | None:
    """Why this token lets nobody in, or `None` if it works."""
    with store.reading() as session:
        row = session.get(StoredInvite, _hashed(token))
        if row is None:
            return "unknown"
        if row.revoked_at is None:
            return None
        return "replaced" if session.exec(_STANDING.where(StoredInvite.rater == row.rater)).first() else "revoked"


def admit(store: Store, token: str, sign_in: str | None = None) -> Invite | None:
    """Whose token this is, unless it is unknown or revoked, or this one use of it has signed out."""
    with store.reading() as session:
        row = session.get(StoredInvite, _hashed(token))
        ended = None if sign_in is None else session.get(StoredInvite, _hashed(f"{token} {sign_in}"))
    return _invite(row) if row and row.revoked_at is None and not ended else None


def sign_out(store: Store, token: str, sign_in: str) -> None:
    """Ends one use of a link, for every server of the store. It is kept as a revoked token of its own."""
    if found := admit(store, token, sign_in):
        row = {**dict(found), "token_hash": _hashed(f"{token} {sign_in}"), "revoked_at": datetime.now(UTC)}
        with store.writing() as session:
            insert_new(session, StoredInvite, [row])


def _revoke(session: Session, rater: str) -> Invite | None:
    row = session.exec(_STANDING.where(StoredInvite.rater == rater)).first()
    if row is None:
        return None
    row.revoked_at = datetime.now(UTC)
    return _invite(row)


def _invite(row: StoredInvite) -> Invite:
    return Invite(rater=row.rater, lead=row.lead, invited_at=row.invited_at)


def _hashed(token: str) -> str:
    # A token is 192 random bits, so unlike a password it needs no salt and no slow hash.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
