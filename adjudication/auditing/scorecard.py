"""Sets the audits of a run's axes beside that of its main axis."""

from collections.abc import Iterable, Iterator, Sequence

from adjudication.auditing.results import (
    WORST_FIRST,
    Agreement,
    Audit,
    AxisRow,
    Disagreement,
    JudgeAudit,
    JudgePair,
    Rater,
    RunAudit,
    SystemAudit,
)
from judges.advice import Command, Step
from judges.findings import Finding
from judges.findings.finding import by_weight, on_axis
from judges.runs import Axis, Run
from judges.runs.axes import find_axis, judges_on, under_axis
from judges.scoring.scores import AxisScore
from judges.scoring.show import axis_score
from judges.wording import shell_words

_FAR_APART = 0.5
"""The share of an axis's scale by which a judge must miss people to be listed among all axes' disagreements."""
_ON_PASSES = ("favours-system", "people-disagree")
_SHOWN = {"agreement", "kappa", "false_accept", "false_reject", "leniency"}


def with_axes(main: Audit, parts: Sequence[tuple[Sequence[Run], Audit]]) -> Audit:
    """Each part has the runs under one axis, and their audit."""
    for views, part in parts:
        if axis := part.axis:
            main.scorecard[axis.name] = _row(views, part, axis)
            _add_judges(main, part, axis)
            _add_raters(main, part)
            _add_coverage(main, part)
            main.fitness += part.fitness
            main.contrasts += part.contrasts
            main.favours += part.favours if _has_passes(axis) else []
    _add_worst_fit(main)
    main.findings = by_weight([*main.findings, *_findings(main, [part for _, part in parts])])
    return main


def _add_worst_fit(main: Audit) -> None:
    """A judge with no figures of its own, but only with those of several axes, is as fit as on the worst of them."""
    for name, judge in main.judges.items():
        fits = {found.fit for found in main.fitness if found.judge == name and found.labels}
        if fits and (judge.axis or not judge.items):
            judge.fit = min(fits, key=WORST_FIRST.index)


def _has_passes(axis: Axis) -> bool:
    return axis.better is not None and not axis.is_scale_guessed


def _row(views: Sequence[Run], part: Audit, axis: Axis) -> AxisRow:
    rows = {found.name: _run_row(view, found, part, axis) for view, found in zip(views, part.runs, strict=True)}
    if len(rows) == 1:
        return AxisRow(**dict(next(iter(rows.values()))))
    row = AxisRow(better=axis.better, runs=rows, model_labelled=part.model_labelled)
    row.labelled, row.judged = sum(one.labelled for one in rows.values()), sum(one.judged for one in rows.values())
    over_all = next(iter(part.judges.values())) if len(part.judges) == 1 else part.pooled
    if over_all:
        row.judge = next(iter(rows.values())).judge
        _add_agreement(row, over_all, axis)
        row.fit = over_all.fit if isinstance(over_all, JudgeAudit) else None
    return row


def _run_row(view: Run, found: RunAudit, part: Audit, axis: Axis) -> AxisScore:
    row = axis_score(view)
    row.labelled, row.model_labelled = found.labelled, part.model_labelled
    if axis.is_scale_guessed and view.source.all_axes and judges_on(view.source.all_axes, axis.name):
        whole = view.source.all_axes  # The judge's scale may be known where that of the labels is not.
        own = axis_score(under_axis(whole, find_axis([whole], axis.name)))
        row.score, row.interval, row.group_interval, row.mean = own.score, own.interval, own.group_interval, own.mean
    # Without a direction, a pass could be either end of the scale.
    if (estimate := found.estimate) and estimate.score is not None and (axis.better or axis.scale):
        if axis.is_scale_guessed:
            row.people_mean = axis.grade(estimate.score)
        else:
            row.people, row.people_interval = estimate.score, estimate.interval
            row.people_full_interval = estimate.full_interval
    # A run's judges are audited in their order, and the first is the one that it reports.
    names = [name for name, judge in part.judges.items() if found.name in judge.systems]
    if name := next((name for name in names if view.judge and part.judges[name].hash == view.judge.hash), None):
        reported = part.judges[name]
        _add_agreement(row, reported.systems[found.name], axis)
        row.fit = reported.systems[found.name].fit
        if reported.labelled_only:
            row.score = row.interval = row.group_interval = row.mean = None
        elif row.people is not None and _has_passes(axis):
            # Beside people's score stands the judge's on the same items, and leniency is the distance between the two.
            good = found.scores[name].good_items or found.scores[name]
            row.score, row.interval, row.group_interval = good.score, good.interval, good.group_interval
            row.leniency = good.leniency.value if good.leniency else None
    return row


