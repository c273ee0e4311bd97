"""The axes that `judges.toml` declares, and the columns of a run that go by their names."""

from collections import Counter
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from judges.errors import InputError
from judges.files import fold
from judges.files.cells import read_score, structured
from judges.files.settings import SETTINGS, read_settings
from judges.formats.records.columns import flatten
from judges.formats.records.names import last_step, plain_name
from judges.formats.records.verdicts import RECORDED
from judges.runs import Axis, JudgeRecord, Run, Verdict
from judges.runs.axes import judges_on
from judges.runs.axis import Better, RisingScale
from judges.wording import quoted

_GOOD_OR_BAD = ("pass", "passed", "fail", "failed", "correct", "wrong", "incorrect", "good", "bad")


class _Declaration(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    rubric: str | None = None
    scale: RisingScale | None = None
    better: Better | None = None


def declared_axes() -> list[Axis]:
    axes = [_axis(name, table) for name, table in read_settings("axes").items()]
    for name, times in Counter(fold(axis.name) for axis in axes).items():
        if times > 1 or not name:
            cause = f"two axes are called {quoted(name)}." if name else "an axis has no letter or digit in its name."
            raise InputError(
                cause,
                file=SETTINGS,
                fix="Rename one. Names that differ only in case, spaces or hyphens count as the same.",
            )
    return axes


def declare(run: Run, axes: list[Axis]) -> None:
    """Gives the run these axes. A recorded verdict or a column that has the name of one is then a grade on it."""
    run.source.declared = [_with_direction(axis, run) for axis in axes]
    for axis in run.source.declared:
        for key, judge in run.judges.items():
            column = run.source.mapping.get("score", "") if key == RECORDED else key
            if not (judge.hash or judge.axis) and fold(last_step(column)) == fold(axis.name):
                judge.axis, judge.main = Axis(name=axis.name, better=axis.better), False
        if not judges_on(run, axis.name):
            _read_column(run, axis)
        if axis.better == "lower":
            _turn_passes(run, axis)


def _axis(name: str, table: Any) -> Axis:
    try:
        declared = _Declaration.model_validate(table)
    except ValidationError as error:
        problem = error.errors()[0]
        said = {"extra_forbidden": "is not a key of an axis", "model_type": "an axis must be a table"}
        raise InputError(
            f"{said.get(problem['type'], problem['msg'].removeprefix('Value error, '))}.",
            file=SETTINGS,
            place=".".join(["axes", name, *map(str, problem["loc"][:1])]),
            fix='An axis may have rubric = "TEXT", scale = [1, 5], and better = "higher" or "lower".',
        ) from None
    rubric = (declared.rubric or "").strip() or None
    given = {"better": declared.better} if declared.better else {}
    return Axis.model_validate({"name": name, "rubric": rubric, "scale": declared.scale, **given})


def _with_direction(axis: Axis, run: Run) -> Axis:
    """Higher is better, unless the declaration or the metric's own tool says otherwise."""
    recorded = (own for judge in run.judges.values() for own in (judge.axis, *judge.graded.values()) if own)
    known = (own.better for own in recorded if fold(own.name) == fold(axis.name))
    return axis.model_copy(update={"better": axis.better or next(filter(None, known), "higher")})


def _turn_passes(run: Run, axis: Axis) -> None:
    """Where lower is better, a recorded `pass` is the low end. `yes` and numbers say how much of the thing there is."""
    name = fold(axis.name)
    for item in run.items:
        cells = flatten({key: structured(cell) for key, cell in item.origin.cells.items()})
        cell = next((cell for path, cell in cells if fold(last_step(path)) == name), None)
        if not isinstance(cell, str) or fold(cell) not in _GOOD_OR_BAD:
            continue
        for verdict in (verdict for verdict in item.verdicts if not run.judges[verdict.judge].hash):
            own = run.judges[verdict.judge].axis
            if own and fold(own.name) == name and verdict.score is not None:
                verdict.score = 1 - verdict.score
            elif verdict.axes:
                verdict.axes = {key: 1 - grade if fold(key) == name else grade for key, grade in verdict.axes.items()}


def _read_column(run: Run, axis: Axis) -> None:
    for item in run.items:
        cells = flatten(dict(item.origin.cells))
        cell = next(
            (cell for path, cell in cells if plain_name(path) == fold(axis.name) and not isinstance(cell, dict)), None
        )
        try:
            grade = read_score(cell)
        except ValueError:
            cause = f"{axis.name} is {quoted(cell)} in item {quoted(item.id)}, which is not a grade."
            raise InputError(
                cause, file=run.location, fix="Write a number, pass or fail; or rename the axis."
            ) from None
        if grade is None:
            continue
        run.judges.setdefault(RECORDED, JudgeRecord(name=RECORDED))
        run.primary = run.primary or (RECORDED if len(run.judges) == 1 else None)
        verdict = item.verdict(RECORDED)
        if verdict is None:
            verdict = Verdict(judge=RECORDED)
            item.verdicts.append(verdict)
        verdict.axes = {**(verdict.axes or {}), axis.name: grade}
