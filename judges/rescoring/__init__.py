"""Scoring runs under a frozen judge, and checking the result."""

from judges.rescoring.budget import Budget
from judges.rescoring.connections import Settings
from judges.rescoring.drift import Drift, LiveCheck
from judges.rescoring.judging import Effort, Failure, Rescored, rescore, some_items
from judges.rescoring.planning import Plan, plan
from judges.rescoring.prices import Price
from judges.rescoring.verifying import Verification, verify_lock, verify_run, with_headline

__all__ = [
    "Budget",
    "Drift",
    "Effort",
    "Failure",
    "LiveCheck",
    "Plan",
    "Price",
    "Rescored",
    "Settings",
    "Verification",
    "plan",
    "rescore",
    "some_items",
    "verify_lock",
    "verify_run",
    "with_headline",
]
