"""Many systems under one judge."""

from judges.ranking.rank import rank
from judges.ranking.ranking import BaselineGap, Effect, Ranking, Slope, Standing, Trend

__all__ = ["BaselineGap", "Effect", "Ranking", "Slope", "Standing", "Trend", "rank"]
