"""A run's scores, per category and overall."""

from judges.scoring.scores import JudgeName, Scores
from judges.scoring.show import show
from judges.scoring.tally import Tally

__all__ = ["JudgeName", "Scores", "Tally", "show"]
