"""Tells whether a score from an LLM judge can be trusted.

Each name is imported on first use, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from judges.api import compare, export, find_judge, pair, rank, rescore, save_run, show
    from judges.comparing import Comparison
    from judges.errors import InputError, JudgesError
    from judges.findings import Finding
    from judges.frozen import freeze
    from judges.ranking import Ranking
    from judges.reading import load_run, load_runs
    from judges.runs import Item, Run, Verdict
    from judges.scoring import Scores

_HOMES = {
    "api": ("compare", "export", "find_judge", "pair", "rank", "rescore", "save_run", "show"),
    "comparing": ("Comparison",),
    "errors": ("InputError", "JudgesError"),
    "findings": ("Finding",),
    "frozen": ("freeze",),
    "ranking": ("Ranking",),
    "reading": ("load_run", "load_runs"),
    "runs": ("Item", "Run", "Verdict"),
    "scoring": ("Scores",),
}

__all__ = [
    "Comparison",
    "Finding",
    "InputError",
    "Item",
    "JudgesError",
    "Ranking",
    "Run",
    "Scores",
    "Verdict",
    "compare",
    "export",
    "find_judge",
    "freeze",
    "load_run",
    "load_runs",
    "pair",
    "rank",
    "rescore",
    "save_run",
    "show",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"judges.{home}"), name)
    raise AttributeError(f"module 'judges' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
