"""Version 2 of the parser, which never changes either.

It sets a model's thinking aside, mends its JSON and spells its numbers as the choices do. Version 1 reads the rest.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from judges.replies import parser_1
from judges.replies.format import ReplyFormat
from judges.replies.objects import final_object
from judges.replies.reply import Parsed, Reply
from judges.replies.words import DECORATION, find_choice
from judges.runs import Item, passes
from judges.text import Matcher

_BROKEN_OFF = re.compile(r"abort|cancel|error|insufficient|interrupt|pause_turn|time_?out", re.IGNORECASE)
_REFUSED = re.compile(r"content_filter|refusal|safety|recitation|prohibited|blocklist|sensitive|spii", re.IGNORECASE)
_CUT_SHORT = re.compile(r"length|max_(?:output_)?tokens|context_window", re.IGNORECASE)

_TAG = r"(?:\w{1,9}:)?think(?:ing)?|thought|scratchpad"
_PREAMBLE = re.compile(r"\A\s*<(?P<tag>reasoning|analysis)>")
_OPENS = re.compile(
    rf"(?i:<(?:{_TAG})>|\[THINK\])|◁think▷|<\|channel\|?>(?:analysis|commentary|thought)"
    r"|<\|(?:START_THINKING|begin_of_thought)\|>|\AThinking\.{3}\n"
    # A server may strip gpt-oss's tokens, and leave the channel's name glued to its text.
    rf"|{_PREAMBLE.pattern}|\A\s*(?:assistant)?analysis(?![a-z\s:.,;-])"
)
_CLOSES = re.compile(
    rf"(?i:</(?:{_TAG})>|\[/THINK\])|◁/think▷|<channel\|>|assistantfinal|<\|channel\|>final[^\n]{{0,40}}?<\|message\|>"
    r"|<\|(?:END_THINKING|end_of_thought)\|>(?:\s*<\|(?:START_RESPONSE|begin_of_solution)\|>)?|\.{3}done thinking\."
)
_END_OF_TURN = re.compile(r"(?:<\|\w{1,20}\|>\s*){1,3}\Z")
_QUOTE_MARK = re.compile(r'(?<!\\)["`“”]')
_MOST_MARKS = 200

_FIGURE = r"(?:\d{1,9}(?:\.\d{1,9})?|\.\d{1,9})"
_NUMBER = re.compile(
    rf"(?:(?P<minus>[-−–])|\+|(?<![\w.]))(?P<value>{_FIGURE})(?!\.?\d)"
    rf"(?:[ ]?(?:/|(?P<bracket>\()?out[ ]of)[ ]?(?P<top>{_FIGURE})(?(bracket)\))|[ ]?[-–—][ ]?(?P<upto>{_FIGURE}))?"
)
_OPENING_SCORE = re.compile(r"\A\W{0,20}(?:final[ ]|overall[ ])?score[ ]?[:=]", re.IGNORECASE)
_BOXED = re.compile(r"\$*\\boxed\{(?:\\text\w*\{([^{}]*)\}|([^{}]*))\}\$*")
_SECOND_THOUGHT = re.compile(
    r"\b(?:wait|actually|correction|on second thought)\W+(?:it is |it's )?([\w -]+)\W*\Z", re.I
)
_UNPARSED = Parsed("unparsed")
_PASSES = {"pass": True, "correct": True, "fail": False, "wrong": False}


def broke_off(finish_reason: str | None) -> bool:
    return bool(_BROKEN_OFF.search(finish_reason or ""))


def parse(reply: Reply, form: ReplyFormat, item: Item, matcher: Matcher) -> Parsed:
    ending = reply.finish_reason or ""
    if broke_off(ending):
        return Parsed("error", reason=f"The reply broke off: {ending}.")
    if _REFUSED.search(ending):
        return Parsed("refused")
    if ending == "schema_enforcement_failed":
        return _UNPARSED
    if form.format == "contains-yes" and reply.text.strip():
        return parser_1.parse(reply, form, item, matcher)
    if _CUT_SHORT.search(ending):
        return Parsed("truncated")
    text = without_thought(reply.text)
    if form.format == "word":
        return _word(text, form)
    if form.format == "rubric":
        return _rubric(text, form, item, matcher)
    found = final_object(text, _verdict_fields(form))
    if found is None:
        return _UNPARSED
    if form.format == "json":
        return _field(found, form, item, matcher)
    return parser_1.parse(Reply(json.dumps(_with_plain_grades(found, form))), form, item, matcher)


def _verdict_fields(form: ReplyFormat) -> list[str]:
    """The keys by which the JSON object that states the verdict is known."""
    if form.axes:
        return [prefix + form.axes[0] for prefix in ("", "axes.", "scores.")]
    return [form.field or "verdict"]


def without_thought(text: str) -> str:
    """What follows the last thought, up to one that never ends. Servers may drop a thought's opening mark."""
    closes = list(_CLOSES.finditer(text))[-_MOST_MARKS:]
    opens_with_thought = _OPENS.match(text.lstrip()) is not None
    if not opens_with_thought and text.lstrip().startswith(("{", "```")):
        closes = [mark for mark in closes if text[: mark.start()].rstrip().endswith(("}", "```"))]
    ends = [mark for mark in closes if not _is_quoted(mark)]
    if not ends and opens_with_thought:
        ends = closes
    if ends:
        text = text[ends[-1].end() :]
    elif preamble := _PREAMBLE.match(text):
        _, _, text = text.partition(f"</{preamble['tag']}>")
    opens = [mark for mark in list(_OPENS.finditer(text))[:_MOST_MARKS] if not _is_quoted(mark)]
    return _END_OF_TURN.sub("", text[: opens[0].start()] if opens else text.rstrip(), count=1)


