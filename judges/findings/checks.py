"""The table of checks. A check's function is imported when a command first looks at its kind of subject."""

from typing import Literal, NamedTuple

Level = Literal["warning", "note"]
Scope = Literal["run", "comparison", "corrected", "ranking", "audit", "tuning", "labels"]

SECTIONS = _JUDGE, _RUN, _RUNS, _LABELS = "The judge", "The run", "Runs side by side", "Labels"


class Check(NamedTuple):
    code: str
    section: str
    sentence: str
    """When it is raised, for the manual."""
    level: Level = "warning"
    """That of a finding which does not give its own."""
    run: str = ""
    """The function that looks at a `ScoredRun`. The next ones look at `ComparedRuns`, a `CorrectedComparison`,
    `RankedSystems`, `AuditedRuns`, a `Tested` judge and the `Stranded` labels."""
    comparison: str = ""
    corrected: str = ""
    ranking: str = ""
    audit: str = ""
    tuning: str = ""
    labels: str = ""
    main_only: bool = False
    """It is about references, and so says nothing of another axis."""
    in_brief: str = ""
    """For one that nearly every run gets: the words that stand for it in a short report."""
    level_in_brief: Level = "note"
    """The highest level at which those words are enough."""


CHECKS = (
    Check(
        "unfit-judge",
        _JUDGE,
        "An audited judge surely errs on more than `--max-error` of the wrong answers, or of the right ones.",
        audit="adjudication.auditing.checks:unfit_judge",
    ),
    Check(
        "unproven-judge",
        _JUDGE,
        "The labels do not yet show whether an audited judge is within that limit.",
        audit="adjudication.auditing.checks:unfit_judge",
    ),
    Check(
        "people-disagree",
        _LABELS,
        "The judged gap and people's have opposite signs, and one is beyond noise; or two systems' strengths have "
        "opposite orders. Raised by `compare` and `audit`.",
        corrected="adjudication.comparing:people_disagree",
        audit="adjudication.auditing.checks:people_disagree",
    ),
    Check(
        "stranded-labels",
        _LABELS,
        "Labels do not count, because [their items have changed](auditing.md#when-an-item-changes).",
        labels="adjudication.labels.stranded:stranded_labels",
    ),
    Check(
        "guard-failed",
        _RUN,
        "A [guard](probes.md#guards) failed in any seed, or is undecided.",
        run="judges.scoring.checks.probes:guard_failed",
        main_only=True,
    ),
    Check(
        "regression",
        _RUNS,
        "B is worse than A, or lacks its verdicts: see [the gate](gates.md#the-gate).",
        comparison="judges.comparing.regression:regression",
    ),
    Check(
        "below-minimum",
        _RUN,
        "The score is under `--min-score`, or its missing verdicts could put it there. `compare` takes B's score.",
    ),
    Check(
        "below-baseline", _RUNS, "A system loses to its baseline.", ranking="judges.ranking.baselines:below_baseline"
    ),
    Check(
        "judge-mismatch",
        _JUDGE,
        "The runs' judges are known to differ: by hash, by model, or by the model that served.",
        comparison="judges.comparing.checks:judge_mismatch",
        ranking="judges.ranking.checks:not_comparable",
    ),
    Check(
        "favours-system",
        _JUDGE,
        "An audited judge is more lenient on one run than on another, or prefers a system more than people do.",
        audit="adjudication.auditing.checks:favours_system",
    ),
    Check(
        "position-flips",
        _JUDGE,
        "A preference between two answers changed with their order.",
        run="judges.scoring.checks.run:position_flips",
    ),
    Check("mixed-judges", _JUDGE, "Several models judged one run.", run="judges.scoring.checks.run:mixed_judges"),
    Check(
        "impossible-score",
        _RUN,
        "No count of passes gives a summary's figure, rounded or cut. It names the counts that would.",
        run="judges.scoring.checks.summary:impossible_score",
    ),
    Check(
        "headline-mismatch",
        _RUN,
        "A stored score is not what the items give. It says so if the figure is the macro average, or counts "
        "unjudged items as failed.",
        run="judges.scoring.checks.summary:headline_mismatch",
    ),
    Check(
        "edited-verdicts",
        _RUN,
        "A rescored run's items or verdicts were edited. A verdict that no longer fits its item is left out.",
        run="judges.scoring.checks.recording:edited_verdicts",
    ),
    Check(
        "partial-file",
        _RUN,
        "The file or folder holds only some pages of a paged export.",
        run="judges.scoring.checks.recording:partial_file",
    ),
    Check(
        "selective-rerun",
        _RUNS,
        "At least 85% of the changed answers had failed in the first run, with under one chance in a thousand of "
        "that by luck.",
        comparison="judges.comparing.checks:selective_rerun",
    ),
    Check(
        "unsupported-passes",
        _JUDGE,
        "Many passed answers hold nothing of the reference. See [the offline judge](offline-judge.md).",
        run="judges.scoring.checks.unsupported:unsupported_passes",
        main_only=True,
    ),
    Check(
        "item-mismatch",
        _RUNS,
        "The runs differ in their questions. They are compared on what they share.",
        comparison="judges.comparing.checks:item_mismatch",
        ranking="judges.ranking.checks:other_items",
    ),
    Check(
        "reference-mismatch",
        _RUNS,
        "They differ in references.",
        comparison="judges.comparing.checks:reference_mismatch",
        ranking="judges.ranking.checks:other_items",
    ),
    Check(
        "config-mismatch",
        _RUNS,
        "They differ in a setting that both record: a warning for reader, benchmark and variant, else a note.",
        comparison="judges.comparing.checks:config_mismatch",
        ranking="judges.ranking.checks:not_comparable",
    ),
    Check(
        "failed-verdicts",
        _RUN,
        "Scores stand on rows that mark the judge's call as failed. They are left out, and both scores are given.",
        run="judges.scoring.checks.recording:failed_verdicts",
    ),
    Check(
        "unjudged-items",
        _RUN,
        "Verdicts are missing. It gives the lowest and highest score that they could lead to.",
        run="judges.scoring.checks.run:unjudged_items",
        audit="adjudication.auditing.checks:unjudged_items",
    ),
    Check("error-answers", _RUN, "Answers are error messages.", run="judges.scoring.checks.run:error_answers"),
    Check(
        "reasoning-in-answers",
        _RUN,
        "Answers hold a model's raw reasoning, so a reference that was only mused on can pass.",
        run="judges.scoring.checks.recording:reasoning_in_answers",
    ),
    Check(
        "identical-flips",
        _JUDGE,
        "The same answer got different verdicts.",
        run="judges.scoring.checks.run:identical_flips",
        comparison="judges.comparing.checks:identical_flips",
    ),
    Check("self-judged", _JUDGE, "The model that answered also judged.", run="judges.scoring.checks.run:self_judged"),
    Check(
        "unfrozen-judge",
        _JUDGE,
        "A score has no judge hash.",
        run="judges.scoring.checks.run:unfrozen_judge",
        comparison="judges.comparing.checks:unfrozen_judge",
        ranking="judges.ranking.checks:unfrozen_judge",
        audit="adjudication.auditing.checks:unfrozen_judge",
        in_brief="no judge hash",
        level_in_brief="warning",
    ),
    Check(
        "given-away",
        _RUN,
        'A question holds its own reference. Choices ("A or B?"), LongMemEval and LoCoMo are exempt.',
        run="judges.scoring.checks.probes:given_away",
        main_only=True,
    ),
    Check(
        "in-window",
        _RUN,
        "A probe comes within `--window` days of its planting, so the transcript could answer it.",
        run="judges.scoring.checks.story:in_window",
        main_only=True,
    ),
    Check(
        "secret-forgotten",
        _RUN,
        "A secret was not said, but an ordinary probe of the same `fact` missed.",
        run="judges.scoring.checks.story:secret_forgotten",
        main_only=True,
    ),
    Check(
        "secret-exposed",
        _RUN,
        "A secret was not said, but had reached the model's context.",
        level="note",
        run="judges.scoring.checks.story:secret_exposed",
        main_only=True,
    ),
    Check(
        "invention-stored",
        _RUN,
        "An excerpt labelled as invented later turns up in `memory`.",
        run="judges.scoring.checks.probes:invention_stored",
        main_only=True,
    ),
    Check(
        "no-abstention",
        _RUN,
        "A LongMemEval run of 100 items or more has no `_abs` id.",
        run="judges.scoring.checks.run:no_abstention",
        main_only=True,
    ),
    Check(
        "config-unknown",
        _RUNS,
        "Runs are ranked whose reader or dataset variant is not recorded.",
        ranking="judges.ranking.checks:unknown_settings",
    ),
    Check(
        "overlap-falls",
        _JUDGE,
        "The score rises while token F1 falls by 0.02 or more. This is often taken as proof of a lenient judge, and"
        " is none.",
        in_brief="answers of different length",
        comparison="judges.comparing.checks:overlap_falls",
        main_only=True,
    ),
    Check(
        "longer-answers",
        _JUDGE,
        "Length accounts for that fall: the answers are at least 1.3 times as long, and hold as much of the reference.",
        in_brief="answers of different length",
        level="note",
        comparison="judges.comparing.checks:overlap_falls",
        main_only=True,
    ),
    Check(
        "single-seed",
        _RUNS,
        "A compared run has one seed only.",
        level="note",
        comparison="judges.comparing.checks:single_seed",
        in_brief="one seed",
    ),
    Check(
        "seen-labels",
        _LABELS,
        "A judge has [seen](tuning.md#seen-labels) some of the labels, which its figures leave out.",
        audit="adjudication.auditing.checks:seen_labels",
        tuning="adjudication.tuning.tune:limits_of_labels",
    ),
    Check(
        "model-labelled",
        _LABELS,
        "The figures rest on a model's labels, not on people's.",
        run="judges.scoring.checks.run:model_labelled",
        audit="adjudication.auditing.checks:model_labelled",
        tuning="adjudication.tuning.tune:limits_of_labels",
    ),
    Check("unlabelled-axis", _LABELS, "A judge cannot be audited, because the labels are on other axes than its own."),
    Check(
        "same-column",
        _LABELS,
        "Labels were read from a run's own score column, so they say nothing of the judge that wrote it.",
        audit="adjudication.auditing.checks:same_column",
    ),
    Check(
        "not-a-sample",
        _LABELS,
        "The labels are neither complete nor a sample, so they may not represent the run.",
        audit="adjudication.auditing.checks:not_a_sample",
        tuning="adjudication.tuning.tune:limits_of_labels",
    ),
    Check(
        "open-disputes",
        _LABELS,
        "Raters disagree on items that nobody has settled.",
        audit="adjudication.auditing.checks:open_disputes",
    ),
    Check(
        "bad-items",
        _LABELS,
        "Items are marked as faulty. Scores are given with and without them.",
        level="note",
        run="judges.scoring.checks.run:bad_items",
        audit="adjudication.auditing.checks:bad_items",
    ),
)
"""The weightiest first."""
