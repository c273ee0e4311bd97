"""What came back from a model."""

from dataclasses import dataclass, field

from judges.runs import Status
from judges.text import Span


@dataclass(frozen=True, slots=True)
class Reply:
    """A raw reply, or the reason why none came."""

    text: str = ""
    finish_reason: str | None = None
    """In the provider's own words."""
    model: str | None = None
    """The model that served the call."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    error: str | None = None
    tier: str | None = field(default=None, compare=False)
    """The service tier that it is billed in, where the server says. It is not stored."""

    @property
    def is_billed(self) -> bool:
        return self.error is None or self.input_tokens is not None


@dataclass(frozen=True, slots=True)
class Parsed:
    """What a parser makes of a reply."""

    status: Status = "ok"
    score: float | None = None
    reason: str | None = None
    excerpt: Span | None = None
    axes: dict[str, float] | None = None


def encodable(text: str) -> str:
    """JSON can spell half a surrogate pair, which no file or request can hold."""
    return text.encode(errors="replace").decode()
