"""One thing that is asked of an answer, such as whether it is faithful or polite."""

from typing import Literal

from pydantic import Field

from judges.result import Interval
from judges.runs.stored import Stored

Better = Literal["higher", "lower"]


class Axis(Stored):
    """A *grade* is on its scale, a *score* is that grade put on 0 to 1, and *merit* is the score with 1 as the best."""

    name: str
    rubric: str | None = None
    scale: Interval | None = None
    """That of people's labels and of the judges frozen for it. With none, an answer passes or fails."""
    better: Better | None = None
    """`None` where nothing says which end is the good one."""
    is_scale_guessed: bool = Field(default=False, exclude=True)
    """Nothing states the scale, and this one merely holds all the grades. No score may be given from it."""

    @property
    def ends(self) -> Interval:
        return self.scale or (0.0, 1.0)

    def score(self, grade: float) -> float:
        low, high = self.ends
        return (grade - low) / (high - low)

    def grade(self, score: float) -> float:
        low, high = self.ends
        return low + score * (high - low)

    def for_pairs(self) -> "Axis":
        """Two answers are compared, not graded, and the better one wins whichever end of the scale is good."""
        rubric = f"Less of this is better: {self.rubric}" if self.rubric and self.better == "lower" else self.rubric
        return Axis(name=self.name, rubric=rubric, better="higher")

    def turned(self, value: float) -> float:
        """The merit of a score, or the score of a merit. Rounding keeps the middle of a scale from passing."""
        return round(1 - value if self.better == "lower" else value, 12)


def passing_rule(better: Better | None) -> str:
    """For judges and raters alike. Judges' hashes cover these words."""
    if better == "lower":
        return "The rubric describes a fault, so an answer fails if the rubric is true of it."
    return "An answer passes if the rubric is true of it."
