"""What a reader must know before quoting a score."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from judges.advice import Sentence, Step
from judges.findings.checks import CHECKS, Level, Scope
from judges.result import Result

CODES = tuple(check.code for check in CHECKS)

if TYPE_CHECKING:
    Code = str
else:
    Code = Literal[CODES]


class Finding(Result):
    code: Code
    message: str
    next_step: Sentence | None = None
    level: Level = "warning"
    items: list[str] = Field(default_factory=list)
    """The ids of the items concerned, where it is about particular ones."""
    axis: str | None = None
    """The axis that it is about, in a report on several."""

    @property
    def in_brief(self) -> str:
        """The few words that stand for it in a short report, if it is one that nearly every run gets."""
        check = CHECKS[CODES.index(self.code)]
        return check.in_brief if self.level in ("note", check.level_in_brief) else ""


def on_axis(finding: Finding, axis: str) -> Finding:
    return finding.model_copy(update={"axis": axis, "message": f"On {axis}: {finding.message}"})


def by_weight(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (finding.level == "note", CODES.index(finding.code)))


def gather(
    scope: Scope,
    subject: object,
    inherited: Iterable[Finding] = (),
    *,
    of_pairs: bool = False,
    is_on_axis: bool = False,
) -> list[Finding]:
    """What every check that looks at such a subject finds, with the findings of its parts, by weight.

    A subject that is made `of_pairs`, or that `is_on_axis`, is not held against references.
    """
    findings = list(inherited)
    checks = [check for check in CHECKS if not (check.main_only and (is_on_axis or of_pairs))]
    for target in filter(None, dict.fromkeys(getattr(check, scope) for check in checks)):
        for finding in resolve_name(target)(subject):
            if "level" not in finding.model_fields_set:
                finding.level = CHECKS[CODES.index(finding.code)].level
            if of_pairs and isinstance(finding.next_step, Step) and finding.next_step.needs_references:
                finding.next_step = None
            findings.append(finding)
    return by_weight(findings)
