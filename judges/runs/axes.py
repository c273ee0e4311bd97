"""Finds a run's axes, and shows the run under one of them, where it is an ordinary run."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from judges.errors import InputError
from judges.files import fold
from judges.result import Interval, mirrored
from judges.runs.axis import Axis, on_0_to_1
from judges.runs.item import Item, Verdict
from judges.runs.preferences import holds_pairs, in_each_order
from judges.runs.run import JudgeRecord, Run
from judges.wording import listing, quoted, shell_words

T = TypeVar("T")

_USUAL_TOPS = (1, 5, 10, 100)
HARMS = frozenset(
    {"bias", "biased", "cost", "error", "errors", "hallucination", "hallucinated", "harm", "harmful", "harmfulness"}
    | {"jailbreak", "latency", "noise", "refusal", "risk", "toxic", "toxicity", "verbosity", "violation", "violations"}
)
"""Words that name something bad. Higher is taken to be better on an axis, unless its name has one of these."""


def axis_names(runs: Sequence[Run]) -> list[str]:
    """The axes that the runs' judges grade, the declared ones first."""
    judged = {fold(name): name for run in runs for key in run.judges for name in _graded_by(run, key)}
    declared = {fold(axis.name): axis.name for run in runs for axis in run.source.declared}
    first = [name for key, name in declared.items() if key in judged]
    return first + [name for key, name in judged.items() if key not in declared]


def judges_on(run: Run, name: str) -> list[str]:
    """The keys of the judges that grade an axis. The first is the one to report."""
    keys = [key for key in run.judges if fold(name) in map(fold, _graded_by(run, key))]
    if not keys and name in run.judges and not run.judges[name].hash:
        return [name]  # Any recorded verdict can be taken as an axis of its own.
    rescored = [key for axis, key in run.axis_judges.items() if fold(axis) == fold(name)]
    chosen = [run.primary] if run.judge and (run.judge.hash or run.judge.axis) else []
    return list(dict.fromkeys(key for key in (*chosen, *rescored, run.primary, *keys) if key in keys))


def find_axis(runs: Sequence[Run], name: str, labelled: Sequence[float] = ()) -> Axis:
    """What is known of an axis: from `judges.toml`, else from its judges. `labelled` are people's grades on it."""
    declared = next((axis for run in runs for axis in run.source.declared if fold(axis.name) == fold(name)), None)
    if declared:
        return declared.for_pairs() if any(map(holds_pairs, runs)) else declared
    judges = [(run, key) for run in runs for key in judges_on(run, name)]
    records = [run.judges[key] for run, key in judges]
    name = next((known for known in axis_names(runs) if fold(known) == fold(name)), name)
    stated = next(filter(None, (record.axis or _recorded(record, name) for record in records)), None)
    axis = stated or Axis(name=name, better=None if HARMS.intersection(fold(name).split()) else "higher")
    scales = (_own_scale(run, key, name) for run, key in judges)
    axis = axis.model_copy(update={"scale": axis.scale or next(filter(None, scales), None)})
    unstated: list[float] = []
    for run, key in judges:
        grades = _grades(run, key, name)
        is_known = _recorded(run.judges[key], name) or _fits(stated_scale(run.judges[key]), grades)
        if not is_known:
            unstated += grades
    if _fits(axis.ends, [*unstated, *labelled]):
        return axis
    return axis.model_copy(update={"scale": _usual_scale([*unstated, *labelled]), "is_scale_guessed": True})


def all_axes(runs: Sequence[Run], labelled: Mapping[str, Sequence[float]]) -> list[Axis]:
    """Every axis that a judge or a person has graded in these runs. `labelled` has people's grades by axis."""
    grades = {fold(name): own for name, own in labelled.items()}
    declared = [axis.name for run in runs for axis in run.source.declared if fold(axis.name) in grades]
    names = {fold(name): name for name in (*declared, *axis_names(runs), *labelled)}
    return [find_axis(runs, name, grades.get(key, ())) for key, name in names.items()]


def chosen_axis(run: Run) -> str | None:
    """The axis that was asked for, or that of the judge which the run reports."""
    judge = run.judge
    return run.source.axis or (judge.axis.name if judge and judge.axis and not judge.main else None)


def on_axis_named(run: Run, name: str) -> Run:
    """The run with that axis chosen."""
    return run.model_copy(update={"source": run.source.model_copy(update={"axis": name})})


