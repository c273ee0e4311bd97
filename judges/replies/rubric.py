"""Reads the reply of a judge that grades one axis by its rubric. Like a parser, it never changes."""

from typing import Any

from judges.replies.format import ReplyFormat
from judges.replies.parser_1 import member, place_of, reason_in
from judges.replies.reply import Parsed
from judges.runs import Item, passes
from judges.text import Matcher

_PASSES = {"pass": True, "correct": True, "fail": False, "wrong": False}


def read_rubric(found: dict[str, Any], form: ReplyFormat, item: Item, matcher: Matcher) -> Parsed:
    """A fault may be something left out, so a fail needs no quote. But one that it gives must be in the answer."""
    score = _score(found, form)
    if score is None:
        return Parsed("unparsed")
    quote = member(found, "excerpt")
    quote = str(quote).strip() if isinstance(quote, str | int | float) else ""
    span = place_of(quote, item.text, matcher) if quote else None
    is_pass = passes(round(1 - score if form.better == "lower" else score, 12))
    if quote and span is None and not is_pass:
        return Parsed("unsupported", reason=reason_in(found))
    return Parsed(score=score, reason=reason_in(found), excerpt=span)


def _score(found: dict[str, Any], form: ReplyFormat) -> float | None:
    if form.scale is None:
        is_pass = _PASSES.get(str(member(found, "verdict")).strip().casefold())
        return None if is_pass is None else float(is_pass == (form.better == "higher"))
    low, high = form.scale
    grade = member(found, "grade")
    try:
        return (
            None if isinstance(grade, bool) or not low <= float(grade) <= high else (float(grade) - low) / (high - low)
        )
    except (TypeError, ValueError, OverflowError):
        return None
