"""Scores judges against people, and gives the score that people would give."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from adjudication.auditing.checks import AuditedRuns, unlabelled_axes
from adjudication.auditing.publishing import publication
from adjudication.auditing.results import Audit
from adjudication.halves import Half, for_slices, within
from adjudication.labels import Labels, PlacedLabels, Subjects
from adjudication.sampling import DEFAULT_PRECISION, DEFAULT_SEED, Population, Sample, pairs_of, populations
from adjudication.sampling.basis import Sampling, coverage_of
from adjudication.sampling.estimation import check_precision
from adjudication.sampling.gap import gap_of
from judges.advice import Command
from judges.errors import InputError
from judges.findings import gather
from judges.runs import Run
from judges.runs.axes import (
    all_axes,
    as_recorded,
    chosen_axis,
    main_axis_of,
    under_axis,
    under_chosen_axis,
    unknown_direction,
)
from judges.runs.preferences import check_alike
from judges.runs.run import command_for

DEFAULT_EPSILON = 0.1
DEFAULT_MAX_ERROR = 0.2


def audit(
    runs: Sequence[Run],
    labels: Labels,
    *,
    samples: Mapping[str, Sample] | None = None,
    seed: int = DEFAULT_SEED,
    random: bool = False,
    precision: float = DEFAULT_PRECISION,
    epsilon: float = DEFAULT_EPSILON,
    max_error: float = DEFAULT_MAX_ERROR,
    half: Half | None = None,
    held: Mapping[str, str] | None = None,
    by_ids: bool = True,
    details: bool = True,
    command: Command | None = None,
) -> Audit:
    """Audits every judge that the runs hold. Runs with the same answers count as one run with several judges.

    The figures are those of the runs' chosen axis. With none they are the main axis's, and `scorecard` has the others.
    Labels stand for a whole run if they cover it, or follow its sample: the one in `samples`, else the one that
    `seed` draws. With `random` they are declared a random sample. `epsilon` is the allowance that a judge gets for its
    lower cost, in the test of whether it can replace a rater. With `half`, all is about that half of the questions.
    `held` names, by subject key, the rater whose sheet is out with it. With `by_ids`, a run that records no answers
    takes the labels of every other such run with its ids.

    A judge is fit if it surely passes at most `max_error` of the wrong answers, and fails at most that share of the
    right ones. Without `details`, only what the short report shows is worked out. `command` is the one that gives this
    audit, on which the next steps build.
    """
    from adjudication.auditing.scorecard import with_axes  # It loads pandas, which reading labels should not wait for.

    check_alike(runs)
    check_precision(precision)
    if not 0 <= epsilon < 1:
        raise InputError(
            f"an epsilon of {epsilon:g} is not between 0 and 1.", fix="Give 0.1 to 0.2, or 0 for no allowance."
        )
    if not 0 < max_error < 1:
        raise InputError(f"a limit of {max_error:g} on errors is not a fraction.", fix="For 20 in 100, give 0.2.")
    command = command or (command_for("audit", *runs) if runs else Command("audit"))
    merged = [population.run for population in populations(within(half, runs) if half else runs)]
    placed = labels.on(merged, by_ids=by_ids)
    sampling = Sampling(samples or {}, seed, random)
    auditor = _Auditor(placed, sampling, precision, epsilon, max_error, half, held or {}, details, command)
    grades = placed.grades()
    if _is_about_one_axis(merged):
        merged = under_chosen_axis(merged, grades)
        if (axis := merged[0].axis) and not axis.better:
            raise unknown_direction([axis.name], "so a pass cannot be told from a fail")
        result = auditor.audit(merged)
    else:
        main = auditor.audit([main_axis_of(run) for run in merged])
        views = [[under_axis(run, axis) for run in merged] for axis in all_axes(merged, grades)]
        result = with_axes(main, [(own, auditor.audit(own)) for own in views])
    unlabelled = unlabelled_axes(result, merged, placed)
    result.findings = placed.on(merged).findings([*result.findings, *unlabelled])
    return result


def _is_about_one_axis(runs: Sequence[Run]) -> bool:
    """Whether an axis was asked for, or all the judges grade the same one."""
    if any(run.source.axis for run in runs):
        return True
    axes = {judge.axis.name if judge.axis and not judge.main else None for run in runs for judge in run.judges.values()}
    return len(axes) == 1 and any(map(chosen_axis, runs))


@dataclass(frozen=True)
class _Auditor:
    labels: PlacedLabels
    sampling: Sampling
    precision: float
    epsilon: float
    max_error: float
    half: Half | None
    held: Mapping[str, str]
    details: bool
    command: Command

    def audit(self, runs: Sequence[Run]) -> Audit:
        """Of the one axis that the runs are seen under."""
        from adjudication.auditing.evidence import Evidence, audited_judges, with_exposure
        from adjudication.auditing.favour import favours
        from adjudication.auditing.judge import JudgeAuditor
        from adjudication.auditing.next_steps import next_step
        from adjudication.auditing.raters import RaterPool
        from adjudication.auditing.scores import add_rankings, audit_run, count_labels, pool_leniency, reversals
        from adjudication.auditing.side_by_side import between_judges, contrasts

        found, labels, precision = list(map(Population, runs)), self.labels.on(runs), self.precision
        sampling = for_slices(self.sampling, found, labels) if self.half else self.sampling
        evidence = Evidence(found, labels, sampling)
        judges = [with_exposure(judge, evidence) for judge in audited_judges(found)]
        scoring = [judge for judge in judges if not judge.labelled_only]
        raters = RaterPool(evidence)
        auditor = JudgeAuditor(evidence, raters, self.epsilon, self.max_error, details=self.details)
        audits, verdicts = {}, []
        for judge in judges:
            audits[judge.name], fitness = auditor.audit(judge)
            if judge.seen or any(judge.score(run, answer) is not None for run, answer in evidence.answers()):
                fitness.next_step = next_step(fitness, judge, evidence, judges, self.command)
                verdicts.append(fitness)
        tables = [audit_run(evidence, number, scoring, audits, precision) for number in range(len(found))]
        for name, own in audits.items():
            pool_leniency(own, tables, name)
        ranked = contrasts(evidence, judges, audits)
        result = Audit(
            axis=evidence.axis,
            fitness=verdicts,
            runs=tables,
            of_pairs=evidence.has_pairs,
            half=self.half,
            labels=count_labels(evidence),
            model_labelled=evidence.model_labelled,
            raters=raters.audit(details=self.details),
            judges=audits,
            pooled=auditor.pooled(judges),
            closest=next((contrast.closest for contrast in ranked), None),
            contrasts=ranked,
            between_judges=between_judges(evidence, scoring) if self.details or not evidence.labelled else [],
            gap=gap_of(evidence.pairs, labels, sampling, precision) if evidence.pairs and evidence.has_scores else None,
            favours=list(favours(evidence, judges)) if evidence.has_scores else [],
            reversals=list(reversals(evidence, judges, precision)) if evidence.has_scores else [],
        )
        for number, table in enumerate(result.runs):
            table.sheets = evidence.awaited_sheets(number, self.held)
            if evidence.has_pairs:
                add_rankings(table, evidence, number, scoring)
        result = as_recorded(result, runs[0]) if runs else result
        for table, run in zip(result.runs, runs, strict=True):
            table.publish = publication(result, table, run)
        result.findings = gather("audit", AuditedRuns(result, runs))
        return result


def judged_where_labelled(runs: Sequence[Run], labels: Labels, judge: Callable[..., list[Run]]) -> list[Run]:
    """The runs with the judges that `judge` leaves in them, which is given their labelled answers alone.

    It is also given, as `leave_out`, those whose labels each judge has seen, since an audit would not count them.
    """
    from adjudication.seen import Seen

    parts, labels = {}, labels.on(runs)
    for number, run in enumerate(runs):
        subjects = Subjects(run)
        if items := [item for item in run.items if labels.about(subjects.of(item))]:
            parts[number] = run.with_items(items)
    if not parts:
        raise InputError(
            "no answer is labelled, so --labelled-only leaves nothing.", fix="Label some, or leave it out."
        )
    whole = [run.model_copy(update={"judges": {}, "primary": None, "axis_judges": {}}) for run in runs]
    for number, part in zip(parts, judge(list(parts.values()), leave_out=Seen), strict=True):
        run, judged = runs[number], {item.key: item for item in part.items}
        whole[number] = part.with_items([judged.get(item.key, item) for item in run.items])
        # Strata that were drawn by these verdicts would set the labelled items apart.
        whole[number].source = run.source.model_copy(update={"whole": run.whole})
    return whole


def recognised_samples(runs: Sequence[Run], labels: Labels, seed: int = DEFAULT_SEED) -> dict[str, Sample]:
    """The samples that these labels follow. Find them before adding a judge, which would change the strata."""
    found = populations(runs)
    labels = labels.on([population.run for population in found], by_ids=True)
    drawn = [one for one in (*found, pairs_of(found)) if one]
    samples = {}
    for one in drawn:
        graded = (key for key, answers in one.answers.items() if all(labels.about(own.subject) for own in answers))
        coverage = coverage_of(one, {**dict.fromkeys(graded, True), **one.outcomes(labels)}, Sampling(seed=seed))
        if coverage.sample and coverage.basis == "sample":
            samples[one.key] = coverage.sample
    return samples
