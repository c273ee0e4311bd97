"""Builds the verdicts that a foreign file records, on a scale from 0 to 1."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from judges.advice import Advice, Scale, UnsettledError
from judges.errors import InputError
from judges.files import Row, fold
from judges.files.cells import as_count, as_name, as_text, mean_vote, read_score, read_votes, structured, votes_or_none
from judges.formats.format import ReadOptions
from judges.formats.records.columns import Column, Columns
from judges.formats.records.failures import failed_calls
from judges.formats.records.fields import Fields, Metric, as_mapped
from judges.runs import Run, Status, Verdict
from judges.wording import count, listing, quoted

RECORDED = "recorded"
"""The judge of a file that names none."""

_STATUSES = {status: status for status in get_args(Status)}
_MOST_WORDS = 8
_TOPS = (5, 10, 100)
_LIKELY_SCORES = (
    (r"\b(part\w*|some\w*|half)\b", 0.5),
    (r"\b(no[nt]?|wrong|fail\w*|false|bad|(in|ir|un)(correct|relevant|accurate|supported|faithful|acceptable))\b", 0.0),
    (r"\b(correct|right|pass\w*|success\w*|true|yes|good|relevant|accurate|supported|faithful|aligned|solved)\b", 1.0),
)


def read_verdicts(columns: Columns, fields: Fields, options: ReadOptions) -> list[list[Verdict]]:
    """Each row's verdicts: that of the field `score`, and those of the metrics."""
    judges = [_of_judge(RECORDED, columns, fields, options)]
    judges += [
        _of_judge(m.name, columns, _fields_of(m, columns), replace(options, scale=m.scale)) for m in fields.metrics
    ]
    return [[verdict for verdict in row if verdict is not None] for row in zip(*judges, strict=True)]


def _fields_of(metric: Metric, columns: Columns) -> Fields:
    found = as_mapped(columns, {"score": metric.score, "reason": metric.reason})
    return Fields({field: column for field, column in found.items() if column}, [], [])


def _of_judge(key: str, columns: Columns, fields: Fields, options: ReadOptions) -> list[Verdict | None]:
    size, scale, file = len(columns.rows), options.scale, options.file
    votes_by_row: list[list[float | None]] = [[]] * size
    failed: dict[int, str] = {}
    if score := fields.get("score"):
        score = score.translated(options.verdicts)
        check_saved_scale(score, options)
        failed = failed_calls(fields, score.scores)
        votes_by_row = _read_scores(
            score, columns.rows, [scale] * size if scale else stated_scales(fields), failed, options
        )
    others = zip(*(fields.values(name, size) for name in ("axes", "status", "judge", "reason", "reply")), strict=True)
    verdicts: list[Verdict | None] = []
    for index, (row, votes, cells) in enumerate(zip(columns.rows, votes_by_row, others, strict=True)):
        axes_cell, status, judge, reason, reply = cells
        axes = None if axes_cell is None else _axes(axes_cell, file, row.place)
        value = votes[0] if len(votes) == 1 else mean_vote(votes)
        if axes and scale and not (score and score.present):
            value = _mean_of_axes(axes, scale, file, row.place)
        state = (as_name(status) or "ok").lower()
        if state == "unjudged" or (state == "ok" and value is None and not axes and not (reply and score)):
            verdicts.append(None)
            continue
        state = "unparsed" if state == "ok" and value is None and not axes else state
        has_failed_call = index in failed and state == "ok" and value is not None
        state = "error" if has_failed_call else state
        verdicts.append(
            Verdict(
                judge=key,
                status=_STATUSES[state],
                # Rounding can leave a mean of axes just outside the scale.
                score=min(1.0, max(0.0, value)) if state == "ok" and value is not None else None,
                axes=axes,
                recorded=value if has_failed_call else None,
                reason=as_text(reason) or (failed[index] if has_failed_call else None),
                reply=as_text(reply) or None,
                model=as_name(judge),
                votes=[_vote(key, vote) for vote in votes] if len(votes) > 1 else None,
            )
        )
    return verdicts


