"""What a rater is shown."""

import math
from dataclasses import dataclass

from adjudication.labels import Decision, Target, needs_excerpt, propose_excerpt, target_text
from adjudication.labels.criteria import CRITERIA
from adjudication.sampling import Answer
from judges.result import Interval
from judges.runs import Expect, Run
from judges.runs.axes import stated_axes_scale
from judges.runs.conversation import around_question
from judges.text import Span, matching_words

_USUAL_TOPS = (1, 5, 10, 100)


@dataclass(frozen=True)
class Axis:
    name: str
    low: float
    high: float


@dataclass(frozen=True)
class Said:
    """One turn of a conversation."""

    speaker: str
    text: str


@dataclass(frozen=True)
class Task:
    """It is blind: it holds no verdict, no label, and no name of a system, a run or an item."""

    key: str
    target: Target
    text: str
    """The answer, memory or context to decide on, without its outer white space. Spans count its code points."""
    earlier: list[Said]
    """The turns before the question."""
    question: str | None
    steps: list[Said]
    """The turns between the question and the answer, such as tools' calls and results."""
    references: list[str]
    requires: list[str]
    expect: Expect
    criterion: str
    """What counts as right for this kind of item."""
    category: str | None
    evidence: str | None
    memory: str | None
    context: str | None
    marks: list[Span]
    """The text's words that a reference holds too."""
    proposed: Span | None
    needs_excerpt: frozenset[Decision]
    """The decisions that cannot be saved without an excerpt."""
    axes: list[Axis]
    recorded: bool
    """False where the run lacks the text, which is not the same as an empty one."""


def make_task(key: str, answer: Answer, axes: list[Axis]) -> Task:
    item, target = answer.item, answer.subject.target
    text = target_text(item, target) or ""
    on_answer, recorded = target == "answer", target_text(item, target) is not None
    turns = around_question(item.messages, item.question)
    return Task(
        key=key,
        target=target,
        text=text,
        earlier=[Said(turn.speaker, turn.text) for turn in turns.earlier],
        question=item.question,
        steps=[Said(turn.speaker, turn.text) for turn in turns.steps],
        references=list(item.references),
        requires=list(item.requires),
        expect=item.expect,
        criterion=CRITERIA[item.expect] if on_answer else f"Correct if the {target} holds the reference, in any words.",
        category=item.category,
        evidence=item.evidence,
        memory=item.memory if on_answer else None,
        context=item.context if on_answer else None,
        marks=matching_words(text, [*item.references, *item.requires]),
        proposed=propose_excerpt(item, target),
        needs_excerpt=needs_excerpt(item, target),
        axes=axes if on_answer and recorded else [],
        recorded=recorded,
    )


def run_axes(run: Run, scale: Interval | None = None) -> list[Axis]:
    """The axes that the run's judges graded: on this scale, or else the one that a frozen judge or the file states."""
    grades = [grade for item in run.items for verdict in item.verdicts for grade in (verdict.axes or {}).items()]
    if not grades:
        return []
    replies = ((judge.definition or {}).get("prompt", {}).get("reply", {}) for judge in run.judges.values())
    declared = next((reply["scale"] for reply in replies if "scale" in reply), None)
    low, high = scale or declared or stated_axes_scale(run) or _usual_scale(grades)
    return [Axis(name, low, high) for name in dict.fromkeys(name for name, _ in grades)]


def _usual_scale(grades: list[tuple[str, float]]) -> tuple[float, float]:
    """The smallest usual scale that holds all the grades."""
    lowest, highest = min(value for _, value in grades), max(value for _, value in grades)
    high = next((top for top in _USUAL_TOPS if top >= highest), math.ceil(highest))
    return 1 if lowest >= 1 and 1 < high <= 10 else min(0, math.floor(lowest)), high
