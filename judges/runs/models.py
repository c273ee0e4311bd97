"""What can be told from the names of judges and models."""

import re
from typing import Literal

from judges.runs.run import Run

Sameness = Literal["same", "different", "unknown"]

_SNAPSHOT = re.compile(r"[-@](\d{4}-\d\d-\d\d|\d{8}|\d{4}|latest)$")


def same_model(a: str, b: str) -> bool:
    """Whether two names may mean one model: `openai/gpt-4o` may be `gpt-4o-2024-08-06`."""
    a, b = (name.split("/")[-1].strip().lower() for name in (a, b))
    return a == b or _SNAPSHOT.sub("", a) == b or a == _SNAPSHOT.sub("", b)


def served_models(run: Run) -> set[str]:
    """The models that gave the primary judge's verdicts, where the run records them."""
    verdicts = (item.verdict(run.primary) for item in run.items)
    return {verdict.model for verdict in verdicts if verdict and verdict.model}


def judging_models(run: Run) -> set[str]:
    return served_models(run) or ({run.judge.model} if run.judge and run.judge.model else set())


def judge_sameness(a: Run, b: Run) -> Sameness:
    """Only equal hashes show two judges to be the same. Equal model names do not: the prompt may have changed."""
    if not a.judge or not b.judge:
        return "unknown"
    if a.judge.hash and b.judge.hash:
        first, second = served_models(a), served_models(b)
        return "same" if a.judge.hash == b.judge.hash and (first == second or not first or not second) else "different"
    first, second = judging_models(a), judging_models(b)
    may_agree = any(same_model(x, y) for x in first for y in second)
    return "different" if first and second and not may_agree else "unknown"