def check_saved_scale(score: Column, options: ReadOptions) -> None:
    """Asks before a saved scale such as 1 to 5 is used on scores that all lie within 0 to 1.

    A file of passes and fails can have the same columns as one of grades, and would then score near zero.
    """
    if not (options.is_scale_saved and options.scale):
        return
    _, saved_high = options.scale
    if (
        saved_high > 1
        and all(0 <= number <= 1 for number in score.numbers)
        and any(map(_is_plain_number, score.present))
    ):
        cause = f"{score.path} lies within 0 to 1, so the saved scale may not be this file's."
        holding = [(low, high) for low, high in ((0, 1), options.scale) if low <= min(score.numbers, default=0)]
        raise UnsettledError(cause, [Advice(scale=scale) for scale in holding], file=options.file)


def _vote(key: str, score: float | None) -> Verdict:
    return Verdict(judge=key, status="unparsed" if score is None else "ok", score=score)


def stated_scales(fields: Fields) -> list[Scale | None]:
    """Each row's scale, from a `max_score` column or from a heading such as `score (1-5)` or `score %`."""
    score = fields.columns["score"]
    if (top := fields.get("top")) and (len(top.distinct) > 1 or max(score.numbers, default=0) > 1):
        return [(0.0, float(high)) if high else None for high in map(as_count, top.values)]
    scale = (0.0, 100.0) if re.search(r"%|percent|pct", score.path.lower()) else None
    if ends := re.search(r"\b(?P<low>[01]) (?:to )?(?P<high>5|7|10|100)$", fold(score.path)):
        scale = float(ends["low"]), float(ends["high"])
    return [scale] * len(score.values)


def _axes(cell: Any, file: Path, place: str) -> dict[str, float] | None:
    cell = structured(cell)
    axes = {}
    for axis, value in cell.items() if isinstance(cell, dict) else ():
        try:
            if (score := read_score(value)) is not None:
                axes[axis] = score
        except ValueError:
            cause = f"the axis {quoted(axis)} is {quoted(value)}, which is not a score."
            raise InputError(cause, file=file, place=place, fix="Write a number, or leave it empty.") from None
    return axes or None


def _mean_of_axes(axes: dict[str, float], scale: Scale, file: Path, place: str) -> float:
    low, high = scale
    for axis, value in axes.items():
        if not low <= value <= high:
            cause = f"the axis {quoted(axis)} is {value:g}, outside the scale from {low:g} to {high:g}."
            raise InputError(cause, file=file, place=place, fix="Give the judge's scale with --scale LOW:HIGH.")
    return (sum(axes.values()) / len(axes) - low) / (high - low)


def _read_scores(
    column: Column, rows: Sequence[Row], scales: Sequence[Scale | None], failed: Container[int], options: ReadOptions
) -> list[list[float | None]]:
    """Each row's votes, from 0 to 1. Without a scale, a score must lie there already, unless its call failed."""
    if not any(scales) and all(0 <= vote <= 1 for vote in set(column.numbers)) and column.is_readable:
        return column.votes
    votes_by_row = []
    for index, (row, cell, scale) in enumerate(zip(rows, column.values, scales, strict=True)):
        try:
            votes = read_votes(cell)
        except ValueError:
            raise UnsettledError(
                f"{column.path} is {quoted(cell)}, which is not a verdict.",
                word_advice(column),
                file=options.file,
                place=row.place,
                fix=f"It holds {listing([quoted(word, 20) for word in sorted(column.distinct)], _MOST_WORDS)}. "
                "Give each word its score, as in --verdicts 'WORD=1,OTHER=0,FAILED='. "
                "If the verdicts are elsewhere, add --map score=PATH.",
            ) from None
        low, high = scale if scale and _is_plain_number(cell) else (0.0, 1.0)
        for vote in votes:
            if vote is not None and not low - 1e-9 <= vote <= high + 1e-9 and index not in failed:
                raise UnsettledError(
                    f"{column.path} is {vote:g}, outside the scale from {low:g} to {high:g}.",
                    scale_advice(column, scale),
                    file=options.file,
                    place=row.place,
                    fix="Correct the score, or give the judge's scale as --scale LOW:HIGH.",
                )
        votes_by_row.append(
            [None if vote is None else min(1.0, max(0.0, (vote - low) / (high - low))) for vote in votes]
        )
    return votes_by_row


