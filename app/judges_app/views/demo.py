"""The page of `judges demo`, which tells one story: a gain that came from the judge, and how to catch it."""

from collections.abc import Sequence

from adjudication.auditing import Audit
from judges.comparing import Comparison
from judges.runs import Run
from judges.wording import count, percent, points, shell_words
from judges_app.views.compare import flipped_items
from judges_app.views.gaps import gap_points, gap_table
from judges_app.views.page import Block, Chart, Conclusion, Example, Examples, Grid, Listing, Notes, Page, Quote


def demo_page(comparison: Comparison, audit: Audit, runs: Sequence[Run], *, at_hand: bool) -> Page:
    """`at_hand` says whether the runs' paths are short enough to type."""
    files = " ".join(shell_words(run.source.path) for run in runs) if at_hand else "runs/run_a.json runs/run_b.json"
    commands = [*([] if at_hand else ["demo --save runs"]), f"compare {files}", f"review {files}"]
    blocks: list[Block] = [
        _claim(comparison),
        _same_answer(comparison),
        _by_labels(comparison, audit),
        Conclusion(_moral(comparison, audit)),
        Listing("\n".join(f"  judges {command}" for command in commands), "Try it yourself"),
    ]
    details: list[Block] = [
        Chart("B minus A, by category", gap_points({**comparison.categories, "overall": comparison}), signed=True),
        gap_table("category", comparison.categories, {"overall": comparison}),
        Notes([found.reason for found in audit.fitness], "The judges"),
        flipped_items(comparison, 2),
    ]
    return Page("Demo", blocks, runs=runs, details=details)


def _claim(result: Comparison) -> Conclusion:
    return Conclusion(
        f"Run B scores {percent(result.b)} and run A {percent(result.a)}. Is B really that much better?",
        [
            f"These are two invented runs on {count(result.paired, 'question')}, and each had its own judge. "
            f"{result.identical_answers:,} of their answers are word for word the same, and yet "
            f"{result.identical_flips:,} of those got another verdict."
        ],
    )


def _same_answer(result: Comparison) -> Examples:
    examples = [
        Example(
            "A's judge failed this answer, and B's judge passed it:",
            [
                Quote("question", flip.question or ""),
                Quote("reference", " | ".join(flip.reference)),
                Quote("answer", flip.b.text or ""),
            ],
        )
        for flip in result.flips or ()
        if flip.identical and flip.gained
    ]
    return Examples("", examples[:1], shown=1)


def _by_labels(result: Comparison, audit: Audit) -> Grid:
    a, b = (run.estimate.score if run.estimate else None for run in audit.runs)
    rows = [
        ["each run's own judge", percent(result.a), percent(result.b), points(result.gap)],
        ["labels on the answers", percent(a), percent(b), points(audit.gap.value if audit.gap else None)],
    ]
    note = "People would give such labels in judges review. The demo's are model-labelled."
    return Grid(["scored by", "A", "B", "gap"], rows, "Check the judges against labels", note=note)


def _moral(result: Comparison, audit: Audit) -> str:
    worst = max(audit.fitness, key=lambda found: found.false_accept.value or 0)
    real, judged = (audit.gap.value or 0) if audit.gap else 0, result.gap or 0
    return (
        f"So B is {real * 100:.1f} points better, not {judged * 100:.1f}. The rest came from {worst.judge}, which "
        f"passes {(worst.false_accept.value or 0) * 100:.0f} of every 100 wrong answers."
    )
