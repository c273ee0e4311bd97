"""What to offer as the score where no name settles it. The words here order the advice; they never decide a reading."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from judges.advice import Scale
from judges.files import fold
from judges.formats.records.columns import Column
from judges.formats.records.fields import Fields, Metric
from judges.formats.records.names import CONTAINERS, listed
from judges.formats.records.verdicts import stated_scales, word_advice
from judges.reading.inferred.summaries import Figures
from judges.runs.axes import HARMS

_GRADES = listed("score, scores, judge, rating, grade, grades, points, overall, composite")
_VERDICTS = listed(
    "correct, correctness, verdict, label, pass, passed, ok, accuracy, acc, judgment, success, solved, result, eval"
)
_QUALITIES = listed(
    """correctness, faithfulness, groundedness, relevance, relevancy, completeness, coherence, fluency, clarity,
    helpfulness, conciseness, quality, consistency, factuality, safety, coverage, precision, recall"""
)
_OF_THE_WHOLE = listed("judge, llm, pred, overall, final, weighted, composite, total")
_OVERLAP = listed("f1, em, exact, bleu, rouge, rougel, meteor, bert, sbert, bertscore, similarity, substring, contains")
_NO_SCORES = HARMS.union(
    listed(
        """id, idx, index, n, num, count, len, length, words, chars, tokens, token, usage, time, timing, ms, sec,
        seconds, duration, rank, k, weight, max, min, std, temperature, confidence, attempts, retries, cached, config,
        judged, failed, wrong, incorrect, invalid, truncated, timeout, skipped, abstain, abstained, abstention,
        human, annotator, rater, manual, gold, true, expected, tags"""
    )
)


def _words(column: Column) -> set[str]:
    return {word if word == "f1" else word.rstrip("0123456789") for word in fold(column.path).split()}


def is_overlap(column: Column) -> bool:
    return not _words(column).isdisjoint(_OVERLAP)


def is_a_measure(column: Column) -> bool:
    return not _words(column).isdisjoint((*_GRADES, *_VERDICTS, *_QUALITIES, *_OVERLAP, "metrics", "metric"))


def may_be_a_score(column: Column) -> bool:
    """Counts, times, settings, harms and people's labels are listed with the other columns, but never offered."""
    if column.path.startswith("@") or not _words(column).isdisjoint(_NO_SCORES) or not column.is_label:
        return False
    if not column.is_verdict:
        return not _words(column).isdisjoint((*_GRADES, *_VERDICTS)) and bool(word_advice(column))
    numbers = set(column.numbers)
    if not numbers or not is_a_measure(column):
        return len(numbers) > 1 and is_a_share(column)
    return is_a_share(column) or not _words(column).isdisjoint((*_GRADES, *_QUALITIES, "accuracy"))


def likeliest_first(columns: Sequence[Column], rivals: Sequence[Column], figures: Figures) -> list[Column]:
    """The file's own figure counts most, then a name from the table, and a judge's verdict goes before word overlap."""

    def order(column: Column) -> tuple[bool, ...]:
        words = _words(column)
        return (
            not figures.states(column),
            column not in rivals,
            not is_a_measure(column),
            is_overlap(column),
            words.isdisjoint(_OF_THE_WHOLE),
            words.isdisjoint((*_GRADES, *_VERDICTS)),
            not is_a_share(column),
        )

    taken = {path for rival in rivals for path in (rival.path, *rival.parts)}
    return sorted([*rivals, *(one for one in columns if one.path not in taken and may_be_a_score(one))], key=order)


def as_metrics(offered: Sequence[Column], fields: Fields, scale: Scale | None) -> list[Metric]:
    """A judge for each measure whose scale is known, so that `--judge` can choose it and an audit takes them all."""
    measures = [column for column in offered if is_a_measure(column) and column.is_readable]
    short = {column: _short_name(column.path) for column in measures}
    times, metrics = Counter(short.values()), []
    for column in measures:
        stated = set(stated_scales(replace(fields, columns=fields.columns | {"score": column})))
        own = None if is_a_share(column) else scale or (stated.pop() if len(stated) == 1 else None)
        low, high = own or (0, 1)
        if all(low <= number <= high for number in column.numbers):
            metrics.append(Metric(short[column] if times[short[column]] == 1 else column.path, column.path, scale=own))
    return metrics


def is_a_share(column: Column) -> bool:
    return all(0 <= number <= 1 for number in column.numbers)


def _short_name(path: str) -> str:
    """`f1` for `metrics.f1`, and `faithfulness` for `faithfulness.score`."""
    return ".".join(step for step in path.split(".") if fold(step) not in (*CONTAINERS, "value")) or path
