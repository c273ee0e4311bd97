"""Tries a judge on planted answers whose verdict is known: `plant` them, rescore them, and `measure` the result.

For a preference judge, the two steps are `plant_pairs` and `measure_pairs`.
"""

from judges.stress.measuring import Stress, measure
from judges.stress.pair_measuring import PairStress, measure_pairs
from judges.stress.pair_planting import plant_pairs
from judges.stress.planting import plant

__all__ = ["PairStress", "Stress", "measure", "measure_pairs", "plant", "plant_pairs"]
