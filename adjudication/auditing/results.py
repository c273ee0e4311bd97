"""What an audit finds. A figure that is undefined is `None`, and the `note` beside it says why."""

from typing import ClassVar, Literal

from pydantic import Field

from adjudication.halves import Half
from adjudication.labels import Decision, Reason
from adjudication.sampling import CorrectedGap, Estimate
from adjudication.sampling.basis import LabelBasis
from adjudication.sampling.gap import Reversal
from judges.advice import Sentence
from judges.findings import Finding
from judges.result import Figure, Interval, Names, Result
from judges.runs import Axis, Message, Seed
from judges.runs.preferences import Preference
from judges.scoring.scores import AxisScore, Fit
from judges.scoring.strengths import Strength
from judges.text import Span

WORST_FIRST: tuple[Fit, ...] = ("unfit", "undecided", "fit")


class Confusion(Result):
    """Counts of labelled answers, without the sampling weights."""

    both_pass: int = 0
    false_accept: int = 0
    false_reject: int = 0
    both_fail: int = 0


class Agreement(Result):
    """A judge's passes and fails against people's; or on pairs, its choices of `a`, `b` and `tie`."""

    items: int = 0
    agreement: float | None = None
    kappa: float | None = None
    alpha: float | None = None
    ac1: float | None = None
    false_accept: float | None = None
    """The share of the items that people fail which the judge passes. On pairs, `missed` among those for `a`."""
    false_reject: float | None = None
    missed: float | None = None
    """The share of the pairs that people decided one way, and the judge did not."""
    leniency: float | None = None
    """The judge's mean score minus people's. Where lower is better, it is people's minus the judge's."""
    spearman: float | None = None
    """The correlation of the grades, on an axis."""
    intervals: dict[str, Interval] = Field(default_factory=dict)
    """By group, where items come in groups or several runs answer the same questions."""
    independent_intervals: dict[str, Interval] = Field(default_factory=dict)
    """In that case, the narrower ones that would hold if all answers were independent."""
    confusion: Confusion = Field(default_factory=Confusion)
    choices: dict[Preference, dict[Preference, int]] = Field(default_factory=dict)
    """On pairs, in place of `confusion`: for each choice of people's, how often the judge made each."""
    too_few: bool = False
    """So few of this category's items are labelled that the reports withhold its figures."""
    note: str | None = None


class AxisAgreement(Result):
    """A judge's grades on one axis against people's, in the axis's own scale."""

    items: int = 0
    alpha: float | None = None
    spearman: float | None = None
    leniency: float | None = None
    judge_mean: float | None = None
    people_mean: float | None = None
    intervals: dict[str, Interval] = Field(default_factory=dict)
    note: str | None = None


class Replacement(Result):
    """The alternative annotator test. With too few raters or items its figures are `None`."""

    winning_rate: float | None = None
    """The share of the raters whom the judge is shown to match, given the allowance `epsilon`."""
    advantage: float | None = None
    """How often it fits the other raters at least as well as a rater does."""
    passes: bool | None = None
    epsilon: float
    raters: int
    """Those with enough items to be tested."""
    note: str | None = None


class WorseCategory(Result):
    name: str
    error: Literal["missed", "false_accept", "false_reject"]
    rate: float
    rest: float
    """The same rate in the other categories."""


class Fitness(Result):
    """Whether one judge can be trusted on one axis."""

    judge: str
    axis: str | None = None
    fit: Fit = "undecided"
    max_error: float
    runs: list[str] = Field(default_factory=list)
    """Those whose labels are complete or a sample. No others decide anything."""
    labels: int
    false_accept: Figure = Figure()
    false_reject: Figure = Figure()
    missed: Figure = Figure()
    worse: WorseCategory | None = None
    needed: int | None = None
    """About how many more labels would decide."""
    reason: str = ""
    next_step: Sentence | None = None


class AxisAudit(AxisAgreement):
    fit: Fit = "undecided"
    replacement: Replacement | None = None


class SystemAudit(Agreement):
    """A judge on one run's answers."""

    fit: Fit = "undecided"
    categories: dict[str, Agreement] = Field(default_factory=dict)
    axes: dict[str, AxisAgreement] = Field(default_factory=dict)


