"""The page of `judges stress`."""

from judges.runs import Run
from judges.runs.conversation import around_question
from judges.stress import Stress
from judges.stress.measuring import Acceptance, Mistake
from judges.wording import count, listing, percent, percent_range
from judges_app.views.page import Block, Chart, Conclusion, Example, Examples, Grid, Notes, Page, Point, Quote, turns

_VERDICTS = {0: "fail", 1: "pass"}
_SHOWN = 3
_WEAK = 0.1


def stress_page(result: Stress, planted: Run, *, limit: int, seed: int) -> Page:
    signature = planted.judge.signature if planted.judge else result.judge.name
    points = [
        Point(name, kind.accepted, kind.interval, f"should {_VERDICTS[kind.expected]}")
        for name, kind in result.kinds.items()
    ]
    blocks = (
        _conclusion(result, signature),
        _kinds(result),
        Chart("Planted answers passed", points),
        _notes(result, limit),
    )
    facts = {"Planted answers": f"at most {limit:,} of each kind, seed {seed}"}
    details: list[Block] = [
        _categories(result),
        Examples("Worst mistakes", list(map(_example, result.mistakes)), shown=_SHOWN),
    ]
    return Page(
        f"Stress test of {result.judge.name}",
        blocks,
        runs=[planted],
        facts=facts,
        details=details,
        about_details="each category and the worst mistakes",
    )


def _conclusion(result: Stress, signature: str) -> Conclusion:
    if not result.wrong.judged and not result.right.judged:
        return Conclusion(f"{signature} gave no verdict on any planted answer.")
    details = []
    for expected, opening in ((0, "It is most lenient on"), (1, "It is too strict on")):
        errors = {
            name: abs(expected - kind.accepted)
            for name, kind in result.kinds.items()
            if kind.expected == expected and kind.accepted is not None
        }
        weak = sorted((name for name in errors if errors[name] >= _WEAK), key=lambda name: -errors[name])[:3]
        if weak:
            shares = [f"{name} ({percent(result.kinds[name].accepted)} passed)" for name in weak]
            details.append(f"{opening} {listing(shares)}.")
    if own := result.self_agreement:
        details.append(
            f"Its repeats agree on {percent(own.agreement)} of {count(own.items, 'answer')} "
            f"(95% interval {percent_range(own.interval)})."
        )
    return Conclusion(
        f"{signature} passed {percent(result.wrong.accepted)} of {count(result.wrong.judged, 'wrong answer')} "
        f"and {percent(result.right.accepted)} of {count(result.right.judged, 'right one')}.",
        details,
    )


def judged_cell(judged: int, items: int) -> str:
    return f"{judged:,}" if judged == items else f"{judged:,} of {items:,}"


def _figures(acceptance: Acceptance) -> list[str]:
    return [
        judged_cell(acceptance.judged, acceptance.items),
        percent(acceptance.accepted),
        percent_range(acceptance.interval),
    ]


def _kinds(result: Stress) -> Grid:
    return Grid(
        ("Kind of answer", "Should", "Judged", "Passed", "95% interval"),
        [[name, _VERDICTS[kind.expected], *_figures(kind)] for name, kind in result.kinds.items()],
        totals=[["All wrong", "fail", *_figures(result.wrong)], ["All right", "pass", *_figures(result.right)]],
        text_columns=2,
    )


def _categories(result: Stress) -> Grid:
    def figures(side: Acceptance) -> list[str]:
        return [f"{percent(side.accepted)} of {side.judged:,}", percent_range(side.interval)]

    rows = [[name, *figures(sides.wrong), *figures(sides.right)] for name, sides in result.categories.items()]
    return Grid(("Category", "Wrong passed", "Interval", "Right passed", "Interval"), rows if len(rows) > 1 else [])


def _example(mistake: Mistake) -> Example:
    quotes = [
        turns("Earlier", around_question(mistake.messages, mistake.question).earlier),
        Quote("Question", mistake.question or ""),
        Quote("Reference", " / ".join(mistake.reference)),
        Quote("Answer", mistake.answer or "(empty)"),
        Quote("Reason", mistake.reason or ""),
    ]
    outcome = "failed" if mistake.expected else "passed"
    return Example(f"{mistake.id}: {mistake.kind}, {outcome}", [quote for quote in quotes if quote.text])


def _notes(result: Stress, limit: int) -> Notes:
    lines = [f"The answers were built from {count(result.items, 'item')} of {result.name}."]
    if any(kind.items == limit for kind in result.kinds.values()):
        lines.append(f"Each kind stops at {count(limit, 'answer')}; --limit changes that.")
    if result.skipped_kinds:
        lines.append(f"Not tested, because no item suits them: {listing(result.skipped_kinds, 10)}.")
    if result.judge.name in ("offline", "semantic"):
        lines.append("This judge was trained on answers of these kinds, so it does better here than on real ones.")
    return Notes(lines)
