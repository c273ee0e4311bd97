"""What a rater is shown."""

from dataclasses import dataclass, replace

from adjudication.labels import (
    DECISIONS,
    REASONS,
    SCORES,
    Decision,
    Reason,
    Target,
    needs_excerpt,
    propose_excerpt,
    sides_of,
    target_text,
)
from adjudication.labels.criteria import UNRECORDED_PAIR, criterion_of, criterion_on_axis
from adjudication.labels.label import PAIR_DECISIONS
from adjudication.sampling import Answer
from judges.probes import has_probes
from judges.result import Interval
from judges.runs import Expect, Item, Run
from judges.runs.axes import axis_names, check_axis, chosen_axis, find_axis, judges_on
from judges.runs.axis import Better, passing_rule
from judges.runs.conversation import around_question
from judges.runs.preferences import holds_pairs, is_mirror
from judges.text import Span, matching_words

_REASONS_FOR_PROBES: tuple[Reason, ...] = ("stale", "leaked")


@dataclass(frozen=True)
class AskedAxis:
    name: str
    rubric: str | None
    scale: Interval | None
    """With none, the answer passes or fails."""
    better: Better | None


def instruction(axis: AskedAxis) -> str:
    """The rubric, and what to answer."""
    if axis.scale is None:
        answer = f"{passing_rule('lower')} Answer pass or fail." if axis.better == "lower" else "Answer pass or fail."
    else:
        low, high = axis.scale
        best = f", where {high if axis.better == 'higher' else low:g} is best" if axis.better else ""
        answer = f"Grade it from {low:g} to {high:g}{best}."
    return " ".join(filter(None, (axis.rubric, answer)))


@dataclass(frozen=True)
class Said:
    """One turn of a conversation."""

    speaker: str
    text: str


@dataclass(frozen=True)
class AskedPair:
    """What a task has besides, if its text is the two answers of a pair."""

    left: Span
    right: Span
    """Where each answer stands in the text."""
    identical: bool
    axis: str | None
    """The axis on which they are compared, if it is not the main one."""

    def holds(self, span: Span) -> bool:
        """Whether the span lies within one of the answers."""
        start, end = span
        return any(first <= start and end <= last for first, last in (self.left, self.right))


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
    axes: list[AskedAxis]
    asks_main: bool
    """Whether the rater is to say if the text is correct, beside any axes."""
    recorded: bool
    """False where the run lacks the text, which is not the same as an empty one."""
    is_probe: bool = False
    """The text is the answer to a long-memory probe."""
    decisions: tuple[Decision, ...] = DECISIONS
    """Those for its kind of item, in the order of their keys."""
    pair: AskedPair | None = None

    def open_decisions(self, *, settles: bool = False) -> list[Decision]:
        """Those that a rater is offered. Whoever settles may know a single answer that is not recorded."""
        if self.pair and self.pair.identical:
            return [decision for decision in self.decisions if decision not in ("left", "right")]
        readable = self.asks_main and (self.recorded or (settles and not self.pair))
        fitting = [decision for decision in self.decisions if self.is_probe or decision != "not-staged"]
        return [decision for decision in fitting if readable or decision not in SCORES]

    def open_reasons(self) -> list[Reason]:
        """Those that a rater is offered."""
        if self.pair or not self.asks_main:
            return []
        return [reason for reason in REASONS if self.is_probe or reason not in _REASONS_FOR_PROBES]


@dataclass(frozen=True)
class Asked:
    """What raters are asked of a run's answers."""

    axes: list[AskedAxis]
    main: bool
    probes: bool = False
    """They answer long-memory probes, which have a label and reasons of their own."""


MAIN_ALONE = Asked([], main=True)


def make_task(key: str, answer: Answer, asked: Asked) -> Task:
    item, target = answer.item, answer.subject.target
    text = target_text(item, target) or ""
    on_answer, recorded = target == "answer", target_text(item, target) is not None
    asks_main = asked.main or not on_answer
    turns = around_question(item.messages, item.question)
    task = Task(
        key=key,
        target=target,
        text=text,
        earlier=[Said(turn.speaker, turn.text) for turn in turns.earlier],
        question=item.question,
        steps=[Said(turn.speaker, turn.text) for turn in turns.steps],
        references=list(item.references),
        requires=list(item.requires),
        expect=item.expect,
        criterion=criterion_of(item) if on_answer else f"Correct if the {target} holds the reference, in any words.",
        category=item.category,
        evidence=item.evidence,
        memory=item.memory if on_answer else None,
        context=item.context if on_answer else None,
        marks=matching_words(text, [*item.references, *item.requires]),
        proposed=propose_excerpt(item, target) if asks_main else None,
        needs_excerpt=needs_excerpt(item, target),
        axes=asked.axes if on_answer and recorded else [],
        asks_main=asks_main,
        recorded=recorded,
        is_probe=on_answer and asked.probes,
    )
    return _of_pair(task, item, asked) if item.rival and on_answer else task


def _of_pair(task: Task, item: Item, asked: Asked) -> Task:
    """A pair has one question, which a decision answers even where it is an axis's."""
    axis = None if asked.main else asked.axes[0]
    sides, end = sides_of(item), len(task.text)
    choice = AskedPair(
        left=(0, len(sides.left or "")),
        right=(end - len(sides.right or ""), end),
        identical=is_mirror(item),
        axis=axis.name if axis else None,
    )
    criterion = criterion_on_axis(axis.name, axis.rubric) if axis else task.criterion
    return replace(
        task,
        criterion=criterion if task.recorded else UNRECORDED_PAIR,
        axes=[],
        asks_main=True,
        decisions=PAIR_DECISIONS,
        pair=choice,
    )


def has_answers_to_show(run: Run) -> bool:
    """A pair needs both of its answers."""
    return any(target_text(item, "answer") is not None for item in run.items)


def asked_of(run: Run) -> Asked:
    """The chosen axis alone; or else the declared and the graded ones, and the main one where it has a meaning."""
    if name := chosen_axis(run):
        check_axis([run], name)
        return Asked([_asked_axis(run, name)], main=False)
    if holds_pairs(run):
        return MAIN_ALONE
    has_main_judge = any(
        judge.main and any(item.score(key) is not None for item in run.items) for key, judge in run.judges.items()
    )
    # Beside a tool's own verdict, its many metrics would only slow the raters down.
    metrics = {judge.axis.name for judge in run.judges.values() if judge.axis and not judge.hash and has_main_judge}
    names = [*(axis.name for axis in run.source.declared), *(name for name in axis_names([run]) if name not in metrics)]
    has_main = has_main_judge or any(item.references or item.requires or item.expect != "answer" for item in run.items)
    axes = [_asked_axis(run, name) for name in dict.fromkeys(names)]
    return Asked(axes, main=has_main or not names, probes=has_probes(run))


def _asked_axis(run: Run, name: str) -> AskedAxis:
    axis = find_axis([run], name).for_pairs() if holds_pairs(run) else find_axis([run], name)
    # The rater reads the sentence that the judge was given.
    frozen = (run.judges[key].axis for key in judges_on(run, name))
    rubric = axis.rubric or next((own.rubric for own in frozen if own and own.rubric), None)
    return AskedAxis(axis.name, rubric, axis.scale, axis.better)