class AsRater(Result):
    """The judge in the place of one more rater, on the items that two or more raters labelled."""

    items: int
    judge: float | None
    """How often the judge agrees with one rater."""
    raters: float | None
    """How often two raters agree."""
    difference: Figure


class Disagreement(Result):
    SCORES: ClassVar[Names] = ("judge", "people")

    run: str
    id: str
    seed: Seed = None
    category: str | None = None
    axis: str | None = None
    judge: float
    people: float
    decision: Decision | None = None
    model_labelled: bool = False
    excerpt: str | None = None
    span: Span | None = None
    reason: Reason | None = None
    note: str | None = None
    judge_excerpt: str | None = None
    judge_span: Span | None = None
    judge_reason: str | None = None
    question: str | None = Field(default=None, exclude=True)
    messages: list[Message] = Field(default_factory=list, exclude=True)
    references: list[str] = Field(default_factory=list, exclude=True)
    answer: str = Field(default="", exclude=True)
    rival: str | None = Field(default=None, exclude=True)
    """In a pair, the first answer."""


class Leaning(Result):
    """The share of the preferences that goes to one kind of answer, with a tie as half, by a judge and by people."""

    towards: Literal["first", "longer", "system"]
    system: str | None = None
    is_own_model: bool = False
    pairs: int
    judge: float
    people: float
    difference: Figure
    beyond_noise: bool = False
    """Holm's correction allows for all the judge's leanings being tested."""


class JudgeAudit(Agreement):
    fit: Fit = "undecided"
    """On the axis of these figures. For a judge that only grades axes, the worst over those that are labelled."""
    signature: str = ""
    hash: str | None = None
    axis: str | None = None
    categories: dict[str, Agreement] = Field(default_factory=dict)
    matches: dict[str, Agreement] = Field(default_factory=dict)
    lengths: dict[str, Agreement] = Field(default_factory=dict)
    axes: dict[str, AxisAudit] = Field(default_factory=dict)
    systems: dict[str, SystemAudit] = Field(default_factory=dict)
    leanings: list[Leaning] = Field(default_factory=list)
    """On pairs, from labels that are complete or a sample."""
    as_rater: AsRater | None = None
    replacement: Replacement | None = None
    disagreements: list[Disagreement] = Field(default_factory=list)
    seen: int = 0
    """The labelled answers that it has seen, which all these figures leave out."""
    copied: int = 0
    """The labels that are its own verdicts, read from the run's score column. Its figures leave them out."""
    labelled_only: bool = False
    """It judged the labelled answers alone, so the runs have no score by it."""


class RaterAlpha(Result):
    items: int = 0
    """Those that two or more raters labelled."""
    alpha: float | None = None
    interval: Interval | None = None
    note: str | None = None


class Rater(Result):
    labels: int
    model: bool
    against_rest: Agreement
    selected: bool = False
    """Their items are largely those on which the others disagree, which lowers every figure of theirs."""
    axes: dict[str, AxisAgreement] = Field(default_factory=dict)


class Raters(RaterAlpha):
    """Agreement among people, before disputes are settled; among models only if no person has labelled."""

    agreement: float | None = None
    axes: dict[str, RaterAlpha] = Field(default_factory=dict)
    each: dict[str, Rater] = Field(default_factory=dict)
    disputes: list[str] = Field(default_factory=list)
    """The ids of the items whose dispute is open."""
    open_disputes: int = 0
    """As the Disputes page counts them: an item has one for each run's answer, and for its memory and context."""


class Contrast(Result):
    """How much closer to people the closest judge is than another: by kappa, or on an axis by ordinal alpha."""

    closest: str
    other: str
    axis: str | None = None
    measure: str
    difference: Figure
    paired: bool
    """Whether both were measured on the same answers."""
    beyond_noise: bool


class Favour(Result):
    """How much more lenient a judge is on one run than on another, on the questions that they share."""

    judge: str
    axis: str | None = None
    frozen: bool
    """Otherwise the runs' judges only share a name."""
    favoured: str
    other: str
    difference: Figure
    p_holm: float
    beyond_noise: bool
    representative: bool
    """Whether the labels are complete or a sample."""
    words: tuple[float, float] | None = None
    """The mean length of the favoured run's answers and of the other's, if the difference goes with it."""
    categories: dict[str, float] = Field(default_factory=dict)
    """The difference in the categories where it gathers."""