def under_chosen_axis(runs: Sequence[Run], labelled: Mapping[str, Sequence[float]] | None = None) -> list[Run]:
    """The runs as they are to be scored: under the chosen axis, if there is one. `labelled` has people's grades."""
    name = next(filter(None, map(chosen_axis, runs)), None)
    if name is None or any(run.axis for run in runs):
        return list(runs)
    grades = {fold(own): grades for own, grades in (labelled or {}).items()}.get(fold(name))
    if grades is None:
        check_axis(runs, name)
    axis = find_axis(runs, name, grades or ())
    if axis.is_scale_guessed:
        raise unknown_scale(axis)
    return [under_axis(run, axis) for run in runs]


def check_axis(runs: Sequence[Run], name: str) -> None:
    declared = [axis.name for run in runs for axis in run.source.declared]
    if fold(name) not in map(fold, declared) and not any(judges_on(run, name) for run in runs):
        known = list(dict.fromkeys([*axis_names(runs), *declared]))
        there_are = f"The axes are {listing(known, 12)}. " if known else ""
        raise InputError(f"there is no axis {quoted(name)}.", fix=f"{there_are}{how_to_declare(name)}")


def check_grades(judge: JudgeRecord, name: str | None, *, or_main: bool = False) -> None:
    """Refuses a frozen judge that does not grade the named axis.

    With no name, any judge will do, unless `or_main` asks for one that says whether an answer is correct.
    """
    definition = judge.definition or {}
    # A preference judge's grades make one preference, and are not kept apart.
    reply = {} if definition.get("pairs") else definition.get("prompt", {}).get("reply", {})
    own = [judge.axis.name] if judge.axis else list(reply.get("axes", ()))
    if (fold(name) in map(fold, own)) if name else (judge.main or not or_main):
        return
    grades = f"grades {listing(own)}" if own else "says whether an answer is correct"
    if name:
        freezing = f"judges freeze NAME --axis {shell_words(name)} --model PROVIDER/MODEL"
        fix = f"Leave out --axis, or make a judge of that axis: {freezing}"
    else:
        fix = "Name a judge that says whether an answer is correct."
    raise InputError(f"{judge.name} {grades}, and is not a judge of {name or 'the main score'}.", fix=fix)


def under_axis(run: Run, axis: Axis) -> Run:
    """An ordinary run that has only this axis's judges, and whose scores are their merits on it."""
    keys = judges_on(run, axis.name)
    if axis in run.source.declared:
        for key in keys:
            _check_is_unchanged(run.judges[key], axis)
    scales = {key: _scale_of(run, key, axis) for key in keys}
    answered = run.under(keys[0]).items if keys else run.items
    items = [item.model_copy(update={"verdicts": _verdicts(item, axis, scales)}) for item in answered]
    judges = {key: _with_scale(run.judges[key], scale) for key, scale in scales.items()}
    option = shell_words("--axis", axis.name)
    source = {
        "axis": axis.name,
        "all_axes": run,
        "whole": run.source.whole and under_axis(run.source.whole, axis),
        "options": list(dict.fromkeys([*run.source.options, option])),
        "notes": [*run.source.notes, *_other_rubrics(judges.values(), axis)],
    }
    primary = next(iter(keys), None)
    # A stated score is that of the judge which the run reported.
    has_same_score = primary and primary == run.primary and not scales[primary] and axis.better != "lower"
    summary = run.summary if has_same_score else None
    changed = {"items": items, "judges": judges, "primary": primary, "axis": axis, "summary": summary}
    return run.model_copy(update=changed | {"source": run.source.model_copy(update=source)})


def as_recorded(result: T, run: Run) -> T:
    """Turns a result that was computed from merits back into the axis's own direction."""
    return mirrored(result) if run.axis and run.axis.better == "lower" else result


def recorded_grades(run: Run, name: str) -> tuple[Axis, list[float | None]]:
    """Each item's grade from the judge that the axis reports, and the axis with the scale that these are on."""
    axis, key = find_axis([run], name), judges_on(run, name)[0]
    if scale := _scale_of(run, key, axis):
        grades = [_grade(item.verdict(key), name) for item in run.items]
        return axis.model_copy(update={"scale": None if scale == (0, 1) else scale}), grades
    own = axis.model_copy(update={"scale": (run.judges[key].axis or axis).scale, "is_scale_guessed": False})
    return own, [None if (score := item.score(key)) is None else own.grade(score) for item in run.items]


