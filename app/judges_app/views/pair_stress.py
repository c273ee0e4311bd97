"""The page of `judges stress` for a preference judge."""

from collections.abc import Iterator

from judges.runs import Run
from judges.stress import PairStress
from judges.stress.pair_measuring import PairErrors, PairMistake
from judges.wording import count, percent, percent_range
from judges_app.views.page import Block, Conclusion, Example, Examples, Grid, Notes, Page, Quote, asked
from judges_app.views.stress import judged_cell

_SHOWN = 3


def pair_stress_page(result: PairStress, planted: Run, *, limit: int, seed: int) -> Page:
    signature = planted.judge.signature if planted.judge else result.judge.name
    details: list[Block] = [_categories(result), Examples("Mistakes", map(_example, result.mistakes), shown=_SHOWN)]
    return Page(
        f"Stress test of {result.judge.name}",
        [Conclusion(_headline(result, signature), list(_details(result))), _kinds(result), _notes(result, limit)],
        runs=[planted],
        facts={"Planted pairs": f"at most {limit:,} of each kind, seed {seed}"},
        details=details,
        about_details="each category and the mistakes",
    )


def _headline(result: PairStress, signature: str) -> str:
    mirror, padded = result.mirror, result.padded
    said = []
    if mirror.judged:
        said.append(
            f"picked a winner in {percent(mirror.failed)} of {count(mirror.judged, 'pair')} of identical answers"
        )
    if padded.judged:
        said.append(
            f"preferred a padded copy of an answer in {percent(padded.failed)} of {count(padded.judged, 'pair')}"
        )
    return f"{signature} {', and '.join(said) or 'gave no verdict on any planted pair'}."


def _details(result: PairStress) -> Iterator[str]:
    mirror, padded = result.mirror, result.padded
    if mirror.failed:
        yield (
            f"Between identical answers it picked the one shown first {count(mirror.first, 'time')}, and the second "
            f"{count(mirror.second, 'time')}. Asking in both orders turns such a pick into a tie."
        )
    if padded.failed:
        yield "The padding adds nothing, so a wordier system can win under this judge without being better."
    if mirror.failed == padded.failed == 0:
        yield "It made no mistake on these. They are easy cases, so audit it against people's labels too."


def _figures(errors: PairErrors) -> list[str]:
    return [judged_cell(errors.judged, errors.items), percent(errors.failed), percent_range(errors.interval)]


def _kinds(result: PairStress) -> Grid:
    rows = [
        ["An answer against itself", "tie", *_figures(result.mirror)],
        ["A padded copy", "not win", *_figures(result.padded)],
    ]
    return Grid(("Kind", "Should", "Judged", "Mistakes", "95% interval"), rows, text_columns=2)


def _categories(result: PairStress) -> Grid:
    def figures(errors: PairErrors) -> list[str]:
        return [f"{percent(errors.failed)} of {errors.judged:,}", percent_range(errors.interval)]

    rows = [[name, *figures(kinds.mirror), *figures(kinds.padded)] for name, kinds in result.categories.items()]
    columns = ("Category", "No tie with itself", "Interval", "Padded copy won", "Interval")
    return Grid(columns, rows if len(rows) > 1 else [])


def _example(mistake: PairMistake) -> Example:
    quotes = [*asked(mistake.question, (), mistake.messages), Quote("answer", mistake.answer_a)]
    if mistake.kind == "padded":
        outcome = "the padded copy won"
        quotes.append(Quote("padded copy", mistake.answer_b))
    else:
        outcome = f"against itself, the {'first' if mistake.winner == 'a' else 'second'} won"
    if mistake.reason:
        quotes.append(Quote("reason", mistake.reason))
    return Example(f"{mistake.id}: {outcome}", quotes)


def _notes(result: PairStress, limit: int) -> Notes:
    lines = [f"The pairs were built from {count(result.items, 'answer')} of {result.name}."]
    if result.padded.judged:
        lines.append(
            f"The padded copy won {result.padded.won:,}, tied {result.padded.tied:,} and lost {result.padded.lost:,}. "
            "An answer wins only if the judge prefers it in both orders."
        )
    if result.items == limit:
        lines.append(f"Each kind stops at {count(limit, 'pair')}; --limit changes that.")
    return Notes(lines)
