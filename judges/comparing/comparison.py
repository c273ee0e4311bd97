"""The result of comparing two runs, and all that a check on it may look at."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from pydantic import Field

from judges.advice import Command, Step
from judges.comparing.cause import Basis, Cause
from judges.comparing.gaps import Fall, Gap, Scored, Split
from judges.findings import Finding
from judges.probes import Decisions
from judges.result import Names, Result
from judges.runs import Axis, Item, Message, Run, passes
from judges.runs.axis import Better
from judges.runs.models import Sameness
from judges.runs.pairing import Pairing
from judges.runs.preferences import holds_pairs
from judges.scoring import Scores
from judges.scoring.scores import AxisScore
from judges.text import Span
from judges.wording import shell_words


class FlippedAnswer(Result):
    SCORES: ClassVar[Names] = ("score",)

    text: str | None
    score: float
    passed: bool = Field(exclude=True)
    excerpt: Span | None = None
    reason: str | None = None
    messages: list[Message] = Field(default_factory=list, exclude=True)

    @staticmethod
    def of(repeats: list[Item], judge: str | None, score: float) -> "FlippedAnswer":
        """Of several seeds, shows one that went the way of their mean."""
        judged = [(item, own) for item in repeats if (own := item.score(judge)) is not None]
        item = next(item for item, own in judged if passes(own) == passes(score))
        verdict = item.verdict(judge)
        return FlippedAnswer(
            text=None if item.answer is None else item.text,
            score=score,
            passed=passes(score),
            excerpt=item.excerpt(judge),
            reason=verdict.reason if verdict else None,
            messages=item.messages,
        )


class Flip(Result):
    """An item that passes in one run and fails in the other."""

    id: str
    category: str | None
    question: str | None
    reference: list[str]
    gained: bool
    identical: bool
    a: FlippedAnswer
    b: FlippedAnswer


class AxisGap(Gap):
    """One axis's row on the scorecard of a comparison. With no stated scale, its figures are grades and no scores."""

    better: Better | None
    in_grades: bool = False
    runs: tuple[AxisScore, AxisScore]
    fall: Fall | None = None
    """The regression gate's test of it."""


class Comparison(Gap):
    axis: Axis | None = None
    """The axis that these figures are on, unless it is the main one."""
    scorecard: dict[str, AxisGap] = {}
    runs: tuple[Scores, Scores]
    shared: int
    """The items that both runs have, judged or not."""
    identical_answers: int
    unrecorded_answers: int = 0
    """The items whose answer a run does not record, which are known neither to be identical nor to differ."""
    identical_flips: int
    judges: Sameness
    cause: Cause
    basis: Basis
    split: Split
    gate: Fall | None = None
    """The regression gate's test of the whole."""
    falls: dict[str, Fall] = {}
    """The categories that it finds to have fallen."""
    untested: str | None = None
    """Why the regression gate could not test the runs, if it could not."""
    borderline: bool = False
    """The interval, `p_mean` and, for a loss, the gate do not all say the same."""
    judged_by_default: bool = False
    """Neither run had verdicts, so `verbatim` judged them."""
    categories: dict[str, Gap] = {}
    slices: dict[str, Gap] = {}
    axes: dict[str, Gap] = {}
    rungs: dict[str, Gap] = {}
    """For probes: the share of facts that were retained, delivered and said."""
    rungs_by_words: bool = False
    """Whether `rungs` leaves out what entailment models found, because no one model read both runs."""
    flips: list[Flip] | None = None
    findings: list[Finding] = Field(default_factory=list)

    @property
    def undirected(self) -> list[str]:
        """The axes that the gate cannot test, since nothing says which way is better."""
        if self.axis:
            return [] if self.axis.better else [self.axis.name]
        return [name for name, row in self.scorecard.items() if row.better is None]


@dataclass(frozen=True)
class ComparedAxis:
    """Two runs under one axis. A positive gap means that B is better, even where lower scores are."""

    axis: Axis
    a: Run
    b: Run
    gap: Gap


@dataclass(frozen=True)
class ComparedRuns:
    a: Run
    b: Run
    pairing: Pairing
    scored: Sequence[Scored]
    result: Comparison
    decisions: tuple[Decisions, Decisions]
    max_drop: float | None
    axes: Sequence[ComparedAxis] = ()

    @property
    def settling_step(self) -> str:
        """The command that would put both runs under one judge, with the options that they were read with."""
        if not (self.a.items and self.b.items):
            return "Only the answers themselves, judged again under one frozen judge, can settle it."
        words = [*(shell_words(scores.path) for scores in self.result.runs), *self.a.source.options]
        both = (self.a, self.b)
        if not all(any(item.answer is not None for item in run.items) for run in both):
            return "To be sure, both would have to be graded by one judge, but their answers are not recorded."
        has_references = all(any(item.references for item in run.items) for run in both)
        if not (self.a.axis or self.axes or has_references or holds_pairs(self.a)):
            return (
                "To be sure, grade both with one judge. That needs the references, which are not recorded. If the "
                "benchmark's own file has them, give it with --reference, and add --judge offline."
            )
        judged = [run.judge for run in (self.b, self.a) if run.judge and run.judge.definition]
        if not judged and (self.a.axis or self.axes):
            return "To be sure, freeze a judge for each axis, and grade both runs with it."
        judge = judged[0].name if judged else "offline"
        return Step.run(
            "To be sure, grade both with one judge", Command("compare", tuple(words)).plus("--judge", judge)
        )
