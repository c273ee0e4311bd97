"""MT-Bench's single-answer grading. Each turn is an item, rated from 1 to 10; -1 is a call that failed."""

import re
from typing import Any

from judges.files import Row
from judges.files.cells import as_name, structured
from judges.formats.format import ReadOptions
from judges.formats.records.tools import Record, first_of, get, number_repeats, read_tool, rows_of
from judges.runs import Run
from judges.runs.keys import as_number
from judges.wording import count

_SCALE = 1.0, 10.0
# The file keeps the texts only inside the judge's prompt: for the first turn, and as a conversation for the second.
_TEXTS = {
    "question": (
        r"\[Question\]\n(.*?)\n\n\[The Start of ",
        r"Conversation with User\|>\n\n(### User:.*)\n\n### Assistant A:\n",
    ),
    "answer": (
        r"\[The Start of Assistant's Answer\]\n(.*)\n\[The End of Assistant's Answer\]",
        r".*### Assistant A:\n(.*)\n\n<\|The End of Assistant A",
    ),
    "reference": (
        r"\[The Start of Reference Answer\]\n(.*?)\n\[The End of Reference Answer\]",
        r".*### Reference answer:\n(.*?)\n\n<\|The End of Reference Answer",
    ),
}
_TWO_TURNS = re.compile(r"### User:\n(.*?)\n\n### Assistant A:\n(.*)\n\n### User:\n(.*)", re.DOTALL)


def recognises(document: object) -> bool:
    return {"question_id", "model", "judge", "judgment", "score", "turn"} <= first_of(document).keys()


def read(document: Any, options: ReadOptions) -> list[Run]:
    records = list(map(_record, rows_of(document)))
    number_repeats(records, [(record.fields["id"], record.fields["judge"]) for record in records])
    low, high = options.scale or _SCALE
    # Judges do rate 0, and MT-Bench's mean counts it as it is.
    below = [r.fields for r in records if r.fields["score"] is not None and r.fields["score"] < low == _SCALE[0]]
    for fields in below:
        fields |= {"shortfall": (low - fields["score"]) / (high - low), "score": low}
    notes = [f"{count(len(below), 'rating is', 'ratings are')} below 1, and counted as given."] if below else []
    origins = {"id": "question_id", "score": "score", "judge": "judge", "system": "model", "reply": "judgment"}
    runs = read_tool(records, options, origins | dict.fromkeys(_TEXTS, "user_prompt"), notes, scales={"score": _SCALE})
    for run in runs:
        for item in run.items:
            shortfall = item.origin.cells.get("@shortfall")
            if shortfall and run.source.mapping.get("score") == "score":
                item.verdicts[0].shortfall = shortfall
    return runs


def _record(row: Row) -> Record:
    cells = row.cells
    rating, judge = as_number(cells.get("score")), structured(cells.get("judge"))
    is_rated = rating is not None and 0 <= rating <= 10
    failure = "error" if cells.get("judgment") == "$ERROR$" else "unparsed"
    fields: dict[str, Any] = {name: _text(str(cells.get("user_prompt")), patterns) for name, patterns in _TEXTS.items()}
    if turns := _TWO_TURNS.fullmatch(fields["question"] or ""):
        roles = ("user", "assistant", "user")
        fields["messages"] = [{"role": role, "content": text} for role, text in zip(roles, turns.groups(), strict=True)]
    if fields["question"]:  # The first answer differs between systems, so it is no part of the question.
        fields["question"] = re.sub(r"(?s)### Assistant A:.*### User:\n|^### User:\n", "", fields["question"])
    fields |= {
        "id": f"{as_name(cells.get('question_id'))}.{as_name(cells.get('turn'))}",
        "group": cells.get("question_id"),
        "category": cells.get("category") or f"turn {as_name(cells.get('turn'))}",
        "score": rating if is_rated else None,
        "status": None if is_rated else failure,
        "reply": cells.get("judgment"),
        "judge": get(judge, 0) or judge,
        "system": cells.get("model"),
    }
    return Record(row, fields)


def _text(prompt: str, patterns: tuple[str, ...]) -> str | None:
    # Searching for a pattern that opens with `.*` would take quadratic time.
    found = ((re.match if pattern.startswith(".*") else re.search)(pattern, prompt, re.DOTALL) for pattern in patterns)
    return next((match[1] for match in found if match), None)
