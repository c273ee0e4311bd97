"""The scores of one run."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from pydantic import Field

from judges.advice import Command, Question, Sentence
from judges.findings import Finding
from judges.probes import Decisions, Ladder
from judges.probes.growth import Growth
from judges.result import Interval, Names, Result
from judges.runs import Axis, JudgeRecord, Run
from judges.runs.axis import Better
from judges.scoring.habits import Habits
from judges.scoring.tally import Seeds, Tally
from judges.wording import shell_words

Fit = Literal["fit", "unfit", "undecided"]
"""Whether a judge can be trusted, by its errors against people's labels."""


class JudgeName(Result):
    name: str | None = None
    hash: str | None = None
    signature: str = "no judge"

    @staticmethod
    def of(judge: JudgeRecord | None) -> "JudgeName":
        return JudgeName(name=judge.name, hash=judge.hash, signature=judge.signature) if judge else JudgeName()


class OwnScale(Result):
    """A score as the tool that gave it reports it."""

    score: float
    low: float
    high: float

    @staticmethod
    def of(score: float | None, judge: JudgeRecord | None) -> "OwnScale | None":
        if score is None or not (judge and judge.scale):
            return None
        low, high = judge.scale
        return OwnScale(score=low + score * (high - low), low=low, high=high)

    def __str__(self) -> str:
        return f"{round(self.score, 2):g} of {self.high:g}"


class AxisScore(Result):
    """One run's row on a scorecard. `adjudication` fills in what people say."""

    judge: JudgeName = JudgeName()
    better: Better | None = None
    judged: int = 0
    score: float | None = None
    interval: Interval | None = None
    group_interval: Interval | None = None
    mean: float | None = None
    """The mean grade, where nothing states a scale that would make it a score."""
    labelled: int = 0
    people: float | None = None
    """The score that people would give the whole run."""
    people_interval: Interval | None = None
    people_full_interval: Interval | None = None
    """It allows for the choice of questions too."""
    people_mean: float | None = None
    """People's mean grade, where nothing states its scale."""
    model_labelled: bool = False
    fit: Fit | None = None
    agreement: float | None = None
    kappa: float | None = None
    false_accept: float | None = None
    false_reject: float | None = None
    leniency: float | None = None
    spearman: float | None = None


class Scores(Tally):
    SCORES: ClassVar[Names] = ("score", "interval", "group_interval", "bounds", "macro", "other_judges")

    name: str
    axis: Axis | None = None
    """The axis that these figures are on, unless it is the main one."""
    scorecard: dict[str, AxisScore] = {}
    macro: float | None = None
    own_scale: OwnScale | None = None
    win_rate_of: str | None = None
    win_rate_against: str | None = None
    """The two sides, where the items are pairs and so the score is a win rate."""
    preference: Habits | None = None
    """Only a run of pairs has it."""
    judge: JudgeName = JudgeName()
    other_judges: dict[str, float | None] = {}
    """The run's score under each further judge that it holds."""
    judged_by: dict[str, int] = {}
    """How many items each of those scores rests on."""
    summary_only: bool = False
    by: str = "category"
    """What `categories` groups by."""
    categories: dict[str, Tally] = {}
    slices: dict[str, Tally] = {}
    """Sets of items that cut across the categories: `abstention`, `without cued`, and `without bad items`."""
    matches: dict[str, int] = {}
    seeds: Seeds | None = None
    ladder: Ladder | None = None
    growth: Growth | None = None
    config: dict[str, object] = {}
    format: str | None = None
    mapping: dict[str, str] = {}
    question: Question | None = None
    """What must be answered before there is a score."""
    notes: list[Sentence] = []
    """How the files were read."""
    findings: list[Finding] = []
    path: str = Field(default="", exclude=True)


@dataclass(frozen=True)
class ScoredRun:
    """All that a check on one run may look at."""

    run: Run
    scores: Scores
    decisions: Decisions
    window: float | None = None
    """The days that the transcript reaches back."""

    def command(self, name: str) -> Command:
        return Command(name, (shell_words(self.scores.path), *self.run.source.options))
