"""Judges against people. Running an audit loads pandas; importing this package does not."""

from adjudication.auditing.audit import (
    DEFAULT_EPSILON,
    DEFAULT_MAX_ERROR,
    audit,
    judged_where_labelled,
    recognised_samples,
)
from adjudication.auditing.results import (
    Agreement,
    Audit,
    AxisAgreement,
    Contrast,
    Disagreement,
    Fitness,
    JudgeAudit,
    Replacement,
    RunAudit,
)

__all__ = [
    "DEFAULT_EPSILON",
    "DEFAULT_MAX_ERROR",
    "Agreement",
    "Audit",
    "AxisAgreement",
    "Contrast",
    "Disagreement",
    "Fitness",
    "JudgeAudit",
    "Replacement",
    "RunAudit",
    "audit",
    "judged_where_labelled",
    "recognised_samples",
]
