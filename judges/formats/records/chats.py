"""Reads a conversation in the shapes in which providers and tools record one."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from judges.files.cells import as_name, as_text, structured
from judges.runs.conversation import Message, ToolCall, last_question

_ROLES = {"human": "user", "ai": "assistant", "function": "tool"}
"""Ragas and LangChain say `human` and `ai`, and OpenAI once called a tool a function."""
_TYPES_OF_TURNS = ("human", "ai", "system", "tool")
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use", "function_call")
_THOUGHTS = ("thinking", "redacted_thinking", "reasoning")
"""A model's thinking was said to nobody, so it is no part of the conversation."""


@dataclass(frozen=True)
class Exchange:
    """A conversation, cut at its answer."""

    messages: list[Message]
    answer: str | None
    goes_on: bool = False
    """Whether the user spoke again after the answer."""


def is_chat(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_role, value))


def read_chat(value: Any) -> list[Message]:
    """The turns of a list of messages; none for any other value."""
    if not is_chat(value):
        return []
    tools: dict[str, str] = {}
    return [message for turn in value for message in _messages(turn, tools)]


def ends_with_answer(messages: Sequence[Message]) -> bool:
    """A conversation that ends with the user is still waiting for its answer."""
    return any(message.role == "assistant" for message in messages) and messages[-1].role != "user"


def cut_at_answer(messages: Sequence[Message]) -> Exchange:
    """The last assistant turn is the answer: its words, or else the tools that it called."""
    places = [place for place, message in enumerate(messages) if message.role == "assistant"]
    if not places:
        return Exchange(list(messages), None)
    before, last, after = list(messages[: places[-1]]), messages[places[-1]], messages[places[-1] + 1 :]
    goes_on = any(message.role == "user" for message in after)
    if not last.content.strip():
        return Exchange(before, last.text, goes_on)
    if last.tool_calls:
        before.append(last.model_copy(update={"content": ""}))
    return Exchange(before, last.content, goes_on)


def before_answer(messages: Sequence[Message], question: str | None, answer: str | None) -> list[Message]:
    """The turns that led to an answer which has a column of its own. They may hold it too, or lack the question."""
    exchange = cut_at_answer(messages)
    if ends_with_answer(messages) and (exchange.answer or "").strip() == (answer or "").strip():
        return exchange.messages
    asked = last_question(messages)
    is_history = asked is None or (messages[-1].role == "assistant" and not messages[-1].tool_calls)
    if question and is_history and question.strip() != (asked or "").strip():
        return [*messages, Message(role="user", content=question)]
    return list(messages)


def _role(turn: Any) -> str | None:
    if not isinstance(turn, dict):
        return None
    kind = turn.get("type")
    if isinstance(role := turn.get("role"), str):
        return _ROLES.get(role.lower(), role.lower())
    if kind in _TYPES_OF_TURNS and "content" in turn:
        return _ROLES.get(kind, str(kind))
    # In OpenAI's Responses, calls, results and thoughts stand between the messages.
    if kind in ("function_call", "reasoning"):
        return "assistant"
    return "tool" if kind == "function_call_output" else None


def _messages(turn: dict[str, Any], tools: dict[str, str]) -> Iterator[Message]:
    """One turn may give several: Anthropic puts tools' results in the user's turn. `tools` names the calls by id."""
    role = _role(turn) or ""
    if turn.get("type") == "reasoning":
        return
    if role == "tool":
        yield _result(turn, tools)
        return
    content = [turn] if turn.get("type") == "function_call" else turn.get("content")
    parts: list[Any] = content if isinstance(content, list) else [content]
    results = [part for part in parts if _kind(part).endswith("tool_result")]
    called = [part for part in parts if _kind(part) in _CALLS]
    said = [part for part in parts if part not in results and part not in called]
    listed = (
        turn.get("tool_calls") or turn.get("toolsCalled") or turn.get("tools_called") or [turn.get("function_call")]
    )
    if isinstance(listed, list):
        called += [call for call in listed if isinstance(call, dict)]
    calls = [_call(call, tools) for call in called]
    name = None if turn.get("type") == "function_call" else as_name(turn.get("name"))
    words = _text(said) or as_text(turn.get("refusal")) or ""
    # DeepEval keeps each result with its call, and a provider's own tools answer within the assistant's turn.
    results += [call for call in called if call.get("output") is not None]
    if calls and results:
        yield Message(role=role, name=name, tool_calls=calls)
        calls = []
    yield from (_result(result, tools) for result in results)
    if words or not results:
        yield Message(role=role, content=words, name=name, tool_calls=calls)


def _kind(part: Any) -> str:
    return str(part.get("type", "")) if isinstance(part, dict) else ""


def _call(call: dict[str, Any], tools: dict[str, str]) -> ToolCall:
    function = call.get("function") or call.get("custom")
    own = function if isinstance(function, dict) else call
    name = as_name(own.get("name") or function) or "tool"
    tools[str(call.get("call_id") or call.get("id"))] = name
    keys = ("arguments", "input", "args", "inputParameters", "input_parameters")
    arguments = structured(next((own[key] for key in keys if own.get(key) is not None), ""))
    return ToolCall(name=name, arguments=arguments if isinstance(arguments, str) else _json(arguments))


def _result(result: dict[str, Any], tools: dict[str, str]) -> Message:
    call = result.get("tool_call_id") or result.get("tool_use_id") or result.get("call_id")
    name = as_name(result.get("name") or result.get("function")) or (tools.get(str(call)) if call else None)
    content = result.get("content", result.get("output"))
    is_parts = isinstance(content, list) and all(isinstance(part, str) or _kind(part) for part in content)
    text = _json(content) if isinstance(content, dict | list) and not is_parts else _text(content)
    if error := result.get("is_error") or result.get("error"):
        text = f"[error] {text or _text(error)}"
    return Message(role="tool", content=text, name=name)


def _text(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    return "\n".join(filter(None, map(_part, parts)))


def _part(part: Any) -> str | None:
    """A picture or a file is named, with a digest that tells it from another."""
    kind = _kind(part)
    if kind in _THOUGHTS:
        return None
    if not kind or "text" in part or "content" in part:
        return as_text(part)
    if isinstance(words := part.get("refusal") or part.get("message"), str):
        return words
    digest = hashlib.sha256(json.dumps(part, sort_keys=True, default=str).encode()).hexdigest()
    return f"[{kind.removeprefix('input_').removesuffix('_url')} {digest[:8]}]"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
