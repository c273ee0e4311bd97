"""Reads a benchmark's list of faulty references as `bad-item` labels."""

from adjudication.files.finder import Finder
from adjudication.labels import Label
from judges.files import Row, Table, fold
from judges.files.cells import as_name
from judges.text import words
from judges.wording import count

_KINDS = ("error type", "error kind", "erratum")
_COLUMNS = {
    *_KINDS,
    *("question id", "question", "category", "golden answer", "gold answer", "reference", "correct answer"),
    *("cited evidence", "correct evidence", "reasoning", "reason", "note"),
}
_HARMLESS = ("wrong citation",)


def is_errata(table: Table) -> bool:
    """It names a question and a kind of error, and has no column that errata would not have."""
    headings = set(map(fold, table.columns))
    return bool(headings.intersection(_KINDS) and headings & {"question id", "question"}) and headings <= _COLUMNS


def read_errata(table: Table, finder: Finder, rater: str, model: bool) -> tuple[list[Label], list[str]]:
    """The labels, and notes on the rows that gave none. Errata cover a whole benchmark, so a run may lack some."""
    labels: dict[str, Label] = {}
    harmless = absent = 0
    for row in table.rows:
        kind, reference = _first(row, *_KINDS), _first(row, "golden answer", "gold answer", "reference")
        if fold(kind or "") in _HARMLESS:
            harmless += 1
            continue
        answers = [
            answer
            for answer in finder.asking(_first(row, "question id"), _first(row, "question"))
            if not (reference and answer.item.references) or words(reference) in map(words, answer.item.references)
        ]
        absent += not answers
        note = ": ".join(filter(None, (kind, _first(row, "reasoning", "reason", "note")))) or None
        for answer in answers:
            label = Label(answer.subject, rater, "bad-item", note=note, model=model, origin="errata")
            labels.setdefault(answer.subject.question_key, label)
    notes = ["Read as errata: each row marks a faulty reference."]
    if harmless:
        notes.append(f"Left out {count(harmless, 'row')} on a wrong citation, which changes no score.")
    if absent:
        notes.append(f"Left out {count(absent, 'row')} whose question or reference is not in the run.")
    return list(labels.values()), notes


def _first(row: Row, *headings: str) -> str | None:
    cells = {fold(heading): cell for heading, cell in row.cells.items()}
    return next(filter(None, (as_name(cells.get(heading)) for heading in headings)), None)
