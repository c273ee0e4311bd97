"""The result of ranking systems."""

from dataclasses import dataclass
from typing import ClassVar

from judges.comparing import Gap
from judges.findings import Finding
from judges.ranking.systems import System
from judges.result import Interval, Names, Result
from judges.runs import Axis
from judges.scoring import JudgeName, Tally
from judges.scoring.scores import OwnScale
from judges.stats import ALPHA


class Standing(Result):
    SCORES: ClassVar[Names] = ("score", "interval", "group_interval", "macro")

    name: str
    score: float | None
    own_scale: OwnScale | None = None
    win_rate_against: str | None = None
    interval: Interval | None
    group_interval: Interval | None = None
    strength: float | None = None
    """Where it was judged in pairs: Bradley and Terry's, in logits around the mean."""
    strength_interval: Interval | None = None
    league: int | None = None
    """Its ranks are among the systems of this number, which met through some chain of pairs."""
    macro: float | None = None
    """The mean over its categories."""
    axes: dict[str, float] = {}
    judge: JudgeName
    items: int
    judged: int = 0
    rank: int | None = None
    rank_range: tuple[int, int] | None = None
    """The ranks that the paired tests leave open."""
    tied_with_next: bool | None = None
    """Whether it cannot be told apart from the system below it; `None` where there are no items to test."""
    reader: str | None = None
    variant: str | None = None
    source: str | None = None
    within: str | None = None
    """Its values of the keys that systems are ranked within."""
    condition: str | None = None
    """Its value of the key that is compared across."""
    comparable: bool = True
    differs_in: list[str] = []
    """Which of judge, reader and variant set it apart from the most common setting."""
    categories: dict[str, Tally] = {}


class BaselineGap(Gap):
    """A system minus its baseline."""

    name: str
    baseline: str
    judge: str
    within: str | None = None
    condition: str | None = None
    below: bool = False
    categories: dict[str, Gap] = {}
    axes: dict[str, Gap] = {}
    worse_axes: list[str] = []
    """Those on which it is worse, beyond noise."""


class Effect(Result):
    """The gap between two systems, as each judge sees it."""

    GAPS: ClassVar[Names] = ("gaps",)

    a: str
    b: str
    gaps: dict[str, float]
    """B minus A, by judge."""
    same_direction: bool
    order_changes: bool
    size_difference: float
    """The widest gap minus the narrowest."""
    same_size: bool | None
    """Whether that difference is within noise; `None` where there are no items to test."""


class Slope(Result):
    """The change of score for each unit of a numeric condition, from `start` to `end`, paired by item."""

    GAPS: ClassVar[Names] = ("slope", "interval")

    slope: float
    interval: Interval
    p: float
    items: int
    start: str
    end: str

    @property
    def beyond_noise(self) -> bool:
        return self.p < ALPHA


class FirstStep(Gap):
    start: str
    end: str


class Trend(Slope):
    within: str | None = None
    step: FirstStep | None = None
    """From the baseline to the next value."""
    after: Slope | None = None
    """Over the values beyond the baseline."""


class Ranking(Result):
    SCORES: ClassVar[Names] = ("by_judge",)

    axis: Axis | None = None
    """The axis that the scores are on, unless it is the main one."""
    systems: list[Standing]
    """Best first; numeric conditions in their order."""
    self_reported: list[Standing] = []
    within: str | None = None
    across: str | None = None
    trend: Trend | None = None
    """Where all systems are one group of numeric conditions."""
    trends: list[Trend] = []
    """One for each such group."""
    baselines: list[BaselineGap] = []
    by_judge: dict[str, dict[str, float]] = {}
    """With several judges: each one's score for each system."""
    by_strength: bool = False
    """The systems met each other in pairs, and stand in the order of their strengths."""
    has_prior: bool = False
    """Some of them never lost to the rest, so one tie is imagined between each two that met."""
    strengths_by_judge: dict[str, dict[str, float]] = {}
    strengths_by_category: dict[str, dict[str, float]] = {}
    """Each from its own pairs. Systems that are not linked to the largest league there are left out."""
    effects: list[Effect] = []
    findings: list[Finding] = []


@dataclass(frozen=True)
class RankedSystems:
    """All that a check on a ranking may look at. Each group is ranked apart, so only differences inside one matter."""

    result: Ranking
    groups: list[list[System]]

    @property
    def systems(self) -> list[System]:
        return [system for group in self.groups for system in group]
