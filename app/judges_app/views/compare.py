"""The page of `judges compare`."""

from collections.abc import Callable, Sequence

from adjudication import CorrectedGap
from judges.comparing import Comparison, Flip, Part, Split
from judges.runs import Run
from judges.runs.run import command_for
from judges.scoring import Scores
from judges.wording import MISSING, count, decimal, percent, percent_range, points, points_range, starred, with_items
from judges_app.views.conclusion import conclusion, in_doubt, tests_note
from judges_app.views.crossed import two_way
from judges_app.views.gaps import axis_table, gap_points, gap_table
from judges_app.views.page import (
    Block,
    Chart,
    Example,
    Examples,
    Findings,
    Grid,
    Notes,
    Page,
    Point,
    Quote,
    asked,
    turns,
)
from judges_app.views.scorecard import comparison_scorecard


def _seeds(run: Scores) -> str:
    if not run.seeds or run.seeds.spread is None:
        return MISSING
    return f"{len(run.seeds.scores)}, SD {run.seeds.spread * 100:.1f}, {count(len(run.seeds.flips), 'flip')}"


def _score(run: Scores) -> str:
    if run.score is None or not run.interval:
        return str(percent(run.score))
    return f"{percent(run.score)} of {run.judged:,} ({percent_range(run.quoted_interval)})"


_FACTS: dict[str, Callable[[Scores], str]] = {
    "run": lambda run: run.name,
    "judge": lambda run: MISSING if run.scorecard and not run.judge.name else run.judge.signature,
    "score": _score,
    "macro": lambda run: percent(run.macro) if len(run.categories) > 1 else MISSING,
    "seeds": _seeds,
    "token F1": lambda run: decimal(run.f1),
    "recall": lambda run: decimal(run.recall),
    "words": lambda run: decimal(run.answer_words, 1),
}


def compare_page(
    result: Comparison,
    runs: Sequence[Run],
    flips: int = 0,
    corrected: CorrectedGap | None = None,
    *,
    percent_axes: bool = False,
) -> Page:
    """`flips` is how many flipped items the terminal shows."""
    a, b = result.runs
    totals = {"overall": result, **result.slices}
    gaps = {name: with_items(points(gap.gap), gap.paired) for name, gap in result.categories.items() if gap.paired}
    blocks: list[Block] = [
        conclusion(result, corrected),
        *comparison_scorecard(result, command_for("compare", *runs)),
        Chart(f"B minus A, by {a.by}", gap_points({**result.categories, "overall": result}), signed=True),
        *two_way("B minus A in points (paired items)", a.by, gaps),
        gap_table(a.by, result.categories, totals, method=tests_note(result)),
        axis_table(result.axes if percent_axes else {}, "Axes, on 0 to 100"),
        Findings(result.findings),
        flipped_items(result, flips),
        _how_read(a, b),
    ]
    details: list[Block] = [
        *_split(result),
        _rungs(result),
        Grid(
            ["", "A", "B"],
            [[name, fact(a), fact(b)] for name, fact in _FACTS.items() if {fact(a), fact(b)} != {MISSING}],
            "The two runs",
            text_columns=3,
        ),
    ]
    about = "the tests and each run's own figures"
    return Page(f"{b.name} against {a.name}", blocks, runs=runs, details=details, about_details=about)


def _rungs(result: Comparison) -> Grid:
    note = (
        "The semantic judge has not read both runs, so memories and contexts are compared by their words alone. "
        "To find paraphrases in both, add --judge semantic."
    )
    title = "The ladder: facts that reached each rung"
    return gap_table("rung", result.rungs, {}, title=title, note=note if result.rungs_by_words else "")


def _split(result: Comparison) -> list[Block]:
    split = result.split
    if (
        result.basis not in ("offline", "rescored")
        or split.judge.value is None
        or result.cause == "none"
        or in_doubt(result)
    ):
        return []

    def cells(part: Part) -> list[str]:
        return [starred(points(part.value), part.beyond_noise), points_range(part.interval)]

    def row(name: str, parts: Split) -> list[str]:
        return [name, *cells(parts.system), *cells(parts.judge)]

    title = "Where the recorded gap comes from" + (" (an estimate)" if result.basis == "offline" else "")
    parts = {"recorded gap": split.recorded, "the system's part": split.system, "the judges' part": split.judge}
    rows = [row(name, part) for name, part in split.categories.items()]
    columns = [result.runs[0].by, "system", "95% interval", "judge", "95% interval"]
    return [
        Chart(title, [Point(name, part.value, part.interval) for name, part in parts.items()], signed=True),
        Grid(columns, rows, title, [row("overall", split)], note="* Chance is unlikely to explain this part."),
    ]


def flipped_items(result: Comparison, shown: int) -> Examples:
    """Identical answers come first, because there only the judges can have made the difference."""
    return Examples("Items that flipped", map(_flip, sorted(result.flips or (), key=lambda f: not f.identical)), shown)


def _flip(flip: Flip) -> Example:
    is_shared = flip.a.messages == flip.b.messages
    quotes = asked(flip.question, flip.reference, flip.a.messages if is_shared else ())
    for side, answer in (("A", flip.a), ("B", flip.b)):
        label = "both" if flip.identical else f"{side} {'passed' if answer.passed else 'failed'}"
        if answer.messages and not is_shared:
            quotes.append(turns(f"{side}'s turns", answer.messages))
        if answer.text is not None and not (flip.identical and side == "B"):
            quotes.append(Quote(label, answer.text, answer.excerpt, has_verdict=not flip.identical))
        if answer.reason:
            quotes.append(Quote(f"{side}'s judge", answer.reason))
    parts = [flip.id, flip.category, "gained" if flip.gained else "lost", "identical answer" if flip.identical else ""]
    return Example(" · ".join(filter(None, parts)), quotes)


def _how_read(a: Scores, b: Scores) -> Notes:
    lines = [note if note in b.notes else f"A: {note}" for note in a.notes]
    return Notes(lines + [f"B: {note}" for note in b.notes if note not in a.notes], "How they were read")
