"""People's labels: sampling, the queue, consensus, audits, corrected scores and tuning."""

from typing import TYPE_CHECKING, Any

from adjudication.api import (
    audit,
    compare,
    corrected_gap,
    decisions_on,
    draw,
    draw_pairs,
    estimate,
    people_score,
    read_labels,
    stored_samples,
)
from adjudication.auditing import Audit
from adjudication.comparing import CorrectedComparison
from adjudication.labels import Consensus, Label, Labels
from adjudication.sampling import CorrectedGap, Estimate, Sample
from adjudication.scoring import LabelledScores, PeopleScore
from adjudication.stored import stored_holds, stored_labels
from judges.display import PRESENTERS

if TYPE_CHECKING:
    from adjudication.tuning import Tuned, tune

PRESENTERS.append("adjudication.presenting")

__all__ = [
    "Audit",
    "Consensus",
    "CorrectedComparison",
    "CorrectedGap",
    "Estimate",
    "Label",
    "LabelledScores",
    "Labels",
    "PeopleScore",
    "Sample",
    "Tuned",
    "audit",
    "compare",
    "corrected_gap",
    "decisions_on",
    "draw",
    "draw_pairs",
    "estimate",
    "people_score",
    "read_labels",
    "stored_holds",
    "stored_labels",
    "stored_samples",
    "tune",
]


def __getattr__(name: str) -> Any:
    """Tuning loads all that calls models, which commands that only read labels should not wait for."""
    if name not in ("Tuned", "tune"):
        raise AttributeError(f"module 'adjudication' has no attribute {name!r}")
    from adjudication import tuning

    return getattr(tuning, name)
