"""The line and the table that a notebook shows of labels, samples, and the results that rest on them."""

from adjudication.auditing import Agreement, Audit, JudgeAudit
from adjudication.comparing import CorrectedComparison
from adjudication.files import LabelFile
from adjudication.files.exporting import LABEL_COLUMNS, standing_rows
from adjudication.labels import Labels
from adjudication.sampling import Sample
from adjudication.scoring import PeopleScore
from adjudication.tuning import Tuned
from judges.display import Cells, Rows, cells_of, headline, part_row, rows, with_parts
from judges.presenting import comparison_headline, comparison_rows
from judges.wording import listing

_MOST_NAMES = 4


@headline.register
def _labels_headline(labels: Labels) -> Cells:
    return {
        "labels": len(labels),
        "answers": len({label.subject.key for label in labels}),
        "raters": listing(list(dict.fromkeys(label.rater for label in labels)), _MOST_NAMES) or None,
        "axes": listing(list(dict.fromkeys(label.axis for label in labels if label.axis)), _MOST_NAMES) or None,
    }


@rows.register
def _labels_rows(labels: Labels) -> Rows:
    return Rows(standing_rows(labels), LABEL_COLUMNS)


@headline.register
def _file_headline(file: LabelFile) -> Cells:
    return {"path": str(file.path), **headline(file.labels), "notes": len(file.notes) or None}


@rows.register
def _file_rows(file: LabelFile) -> Rows:
    return rows(file.labels)


@headline.register
def _sample_headline(sample: Sample) -> Cells:
    identical = None if sample.identical is None else len(sample.identical)
    return {"items": len(sample.turns), "identical": identical, "strata": len(sample.strata), "seed": sample.seed}


@rows.register
def _sample_rows(sample: Sample) -> Rows:
    """In the order of review."""
    found = [
        {"id": item_id, "category": sample.categories.get(item_id), "stratum": sample.strata[turn].name}
        for item_id, turn in zip(sample.order, sample.turns, strict=True)
    ]
    return Rows(found, ["id", "category", "stratum"])


@headline.register
def _audit_headline(audit: Audit) -> Cells:
    fields: Cells = {
        "runs": listing([run.name for run in audit.runs], _MOST_NAMES),
        "items": sum(run.items for run in audit.runs),
        "labelled": sum(run.labelled for run in audit.runs),
        "model_labelled": audit.model_labelled or None,
    }
    if len(audit.judges) == 1:
        [(name, judge)] = audit.judges.items()
        fields |= {"judge": name, "fit": judge.fit, "agreement": judge.agreement, "kappa": judge.kappa}
    else:
        verdicts = [f"{name} is {judge.fit}" for name, judge in audit.judges.items()]
        fields |= {"judges": listing(verdicts, _MOST_NAMES) or None, "closest": audit.closest}
    if len(audit.runs) == 1 and audit.runs[0].estimate:
        fields["people"] = audit.runs[0].estimate.score
    return fields | {
        "axis": audit.axis and audit.axis.name,
        "axes": listing(list(audit.scorecard), _MOST_NAMES) or None,
        "findings": len(audit.findings),
    }


@rows.register
def _audit_rows(audit: Audit) -> Rows:
    found = []
    for name, judge in audit.judges.items():
        main = with_parts(judge, Agreement.model_fields) if judge.items or not judge.axes else []
        own = [row | {"axis": judge.axis} for row in main]
        own[:1] = [row | {"fit": judge.fit, "people": _people_of(audit, judge)} for row in own[:1]]
        own += [part_row("axis", axis, part) | {"axis": axis} for axis, part in judge.axes.items()]
        found += [{"judge": name, **row, "model_labelled": audit.model_labelled} for row in own]
    return Rows(found, ["judge", "scope", "part", "items"])


def _people_of(audit: Audit, judge: JudgeAudit) -> float | None:
    """People's score of the run that it judged, if that is one."""
    estimates = [run.estimate for run in audit.runs if run.name in judge.systems]
    return estimates[0].score if len(estimates) == 1 and estimates[0] else None


@headline.register
def _corrected_headline(result: CorrectedComparison) -> Cells:
    people = result.corrected
    if people is None:
        return comparison_headline(result)
    corrected = {"corrected": people.value, "corrected_interval": people.interval}
    return comparison_headline(result) | corrected | {"model_labelled": people.model_labelled or None}


@rows.register
def _corrected_rows(result: CorrectedComparison) -> Rows:
    """Beside each judged gap, the one that people would give."""
    people = {(row["scope"], row["part"]): row for row in with_parts(result.corrected)} if result.corrected else {}
    found = []
    for row in comparison_rows(result).cells:
        own = people.get((row["scope"], row["part"]), {})
        corrected = {f"corrected_{end}": own.get(f"interval_{end}") for end in ("low", "high")}
        is_by_models = result.corrected.model_labelled if result.corrected else None
        found.append(row | {"corrected": own.get("value")} | corrected | {"model_labelled": is_by_models})
    return Rows(found)


@headline.register
def _people_headline(people: PeopleScore) -> Cells:
    estimate = people.estimate
    return {
        "labelled": people.labelled,
        **({"items": estimate.items, "score": estimate.score, "interval": estimate.interval} if estimate else {}),
        "model_labelled": people.model_labelled,
        "axes": listing(list(people.axes), _MOST_NAMES) or None,
    }


@rows.register
def _people_rows(people: PeopleScore) -> Rows:
    found = with_parts(people.estimate) if people.estimate else []
    found += [part_row("axis", name, grade) for name, grade in people.axes.items()]
    found = found or [part_row("overall", "overall", people) | {"score": None}]
    return Rows([row | {"model_labelled": people.model_labelled} for row in found])


@headline.register
def _tuned_headline(tuned: Tuned) -> Cells:
    held = tuned.held_out
    return {
        **cells_of(tuned, ["name", "frozen", "parent", "stopped"]),
        **({"items": held.items, "before": held.before, "after": held.after} if held else {}),
        **({"lead": held.lead, "interval": held.interval} if held else {}),
        "candidates": len(tuned.candidates),
    }


@rows.register
def _tuned_rows(tuned: Tuned) -> Rows:
    """A row for each candidate on the tune half, and for the parent and the chosen one on the test half."""
    found = [{"half": "tune"} | cells_of(candidate) for candidate in tuned.candidates]
    if held := tuned.held_out:
        lead = {"lead": held.lead} | {f"lead_{end}": at for end, at in zip(("low", "high"), held.interval, strict=True)}
        found.append({"half": "test", "chosen": False} | cells_of(held.parent))
        found.append({"half": "test", "chosen": True} | lead | cells_of(held.candidate))
    return Rows(found, ["half", "name", "chosen", "items", "lead"])
