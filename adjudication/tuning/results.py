"""What came of tuning a judge."""

from pydantic import Field

from adjudication.auditing import Agreement
from judges.findings import Finding
from judges.rescoring import Effort
from judges.result import Interval, Result


class Candidate(Result):
    """Its figures are from the tune half. They serve the choice and prove nothing."""

    name: str
    hash: str
    chosen: bool = False
    examples: list[str] = Field(default_factory=list)
    """The ids of the items that its prompt gained."""
    rules: list[str] = Field(default_factory=list)
    items: int = 0
    lead: float | None = None
    """In agreement, over the parent on the same items. An item without a verdict counts as a miss."""
    unjudged: int = 0
    cost_per_1000: float | None = None


class Performance(Agreement):
    """One judge on the test half."""

    name: str
    categories: dict[str, Agreement] = Field(default_factory=dict)
    unjudged: int = 0
    cost_per_1000: float | None = None
    """In US dollars for 1,000 items, with no discount for cached prompts; `None` without a price."""
    tokens: int | None = None
    """For one item, in and out."""


class HeldOut(Result):
    """The chosen candidate against its parent, on the test labels that both judged and neither has seen."""

    items: int
    before: float
    after: float
    lead: float
    interval: Interval
    beyond_noise: bool
    gained: int
    lost: int
    needed: int | None = None
    """Further labels, over both halves, that would show a gain of `sought`; `None` if one is shown or ruled out."""
    sought: float | None = None
    parent: Performance
    candidate: Performance


class Tuned(Effort):
    name: str
    frozen: bool = False
    hash: str | None = None
    """Set, like the version, only if it was frozen."""
    version: int | None = None
    parent: str
    axis: str | None = None
    pairs: bool = False
    """The judges are preference judges, and agreement is over a, b and tie."""
    mistakes: int = 0
    """The parent's, on the tune half."""
    candidates: list[Candidate] = Field(default_factory=list)
    held_out: HeldOut | None = None
    """`None` if there was no candidate, or if `stopped` says why the work is unfinished."""
    attempts: int = 0
    """The different measurements that the store has against any of these test labels, this one included."""
    repeated: bool = False
    """This very measurement was made before, so it is not counted again."""
    halves_disagree: bool = False
    """The chosen candidate leads on the test half beyond noise, but trailed on the tune half."""
    unlabelled: int = 0
    """The runs' items that are left to label."""
    findings: list[Finding] = Field(default_factory=list)

    @property
    def chosen(self) -> Candidate | None:
        return next((candidate for candidate in self.candidates if candidate.chosen), None)
