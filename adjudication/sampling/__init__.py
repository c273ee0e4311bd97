"""An order of review that is a valid sample wherever it stops, and the scores that it gives."""

from adjudication.sampling.drawing import DEFAULT_SEED, Sample, Stratum, draw, draw_pairs
from adjudication.sampling.estimation import DEFAULT_PRECISION, CategoryEstimate, Estimate, estimate
from adjudication.sampling.gap import CorrectedGap, corrected_gap
from adjudication.sampling.population import Answer, Population, pairs_of, populations
from adjudication.sampling.strata import said_not_verbatim

__all__ = [
    "DEFAULT_PRECISION",
    "DEFAULT_SEED",
    "Answer",
    "CategoryEstimate",
    "CorrectedGap",
    "Estimate",
    "Population",
    "Sample",
    "Stratum",
    "corrected_gap",
    "draw",
    "draw_pairs",
    "estimate",
    "pairs_of",
    "populations",
    "said_not_verbatim",
]
