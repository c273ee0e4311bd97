"""What a reader must know before quoting an audit."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from adjudication.auditing.results import Audit
from adjudication.labels.collection import AxisLabels, PlacedLabels
from judges.advice import Command, Step
from judges.findings import Finding
from judges.findings.checks import Level
from judges.runs import Run
from judges.runs.run import command_for
from judges.scoring.strengths import reversed_orders
from judges.wording import count, listing, percent, points, points_range, quoted, shell_words


class AuditedRuns(NamedTuple):
    """All that a check on an audit may look at."""

    audit: Audit
    runs: Sequence[Run]


def unfit_judge(audited: AuditedRuns) -> Iterator[Finding]:
    for found in audited.audit.fitness:
        if found.fit != "fit":
            code = "unfit-judge" if found.fit == "unfit" else "unproven-judge"
            yield Finding(code=code, message=found.reason, next_step=found.next_step)


def people_disagree(audited: AuditedRuns) -> Iterator[Finding]:
    yield from (reversal.finding() for reversal in audited.audit.reversals)
    for run in audited.audit.runs:
        for judge, judged in run.strengths_by_judge.items():
            if swaps := [f"{above} above {below}" for above, below in reversed_orders(judged, run.strengths)]:
                message = f"{judge} ranks {listing(swaps)}, while the labels rank them the other way round."
                yield Finding(code="people-disagree", message=message)


def favours_system(audited: AuditedRuns) -> Iterator[Finding]:
    for name, judge in audited.audit.judges.items():
        for leaning in judge.leanings:
            if leaning.system and leaning.beyond_noise and leaning.judge > leaning.people:
                own = ", its own model," if leaning.is_own_model else ""
                yield Finding(
                    code="favours-system",
                    message=f"{name} favours {leaning.system}{own} more than the labels do: it gives it a win rate of "
                    f"{percent(leaning.judge)}, where they give {percent(leaning.people)}.",
                )
    for found in (found for found in audited.audit.favours if found.beyond_noise):
        lines = [
            f"{found.judge} favours {found.favoured}: it is {(found.difference.value or 0) * 100:.1f} points more "
            f"lenient there than on {found.other} ({points_range(found.difference.interval)})."
        ]
        if found.words:
            favoured_words, other_words = found.words
            lines.append(
                "That goes with answer length: it is more lenient on "
                f"{'longer' if favoured_words > other_words else 'shorter'} answers, and those of {found.favoured} "
                f"average {favoured_words:,.0f} words against {other_words:,.0f}."
            )
        if found.categories:
            by = audited.runs[0].source.grouped_by
            parts = [f"{quoted(name)} ({points(value)})" for name, value in found.categories.items()]
            lines.append(f"The difference depends on the {by}, and is largest in {listing(parts)}.")
        if not found.frozen:
            lines.append("The runs record only the judge's name, so they may have had two different judges.")
        if not found.representative:
            lines.append("This was measured on the labelled items, which may not represent the runs.")
        level: Level = "warning" if found.representative else "note"
        yield Finding(code="favours-system", message=" ".join(lines), level=level)


def seen_labels(audited: AuditedRuns) -> Iterator[Finding]:
    audit, runs = audited
    tuned = {record.hash for run in runs for record in run.judges.values() if "seen" in (record.definition or {})}
    for name, judge in ((name, judge) for name, judge in audit.judges.items() if judge.seen):
        how = "was tuned on" if judge.hash in tuned else "has seen"
        message = f"{name} {how} {judge.seen:,} of these labels. Its figures leave them out, as do comparisons with it."
        if not (judge.items or judge.axes):
            step = "Measure it with --half test." if audit.half == "tune" else _review(runs, "label others")
            yield Finding(code="seen-labels", message=f"{message} None is left to measure it on.", next_step=step)
        elif judge.hash in tuned:
            yield Finding(code="seen-labels", message=message, level="note")
        else:
            yield Finding(
                code="seen-labels",
                message=f"{message} If it was shown the hard ones, the rest make it look better than it is.",
                next_step="Take the prompt's examples from --half tune only, and measure the judge with --half test.",
            )


def same_column(audited: AuditedRuns) -> Iterator[Finding]:
    for name, judge in audited.audit.judges.items():
        if judge.copied:
            yield Finding(
                code="same-column",
                message=f"{count(judge.copied, 'label')} and the verdicts of {name} are the same column, so their "
                "agreement means nothing and is left out. If people filled that column, it can audit another judge.",
                next_step=_review(audited.runs, "label a sample yourself"),
            )


def model_labelled(audited: AuditedRuns) -> Iterator[Finding]:
    audit, runs = audited
    if audit.model_labelled:
        models = listing([name for name, rater in audit.raters.each.items() if rater.model]) or "a model"
        partly, some = ("partly ", "some") if audit.labels.people else ("", "the")
        yield Finding(
            code="model-labelled",
            message=f"These figures are {partly}model-labelled: {some} labels came from {models}, not from people.",
            next_step=Step.add("For people's labels alone", "--people-only") if audit.labels.people else _review(runs),
        )


def open_disputes(audited: AuditedRuns) -> Iterator[Finding]:
    if disputes := audited.audit.raters.disputes:
        yield Finding(
            code="open-disputes",
            message=f"{count(audited.audit.raters.open_disputes, 'dispute is', 'disputes are')} open, "
            f"on {count(len(disputes), 'item')}: {listing(disputes)}. "
            "An item on which the raters are split is left out, and widens the intervals, until someone settles it.",
            next_step=_review(audited.runs, "settle them"),
            items=disputes,
        )


def unfrozen_judge(audited: AuditedRuns) -> Iterator[Finding]:
    if unfrozen := [name for name, judge in audited.audit.judges.items() if judge.hash is None]:
        message = (
            f"Nothing records the exact prompt and model of {listing(unfrozen)}, so a later run may get another judge "
            "under the same name, for which this audit would not hold."
        )
        yield Finding(code="unfrozen-judge", message=message, level="note")


def not_a_sample(audited: AuditedRuns) -> Iterator[Finding]:
    for found, run in zip(audited.audit.runs, audited.runs, strict=True):
        waiting = found.estimate.waiting if found.estimate else 0
        if found.basis == "not-a-sample":
            message = (
                f"{found.name} has labels on {found.labelled:,} of {count(found.items, 'item')}. They are not yet a "
                "sample that stands for the whole run, so they give no score."
            )
            if found.wanted:
                message += f" Label about {found.wanted:,} more for a first estimate."
        elif waiting:
            left_out = count(waiting, "labelled item")
            message = (
                f"The figures leave out {left_out} of {found.name}. A label that was given out of the review queue's "
                "order counts once the queue reaches its item."
            )
        else:
            continue
        step = None if waiting else _review([run])
        if found.sheets:
            message += f" The sample is waiting for items on the sheet of {listing(found.sheets)}."
            step = Step.run("Import the sheet, or give its items back", Command("labels release").plus(found.sheets[0]))
        elif not found.queued:
            message += " If they were chosen at random, add --random-sample."
        yield Finding(code="not-a-sample", message=message, next_step=step, level="note" if waiting else "warning")


def bad_items(audited: AuditedRuns) -> Iterator[Finding]:
    for found in (found for found in audited.audit.runs if found.bad_items):
        yield Finding(
            code="bad-items",
            message=f"{found.name} has {count(len(found.bad_items), 'item')} with a faulty reference. "
            "The agreement and the score from the labels leave such items out.",
            items=found.bad_items,
        )


def unjudged_items(audited: AuditedRuns) -> Iterator[Finding]:
    for found in audited.audit.runs:
        for name, score in found.scores.items():
            if 0 < score.judged < found.items:
                lacking = count(found.items - score.judged, "item")
                where = f" of {found.name}" if len(audited.audit.runs) > 1 else ""
                message = f"{name} gave no verdict on {lacking}{where}, which its figures leave out."
                yield Finding(code="unjudged-items", message=message, level="note")


def unlabelled_axes(audit: Audit, runs: Sequence[Run], labels: PlacedLabels) -> Iterator[Finding]:
    """People have labelled these answers, but not on the axis of some judge."""
    every = labels.every if isinstance(labels, AxisLabels) else labels
    if audit.axis:
        lacking = [] if any(run.labelled for run in audit.runs) else [audit.axis.name]
    else:
        lacking = [name for name, row in audit.scorecard.items() if not row.labelled]
    whole = [run.source.all_axes or run for run in runs]
    decided = sum(verdict.score is not None for run in whole if lacking for verdict in every.verdicts(run).values())
    if not lacking or not (decided or every.grades()):
        return
    axis = shell_words("--axis", lacking[0])
    options = [option for option in runs[0].source.options if not option.startswith("--axis ")]
    message = f"No label is on {listing(lacking, 9)}, and a judge is audited only against labels on its own axis."
    if decided:
        named = (*(shell_words("--run", run.location) for run in runs), *options)
        exporting = Command("labels export", ("-o labels.csv", *named))
        importing = Command("labels import", ("labels.csv", *named, axis))
        message += (
            f" If the labels on {count(decided, 'item')} that name no axis were meant for "
            f"{lacking[0]}, add {axis} where you give their file; or move the stored ones with "
            f"{exporting}, and then: {importing}"
        )
    step = Step.run("To label some", Command("review", (shell_words(*(run.location for run in runs)), *options, axis)))
    yield Finding(code="unlabelled-axis", message=message, next_step=step)


def _review(runs: Sequence[Run], aim: str = "label a sample") -> Step:
    return Step.run(f"To {aim}", command_for("review", *runs))
