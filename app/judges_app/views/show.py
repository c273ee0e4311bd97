"""The page of `judges show`."""

from collections.abc import Callable, Iterator

from adjudication import PeopleScore
from judges.advice import Question, Step
from judges.formats.records.verdicts import RECORDED
from judges.runs import Item, Run, passes
from judges.runs.preferences import SECOND_ANSWER, holds_pairs, lacks_score
from judges.runs.run import command_for
from judges.scoring import Scores, Tally
from judges.scoring.habits import Habits
from judges.scoring.show import WITHOUT_BAD_ITEMS
from judges.wording import MISSING, count, decimal, items_cell, listing, percent, percent_range
from judges_app.views.crossed import scores_two_way, two_way
from judges_app.views.ladder import growth_notes, ladder_blocks, ladder_details, rung_cell
from judges_app.views.page import (
    Block,
    Chart,
    Conclusion,
    Example,
    Examples,
    Findings,
    Grid,
    Notes,
    Page,
    Point,
    Quote,
    asked,
)
from judges_app.views.question import question_blocks
from judges_app.views.scorecard import axis_lines, grades_table, scorecard

# A column appears only if some row has something for it.
_COLUMNS: dict[str, Callable[[Tally], str]] = {
    "items": lambda row: items_cell(row.judged, row.items),
    "score": lambda row: percent(row.score),
    "95% interval": lambda row: percent_range(row.quoted_interval),
    "F1": lambda row: decimal(row.f1),
    "recall": lambda row: decimal(row.recall),
    "words": lambda row: decimal(row.answer_words, 0),
}


def show_page(scores: Scores, run: Run, people: PeopleScore | None = None, *, percent_axes: bool = False) -> Page:
    if scores.question:
        return _question_page(scores, scores.question, run)
    judged = _conclusion(scores)
    details_of_score = [*judged.details, *(_people(people, scores, run) if people else ())]
    if lacks_score(run) and scores.judged:
        details_of_score.append(Step.run("To rank the systems", command_for("rank", run)))
    rows = {**scores.categories, "overall": scores}
    grades = {name: row.axes for name, row in rows.items()}
    has_grades = percent_axes or len(scores.categories) > 1
    blocks: list[Block] = [
        Conclusion(judged.headline, [*axis_lines(scores.axis), *details_of_score]),
        scorecard(scores.scorecard, command_for("show", run)),
        Chart(f"Score by {scores.by}", [Point(name, row.score, row.quoted_interval) for name, row in rows.items()]),
        *_two_way(scores),
        *([_table(scores)] if _needs_table(scores) else []),
        *([grades_table(scores.by, grades, out_of_100=percent_axes, total="overall")] if has_grades else []),
        *([_habits_table(scores.preference)] if scores.preference and scores.judged else []),
        *ladder_blocks(scores),
        Findings(scores.findings),
        Examples("Where the judge and the wording disagree", _disagreements(run)),
        _how_read(scores, run),
    ]
    growth = list(growth_notes(scores))
    details = [*ladder_details(scores), Notes(growth, "The size of the context")]
    topics = {
        f"each {scores.by}": _ladder_is_enough(scores),
        "each probe": scores.ladder,
        "the size of the context": growth,
    }
    about = listing([topic for topic, found in topics.items() if found])
    return Page(f"Scores of {scores.name}", blocks, runs=[run], details=details, about_details=about)


def _needs_table(scores: Scores) -> bool:
    if scores.preference:
        return scores.score is not None and bool(scores.categories)
    return scores.score is not None or not scores.scorecard


def _conclusion(scores: Scores) -> Conclusion:
    size = (
        count(scores.items, "pair" if scores.preference else "item") if scores.items else "an unstated number of items"
    )
    if scores.preference and scores.judged and not scores.win_rate_against:
        headline = f"{scores.name} has {size} among several systems, so it has no one win rate."
    elif scores.score is None and scores.scorecard:
        headline = f"{scores.name} has {size}, on {count(len(scores.scorecard), 'axis', 'axes')} with no overall score."
    elif scores.score is None:
        headline = f"{scores.name} has {size} and {'no overall score' if scores.summary_only else 'no verdicts'}."
    else:
        interval = f" (95% interval {percent_range(scores.quoted_interval)})" if scores.interval else ""
        judged = f"{scores.judged:,} of " if scores.judged < scores.items else ""
        figure = f"{'states' if scores.summary_only else 'scores'} {percent(scores.score)}"
        subject = scores.name
        if scores.win_rate_of:
            subject = scores.win_rate_of.capitalize() if scores.win_rate_of == SECOND_ANSWER else scores.win_rate_of
            figure = f"has a win rate of {percent(scores.score)} against {scores.win_rate_against}"
        headline = f"{subject} {figure} on {judged}{size}{interval}."
    return Conclusion(headline, list(_details(scores)))


