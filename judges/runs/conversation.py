"""The turns that came before an answer, and how they are written out for a judge or a person.

Judges' hashes cover the filling of `{{messages}}` as part of their scheme, so `transcript` never changes.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pydantic import Field

from judges.runs.stored import Stored


class ToolCall(Stored):
    name: str
    arguments: str = ""
    """As JSON, where they are an object."""

    @property
    def text(self) -> str:
        return f"[calls {self.name}({self.arguments})]"


class Message(Stored):
    """One turn. The id that ties a tool's result to its call differs in every run, so the tool's name stands in."""

    role: str
    """Usually `system`, `user`, `assistant` or `tool`."""
    content: str = ""
    name: str | None = None
    """The speaker's own name, or that of the tool whose result this is."""
    tool_calls: list[ToolCall] = Field(default_factory=list)

    @property
    def speaker(self) -> str:
        role = self.role.capitalize()
        return f"{role} ({self.name})" if self.name else role

    @property
    def text(self) -> str:
        """What was said, and then the tools that were called."""
        parts = [self.content.strip(), *(call.text for call in self.tool_calls)]
        return "\n".join(filter(None, parts))


def is_plain(messages: Sequence[Message]) -> bool:
    """Whether the conversation is one question and nothing else."""
    return len(messages) == 1 and messages[0].speaker == "User"


def as_dicts(messages: Sequence[Message]) -> list[dict[str, Any]] | None:
    """The turns as a cell of a row holds them."""
    return [message.model_dump(exclude_defaults=True) for message in messages] or None


def last_question(messages: Sequence[Message]) -> str | None:
    return next((message.content for message in reversed(messages) if message.role == "user"), None)


class Turns(NamedTuple):
    """The turns on either side of the question, which people are shown apart from it."""

    earlier: list[Message]
    steps: list[Message]
    """What came between the question and the answer, such as tools' calls and results."""


def around_question(messages: Sequence[Message], question: str | None) -> Turns:
    asking = [place for place, message in enumerate(messages) if message.role == "user"]
    if not asking or messages[asking[-1]].text != (question or "").strip():
        return Turns(list(messages), [])
    return Turns(list(messages[: asking[-1]]), list(messages[asking[-1] + 1 :]))


def transcript(messages: Sequence[Message]) -> str:
    """A plain question stands as it is. In a longer conversation, each turn opens with its speaker.

    A turn's further lines are indented, so that no text can pass for the start of another turn.
    """
    if is_plain(messages):
        return messages[0].content
    turns = (f"{message.speaker}: " + "\n  ".join(message.text.splitlines()) for message in messages)
    return "\n\n".join(turns)