def _add_agreement(row: AxisScore, found: Agreement, axis: Axis) -> None:
    row.spearman = found.spearman if axis.scale else None
    for name in _SHOWN if _has_passes(axis) else ():
        setattr(row, name, getattr(found, name))


def _add_judges(main: Audit, part: Audit, axis: Axis) -> None:
    """A judge of this axis alone is listed with its figures on it. One that grades several has them under `axes`."""
    for name, judge in part.judges.items():
        if name not in main.judges and _has_passes(axis):
            main.judges[name] = judge
            continue
        own = main.judges.setdefault(name, JudgeAudit(signature=judge.signature, hash=judge.hash, axis=axis.name))
        own.axes |= judge.axes
        own.disagreements += [
            _in_grades(one, axis) for one in judge.disagreements if abs(one.judge - one.people) > _FAR_APART
        ]
        for run, system in judge.systems.items():
            # With one run, a judge's audit and that of the run may be one object.
            known = own.systems.get(run, SystemAudit())
            own.systems[run] = known.model_copy(update={"axes": known.axes | system.axes})
    pairs = {frozenset(pair.judges): pair for pair in main.between_judges}
    for pair in part.between_judges:
        if (known_pair := pairs.get(frozenset(pair.judges))) is None:
            main.between_judges.append(JudgePair(judges=pair.judges, items=0, axes=pair.axes))
        elif known_pair.judges == pair.judges:
            known_pair.axes |= pair.axes


def _in_grades(found: Disagreement, axis: Axis) -> Disagreement:
    return found.model_copy(update={"judge": axis.grade(found.judge), "people": axis.grade(found.people)})


def _add_raters(main: Audit, part: Audit) -> None:
    main.raters.axes |= part.raters.axes
    main.raters.open_disputes += part.raters.open_disputes
    main.raters.disputes = list(dict.fromkeys([*main.raters.disputes, *part.raters.disputes]))
    for name, rater in part.raters.each.items():
        own = main.raters.each.setdefault(name, Rater(labels=0, model=rater.model, against_rest=Agreement()))
        own.labels += rater.labels
        own.selected |= rater.selected
        own.axes |= rater.axes


def _add_coverage(main: Audit, part: Audit) -> None:
    main.labels.people += part.labels.people
    main.labels.models += part.labels.models
    main.model_labelled |= part.model_labelled
    for own, run in zip(main.runs, part.runs, strict=True):
        own.labelled = max(own.labelled, run.labelled)
        if own.basis == "unlabelled":
            own.basis, own.wanted = run.basis, run.wanted


def _findings(main: Audit, parts: Sequence[Audit]) -> Iterator[Finding]:
    """What every axis has alike, such as labels that are no sample, is said once."""
    said = {finding.message for finding in main.findings}
    alike: dict[str, list[tuple[str, Finding]]] = {}
    for part in parts:
        for finding in _that_hold(part):
            if part.axis and finding.message not in said:
                alike.setdefault(finding.message, []).append((part.axis.name, finding))
    for found in alike.values():
        if len(found) == len(parts) > 1:
            axis, finding = found[0]
            yield finding.model_copy(update={"next_step": _for_all_axes(finding.next_step, axis)})
        else:
            yield from (on_axis(finding, axis) for axis, finding in found)


def _for_all_axes(step: str | None, axis: str) -> str | None:
    if not isinstance(step, Step) or step.command is None:
        return step
    kept = tuple(argument for argument in step.command.arguments if argument != shell_words("--axis", axis))
    return Step.run(step.lead, Command(step.command.name, kept))


def _that_hold(part: Audit) -> Iterable[Finding]:
    is_sound = part.axis is not None and _has_passes(part.axis)
    return [finding for finding in part.findings if is_sound or finding.code not in _ON_PASSES]
