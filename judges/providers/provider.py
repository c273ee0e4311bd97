"""What is asked of a model, and the client that asks it."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from judges.errors import JudgesError
from judges.replies import Reply


@dataclass(frozen=True, slots=True)
class Request:
    """One call that a judge needs."""

    judge: str
    """The hash of the judge that asks; in a panel, the member's."""
    provider: str
    model: str
    system: str | None
    user: str
    parameters: Mapping[str, Any]
    repeat: int = 0
    local: "LocalModel | None" = field(default=None, compare=False, repr=False)
    """What answers it in this process, with no server, key or price. `provider` is then only a name."""

    @property
    def full_model(self) -> str:
        return f"{self.provider}/{self.model}"

    @property
    def token_cap(self) -> int | None:
        cap = self.parameters.get("max_completion_tokens", self.parameters.get("max_tokens"))
        return cap if isinstance(cap, int) and cap > 0 else None


class LocalModel(Protocol):
    def check(self) -> None:
        """Raises if it cannot run here, without loading anything."""

    def answer(self, requests: Sequence[Request]) -> list[Reply]: ...


@dataclass(frozen=True)
class RemoteBatch:
    id: str
    created_at: datetime
    size: int
    done: int = 0
    ended: bool = False
    ours: str | None = None
    """The id that we submitted it under, where the provider keeps one; empty for another program's batch."""
    why_missing: str = "The batch ended without a result for it."
    """What to say of a request that has no result."""
    too_large: bool = False
    """It was refused whole, for the account's limit on tokens in the queue."""


class Provider(Protocol):
    """Each method tries once, and raises `CallError` or `ProviderError`."""

    async def ask(self, request: Request) -> Reply: ...

    async def prepare_batch(self, requests: Mapping[str, Request]) -> Callable[[str], Awaitable[str]]:
        """Does all that is safe to do twice. What it returns takes our id, submits, and gives the remote id."""

    def batches(self) -> AsyncGenerator[RemoteBatch, None]:
        """All of the account's batches, the newest first."""

    async def batch(self, remote_id: str) -> RemoteBatch: ...

    async def batch_replies(self, remote_id: str) -> dict[str, Reply]:
        """The results of an ended batch, failed rows included, by the ids that its requests were given."""

    async def close(self) -> None: ...


class ProviderError(JudgesError):
    """No call can succeed until the user mends something: the key, the model, a parameter or the endpoint."""


class CallError(Exception):
    """One call failed, and others may yet succeed."""

    def __init__(
        self,
        message: str,
        *,
        status: int | None = None,
        retry_after: float | None = None,
        if_lasting: ProviderError | None = None,
        billed: Reply | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after
        self.if_lasting = if_lasting
        """What to tell the user if no call ever succeeds."""
        self.billed = billed
        """What came of a call that must be paid for all the same."""

    @property
    def is_rate_limit(self) -> bool:
        return self.status == 429 or (self.status == 402 and self.retry_after is not None)

    @property
    def is_transient(self) -> bool:
        return self.status is None or self.status in (408, 409) or self.status >= 500 or self.is_rate_limit


class QueueFullError(CallError):
    """A batch was refused for the account's limit on tokens in the queue. A smaller one may fit."""