def _question_page(scores: Scores, question: Question, run: Run) -> Page:
    headline = f"{scores.name} has {count(scores.items, 'item')} and no score yet: {question.cause}"
    command = command_for("show", run)
    blocks: list[Block] = [Conclusion(headline), *question_blocks(question, command)]
    if any(item.answer is not None and item.references for item in run.items):
        blocks.append(Notes([Step.run("To judge the answers afresh, with no key", command.plus("--judge", "offline"))]))
    return Page(f"Scores of {scores.name}", [*blocks, Findings(scores.findings), _how_read(scores, run)], runs=[run])


def _details(scores: Scores) -> Iterator[str]:
    if own := scores.own_scale:
        yield f"That is {own}, on the tool's own scale, which starts at {own.low:g}."
    if scores.judge.name and (scores.score is not None or not scores.scorecard):
        on_card = {row.judge.name for row in scores.scorecard.values()}
        others = [
            f"{'its original judge' if judge == RECORDED else judge} gives {percent(score)}"
            for judge, score in scores.other_judges.items()
            if judge not in on_card
        ]
        yield f"Judge: {scores.judge.signature}." + (
            f" The run has the verdicts of other judges too: {listing(others)}." if others else ""
        )
    if scores.score is None and any(row.mean is not None for row in scores.scorecard.values()):
        yield Step.add("For their mean as a score", "--scale", "LOW:HIGH")
    if scores.preference:
        yield from _order_notes(scores.preference)
    if scores.group_interval:
        yield "The items come in groups, such as conversations, and every interval here allows for that."
    if (seeds := scores.seeds) and seeds.spread is not None:
        each = ", ".join(map(percent, seeds.scores.values()))
        flips = (
            f"{count(len(seeds.flips), 'item flips', 'items flip')}: {listing(seeds.flips)}"
            if seeds.flips
            else "no item flips"
        )
        yield (
            f"Over {count(len(seeds.scores), 'seed')} ({each}): mean {percent(seeds.mean)}, "
            f"standard deviation {seeds.spread * 100:.1f} points; {flips}."
        )


def _people(people: PeopleScore, scores: Scores, run: Run) -> Iterator[str]:
    how_many = "all" if people.labelled == scores.items else f"{people.labelled:,} of"
    labelled = f"{how_many} {count(scores.items, 'item')}"
    yield f"There are {'model-labelled examples' if people.model_labelled else 'labels by people'} on {labelled}."
    if found := people.estimate:
        limits = f" (95% interval {percent_range(found.full_interval)})"
        good = " without the bad items" if WITHOUT_BAD_ITEMS in scores.slices else ""
        yield f"{'They give' if people.model_labelled else 'People would give'} {percent(found.score)}{good}{limits}."
    elif wanted := people.wanted or max((grade.wanted or 0 for grade in people.axes.values()), default=0):
        yield f"They are not yet a sample of the run. Label about {wanted:,} more for a first estimate."
    elif not people.axes:
        yield "They give no score for the whole run yet."
    if any(grade.basis == "not-a-sample" for grade in people.axes.values()):
        grades = [f"{axis} {decimal(grade.mean)}" for axis, grade in people.axes.items()]
        yield f"Mean grades, on items that may not represent the run: {', '.join(grades)}."
    yield Step.run("To see whether the judge can be trusted", command_for("audit", run))


