"""One thing that is asked of an answer, such as whether it is faithful or polite."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, FiniteFloat

from judges.result import Interval
from judges.runs.stored import Stored

Better = Literal["higher", "lower"]


class Axis(Stored):
    """One quality that answers are graded on.

    A *grade* is a value on its scale, such as 4 of 5. A *score* is that grade put on 0 to 1. *Merit* is the score
    turned so that 1 is the best, which differs from the score only where lower is better.
    """

    name: str
    rubric: str | None = None
    scale: Interval | None = None
    """The scale that people and frozen judges grade it on. Without one, an answer passes or fails."""
    better: Better | None = None
    """`None` where nothing says which end is the good one."""
    is_scale_guessed: bool = Field(default=False, exclude=True)
    """Whether the scale is only a guess that fits all the grades. No score may be computed from a guess."""

    @property
    def ends(self) -> Interval:
        return self.scale or (0.0, 1.0)

    def score(self, grade: float) -> float:
        return on_0_to_1(grade, self.ends)

    def grade(self, score: float) -> float:
        low, high = self.ends
        return low + score * (high - low)

    def for_pairs(self) -> "Axis":
        """The axis for comparing two answers. It has no scale, and the better answer always scores higher."""
        rubric = f"Less of this is better: {self.rubric}" if self.rubric and self.better == "lower" else self.rubric
        return Axis(name=self.name, rubric=rubric, better="higher")

    def turned(self, value: float) -> float:
        """The merit of a score, or the score of a merit. Rounding keeps the middle of a scale from passing."""
        return round(1 - value if self.better == "lower" else value, 12)


def on_0_to_1(grade: float, scale: Interval) -> float:
    low, high = scale
    return (grade - low) / (high - low)


def _rising(scale: Interval) -> Interval:
    low, high = scale
    if low >= high:
        raise ValueError("the scale must run from low to high")
    return scale


RisingScale = Annotated[tuple[FiniteFloat, FiniteFloat], AfterValidator(_rising)]
"""A scale as a user writes it in `judges.toml`."""


def passing_rule(better: Better | None) -> str:
    """The sentence that tells judges and raters what a pass is. Judges' hashes cover it, so it never changes."""
    if better == "lower":
        return "The rubric describes a fault, so an answer fails if the rubric is true of it."
    return "An answer passes if the rubric is true of it."
