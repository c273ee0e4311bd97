"""Turns a reply into a verdict, and a verdict back into the replies that it came from."""

from collections.abc import Callable

from judges.replies import parser_1, parser_2
from judges.replies.format import ReplyFormat
from judges.replies.reply import Parsed, Reply
from judges.runs import Item, Usage, Verdict
from judges.text import MATCHERS, Matcher

PARSERS: dict[int, Callable[[Reply, ReplyFormat, Item, Matcher], Parsed]] = {1: parser_1.parse, 2: parser_2.parse}
"""A judge's stored version chooses its parser."""

PARSER_VERSION = max(PARSERS)
"""What a newly frozen judge gets."""


def read_reply(reply: Reply, form: ReplyFormat, item: Item, judge: str, parser: int, matcher: int) -> Verdict:
    if reply.error is not None:
        return Verdict(judge=judge, status="error", reason=reply.error)
    reading = PARSERS[parser](reply, form, item, MATCHERS[matcher])
    counted = reply.input_tokens is not None or reply.output_tokens is not None
    return Verdict(
        judge=judge,
        status=reading.status,
        score=reading.score,
        axes=reading.axes,
        excerpt=reading.excerpt,
        reason=reading.reason,
        reply=reply.text,
        finish_reason=reply.finish_reason,
        model=reply.model,
        usage=Usage(input_tokens=reply.input_tokens or 0, output_tokens=reply.output_tokens or 0) if counted else None,
    )


def failure_in(reply: Reply) -> str | None:
    """Why this is no complete reply, whichever parser would read it. It is then neither scored nor kept."""
    if reply.error is not None:
        return reply.error or "No reply came."
    if parser_2.broke_off(reply.finish_reason):
        return f"The reply broke off: {reply.finish_reason}."
    return None if reply.finish_reason or reply.text.strip() else "The reply is empty, and gives no finish reason."


def replies_of(verdict: Verdict) -> list[Reply]:
    """One for each call behind the verdict, in the order of the judge's requests."""
    if verdict.votes:
        return [reply for vote in verdict.votes for reply in replies_of(vote)]
    if verdict.reply is None:
        return [Reply(error=verdict.reason or "")] if verdict.status == "error" else []
    sent, received = (verdict.usage.input_tokens, verdict.usage.output_tokens) if verdict.usage else (None, None)
    return [Reply(verdict.reply, verdict.finish_reason, verdict.model, input_tokens=sent, output_tokens=received)]