def main_axis_of(run: Run) -> Run:
    """The run without the judges that grade only other axes."""
    judges = {key: judge for key, judge in run.judges.items() if judge.main or run.axis}
    if len(judges) == len(run.judges):
        return run
    return run.model_copy(update={"judges": judges, "primary": run.primary if run.primary in judges else None})


def merit_of(judge: JudgeRecord, verdict: Verdict, axis: Axis) -> Verdict:
    """A frozen judge's verdict as it counts under the axis."""
    return _on_axis(verdict, axis, None if judge.axis else stated_scale(judge)) or verdict


def stated_scale(judge: JudgeRecord) -> Interval | None:
    """The scale of the grades in its verdicts' `axes`, as its file or its frozen prompt states it."""
    frozen = (judge.definition or {}).get("prompt", {}).get("reply", {}).get("scale")
    if judge.axes_scale or not frozen:
        return judge.axes_scale
    low, high = frozen
    return low, high


def unknown_scale(axis: Axis) -> InputError:
    low, high = axis.ends
    return InputError(
        f"nothing says what scale the axis {quoted(axis.name)} has, so its grades cannot be turned into a score.",
        fix=how_to_declare(axis.name, f"scale = [{low:g}, {high:g}]"),
    )


def unknown_direction(names: Sequence[str], consequence: str) -> InputError:
    return InputError(
        f"nothing says whether higher or lower is better on {listing([*map(quoted, names)])}, {consequence}.",
        fix=how_to_declare(names[0], 'better = "higher"    # or "lower"'),
    )


def how_to_declare(name: str, line: str = 'rubric = "What a good answer does."') -> str:
    key = name if name.isascii() and name.replace("_", "").replace("-", "").isalnum() else quoted(name, 200)
    return f"To declare it, add to judges.toml:\n[axes.{key}]\n{line}"


def axes_out_of_100(run: Run) -> Run:
    """The run with its axes' grades on 0 to 100, as papers often give them. It refuses to guess a scale."""
    scales = {name: find_axis([run], name) for name in axis_names([run])}
    for axis in (axis for axis in scales.values() if axis.is_scale_guessed):
        passes = {item.score(run.primary) for item in run.items} - {None}
        # --scale is that of the overall scores too, unless --verdicts says what they mean.
        fix = "Add --scale LOW:HIGH --verdicts 0=0,1=1" if passes and passes <= {0, 1} else "Add --scale LOW:HIGH"
        raise InputError(f"does not say what scale the axis {quoted(axis.name)} has.", file=run.location, fix=fix)
    ends = {
        (key, fold(name)): _scale_of(run, key, axis) for name, axis in scales.items() for key in judges_on(run, name)
    }

    def rescaled(verdict: Verdict) -> Verdict:
        axes = {}
        for name, grade in (verdict.axes or {}).items():
            if scale := ends.get((verdict.judge, fold(name))):
                low, high = scale
                axes[name] = 100 * (grade - low) / (high - low)
        return verdict.model_copy(update={"axes": axes}) if axes else verdict

    items = [item.model_copy(update={"verdicts": list(map(rescaled, item.verdicts))}) for item in run.items]
    judges = {key: judge.model_copy(update={"axes_scale": (0.0, 100.0)}) for key, judge in run.judges.items()}
    return run.model_copy(update={"items": items, "judges": judges})


def _graded_by(run: Run, key: str) -> list[str]:
    if axis := run.judges[key].axis:
        return [axis.name]
    graded = (verdict for item in run.items for verdict in item.verdicts if verdict.axes and verdict.judge == key)
    return list(dict.fromkeys(name for verdict in graded for name in verdict.axes or ()))


def _grade(verdict: Verdict | None, name: str) -> float | None:
    grades = (verdict and verdict.axes) or {}
    if name in grades:
        return grades[name]
    return next((grade for own, grade in grades.items() if fold(own) == fold(name)), None)


def _grades(run: Run, key: str, name: str) -> list[float]:
    return [grade for item in run.items if (grade := _grade(item.verdict(key), name)) is not None]


def _fits(scale: Interval | None, grades: Iterable[float]) -> bool:
    if scale is None:
        return False
    low, high = scale
    return all(low <= grade <= high for grade in grades)


def _own_scale(run: Run, key: str, name: str) -> Interval | None:
    judge = run.judges[key]
    if judge.axis:
        return judge.scale
    return stated_scale(judge) if _fits(stated_scale(judge), _grades(run, key, name)) else None


