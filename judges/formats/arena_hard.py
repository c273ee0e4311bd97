"""Arena-Hard's judgments. Each item is judged twice: with the baseline's answer as A, and then as B."""

import re
from typing import Any

from judges.files import Row
from judges.files.cells import as_name, as_turn
from judges.formats.format import ReadOptions
from judges.formats.records.preferences import read_preferences
from judges.formats.records.tools import Record, as_list, first_of, get, number_repeats, rows_of
from judges.runs import Run
from judges.runs.item import Rival
from judges.wording import percent

_VERDICT = re.compile(r"(?:A(>>?|=|<<?)B|B(>>?|=|<<?)A)")
_QUESTION = re.compile(r"<\|User Prompt\|>\n(.*?)\n\n<\|The Start of ", re.DOTALL)
_ANSWER = re.compile(r"<\|The Start of Assistant B's Answer\|>\n(.*)\n<\|The End of Assistant B's Answer", re.DOTALL)
_BASELINES = re.compile(
    r"<\|The Start of Assistant A's Answer\|>\n(.*?)\n<\|The End of Assistant A's Answer", re.DOTALL
)
_STRONG = 3


def recognises(document: object) -> bool:
    first = first_of(document)
    return isinstance(first.get("games"), list) and "model" in first and bool(first.keys() & {"question_id", "uid"})


def read(document: Any, options: ReadOptions) -> list[Run]:
    records = list(map(_record, rows_of(document)))
    number_repeats(records, [[r.fields["id"], r.fields["judge"], r.fields["rival"].system] for r in records])
    origins = {"id": "uid" if "uid" in first_of(document) else "question_id", "score": "games", "judge": "judge"}
    origins |= {"category": "category"}
    runs = read_preferences(records, options, origins | {"system": "model", "question": "games", "answer": "games"})
    for run in runs:
        own = [r for r in records if r.fields["score"] and r.fields["system"] == run.config.get("system")]
        games = [game for record in own for game in _games(record.row) if game]
        if games and len({record.fields["judge"] for record in own}) == 1:
            weighted = sum(win * weight for win, weight in games) / sum(weight for _, weight in games)
            note = (
                f"Arena-Hard counts a strong preference {_STRONG} times, which gives {percent(weighted)} on all items."
            )
            run.source.notes.append(note)
    return runs


def _games(row: Row) -> list[tuple[float, int] | None]:
    """The system's share of each game, with the weight that Arena-Hard gives it."""
    games: list[tuple[float, int] | None] = []
    for order, game in enumerate(as_list(row.cells.get("games"))):
        if found := _VERDICT.fullmatch(str(get(game, "score"))):
            sign = found[1] or found[2]
            system_leads = found[0][0] == ("A" if order % 2 else "B")
            games.append((0.5 if sign == "=" else float(system_leads == (sign[0] == ">")), _STRONG if sign[1:] else 1))
        else:
            games.append(None)
    return games


def _record(row: Row) -> Record:
    cells, games = row.cells, _games(row)
    prompt = as_turn(get(cells, "games", 0, "user_prompt") or get(cells, "games", 0, "prompt"), "user") or ""
    question, answer, theirs = _QUESTION.search(prompt), _ANSWER.search(prompt), _BASELINES.search(prompt)
    # One order alone would carry the judge's bias for a position.
    votes = [game[0] for game in games if game] if all(games) else []
    replies = [get(game, "judgment", "answer") or get(game, "judgment") for game in as_list(cells.get("games"))]
    fields = {
        "id": cells.get("uid", cells.get("question_id")),
        "category": cells.get("category"),
        "question": question and question[1],
        "answer": answer and answer[1],
        "score": votes or None,
        "status": None if votes else "unparsed",
        "reply": replies,
        "judge": cells.get("judge"),
        "system": cells.get("model"),
        "rival": Rival(answer=theirs and theirs[1], system=as_name(cells.get("baseline"))),
    }
    return Record(row, fields)
