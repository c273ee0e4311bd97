"""The checks on what a harness wrote down as if it were a verdict or an answer."""

from collections.abc import Iterator
from pathlib import Path

from judges.advice import Step
from judges.findings import Finding
from judges.runs import ids_of
from judges.runs.answers import final_part
from judges.runs.run import missing_pages
from judges.scoring.scores import ScoredRun
from judges.stats import mean
from judges.wording import count, listing, percent


def failed_verdicts(scored: ScoredRun) -> Iterator[Finding]:
    run = scored.run
    written = {
        item.key: verdict.recorded
        for item in run.items
        if (verdict := item.verdict(run.primary)) and verdict.recorded is not None
    }
    if not written:
        return
    each = (
        mean([score for item in repeats if (score := written.get(item.key, item.score(run.primary))) is not None])
        for repeats in run.by_id().values()
    )
    as_written = percent(mean([score for score in each if score is not None]))
    without = "there is no score" if scored.scores.score is None else f"the score is {percent(scored.scores.score)}"
    yield Finding(
        code="failed-verdicts",
        message=f"The file gives a score to {count(len(written), 'answer')} on which it says that the judge failed. "
        f"Without {'it' if len(written) == 1 else 'them'} {without}; as written it is {as_written}.",
        next_step="Have the harness judge these again.",
        items=ids_of(item for item in run.items if item.key in written),
    )


def partial_file(scored: ScoredRun) -> Iterator[Finding]:
    for held in missing_pages(scored.run.source.pages):
        yield Finding(
            code="partial-file",
            message=f"This is only a part of an export: {held}. Its figures may not hold for the whole.",
            next_step="Save every page in one folder, and give that folder.",
        )


def edited_verdicts(scored: ScoredRun) -> Iterator[Finding]:
    run = scored.run
    edited = [item for item in run.items if (verdict := item.verdict(run.primary)) and verdict.status == "edited"]
    if run.taken_out and run.judge:
        yield Finding(
            code="edited-verdicts",
            message=f"{count(run.taken_out, 'item was', 'items were')} taken out after {run.judge.name} judged the "
            "run, so the score is that of the rest.",
            next_step="Restore the file, or rescore the whole run.",
        )
    if edited and run.judge:
        rescored = Path(run.location).with_name(f"{Path(run.location).stem}-again.json")
        yield Finding(
            code="edited-verdicts",
            message=f"{count(len(edited), 'verdict')} of {run.judge.name} cannot be counted, because the item or the "
            f"verdict was edited after the judging: {listing(ids_of(edited))}.",
            next_step=Step.run(
                "To judge them again", scored.command("rescore").plus("--judge", run.judge.name, "-o", rescored)
            ),
            items=ids_of(edited),
        )


def reasoning_in_answers(scored: ScoredRun) -> Iterator[Finding]:
    finals = [(item, final) for item in scored.run.items if (final := final_part(item.text)) is not None]
    if not finals:
        return
    message = f"{count(len(finals), 'answer holds', 'answers hold')} a model's raw reasoning, which a judge may credit."
    only_in_reasoning = sum(
        item.match().kind == "verbatim" and item.model_copy(update={"answer": final}).match().kind != "verbatim"
        for item, final in finals
    )
    if only_in_reasoning:
        message += f" In {only_in_reasoning:,}, only the reasoning has the reference word for word."
    yield Finding(
        code="reasoning-in-answers",
        message=message,
        next_step=Step.add("To keep only the final part", "--drop-reasoning"),
        items=ids_of(item for item, _ in finals),
    )
