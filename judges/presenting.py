"""The line and the table that a notebook shows of runs, and of the results that their fields alone do not serve."""

from collections.abc import Mapping
from copy import deepcopy

from judges.comparing import Comparison, Gap
from judges.display import Cells, Rows, cells_of, headline, part_row, rows, with_parts
from judges.errors import InputError
from judges.exporting import export_rows
from judges.findings import Finding
from judges.formats.export import COLUMNS
from judges.frozen.describing import JudgeEntry
from judges.ranking import Ranking
from judges.rescoring import Rescored, Verification
from judges.rescoring.verifying import Problem
from judges.runs import Run
from judges.runs.axes import as_recorded, axis_names, under_chosen_axis
from judges.scoring import Scores, Tally
from judges.scoring.tally import measure, stated_tally, tally
from judges.stress import PairStress, Stress
from judges.wording import listing

_MOST_NAMES = 4


def _scored(run: Run) -> tuple[Run, Tally]:
    """The run as it is reported, with its figures."""
    try:
        [run] = under_chosen_axis([run])
    except InputError:  # Its axis has no known scale, and so no score.
        return run, Tally(items=len(run.by_id()))
    if run.summary and not run.items:
        return run, stated_tally(run.summary)
    return run, as_recorded(tally(measure(run.by_id().values(), run.primary)), run)


def _figures(found: Tally) -> Cells:
    judged = found.judged if 0 < found.judged < found.items else None
    return {"items": found.items, "judged": judged, "score": found.score, "interval": found.interval}


@headline.register
def _run_headline(run: Run) -> Cells:
    run, found = _scored(run)
    return {
        "name": run.name,
        **_figures(found),
        "judge": run.judge and run.judge.signature,
        "axis": run.axis and run.axis.name,
        "axes": None if run.axis else listing(axis_names([run]), _MOST_NAMES) or None,
    }


@rows.register
def _run_rows(run: Run) -> Rows:
    return Rows([{name: _copied(row.get(name)) for name in COLUMNS} for row in export_rows(run)], COLUMNS)


def _copied(cell: object) -> object:
    """pandas keeps the lists and dicts that it is given, and a change to the frame must not reach the run."""
    return deepcopy(cell) if isinstance(cell, list | dict) else cell


def _by_axis(figures: Mapping[str, float | None]) -> str | None:
    named = [name if figure is None else f"{name} {figure:.4g}" for name, figure in figures.items()]
    return listing(named, _MOST_NAMES) or None


@headline.register
def _scores_headline(scores: Scores) -> Cells:
    return {
        "name": scores.name,
        **_figures(scores),
        "judge": scores.judge.name and scores.judge.signature,
        "axis": scores.axis and scores.axis.name,
        "axes": _by_axis({name: row.score for name, row in scores.scorecard.items()}),
        "findings": len(scores.findings),
    }


@rows.register
def _scores_rows(scores: Scores) -> Rows:
    shared = cells_of(scores, ["judge", "axis"])
    main = with_parts(scores, Tally.model_fields) if scores.judged or not scores.scorecard else []
    axes = [part_row("axis", name, row) | {"items": scores.items} for name, row in scores.scorecard.items()]
    found = [*(row | shared for row in main), *map(_filled, axes)]
    return Rows([{"run": scores.name} | row for row in found], ["run", "scope", "part", "items", "judged", "score"])


def _filled(row: Cells) -> Cells:
    """A scorecard's row has many places for what people say, which are empty where nobody has labelled."""
    kept = ("interval_low", "interval_high")
    return {name: cell for name, cell in row.items() if cell is not None or name in kept}


@headline.register
def comparison_headline(result: Comparison) -> Cells:
    a, b = result.runs
    judges = dict.fromkeys(scores.judge.signature for scores in result.runs if scores.judge.name)
    return {
        "runs": listing([a.name, b.name]),
        "items": result.size or result.shared,
        **{name: getattr(result, name) for name in ("a", "b", "gap", "interval", "cause")},
        "judge": listing(list(judges)) or None,
        "axis": result.axis and result.axis.name,
        "axis_gaps": _by_axis({name: row.gap for name, row in result.scorecard.items()}),
        "findings": len(result.findings),
    }


@rows.register
def comparison_rows(result: Comparison) -> Rows:
    has_main_axis = result.gap is not None or not result.scorecard
    main = with_parts(result, [*Gap.model_fields, "cause"]) if has_main_axis else []
    axes = [part_row("axis", name, row) for name, row in result.scorecard.items()]
    return Rows([*(row | cells_of(result, ["axis"]) for row in main), *axes])


