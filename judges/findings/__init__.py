"""Findings, and the checks that raise them."""

from judges.findings.finding import CODES, Code, Finding, gather

__all__ = ["CODES", "Code", "Finding", "gather"]