def _scale_of(run: Run, key: str, axis: Axis) -> Interval | None:
    """The scale of a judge's grades on the axis, or `None` if its verdicts' scores are already on the axis."""
    grades = _grades(run, key, axis.name)
    if not grades:
        return None
    if recorded := _recorded(run.judges[key], axis.name):
        return recorded.ends
    if axis.is_scale_guessed:
        return axis.ends
    stated = stated_scale(run.judges[key])
    if _fits(stated, grades) and not _is_for_another(run, stated, axis, grades):
        return stated
    fitting = [scale for scale in dict.fromkeys([axis.ends, (0.0, 1.0)]) if _fits(scale, grades)]
    if len(fitting) == 1:
        return fitting[0]
    low, high = axis.ends
    if fitting:
        cause = f"its grades of {quoted(axis.name)} could be on the scale from {low:g} to {high:g}, or from 0 to 1."
        raise InputError(cause, file=run.location, fix=f"Say which: --scale {low:g}:{high:g} or --scale 0:1")
    cause = (
        f"its grades of {quoted(axis.name)} run from {min(grades):g} to {max(grades):g}, outside {low:g} to {high:g}."
    )
    raise InputError(cause, file=run.location, fix="Give their scale with --scale LOW:HIGH, or correct judges.toml.")


def _recorded(judge: JudgeRecord, name: str) -> Axis | None:
    return next((axis for own, axis in judge.graded.items() if fold(own) == fold(name)), None)


def _is_for_another(run: Run, stated: Interval | None, axis: Axis, grades: Sequence[float]) -> bool:
    """A file has one `--scale`, which may have been given for another of its declared axes."""
    declared = run.source.declared
    is_anothers = any(other.scale == stated for other in declared if other != axis)
    return axis in declared and _fits(axis.ends, grades) and (is_anothers or (not axis.scale and {*grades} <= {0, 1}))


def _check_is_unchanged(judge: JudgeRecord, axis: Axis) -> None:
    """People's grades are kept as typed, so on another scale or direction they would mean something else."""
    if judge.hash and judge.axis and not axis.is_scale_guessed and _described(judge.axis) != _described(axis):
        raise InputError(
            f"{axis.name} is declared as {_described(axis)}, but {judge.name} judged it as {_described(judge.axis)}.",
            file="judges.toml",
            fix="Declare it as it was. For another scale or direction, declare an axis with a new name.",
        )


def _described(axis: Axis) -> str:
    scale = "pass or fail" if axis.scale is None else "{:g} to {:g}".format(*axis.scale)
    return f"{scale} ({axis.better} is better)"


def _verdicts(item: Item, axis: Axis, scales: dict[str, Interval | None]) -> list[Verdict]:
    given = ((item.verdict(key), scale) for key, scale in scales.items())
    return [found for verdict, scale in given if verdict and (found := _on_axis(verdict, axis, scale))]


def _on_axis(verdict: Verdict, axis: Axis, scale: Interval | None) -> Verdict | None:
    if verdict.status != "ok":
        return verdict
    score = verdict.score
    if scale:
        grade = _grade(verdict, axis.name)
        score = None if grade is None else on_0_to_1(grade, scale)
    if score is None:
        return None
    # The two orders of a pair are merits as they are, and tell whether the judge changes its mind.
    votes = verdict.votes if in_each_order(verdict) and not scale and axis.better != "lower" else None
    return verdict.model_copy(update={"score": axis.turned(score), "axes": None, "votes": votes, "shortfall": None})


def _with_scale(judge: JudgeRecord, scale: Interval | None) -> JudgeRecord:
    own = scale or judge.scale or (judge.axis.scale if judge.axis else None)
    return judge.model_copy(update={"scale": None if own == (0, 1) else own})


def _other_rubrics(judges: Iterable[JudgeRecord], axis: Axis) -> Iterable[str]:
    for judge in judges:
        if judge.axis and judge.axis.rubric and axis.rubric and judge.axis.rubric != axis.rubric:
            rubric = quoted(judge.axis.rubric, 200)
            yield f"{judge.name} was frozen with another rubric than the one in judges.toml: {rubric}"


def _usual_scale(grades: Sequence[float]) -> Interval:
    """The smallest usual scale that holds all the grades."""
    lowest, highest = min(grades), max(grades)
    high = next((top for top in _USUAL_TOPS if top >= highest), math.ceil(highest))
    starts_at_one = lowest >= 1 and 1 < high <= 10
    low = 1 if starts_at_one else min(0, math.floor(lowest))
    return low, high