def scale_advice(column: Column, given: Scale | None) -> list[Advice]:
    """Suggests the usual scales that fit the scores. If only one value lies outside, it may mark a failed call."""
    if column.is_named("score") and isinstance(grades := structured(next(iter(column.present), None)), list):
        # The grades in such a list may be those of several answers, whose mean says nothing.
        return [Advice({"score": f"{column.path}.{place}"}) for place in range(len(grades))]
    votes = {
        vote for cell in column.present if _is_plain_number(cell) for vote in votes_or_none(cell) if vote is not None
    }
    low, high = given or (0, 1)
    outside = {vote for vote in votes if not low <= vote <= high}
    negative = {vote for vote in votes if vote < 0}
    marks = outside if len(outside) == 1 and (given or negative or max(votes) > 5) else negative
    if not outside or len(marks) > 1:
        return []
    unjudged = {f"{mark:g}": None for mark in marks}
    advice = [Advice(verdicts=unjudged)] if marks == outside else []
    least, most = min(votes - negative, default=0), max(votes)
    if most > high or 0 <= least < low:
        usual = [top for top in _TOPS if most <= top][:1]
        tops: list[float] = [*usual]
        if most in (2, 3):  # Scales that end at 2 or 3 are likelier than one to 5 whose top is never used.
            tops.insert(0, most)
        elif most == 4:
            tops.append(most)
        scales = [(float(end), float(top)) for top in tops for end in (1, 0) if end <= least and (end, top) != (1, 100)]
        advice[:0] = [Advice(scale=scale, verdicts=unjudged if negative else {}) for scale in scales]
    if negative == {-1} and most == 1 and not given:
        advice.append(Advice(scale=(-1, 1)))
    return advice


def word_advice(column: Column) -> list[Advice]:
    """A score for each of a few unknown words, if one of them plainly means a pass. The rest are then fails."""
    unknown = sorted(word for word in column.distinct if not Column("", [word]).is_verdict)
    if not column.is_label or len(column.distinct) > _MOST_WORDS or any("," in word for word in unknown):
        return []
    # A letter is left out, as C may be a grade as well as "correct".
    known = {w: Column("", [w]).scores[0] for w in column.distinct if w not in unknown and len(w) > 1}
    meant = {word: _likely_score(word, known) for word in unknown}
    return [Advice(verdicts=meant)] if meant and 1 in (*meant.values(), *known.values()) else []


def _likely_score(word: str, known: Mapping[str, float | None]) -> float | None:
    for pattern, score in _LIKELY_SCORES:
        if re.search(pattern, fold(word)):
            return score
    mistyped = get_close_matches(word, known, 1, 0.8)
    return known[mistyped[0]] if mistyped else 0.0


def missing_votes(run: Run, voters: Sequence[str]) -> list[str]:
    """A note on the votes that a score does without."""
    votes_by_row = [verdict.votes for item in run.items if (verdict := item.verdict(RECORDED)) and verdict.votes]
    missing = Counter(number for votes in votes_by_row for number, vote in enumerate(votes) if vote.score is None)
    lacks = [
        f"{voters[number] if voters else f'vote {number + 1}'} has no verdict on {count(times, 'item')}"
        for number, times in sorted(missing.items())
    ]
    return (
        [f"Votes are missing: {listing(lacks)}. On those items the score is the mean of the other votes."]
        if lacks
        else []
    )


def _is_plain_number(cell: Any) -> bool:
    """A plain number. Words, truth values, percentages and fractions carry their own scale."""
    cell = structured(cell)
    if isinstance(cell, list | dict):
        return any(map(_is_plain_number, cell.values() if isinstance(cell, dict) else cell))
    return not isinstance(cell, bool) and bool(re.fullmatch(r"\s*[-+]?[\d.,]+\s*", str(cell)))
