"""Version 1 of the parser. Frozen judges rest on it, faults included, so it never changes."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from judges.replies.format import EXCERPT_SCORES, ReplyFormat
from judges.replies.reply import Parsed, Reply, encodable
from judges.replies.words import find_choice
from judges.runs import Item
from judges.text import Matcher, Span

_CUT_SHORT = frozenset({"length", "max_tokens", "model_context_window_exceeded"})
_REFUSED = frozenset({"content_filter", "refusal", "schema_enforcement_failed"})

_THOUGHT_OPENS = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
_THOUGHT_CLOSES = re.compile(r"</think(?:ing)?>", re.IGNORECASE)


_UNPARSED = Parsed("unparsed")
_OPENING = re.compile(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)

# Each false start may read to the end of the reply.
_MOST_FALSE_STARTS = 100


def parse(reply: Reply, form: ReplyFormat, item: Item, matcher: Matcher) -> Parsed:
    if reply.finish_reason in _REFUSED:
        return Parsed("refused")
    if form.format == "contains-yes" and reply.text.strip():
        # LongMemEval's own rule, faults included: "eyes" passes, and so does a reply that was cut short.
        return Parsed(score=float("yes" in reply.text.lower()))
    if reply.finish_reason in _CUT_SHORT:
        return Parsed("truncated")
    text = _after_thought(reply.text)
    match form.format:
        case "word":
            return _word(text, form)
        case "json":
            return _field(last_object_with(text, form.field), form.field, form.choices)
        case "excerpt":
            return _excerpt(text, item, matcher)
        case "axes" if form.scale:
            return _axes(text, form.axes, *form.scale)
    return _UNPARSED


def _after_thought(text: str) -> str:
    """Some servers leave a model's thinking in the reply, with or without its opening tag."""
    thought, *rest = _THOUGHT_CLOSES.split(text)
    if _THOUGHT_OPENS.match(thought):
        return rest[-1] if rest else ""
    # In a reply that opens as JSON, the tag is quoted from the answer.
    return rest[-1] if rest and not text.lstrip().startswith(("{", "```")) else text


def _word(text: str, form: ReplyFormat) -> Parsed:
    choice = find_choice(text, tuple(form.choices), form.marker)
    if choice is None:
        return _UNPARSED
    return Parsed(score=form.choices[choice], reason=text.strip() if len(text.split()) > 3 else None)


def _field(found: dict[str, Any] | None, field: str, choices: Mapping[str, float]) -> Parsed:
    value = member(found, field)
    if value is None or isinstance(value, dict | list):
        return _UNPARSED
    word = value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
    score = {choice.strip().casefold(): score for choice, score in choices.items()}.get(word.strip().casefold())
    return _UNPARSED if score is None else Parsed(score=score, reason=reason_in(found))


def _excerpt(text: str, item: Item, matcher: Matcher) -> Parsed:
    found = last_object_with(text, "verdict")
    reading = _field(found, "verdict", EXCERPT_SCORES)
    if reading.score is None:
        return reading
    quote = member(found, "excerpt")
    span = place_of(str(quote), item.text, matcher) if isinstance(quote, str | int | float) else None
    # A verdict that the reference is not in the answer has nothing to quote.
    needs_no_excerpt = reading.score == (1 if item.forbids_reference else 0)
    if span is None and not needs_no_excerpt:
        return Parsed("unsupported", reason=reading.reason)
    return Parsed(score=reading.score, reason=reading.reason, excerpt=span)


def place_of(quote: str, answer: str, matcher: Matcher) -> Span | None:
    if span := matcher.find_excerpt(answer, quote):
        return span
    # A longer quote may break off inside a word. Half a number, or "red" in "hundred", is something else.
    quote = quote.strip()
    found = re.search(rf"(?<!\w){re.escape(quote)}(?![.,]?\d)", answer) if " " in quote and quote in answer else None
    return found.span() if found else None


def _axes(text: str, axes: tuple[str, ...], low: float, high: float) -> Parsed:
    for prefix in ("", "axes.", "scores."):
        found = last_object_with(text, prefix + axes[0])
        grades = {axis: _grade(member(found, prefix + axis)) for axis in axes}
        if all(low <= grade <= high for grade in grades.values()):
            mean = math.fsum((grade - low) / (high - low) for grade in grades.values()) / len(axes)
            return Parsed(score=mean, reason=reason_in(found), axes=grades)
    return _UNPARSED


def _grade(value: Any) -> float:
    """NaN, which is on no scale, for all that is not a number."""
    value = member(value, "score") if isinstance(value, dict) else value
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def reason_in(found: dict[str, Any] | None) -> str | None:
    reasons = (member(found, name) for name in ("reason", "reasoning", "explanation"))
    return next((encodable(reason) for reason in reasons if isinstance(reason, str) and reason), None)


def last_object_with(text: str, field: str) -> dict[str, Any] | None:
    """The last one, since an earlier one may be a draft or a quote. Objects inside others do not count."""
    found, position, false_starts = None, 0, 0
    while opening := _OPENING.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError) as error:
            false_starts += 1
            if false_starts > _MOST_FALSE_STARTS:
                return None
            position = max(opening.end(), getattr(error, "pos", len(text)))
            if f'"{field.casefold()}"' in text[opening.start() : position].casefold():
                found = None
        else:
            found = value if member(value, field) is not None else found
    return found


def member(value: Any, path: str) -> Any:
    """The value under a key in any letter case, or at a dotted path."""
    if not isinstance(value, dict):
        return None
    folded = {key.strip().casefold(): inner for key, inner in value.items()}
    first, dot, rest = path.casefold().partition(".")
    return folded.get(path.casefold(), member(folded.get(first), rest) if dot else None)
