"""Judges against people. Running an audit loads pandas and scikit-learn; importing this package does not."""

from adjudication.auditing.audit import DEFAULT_EPSILON, audit, judged_where_labelled, recognised_samples
from adjudication.auditing.results import (
    Agreement,
    Audit,
    AxisAgreement,
    Contrast,
    Disagreement,
    JudgeAudit,
    Replacement,
    RunAudit,
)

__all__ = [
    "DEFAULT_EPSILON",
    "Agreement",
    "Audit",
    "AxisAgreement",
    "Contrast",
    "Disagreement",
    "JudgeAudit",
    "Replacement",
    "RunAudit",
    "audit",
    "judged_where_labelled",
    "recognised_samples",
]
