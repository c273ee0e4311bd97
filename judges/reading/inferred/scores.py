"""Finds the recorded verdicts by their names. Where these leave a choice, there is no score."""

from collections.abc import Sequence
from dataclasses import dataclass

from judges.files.cells import VERDICT_KEYS
from judges.formats.records.columns import Column
from judges.formats.records.fields import Chosen
from judges.formats.records.names import NAMES, listed
from judges.reading.inferred.offers import is_a_measure, is_overlap, may_be_a_score

SHARED_NAMES = listed("label, result, judge, evaluation")
"""These have other meanings too. They are the score only if they hold verdicts, beside an answer and a reference."""
ONE_OF_SEVERAL = listed("accuracy, acc, correctness, answer correctness")
"""These are also used for one grade among others, so they are the score only where no other measure stands beside."""
VOTERS = listed("vote, judge, judgment, judgement, verdict")
"""Columns of such a name and a number are votes."""
_MOST_WORDS = 8


@dataclass(frozen=True)
class NamedScore:
    """The column that is the score, or else those that could each be."""

    score: Column | None = None
    rivals: Sequence[Column] = ()


def choose_score(free: Sequence[Column], chosen: Chosen) -> NamedScore:
    own = [column for column in free if not column.is_inherited]
    named = _named(own)
    if not named and chosen.get("answer") and chosen.get("reference"):
        named = [column for column in own if column.name in SHARED_NAMES and _holds_verdicts(column)]
    named = named or _vote_columns(own) or _without_verdicts(own)
    if not named:
        return NamedScore()
    score, *others = named
    for other in others:
        if _agree(score, other) and None in score.values:
            score = score.filled_from(other)
    inside = (score.path + ".", *score.parts)
    namesakes = [one for one in own if one not in named and not one.path.startswith(inside) and _is_rival(one, score)]
    if rivals := [other for other in (*others, *namesakes) if not _agree(score, other)]:
        return NamedScore(rivals=[score, *rivals])
    return NamedScore(score)


def _named(columns: Sequence[Column]) -> list[Column]:
    """In the table's order. Where such a name stands over an object, the verdict is inside it."""
    ranks = {column: NAMES["score"].index(column.name) for column in columns if column.is_named("score")}
    for column in columns:
        outer, _, key = column.name.rpartition(" ")
        if outer in NAMES["score"] and key in VERDICT_KEYS and "." in column.path:
            ranks.setdefault(column, NAMES["score"].index(outer))
    return sorted(filter(_holds_verdicts, ranks), key=lambda column: (not column.numbers, ranks[column]))


def _holds_verdicts(column: Column) -> bool:
    return column.is_verdict and column.share(lambda value: isinstance(value, dict)) < 0.5


def _vote_columns(columns: Sequence[Column]) -> list[Column]:
    listed_votes = [column for column in columns if column.is_named("votes") and column.is_verdict]
    numbered: dict[str, list[Column]] = {}
    for column in columns:
        stem = column.path.rstrip("0123456789")
        is_named_so = stem != column.path and column.name.rstrip("0123456789 ") in VOTERS
        if is_named_so and (column.is_verdict or not column.present):
            numbered.setdefault(stem, []).append(column)
    return listed_votes + [Column.of_votes(f"{stem}*", votes) for stem, votes in numbered.items() if len(votes) > 1]


def _without_verdicts(columns: Sequence[Column]) -> list[Column]:
    """A column of the score's name that is empty, or holds a few words of its own, is still the score."""
    named = [column for column in columns if column.is_named("score") and "." not in column.path]
    worded = [column for column in named if column.is_label and len(column.distinct) <= _MOST_WORDS]
    return [*worded, *(column for column in named if not column.present)][:1]


def _is_rival(column: Column, score: Column) -> bool:
    """As `new_score` is beside `score`, and `gpt4_judge` beside `correct`."""
    is_namesake = f" {score.name} " in f" {column.name} " or "judge" in column.name.split()
    if score.name in ONE_OF_SEVERAL:
        return is_a_measure(column) and may_be_a_score(column)
    is_a_vote = column.is_named("votes") or column.name.rstrip("0123456789 ") in VOTERS
    return is_namesake and not is_a_vote and not is_overlap(column) and may_be_a_score(column)


def _agree(a: Column, b: Column) -> bool:
    return all(x is None or y is None or abs(x - y) < 1e-3 for x, y in zip(a.scores, b.scores, strict=True))
