"""What `verify` prints."""

from judges.advice import Step
from judges.frozen.lock_file import RESTORE
from judges.rescoring import Drift, Verification
from judges.rescoring.verifying import Problem, Rereading
from judges.wording import count, listing, percent, percent_range, points, points_range
from judges_app.views.effort import failure_lines
from judges_app.views.page import Block, Conclusion, Grid, Notes, Page

_MOST_ROWS = 10


def lock_page(result: Verification) -> Page:
    if result.ok:
        headline = f"{result.file} is intact: every judge matches its hash."
        return Page("Verify", [Conclusion(headline), Notes(result.judges)])
    advice = [RESTORE] if any(problem.judge for problem in result.problems) else []
    messages = [problem.message for problem in result.problems]
    return Page(
        "Verify", [Conclusion(f"{result.file} fails the check.", [*messages, *advice]), Notes(result.judges, "Intact")]
    )


def run_page(result: Verification) -> Page:
    blocks = _problems(result) if result.problems else _intact(result)
    return Page("Verify", [*_drift(result.live), *blocks] if result.live else blocks)


def _intact(result: Verification) -> list[Block]:
    details = [f"Judge: {listing(result.judges)}."]
    if result.unfrozen:
        details.append(f"Not checked, because only a frozen judge can be: {listing(result.unfrozen)}.")
    return [
        Conclusion(f"{result.file} is intact: {count(result.verdicts, 'verdict')} recomputed, none differs.", details),
        *map(_newer_parser, result.newer_parser),
    ]


def _newer_parser(found: Rereading) -> Notes:
    freeze, rescore = found.next_steps
    return Notes(
        [
            f"{found.judge} keeps the parser that it was frozen with. The newer parser would read "
            f"{count(found.replies, 'reply', 'replies')} differently: see {listing(found.items)}.",
            Step.run("To use the newer parser", freeze),
            Step.run("Then read the replies again, which pays for none twice", rescore),
        ]
    )


def _problems(result: Verification) -> list[Block]:
    items = [[_item(problem), problem.judge or "", problem.message] for problem in result.problems if problem.item]
    whole = [problem.message for problem in result.problems if not problem.item]
    more = f"… and {len(items) - _MOST_ROWS:,} more; --json lists them all." if len(items) > _MOST_ROWS else ""
    return [
        Conclusion(f"{result.file} has changed since it was judged: {count(len(result.problems), 'problem')}.", whole),
        Grid(["Item", "Judge", "Problem"], items[:_MOST_ROWS], text_columns=3, note=more),
        Notes(["Restore the file, or rescore the run that it was made from."]),
    ]


def _item(problem: Problem) -> str:
    return f"{problem.item}" + ("" if problem.seed is None else f", seed {problem.seed}")


def _drift(drift: Drift) -> list[Block]:
    if not drift.compared:
        return [Conclusion(f"{drift.judge} gave no verdict when asked again.", failure_lines(drift.failures))]
    then, now = listing(drift.served_then) or "not recorded", listing(drift.served_now) or "not reported"
    details = [
        f"That is {percent(drift.flipped / drift.compared)} (95% interval {percent_range(drift.flipped_interval)}). "
        f"The score on them moved by {points(drift.offset.value)} points ({points_range(drift.offset.interval)}).",
        f"The served model changed from {then} to {now}." if drift.model_changed else f"Served model: {now}.",
        *failure_lines(drift.failures),
    ]
    rows = [[change.id, percent(change.was), percent(change.now)] for change in drift.changes[:_MOST_ROWS]]
    flipped = f"{drift.flipped:,} of {count(drift.compared, 'verdict')} flipped when the judge was asked again"
    return [Conclusion(f"{_outcome(drift)}: {flipped}.", details), Grid(["Item", "Then", "Now"], rows)]


def _outcome(drift: Drift) -> str:
    if drift.drifted:
        return "Drift"
    return "No drift beyond what is allowed" if drift.flipped else "No drift seen"
