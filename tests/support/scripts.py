"""What the scripted model server receives, and what it can be told to do."""

import json
import re
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.help_desk import by_rubric

DROP = object()
"""Closes the connection without a response."""


@dataclass
class Call:
    provider: str
    body: dict
    at: float = 0.0
    headers: dict = field(default_factory=dict)
    path: str = ""

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def schema(self):
        holder = self.body.get("response_format", {}).get("json_schema") or self.body.get("output_config", {})
        return holder.get("format", holder).get("schema")

    @property
    def texts(self):
        """The question, reference and answer: fenced as in the shipped prompts, or on labelled lines."""
        item = self.user.rpartition("The examples end here.")[2]
        if len(fenced := re.findall(r"^(`{3,})\n(.*?)\n\1$", item, re.DOTALL | re.MULTILINE)) == 3:
            return [text for _, text in fenced]
        found = [re.search(rf"{label}: ?(.*)", item) for label in ("Question", "Reference", "Answer")]
        return [match[1] if match else "" for match in found]

    @property
    def answer(self):
        return self.texts[2]


@dataclass
class Say:
    text: str
    finish: str | None = None
    model: str | None = None
    tokens: tuple = (100, 10)
    delay: float = 0.0
    hidden: int = 0
    """Tokens of thinking that only the total counts, as at Gemini."""
    trickle: bool = False
    """Sends white space during the delay, as OpenRouter does to keep a connection open."""
    tier: str | None = None

    def body(self, call):
        sent, received = self.tokens
        common = {"id": "reply-1", "model": self.model or call.body["model"]}
        if call.provider == "anthropic":
            return common | {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "text", "text": self.text}],
                "stop_reason": self.finish or "end_turn",
                "usage": {"input_tokens": sent, "output_tokens": received},
            }
        message = {"role": "assistant", "content": self.text}
        return common | {
            "object": "chat.completion",
            "created": 0,
            "service_tier": self.tier,
            "choices": [{"index": 0, "message": message, "finish_reason": self.finish or "stop"}],
            "usage": {
                "prompt_tokens": sent,
                "completion_tokens": received,
                "total_tokens": sent + received + self.hidden,
            },
        }


@dataclass
class Fail:
    """An error response; with `raw`, any response at all."""

    status: int
    message: str = "Something went wrong."
    code: str | None = None
    headers: dict = field(default_factory=dict)
    raw: str | None = None

    def body(self):
        return {"type": "error", "error": {"type": "api_error", "message": self.message, "code": self.code}}

    def response(self):
        text = json.dumps(self.body()) if self.raw is None else self.raw
        return web.Response(text=text, status=self.status, headers=self.headers, content_type="application/json")


def by_containment(call):
    """A stand-in for a judge: passes an answer that holds a reference, in the form that the prompt asks for."""
    if call.schema and ("grade" in call.schema["required"] or '"fail"' in json.dumps(call.schema)):
        return by_rubric(call)
    _, references, answer = call.texts
    held = (re.search(re.escape(text), answer, re.IGNORECASE) for text in references.split(" OR ") if text)
    found = next(filter(None, held), None)
    keys = call.schema["required"] if call.schema else []
    if "excerpt" in keys or '"excerpt"' in "".join(message["content"] for message in call.body["messages"]):
        reason = "It holds the reference." if found else "It lacks the reference."
        return json.dumps(
            {"excerpt": found[0] if found else "", "reason": reason, "verdict": "correct" if found else "wrong"}
        )
    if "correctness" in keys:
        return json.dumps({**dict.fromkeys(keys, 4), "reason": "Compared.", "correctness": 5 if found else 1})
    return "yes" if found else "no"