class JudgePair(Result):
    """Two judges on all the answers that both judged. `leniency` is the first's mean minus the second's."""

    judges: tuple[str, str]
    items: int
    agreement: float | None = None
    kappa: float | None = None
    leniency: float | None = None
    intervals: dict[str, Interval] = Field(default_factory=dict)
    axes: dict[str, AxisAgreement] = Field(default_factory=dict)
    note: str | None = None


class JudgeScore(Result):
    SCORES: ClassVar[Names] = ("score", "interval", "group_interval", "macro", "without_bad_items")

    signature: str
    items: int = 0
    judged: int
    score: float | None = None
    interval: Interval | None = None
    group_interval: Interval | None = None
    leniency: Figure | None = None
    """This score, without bad items, less people's. Where lower is better, it is people's less this."""
    macro: float | None = None
    macro_leniency: float | None = None
    without_bad_items: Figure | None = None
    good_items: "JudgeScore | None" = Field(default=None, exclude=True)
    """The same, with its number of items."""
    categories: dict[str, "JudgeScore"] = Field(default_factory=dict)
    """Without bad items, like people's scores."""
    slices: dict[str, "JudgeScore"] = Field(default_factory=dict)

    @property
    def quoted_interval(self) -> Interval | None:
        return self.group_interval or self.interval


class Publication(Result):
    """The one score of a run to quote."""

    by: Literal["labels", "judge"]
    judge: str | None
    """The judge that the sentence names."""
    score: float
    interval: Interval | None
    sentence: str


class RunAudit(Result):
    name: str
    items: int
    labelled: int
    raters: list[str] = Field(default_factory=list)
    """Those who labelled its answers, without anyone who only settled disputes."""
    basis: LabelBasis
    wanted: int | None = None
    """Where the labels are no sample: how many more, in the queue's order, give a first estimate."""
    publish: Publication | None = None
    estimate: Estimate | None = None
    """The score that people would give. `None` unless the labels are complete or a sample."""
    scores: dict[str, JudgeScore] = Field(default_factory=dict)
    win_rate_of: str | None = None
    win_rate_against: str | None = None
    strengths: list[Strength] = Field(default_factory=list)
    """Where systems met in pairs: their ranking by people, from labels that are complete or a sample."""
    strengths_by_judge: dict[str, list[Strength]] = Field(default_factory=dict)
    bad_items: list[str] = Field(default_factory=list)
    sheets: list[str] = Field(default_factory=list)
    """The raters whose sheets are out, with items that the sample is waiting for."""
    has_groups: bool = Field(default=False, exclude=True)
    queued: bool = Field(default=False, exclude=True)
    """Some of its labels were given in the queue, so they cannot have been chosen at random."""


class LabelCounts(Result):
    people: int = 0
    models: int = 0
    without_excerpt: int = 0
    errata: int = 0


class AxisRow(AxisScore):
    """One axis on an audit's scorecard. For several runs, it has the agreement over them all, and no score."""

    runs: dict[str, AxisScore] = Field(default_factory=dict)


class Audit(Result):
    axis: Axis | None = None
    """The axis that these figures are on, unless it is the main one."""
    fitness: list[Fitness] = Field(default_factory=list)
    """The verdict on each judge, on each axis that it judges."""
    scorecard: dict[str, AxisRow] = Field(default_factory=dict)
    runs: list[RunAudit]
    of_pairs: bool = False
    half: Half | None = None
    labels: LabelCounts
    model_labelled: bool
    """Some verdict here is a model's, so no figure may be quoted as people's."""
    raters: Raters
    judges: dict[str, JudgeAudit]
    pooled: Agreement | None = None
    """On an axis, where each run reports an unfrozen judge of one name: all their verdicts taken together."""
    closest: str | None = None
    contrasts: list[Contrast] = Field(default_factory=list)
    between_judges: list[JudgePair] = Field(default_factory=list)
    gap: CorrectedGap | None = None
    favours: list[Favour] = Field(default_factory=list)
    reversals: list[Reversal] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    """How the labels were read."""
    findings: list[Finding] = Field(default_factory=list)
