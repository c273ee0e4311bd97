"""The result of comparing two runs, and all that a check on it may look at."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from judges.comparing.cause import Basis, Cause
from judges.comparing.gaps import Fall, Gap, Scored, Split
from judges.findings import Finding
from judges.probes import Decisions
from judges.result import Result
from judges.runs import Item, Message, Run, passes
from judges.runs.models import Sameness
from judges.runs.pairing import Pairing
from judges.scoring import Scores
from judges.text import Span
from judges.wording import shell_words


class FlippedAnswer(Result):
    text: str | None
    score: float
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


class Comparison(Gap):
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


@dataclass(frozen=True)
class ComparedRuns:
    a: Run
    b: Run
    pairing: Pairing
    scored: Sequence[Scored]
    result: Comparison
    decisions: tuple[Decisions, Decisions]
    max_drop: float | None

    @property
    def settling_step(self) -> str:
        """The command that would put both runs under one judge, with the options that they were read with."""
        if not (self.a.items and self.b.items):
            return "Only the answers themselves, judged again under one frozen judge, can settle it."
        words = [*(shell_words(scores.path) for scores in self.result.runs), *self.a.source.options]
        if not all(any(item.references for item in run.items) for run in (self.a, self.b)):
            words.append("--reference FILE")
        return f"To settle it: judges compare {' '.join(words)} --judge NAME"
