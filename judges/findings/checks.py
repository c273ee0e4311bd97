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
    """The level of a finding that does not give its own."""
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
        "The labels show that the judge makes more mistakes than `--max-error` allows, either by passing wrong answers "
        "or by failing right ones.",
        audit="adjudication.auditing.checks:unfit_judge",
    ),
    Check(
        "unproven-judge",
        _JUDGE,
        "There are too few labels to tell whether the judge stays within `--max-error`.",
        audit="adjudication.auditing.checks:unfit_judge",
    ),
    Check(
        "people-disagree",
        _LABELS,
        "The judge puts one run ahead and people's labels put the other ahead, and at least one of the two gaps is "
        "more than noise. For systems judged in pairs, the two rankings order two systems differently. `compare` and "
        "`audit` raise it.",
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
        "An item that must never fail, a [guard](probes.md#guards), failed in at least one seed or is undecided.",
        run="judges.scoring.checks.probes:guard_failed",
        main_only=True,
    ),
    Check(
        "regression",
        _RUNS,
        "B is worse than A, or lacks verdicts that A has. See [the gate](gates.md#the-gate).",
        comparison="judges.comparing.regression:regression",
    ),
    Check(
        "below-minimum",
        _RUN,
        "The score is under `--min-score`, or its missing verdicts could put it there. `compare` takes B's score.",
    ),
    Check(
        "below-baseline",
        _RUNS,
        "In `rank`, a system scores lower than its baseline by more than noise.",
        ranking="judges.ranking.baselines:below_baseline",
    ),
    Check(
        "judge-mismatch",
        _JUDGE,
        "The runs were graded by different judges: their hashes differ, or their models, or the models that the "
        "provider really used.",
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
        "The judge preferred another answer when the same two were shown in the other order.",
        run="judges.scoring.checks.run:position_flips",
    ),
    Check(
        "mixed-judges",
        _JUDGE,
        "The verdicts of one run come from more than one model.",
        run="judges.scoring.checks.run:mixed_judges",
    ),
    Check(
        "impossible-score",
        _RUN,
        "A summary states a score that no whole number of passes gives on its number of items, however it was "
        "rounded. The finding names counts that would give it.",
        run="judges.scoring.checks.summary:impossible_score",
    ),
    Check(
        "headline-mismatch",
        _RUN,
        "The score that a file states is not the one that its items give. The finding says so if the stated score is "
        "the mean over categories, or counts items with no verdict as failed.",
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
        "It looks as if only failed questions were answered again: at least 85% of the changed answers had failed in "
        "the first run, and luck would do that less than once in a thousand times.",
        comparison="judges.comparing.checks:selective_rerun",
    ),
    Check(
        "unsupported-passes",
        _JUDGE,
        "Many answers that passed contain nothing of the reference, so the judge may be lenient. See "
        "[the offline judge](offline-judge.md).",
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
        "The runs have different reference answers for the same questions.",
        comparison="judges.comparing.checks:reference_mismatch",
        ranking="judges.ranking.checks:other_items",
    ),
    Check(
        "config-mismatch",
        _RUNS,
        "The runs differ in a setting that both record. It is a warning for the benchmark, its variant and the reader "
        "(the model that answered), and a note for any other setting.",
        comparison="judges.comparing.checks:config_mismatch",
        ranking="judges.ranking.checks:not_comparable",
    ),
    Check(
        "failed-verdicts",
        _RUN,
        "The file gives scores on rows where it also says that the judge's call failed. These rows are left out, and "
        "the finding gives the score with and without them.",
        run="judges.scoring.checks.recording:failed_verdicts",
    ),
    Check(
        "unjudged-items",
        _RUN,
        "Some answers have no verdict. The finding gives the score if all of them failed, and if all of them passed.",
        run="judges.scoring.checks.run:unjudged_items",
        audit="adjudication.auditing.checks:unjudged_items",
    ),
    Check(
        "error-answers",
        _RUN,
        "Some answers are error messages from the harness.",
        run="judges.scoring.checks.run:error_answers",
    ),
    Check(
        "reasoning-in-answers",
        _RUN,
        "Answers contain a model's raw reasoning, so one can pass for a reference that it only considered.",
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
        "The judge's exact prompt and settings are not recorded, so the score cannot be reproduced. A "
        "[frozen judge](frozen-judges.md) records them under a hash.",
        run="judges.scoring.checks.run:unfrozen_judge",
        comparison="judges.comparing.checks:unfrozen_judge",
        ranking="judges.ranking.checks:unfrozen_judge",
        audit="adjudication.auditing.checks:unfrozen_judge",
        in_brief="the judge is unfrozen, which means that its exact prompt is not on record",
        level_in_brief="warning",
    ),
    Check(
        "given-away",
        _RUN,
        'A question contains its own reference answer. Choices ("A or B?"), LongMemEval and LoCoMo are exempt.',
        run="judges.scoring.checks.probes:given_away",
        main_only=True,
    ),
    Check(
        "in-window",
        _RUN,
        "A [probe](probes.md) asks for a fact within `--window` days of when it was told, so the recent transcript "
        "could answer it with no memory.",
        run="judges.scoring.checks.story:in_window",
        main_only=True,
    ),
    Check(
        "secret-forgotten",
        _RUN,
        "A secret was not said, but the system also failed to recall the same `fact` when asked, so it may simply "
        "have forgotten it.",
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
        "A LongMemEval run of 100 items or more leaves out the questions that have no answer, whose ids end in `_abs`.",
        run="judges.scoring.checks.run:no_abstention",
        main_only=True,
    ),
    Check(
        "config-unknown",
        _RUNS,
        "Ranked runs do not record which model answered, or which variant of the dataset was used.",
        ranking="judges.ranking.checks:unknown_settings",
    ),
    Check(
        "overlap-falls",
        _JUDGE,
        "The score rises while token F1, which measures the words shared with the reference, falls by 0.02 or more. A "
        "lenient judge would cause this, but so would longer or reworded answers.",
        in_brief="the answers differ in length",
        comparison="judges.comparing.checks:overlap_falls",
        main_only=True,
    ),
    Check(
        "longer-answers",
        _JUDGE,
        "Length explains the fall in token F1: the answers are at least 1.3 times as long, and contain as much of the "
        "reference.",
        in_brief="the answers differ in length",
        level="note",
        comparison="judges.comparing.checks:overlap_falls",
        main_only=True,
    ),
    Check(
        "single-seed",
        _RUNS,
        "A compared run was made only once (one seed), so it is unknown how far a rerun would move its score.",
        level="note",
        comparison="judges.comparing.checks:single_seed",
        in_brief="each system was run only once, and a rerun may score differently",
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
        "The labels cover neither every item nor a random sample, so they may not represent the run.",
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
"""The most serious come first, and reports list findings in this order."""
