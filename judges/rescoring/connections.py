"""How calls are made: the settings, the retries, and the providers that one rescoring talks to."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any, TypeVar

from judges.providers import CallError, Dialect, Provider, Request, connect, find_dialect
from judges.rescoring.budget import Budget

FIRST_WAIT = 0.5
_SLOWEST_BACKOFF = 60.0
_WAIT_WORTH_TELLING = 10.0

_T = TypeVar("_T")


@dataclass(frozen=True)
class Settings:
    """Nothing here can change a verdict, so none of it is hashed."""

    concurrency: int = 8
    """Calls at a time at each server."""
    retries: int = 4
    """Further tries after a 429, a 5xx or a lost connection."""
    timeout: float = 300
    """Seconds to wait for one reply."""
    budget: Budget = field(default_factory=Budget)
    batch: bool = False
    """Use the provider's batch service."""
    adopt: Collection[str] = ()
    """After an unclear submission: the ids of the candidate batches that are ours, or `none`."""
    progress: Callable[[int, int], None] = lambda done, total: None
    """Is told how many calls are done, of how many."""
    notify: Callable[[str], None] = lambda message: None
    """Is told what someone who waits should know, such as a batch's id."""


class Backoff:
    """Shared by all calls to one endpoint, so that when one is told to wait, all do."""

    def __init__(self, dialect: Dialect, settings: Settings) -> None:
        self._dialect = dialect
        self._settings = settings
        self._resume_at = 0.0
        self._successes = 0

    async def resumed(self) -> None:
        while (pause := self._resume_at - time.monotonic()) > 0:
            await asyncio.sleep(pause)

    async def run(self, call: Callable[[], Awaitable[_T]]) -> _T:
        failures = 0
        while True:
            await self.resumed()
            successes = self._successes
            try:
                result = await call()
            except CallError as error:
                await self.wait_after(error, failures)
                # A rate limit that lets other calls through is no sign that this one will never be served.
                others_got_through = error.is_rate_limit and self._successes > successes
                if failures == 0 or not others_got_through:
                    failures += 1
            else:
                self._successes += 1
                return result

    async def wait_after(self, error: CallError, failures: int) -> None:
        """Waits until the call may be tried again, or raises the error if it may not."""
        if not error.is_transient or failures >= self._settings.retries:
            raise error
        if error.retry_after is None:
            await asyncio.sleep(min(FIRST_WAIT * 2 ** min(failures, 10), _SLOWEST_BACKOFF) * random.uniform(0.5, 1))
        elif error.retry_after > self._dialect.longest_wait:
            longest = self._dialect.longest_wait
            wait = (
                f"Retry-After asks for a wait of {error.retry_after:,.0f} s; the longest allowed is {longest:,.0f} s."
            )
            raise CallError(f"{error} ({wait})", status=error.status, retry_after=error.retry_after)
        else:
            if error.retry_after >= _WAIT_WORTH_TELLING and self._resume_at <= time.monotonic():
                self._settings.notify(f"Waiting {error.retry_after:,.0f} s, as {self._dialect.name} asks.")
            self._resume_at = max(self._resume_at, time.monotonic() + error.retry_after)
            await asyncio.sleep(error.retry_after)


@dataclass(frozen=True)
class Connection:
    dialect: Dialect
    provider: Provider
    backoff: Backoff


Connections = dict[str, Connection]
"""By the provider's name."""


def with_connections(
    requests: Iterable[Request], settings: Settings, use: Callable[[Connections], Awaitable[_T]]
) -> _T:
    """Opens the providers of the requests, and waits for `use` to finish with them."""

    async def connected() -> _T:
        async with AsyncExitStack() as stack:
            connections = {}
            for name in {request.provider for request in requests}:
                dialect = find_dialect(name)
                provider = connect(dialect, settings.timeout)
                stack.push_async_callback(provider.close)
                connections[name] = Connection(dialect, provider, Backoff(dialect, settings))
            return await use(connections)

    if not _in_event_loop():
        return asyncio.run(connected())
    # A notebook already runs a loop in this thread, and loops do not nest.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, connected()).result()


async def side_by_side(jobs: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Runs the jobs at once. The first to fail cancels the others, and its error is raised as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            for job in jobs:
                group.create_task(job)
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
