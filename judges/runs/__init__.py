"""Runs, items and verdicts."""

from judges.runs.axis import Axis
from judges.runs.conversation import Message
from judges.runs.item import (
    ABSTENTION,
    FAILED_CALLS,
    Entailment,
    Expect,
    Item,
    Seed,
    Status,
    Usage,
    Verdict,
    ids_of,
    passes,
)
from judges.runs.run import ExportPage, JudgeRecord, Run, Source, Stated, Summary

__all__ = [
    "ABSTENTION",
    "FAILED_CALLS",
    "Axis",
    "Entailment",
    "Expect",
    "ExportPage",
    "Item",
    "JudgeRecord",
    "Message",
    "Run",
    "Seed",
    "Source",
    "Stated",
    "Status",
    "Summary",
    "Usage",
    "Verdict",
    "ids_of",
    "passes",
]
