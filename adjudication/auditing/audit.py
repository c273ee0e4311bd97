"""Scores judges against people, and gives the score that people would give."""

from collections.abc import Callable, Mapping, Sequence

from adjudication.auditing.checks import AuditedRuns
from adjudication.auditing.results import Audit
from adjudication.halves import Half, for_slices, within
from adjudication.labels import Labels, Subjects
from adjudication.sampling import DEFAULT_PRECISION, DEFAULT_SEED, Sample, pairs_of, populations
from adjudication.sampling.basis import Sampling, reach
from adjudication.sampling.estimation import check_precision
from adjudication.sampling.gap import gap_of
from judges.errors import InputError
from judges.findings import gather
from judges.loops import meanwhile_importing
from judges.runs import Run
from judges.runs.preferences import refuse_preferences

DEFAULT_EPSILON = 0.1


def audit(
    runs: Sequence[Run],
    labels: Labels,
    *,
    samples: Mapping[str, Sample] | None = None,
    seed: int = DEFAULT_SEED,
    random: bool = False,
    precision: float = DEFAULT_PRECISION,
    epsilon: float = DEFAULT_EPSILON,
    half: Half | None = None,
    held: Mapping[str, str] | None = None,
    by_ids: bool = True,
) -> Audit:
    """Audits every judge that the runs hold. Runs with the same answers count as one run with several judges.

    Labels stand for a whole run if they cover it, or follow its sample: the one in `samples`, else the one that
    `seed` draws. With `random` they are declared a random sample. `epsilon` is the allowance that a judge gets for its
    lower cost, in the test of whether it can replace a rater. With `half`, all is about that half of the questions.
    `held` names, by subject key, the rater whose sheet is out with it. With `by_ids`, a run that records no answers
    takes the labels of every other such run with its ids.
    """
    # This loads pandas, which commands that only read labels should not wait for.
    from adjudication.auditing.evidence import Evidence, audited_judges, with_exposure

    refuse_preferences(runs)
    check_precision(precision)
    if not 0 <= epsilon < 1:
        raise InputError(f"an epsilon of {epsilon:g} is not a fraction.", fix="Give 0.1 to 0.2, or 0 for no allowance.")
    found, sampling = populations(within(half, runs) if half else runs), Sampling(samples or {}, seed, random)
    labels = labels.on([population.run for population in found], by_ids=by_ids)
    sampling = for_slices(sampling, found, labels) if half else sampling
    evidence = Evidence(found, labels, sampling)
    with meanwhile_importing("adjudication.auditing.judge"):  # It loads scikit-learn.
        evidence.reaches(None)
    from adjudication.auditing.favour import favours
    from adjudication.auditing.judge import JudgeAuditor
    from adjudication.auditing.raters import RaterPool
    from adjudication.auditing.scores import audit_run, count_labels, reversals
    from adjudication.auditing.side_by_side import between_judges, contrasts

    judges, panel = [with_exposure(judge, evidence) for judge in audited_judges(found)], RaterPool(evidence)
    auditor = JudgeAuditor(evidence, panel, epsilon)
    audits = {judge.name: auditor.audit(judge) for judge in judges}
    for judge in judges:
        audits[judge.name].seen, audits[judge.name].labelled_only = len(judge.seen), judge.labelled_only
    scoring = [judge for judge in judges if not judge.labelled_only]
    ranked = [one for axis in (None, *evidence.axes) for one in contrasts(evidence, judges, audits, axis)]
    result = Audit(
        runs=[audit_run(evidence, number, scoring, precision) for number in range(len(found))],
        half=half,
        labels=count_labels(evidence),
        model_labelled=evidence.model_labelled,
        raters=panel.audit(),
        judges=audits,
        closest=next((contrast.closest for contrast in ranked if contrast.axis is None), None),
        contrasts=ranked,
        between_judges=between_judges(evidence, scoring),
        gap=gap_of(evidence.pairs, labels, sampling, precision) if evidence.pairs else None,
        favours=list(favours(evidence, judges)),
        reversals=list(reversals(evidence, judges, precision)),
    )
    for number, run in enumerate(result.runs):
        run.sheets = evidence.awaited_sheets(number, held or {})
    result.findings = labels.findings(gather("audit", AuditedRuns(result, [one.run for one in found])))
    return result


def judged_where_labelled(runs: Sequence[Run], labels: Labels, judge: Callable[[list[Run]], list[Run]]) -> list[Run]:
    """The runs with the judges that `judge` leaves in them, which is given their labelled answers alone."""
    parts, labels = {}, labels.on(runs)
    for number, run in enumerate(runs):
        subjects = Subjects(run)
        if items := [item for item in run.items if labels.about(subjects.of(item))]:
            parts[number] = run.with_items(items)
    if not parts:
        raise InputError(
            "no answer is labelled, so --labelled-only leaves nothing.", fix="Label some, or leave it out."
        )
    whole = [run.model_copy(update={"judges": {}, "primary": None}) for run in runs]
    for number, part in zip(parts, judge(list(parts.values())), strict=True):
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
    reaches = {one.key: reach(one, one.outcomes(labels), Sampling(seed=seed)) for one in drawn}
    return {key: one.sample for key, one in reaches.items() if one.sample and one.basis == "sample"}
