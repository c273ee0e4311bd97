"""AlpacaEval's annotations. A preference runs from 1, for the baseline's answer, to 2, for the system's."""

from typing import Any

from judges.files.cells import as_name, as_text
from judges.formats.format import ReadOptions
from judges.formats.records.preferences import read_preferences
from judges.formats.records.tools import Record, first_of, number_repeats, rows_of
from judges.runs import Run
from judges.runs.item import Rival
from judges.runs.keys import as_number

_ORIGINS = {
    "category": "dataset",
    "question": "instruction",
    "answer": "output_2",
    "judge": "annotator",
    "system": "generator_2",
}


def recognises(document: object) -> bool:
    first = first_of(document)
    return {"instruction", "output_1", "output_2", "preference"} <= first.keys() and (
        "annotator" in first or "generator_2" in first
    )


def read(document: Any, options: ReadOptions) -> list[Run]:
    records = []
    for row in rows_of(document):
        preference = as_number(str(row.cells.get("preference")).replace(",", "."))  # Here 1,999 is never 1999.
        preference = 1.5 if preference == 0 else preference  # Older versions write a draw as 0.
        score = preference - 1 if preference is not None and 1 <= preference <= 2 else None
        fields = {name: row.cells.get(key) for name, key in _ORIGINS.items()}
        fields |= {"score": score, "status": "unparsed" if score is None else None}
        rival = Rival(answer=as_text(row.cells.get("output_1")), system=as_name(row.cells.get("generator_1")))
        records.append(Record(row, fields | {"rival": rival}))
    number_repeats(records, [[r.fields["question"], r.fields["judge"], r.fields["rival"].system] for r in records])
    notes = ["This is AlpacaEval's plain win rate. Only AlpacaEval itself can compute the length-controlled one."]
    return read_preferences(records, options, _ORIGINS | {"score": "preference"}, notes)
