"""A psycopg connection that gives up on a silent server. Importing this module loads psycopg."""

import math
import time
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen

Outcome = TypeVar("Outcome")


class BoundedConnection(psycopg.Connection[Any]):
    """TCP's own timeouts do not do this: a proxy or a tunnel acknowledges what it can no longer pass on."""

    longest_silence = math.inf
    """In seconds. An exchange may take any time while data flows."""

    def wait(self, gen: PQGen[Outcome], *arguments: Any, **options: Any) -> Outcome:
        return super().wait(self._bounded(gen), *arguments, **options)

    def _bounded(self, exchange: PQGen[Outcome]) -> PQGen[Outcome]:
        """psycopg resumes an exchange when its socket is ready, and several times a second while it is not."""
        try:
            awaited = next(exchange)
            heard_at = time.monotonic()
            while True:
                ready = yield awaited
                if ready:
                    heard_at = time.monotonic()
                elif time.monotonic() - heard_at > self.longest_silence:
                    self.close()
                    raise psycopg.OperationalError(f"it gave no answer for {self.longest_silence:g} seconds")
                awaited = exchange.send(ready)
        except StopIteration as end:
            outcome: Outcome = end.value
            return outcome