def _is_quoted(mark: re.Match[str]) -> bool:
    """The answer under judgement may hold a thinking model's marks too."""
    _, _, line_before = mark.string[: mark.start()].rpartition("\n")
    line_after, _, _ = mark.string[mark.end() :].partition("\n")
    return all(len(_QUOTE_MARK.findall(side)) % 2 == 1 for side in (line_before, line_after))


def _word(text: str, form: ReplyFormat) -> Parsed:
    choices = {_spelled(choice.strip(), form.choices): score for choice, score in form.choices.items()}
    unboxed = text if "boxed" in form.marker else _BOXED.sub(r"\1\2", text)
    plain, marker = (_spelled(DECORATION.sub("", part), form.choices) for part in (unboxed, form.marker))
    if not form.marker:
        plain = _OPENING_SCORE.sub("", plain)
    choice = find_choice(plain, tuple(choices), marker or form.marker)
    last_line = plain.strip().rpartition("\n")[2].strip(" .").casefold()
    last_words = [] if form.marker else [last_line]
    last_words += _SECOND_THOUGHT.findall(last_line[-80:])
    overruled = (score for word, score in choices.items() if word.casefold() in last_words)
    if choice is None or any(score != choices[choice] for score in overruled):
        return _UNPARSED
    return Parsed(score=choices[choice], reason=text.strip() if len(text.split()) > 3 else None)


def _field(found: dict[str, Any], form: ReplyFormat, item: Item, matcher: Matcher) -> Parsed:
    parsed = parser_1.parse(Reply(json.dumps(found)), form, item, matcher)
    value = parser_1.member(found, form.field)
    if parsed.score is None and isinstance(value, str | int | float) and _NUMBER.fullmatch(str(value).strip()):
        return replace(_word(str(value), form), reason=parser_1.reason_in(found))
    return parsed


def _spelled(text: str, choices: Mapping[str, float]) -> str:
    """Where choices are numbers, gives each number one spelling, and makes a range or another scale no choice."""
    plain = (found for found in map(_NUMBER.fullmatch, map(str.strip, choices)) if found)
    numbers = [_value(found) for found in plain if not (found["top"] or found["upto"])]
    if not numbers:
        return text

    def spell(found: re.Match[str]) -> str:
        top, upto = found["top"], found["upto"]
        if (top or upto) and found[0] in choices:
            return found[0]
        if (top and float(top) != max(numbers)) or (upto and float(upto) <= max(numbers)):
            return "other"
        return f"{_value(found):z.12g}".replace("-", "minus") + (" — " if upto else "")

    return _NUMBER.sub(spell, text)


def _value(number: re.Match[str]) -> float:
    return -float(number["value"]) if number["minus"] else float(number["value"])


def _rubric(text: str, form: ReplyFormat, item: Item, matcher: Matcher) -> Parsed:
    """A fault may be something left out, so a fail needs no quote. But one that it gives must be in the answer."""
    found = final_object(text, ["grade" if form.scale else "verdict"])
    if not found:
        return _UNPARSED
    found = _with_plain_grades(found, form)
    score = _rubric_score(found, form)
    if score is None:
        return _UNPARSED
    quote = parser_1.member(found, "excerpt")
    quote = str(quote).strip() if isinstance(quote, str | int | float) else ""
    span = parser_1.place_of(quote, item.text, matcher) if quote else None
    is_pass = passes(round(1 - score if form.better == "lower" else score, 12))
    if quote and span is None and not is_pass:
        return Parsed("unsupported", reason=parser_1.reason_in(found))
    return Parsed(score=score, reason=parser_1.reason_in(found), excerpt=span)


def _rubric_score(found: dict[str, Any], form: ReplyFormat) -> float | None:
    if form.scale is None:
        is_pass = _PASSES.get(str(parser_1.member(found, "verdict")).strip().casefold())
        return None if is_pass is None else float(is_pass == (form.better == "higher"))
    low, high = form.scale
    written = parser_1.member(found, "grade")
    if isinstance(written, bool):
        return None
    try:
        grade = float(written)
    except (TypeError, ValueError, OverflowError):
        return None
    return (grade - low) / (high - low) if low <= grade <= high else None


def _with_plain_grades(found: dict[str, Any], form: ReplyFormat) -> dict[str, Any]:
    """The object with 4 in place of a grade such as "4/5", where 5 is the top of the scale."""
    if form.scale is None:
        return found
    _, top = form.scale

    def grade(value: Any) -> Any:
        number = _NUMBER.fullmatch(value.strip()) if isinstance(value, str) else None
        return _value(number) if number and number["top"] and float(number["top"]) == top else value

    def graded(value: Any, depth: int) -> Any:
        if isinstance(value, dict) and depth:
            return {key: graded(inner, depth - 1) for key, inner in value.items()}
        return grade(value)

    return {key: graded(value, 2) for key, value in found.items()}
