"""`judges review`"""

import sys
import threading
import webbrowser
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from adjudication.sampling import DEFAULT_SEED
from judges.errors import InputError
from judges.loops import step
from judges.store import find_store, open_store
from judges_app.cli.groups import options_in, with_groups
from judges_app.cli.reading import Reading
from judges_app.render import terminal
from judges_app.review.site import Site, free_port, public_url

if TYPE_CHECKING:
    from judges_app.cli.opening import Opening
    from judges_app.review.state import ServerState

_serving, _queue = options_in("Serving"), options_in("The queue")


@dataclass(frozen=True)
class Serving:
    port: Annotated[
        int | None,
        _serving("--port", "By default the first free one from 8501.", metavar="N", min=0, max=65535),
    ] = None
    address: Annotated[
        str | None,
        _serving("--address", "Where to listen. Beyond 127.0.0.1, raters sign in.", metavar="IP"),
    ] = None
    url: Annotated[
        str | None, _serving("--url", "Where raters reach it through a proxy. They sign in.", metavar="URL")
    ] = None
    no_sign_in: Annotated[
        bool, _serving("--no-sign-in", "Open the pages to whoever reaches this port, even if raters were invited.")
    ] = False
    no_browser: Annotated[bool, _serving("--no-browser", "Do not open a browser.")] = False

    def site(self) -> Site:
        """Once sign-in is on, what is not given is as it was, so that the raters' links keep working."""
        last = (None if self.no_sign_in else _signed_in_site()) or Site(port=0)
        url = last.public_url if self.url is None else public_url(self.url)
        address = (self.address or "").strip() or last.address
        port = free_port(address, last.port or None if self.port is None else self.port)
        site = Site(address, port, url, sign_in=last.needs_sign_in, no_sign_in=self.no_sign_in)
        if self.no_sign_in and site.needs_sign_in:
            raise InputError(
                "pages that others can reach need sign-in.", fix="Leave out --no-sign-in, or --url and --address."
            )
        return site


@dataclass(frozen=True)
class Queueing:
    overlap: Annotated[
        float | None,
        _queue(
            "--overlap", "The share of items that two raters see; by default as last time, or 0.2.", metavar="SHARE"
        ),
    ] = None
    gap_first: Annotated[bool, _queue("--gap-first", "With two runs, serve the pairs that decide their gap first.")] = (
        False
    )
    seed: Annotated[int, _queue("--seed", "For a sample that is not drawn yet.", metavar="N")] = DEFAULT_SEED
    hold: Annotated[
        float,
        _queue("--hold", "When an abandoned item returns.", metavar="MINUTES", min=0.01, max=10_000),
    ] = 10


@with_groups
def command(
    serving: Serving,
    queueing: Queueing,
    reading: Reading,
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="RUN", help="Files or folders; by default those last opened.", show_default=False),
    ] = None,
) -> None:
    """Open the review queue in a browser, with the pages for disputes, results and comparing."""
    from judges_app.review.announcement import review_page
    from judges_app.review.server import serve

    site = serving.site()
    opening = _opening(paths or [], reading, queueing)
    with step("Reading the runs and ordering their items"):
        state = _state(site, opening, queueing) if opening else None
    page = review_page(site, state, reopened=not paths, overlap=opening.overlap if opening else None)

    def announce() -> None:
        terminal.draw(page)
        sys.stdout.flush()
        if state and sys.stdout.isatty() and site.is_local and not serving.no_browser:
            # Some browsers keep their caller waiting until they close.
            threading.Thread(target=webbrowser.open, args=[state.access.starter_link], daemon=True).start()

    with suppress(KeyboardInterrupt):
        serve(site, state, announce)
    terminal.tell("Stopped. Every label is saved; judges review carries on from here." if state else "Stopped.")


def _opening(paths: list[Path], reading: Reading, queueing: Queueing) -> "Opening | None":
    """What is given now outranks what is remembered."""
    from judges_app.cli.opening import Opening

    opening = Opening(paths=paths, reading=reading, overlap=_last_overlap(paths)) if paths else _remembered()
    if opening is None:
        return None
    return Opening(
        paths=opening.paths,
        reading=_reading(opening.reading, reading),
        overlap=opening.overlap if queueing.overlap is None else queueing.overlap,
        gap_first=opening.gap_first or queueing.gap_first,
    )


def _reading(remembered: Reading, given: Reading) -> Reading:
    """Choosing another axis leaves the runs to be read as they were."""
    if replace(given, axis=None) != Reading():
        return given
    return replace(remembered, axis=given.axis or remembered.axis)


def _last_overlap(paths: list[Path]) -> float:
    from adjudication.queue import DEFAULT_OVERLAP
    from judges_app.cli.opening import last_overlap

    overlap = None
    if store := find_store():
        with store:
            overlap = last_overlap(store, paths)
    return DEFAULT_OVERLAP if overlap is None else overlap


def _signed_in_site() -> Site | None:
    from judges_app.cli.opening import signed_in_site

    store = find_store()
    if store is None:
        return None
    with store:
        return signed_in_site(store)


def _remembered() -> "Opening | None":
    from judges_app.cli.opening import last_opening

    store = find_store()
    if store is None:
        return None
    with store:
        opening = last_opening(store)
    for path in opening.paths if opening else ():
        if not (path.exists() or Path(str(path).partition("#")[0]).exists()):
            raise InputError(
                "was reviewed last, but is not there any more.",
                file=path,
                fix="Name the runs where they are now, and their labels will be found: judges review RUN...",
            )
    return opening


def _state(site: Site, opening: "Opening", queueing: Queueing) -> "ServerState":
    from adjudication.queue import Queue
    from judges_app.cli.opening import remember, review_id
    from judges_app.review.access import Access
    from judges_app.review.state import ServerState

    runs = opening.reading.load_each(opening.paths)
    store = open_store()
    hold = timedelta(minutes=queueing.hold)
    queue = Queue(store, runs, overlap=opening.overlap, seed=queueing.seed, gap_first=opening.gap_first, hold=hold)
    remember(store, opening, site)
    return ServerState(store, queue, runs, Access(site, store, review_id(store)))