def _table(scores: Scores) -> Grid:
    totals = {"overall": scores, **scores.slices}
    every = [*scores.categories.values(), *totals.values()]
    columns = {name: cell for name, cell in _COLUMNS.items() if any(cell(row) != MISSING for row in every)}

    def rows(tallies: dict[str, Tally]) -> list[list[str]]:
        return [[name, *(cell(row) for cell in columns.values())] for name, row in tallies.items()]

    notes = []
    if len(scores.categories) > 1 and scores.macro is not None:
        notes.append(f"The macro average, in which each {scores.by} counts alike, is {percent(scores.macro)}.")
    if "F1" in columns:
        notes.append("F1 and recall measure the words that an answer shares with its reference.")
    if matches := scores.matches:
        notes.append(
            f"Of the answers, {matches['verbatim']:,} hold the reference word for word, {matches['near']:,} in part "
            f"and {matches['none']:,} not at all."
        )
    return Grid(
        [scores.by, *columns],
        rows(scores.categories),
        totals=rows(totals),
        note=" ".join(notes),
        is_detail=_ladder_is_enough(scores),
    )


def _ladder_is_enough(scores: Scores) -> bool:
    """The short report on probes has the ladder in place of the scores, unless these are grouped with `--by`."""
    if not (scores.ladder and scores.ladder.facts):
        return False
    return scores.score is None or (scores.by == "category" and WITHOUT_BAD_ITEMS not in scores.slices)


def _habits_table(habits: Habits) -> Grid:
    """What sways a judge of pairs."""
    shares = {
        "consistent": ("says the same in both orders", habits.consistent),
        "first": ("picks the answer shown first", habits.first),
        "longer": ("picks the longer answer", habits.longer),
    }
    rows = [
        [words, percent(share), percent_range(habits.intervals.get(name))]
        for name, (words, share) in shares.items()
        if share is not None
    ]
    note = ""
    if habits.longer is not None:
        note = "Ties do not count as picks. The longer answer may well be the better one, which an audit can tell."
    return Grid(["the judge", "how often", "95% interval"], rows, note=note)


def _order_notes(habits: Habits) -> Iterator[str]:
    if habits.one_order and not habits.both_orders:
        yield "Only one order of the answers was judged, so a liking for the first cannot be told from a better answer."
    elif habits.one_order:
        yield f"Only one order of the answers was judged for {count(habits.one_order, 'pair')}."


def _two_way(scores: Scores) -> Iterator[Grid]:
    yield from scores_two_way("Score", scores.by, scores.categories)
    said = {name: one.rungs["said"] for name, one in scores.ladder.categories.items()} if scores.ladder else {}
    yield from two_way("Facts said", scores.by, {name: rung_cell(rung) for name, rung in said.items() if rung.known})


def _how_read(scores: Scores, run: Run) -> Notes:
    fields = [field if field == path else f"{field}={path}" for field, path in scores.mapping.items()]
    fields = [field for field in fields if field != f"question={scores.mapping.get('messages')}"]
    lines = [f"Format: {scores.format}"] if scores.format else []
    lines += [f"Fields: {', '.join(fields)}"] if fields else []
    tags = dict.fromkeys(tag for item in run.items for tag in item.tags | item.columns if tag != "category")
    lines += [f"Tags, for --by and --where: {listing(list(tags), 12)}"] if tags else []
    if run.items and not holds_pairs(run) and all(item.answer is None for item in run.items):
        lines.append("No column was taken for the answer. If one holds it, add --map answer=COLUMN.")
    if scores.summary_only:
        lines.append("A summary with no items: its figures are as stated, and cannot be recomputed.")
    return Notes([*lines, *scores.notes], "How it was read")


def _disagreements(run: Run) -> Iterator[Example]:
    """The items on which the judge and plain matching of words disagree, which are the ones worth reading."""
    for item in () if run.axis or holds_pairs(run) else run.items:
        score = item.score(run.primary)
        if score is not None and item.answer is not None and item.references and item.expect != "abstain":
            found = item.match()
            if passes(score) != ((found.kind == "verbatim") != item.forbids_reference):
                heading = (
                    f"{item.id} · {item.category or 'item'} · {'passed' if passes(score) else 'failed'}, match: "
                    f"{found.kind}"
                )
                yield Example(heading, _quotes(item, run))


def _quotes(item: Item, run: Run) -> list[Quote]:
    verdict = item.verdict(run.primary)
    reason = verdict and (verdict.reason or verdict.reply)
    answer = Quote("answer", item.text, item.excerpt(run.primary))
    opening = asked(item.question, item.references, item.messages)
    return [*opening, answer, *([Quote("reason", reason)] if reason else [])]
