"""What the pages were last opened on, so that `judges review` alone carries on from there."""

import hashlib
import socket
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from pydantic import BaseModel
from sqlmodel import col, select

from adjudication.invites import has_invited
from judges.store.database import Store
from judges.store.engines import sqlite_file
from judges.store.tables.review import StoredOpening
from judges_app.cli.reading import Reading
from judges_app.review.site import Site


class Opening(BaseModel):
    """The runs' files and how to read and serve them. The runs themselves are not copied into the store."""

    paths: list[Path]
    reading: Reading
    overlap: float
    gap_first: bool = False
    url: str = ""
    """Where the pages were, for links."""
    site: Site | None = None
    machine: str = ""

    def absolute(self) -> Self:
        reference = self.reading.reference
        reading = replace(self.reading, reference=reference and reference.absolute())
        return self.model_copy(update={"paths": [path.absolute() for path in self.paths], "reading": reading})


def remember(store: Store, opening: Opening, site: Site) -> None:
    opening = opening.model_copy(update={"url": site.url, "site": site, "machine": socket.gethostname()})
    with store.writing(lock="openings") as session:
        session.add(StoredOpening(settings=opening.absolute().model_dump(mode="json"), opened_at=datetime.now(UTC)))


def last_opening(store: Store) -> Opening | None:
    return next(iter(_openings(store)), None)


def last_overlap(store: Store, paths: Sequence[Path]) -> float | None:
    """That with which any of these runs was last opened; for runs that are new or have moved, the last of all."""
    openings, named = _openings(store), {path.resolve() for path in paths}
    same_runs = [opening for opening in openings if not named.isdisjoint(path.resolve() for path in opening.paths)]
    return next((opening.overlap for opening in same_runs or openings), None)


def review_id(store: Store) -> str:
    """The same for all servers of a store that has been opened, and another for each store, or copy of its file."""
    with store.reading() as session:
        first = session.exec(select(StoredOpening.opened_at).order_by(col(StoredOpening.id)).limit(1)).one()
    file = sqlite_file(store.engine.url)
    return hashlib.sha256(f"{first.timestamp()} {file and file.resolve()}".encode(errors="replace")).hexdigest()[:12]


def signed_in_site(store: Store) -> Site | None:
    """Where the pages were last served, if sign-in was on then or anyone has been invited."""
    site = _last_site(_openings(store))
    return replace(site, sign_in=True) if site.needs_sign_in or has_invited(store) else None


def _last_site(openings: list[Opening]) -> Site:
    """Other machines get the URL, but not where to listen."""
    own = next((opening for opening in openings if opening.machine == socket.gethostname()), None)
    if own and own.site:
        return own.site
    if not openings:
        return Site(port=0)
    last = openings[0]
    # Version 0.1.0 kept only the URL.
    site = last.site or Site(public_url=last.url if Site(urlsplit(last.url).hostname or "").needs_sign_in else None)
    return Site(port=0, public_url=site.public_url, sign_in=site.needs_sign_in)


def _openings(store: Store) -> list[Opening]:
    """The latest first."""
    with store.reading() as session:
        rows = session.exec(select(StoredOpening).order_by(col(StoredOpening.id).desc()))
        return [Opening.model_validate(row.settings) for row in rows]
