"""Long loops over items, which a program may watch, and may let use every core.

Both are off unless a caller turns them on, and then only in its own thread: a library must not fork a process
that it does not own.
"""

import io
import os
import pickle
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib import import_module
from itertools import chain, pairwise
from typing import TypeVar, cast

T = TypeVar("T")
R = TypeVar("R")

_TRIAL_SECONDS = 0.02
_SHARE_SECONDS = 0.1
"""Less work than this does not repay a fork."""
_MOST_PROCESSES = 8
_MOST_PARTS = 255
"""Each has a ticket of one byte."""
_MOST_A_FORK = 30_000
"""Merely reading an object copies its page while a child lives, so a long loop has new children now and then."""


@dataclass
class Activity:
    """What is being done now, for another thread to read."""

    processes: int = 1
    title: str = ""
    done: float | None = None
    """The share that is done, where that is known."""
    waiting: list[Callable[[], object]] = field(default_factory=list)


_activity: ContextVar[Activity | None] = ContextVar("activity", default=None)


def usable_cores() -> int:
    """Only Linux forks safely, and a process that starts afresh costs more than it saves."""
    if sys.platform == "linux":
        return min(_MOST_PROCESSES, len(os.sched_getaffinity(0)))
    return 1


@contextmanager
def working(activity: Activity) -> Iterator[None]:
    token = _activity.set(activity)
    try:
        yield
    finally:
        _activity.reset(token)


@contextmanager
def step(title: str) -> Iterator[Activity]:
    activity = _activity.get() or Activity()
    before = activity.title, activity.done
    activity.title, activity.done = title, None
    try:
        yield activity
    finally:
        activity.title, activity.done = before


@contextmanager
def meanwhile(work: Callable[[], object]) -> Iterator[None]:
    """Offers other work for this process to do while a loop in the block keeps the other cores busy.

    The offer may not be taken, so it suits what is needed later and is done only once: an import, a cached function.
    """
    waiting = (_activity.get() or Activity()).waiting
    waiting.append(work)
    try:
        yield
    finally:
        with suppress(ValueError):
            waiting.remove(work)


def meanwhile_importing(*modules: str) -> AbstractContextManager[None]:
    return meanwhile(lambda: list(map(import_module, modules)))


def each(function: Callable[[T], R], items: Sequence[T], title: str) -> list[R]:
    """The function's result for each item, in order. It must change nothing, and its results must pickle."""
    results: list[R] = []
    # A loop inside this one would fork again, and hide this one's progress.
    with step(title) as activity, working(Activity()):

        def do(part: range) -> list[R]:
            activity.done = part.start / len(items)
            return list(map(function, items[part.start : part.stop]))

        started = time.thread_time()
        for item in items:
            results.append(function(item))
            if (spent := time.thread_time() - started) > _TRIAL_SECONDS:
                break
        tried, waiting = len(results), activity.waiting if len(items) <= _MOST_A_FORK else []
        while (first := len(results)) < len(items):
            left = min(len(items) - first, _MOST_A_FORK)
            size = min(left, _MOST_PARTS)
            parts = [range(a, b) for a, b in pairwise(first + left * n // size for n in range(size + 1))]
            helpers = min(activity.processes, left, int(spent / tried * left / _SHARE_SECONDS)) - 1
            results += chain.from_iterable(_shared(do, parts, helpers, waiting))
    return results


def _shared(do: Callable[[T], R], parts: Sequence[T], helpers: int, waiting: list[Callable[[], object]]) -> list[R]:
    if helpers < 1:
        return list(map(do, parts))
    with _tickets(len(parts)) as tickets, ExitStack() as stack:

        def take_parts() -> dict[int, R]:
            return {number: do(parts[number]) for number in tickets}

        awaited = [stack.enter_context(_forked(take_parts)) for _ in range(helpers)]
        while waiting:
            waiting.pop()()
        done = take_parts()
        for result in awaited:
            done |= result() or {}
    # What a child could not do is done here, where an error has its traceback.
    return [done[number] if number in done else do(part) for number, part in enumerate(parts)]


@contextmanager
def _tickets(size: int) -> Iterator[Iterator[int]]:
    """The numbers below `size`, in a pipe: each goes to whichever process is free to ask for it."""
    reader, writer = os.pipe()
    os.write(writer, bytes(range(size)))
    os.close(writer)
    try:
        yield map(ord, iter(lambda: os.read(reader, 1), b""))
    finally:
        os.close(reader)


@contextmanager
def _forked(work: Callable[[], R]) -> Iterator[Callable[[], R | None]]:
    """Starts the work in a child. Gives what waits for its result: `None` if it failed."""
    with ExitStack() as stack:
        try:
            reader, writer = (
                stack.enter_context(os.fdopen(end, mode)) for end, mode in zip(os.pipe(), ("rb", "wb"), strict=True)
            )
            with warnings.catch_warnings(action="ignore"):  # Of other threads, none of whose locks a child needs.
                child = os.fork()
        except OSError:
            yield lambda: None
            return
        if not child:
            try:
                reader.close()
                sys.stdout = sys.stderr = io.StringIO()
                pickle.dump(work(), writer, pickle.HIGHEST_PROTOCOL)
                writer.flush()
            finally:
                os._exit(0)
        writer.close()

        def result() -> R | None:
            try:
                return cast(R, pickle.load(reader))
            except (EOFError, pickle.UnpicklingError):
                return None

        try:
            yield result
        finally:
            with suppress(ProcessLookupError, ChildProcessError):  # Where SIGCHLD is ignored, it is gone already.
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