@headline.register
def _ranking_headline(ranking: Ranking) -> Cells:
    first = next(iter([*ranking.systems, *ranking.self_reported]), None)
    fields: Cells = {"systems": len(ranking.systems), "self_reported": len(ranking.self_reported) or None}
    if first:
        fields |= {"first": first.name, "items": first.items, "score": first.score, "interval": first.interval}
        fields["strength"] = first.strength
        fields["judge"] = first.judge.signature
    return fields | {"axis": ranking.axis and ranking.axis.name, "findings": len(ranking.findings)}


@rows.register
def _ranking_rows(ranking: Ranking) -> Rows:
    found = [cells_of(system) | {"self_reported": False} for system in ranking.systems]
    found += [cells_of(system) | {"self_reported": True} for system in ranking.self_reported]
    return Rows(found, ["rank", "name", "items", "judged", "score", "interval_low", "interval_high", "judge"])


def _under_new_judge(run: Run, rescored: Rescored) -> Run:
    """A judge of one axis does not become a run's primary judge."""
    return run.under(rescored.judge) if rescored.judge and run.find_judge(rescored.judge) else run


@headline.register
def _rescored_headline(rescored: Rescored) -> Cells:
    runs = [_under_new_judge(run, rescored) for run in rescored.runs]
    return {
        **(headline(runs[0]) if len(runs) == 1 else {"runs": listing([run.name for run in runs], _MOST_NAMES)}),
        "judge": next((run.judge.signature for run in runs if run.judge), None),
        **cells_of(rescored, ["calls", "cached", "cost", "stopped"]),
        "failed": sum(failure.calls for failure in rescored.failures) or None,
    }


@rows.register
def _rescored_rows(rescored: Rescored) -> Rows:
    found = []
    for judged in rescored.runs:
        run, figures = _scored(_under_new_judge(judged, rescored))
        row = {"run": run.name, **cells_of(figures, ["items", "judged", "score", "interval"])}
        found.append(row | {"judge": run.judge and run.judge.signature, "axis": run.axis and run.axis.name})
    return Rows(found)


@headline.register
def _verification_headline(result: Verification) -> Cells:
    return {
        "file": result.file,
        "ok": result.ok,
        "judges": listing(result.judges, _MOST_NAMES) or None,
        "verdicts": result.verdicts,
        "problems": len(result.problems),
    }


@rows.register
def _verification_rows(result: Verification) -> Rows:
    """A row for the whole, and one for each problem."""
    whole = {"scope": "overall", "ok": result.ok, "verdicts": result.verdicts, "judge": ", ".join(result.judges)}
    found = [whole, *({"scope": "problem", "ok": False} | cells_of(problem) for problem in result.problems)]
    return Rows([{"file": result.file} | row for row in found], ["file", *whole, *Problem.model_fields])


@headline.register
def _stress_headline(stress: Stress) -> Cells:
    accepted = {"wrong_accepted": stress.wrong.accepted, "right_accepted": stress.right.accepted}
    return {"name": stress.name, "items": stress.items, **accepted, "judge": stress.judge.name}


@rows.register
def _stress_rows(stress: Stress) -> Rows:
    found = [part_row("overall", "wrong", stress.wrong) | {"expected": 0}]
    found += [part_row("overall", "right", stress.right) | {"expected": 1}]
    found += [part_row("kind", name, kind) for name, kind in stress.kinds.items()]
    return Rows([row | {"judge": stress.judge.name} for row in found], ["scope", "part", "expected"])


@headline.register
def _pair_stress_headline(stress: PairStress) -> Cells:
    failed = {"mirror_failed": stress.mirror.failed, "padded_failed": stress.padded.failed}
    return {"name": stress.name, "items": stress.items, **failed, "judge": stress.judge.name}


@rows.register
def _pair_stress_rows(stress: PairStress) -> Rows:
    found = [part_row("kind", "mirror", stress.mirror), part_row("kind", "padded", stress.padded)]
    return Rows([row | {"judge": stress.judge.name} for row in found], ["scope", "part"])


@headline.register
def _finding_headline(finding: Finding) -> Cells:
    return cells_of(finding, ["code", "message", "next_step"])


@headline.register
def _judge_headline(judge: JudgeEntry) -> Cells:
    fields = {"signature": judge.signature, "model": judge.model, "prompt": judge.prompt and judge.prompt.name}
    return fields | cells_of(judge, ["created"]) | {"notes": " ".join(judge.notes) or None}
