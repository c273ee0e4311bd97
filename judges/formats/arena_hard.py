"""Arena-Hard's judgments. Each item is judged twice: with the baseline's answer as A, and then as B."""

import re
from typing import Any, NamedTuple

from judges.files import Row
from judges.files.cells import as_name, as_turn
from judges.formats.format import ReadOptions
from judges.formats.records.preferences import read_preferences
from judges.formats.records.tools import Record, as_list, first_of, get, number_repeats, rows_of
from judges.runs import Run
from judges.runs.item import Rival
from judges.wording import percent

_VERDICT = re.compile(r"(?P<left>[AB])(?P<sign>>>?|=|<<?)(?!(?P=left))[AB]")
_QUESTION = re.compile(r"<\|User Prompt\|>\n(.*?)\n\n<\|The Start of ", re.DOTALL)
_ANSWER = re.compile(r"<\|The Start of Assistant B's Answer\|>\n(.*)\n<\|The End of Assistant B's Answer", re.DOTALL)
_BASELINE_ANSWER = re.compile(
    r"<\|The Start of Assistant A's Answer\|>\n(.*?)\n<\|The End of Assistant A's Answer", re.DOTALL
)
_STRONG = 3


class _Game(NamedTuple):
    share: float
    """1 if the system won, 0.5 for a tie, and 0 if the baseline won."""
    weight: int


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


def _games(row: Row) -> list[_Game | None]:
    games = as_list(row.cells.get("games"))
    return [_game(str(get(game, "score")), "A" if number % 2 else "B") for number, game in enumerate(games)]


def _game(verdict: str, side_of_system: str) -> _Game | None:
    """Reads a verdict such as `A>B`, `A=B` or `B>>A`."""
    found = _VERDICT.fullmatch(verdict)
    if not found:
        return None
    if found["sign"] == "=":
        return _Game(0.5, 1)
    has_won = (found["left"] == side_of_system) == found["sign"].startswith(">")
    return _Game(float(has_won), _STRONG if found["sign"] in (">>", "<<") else 1)


def _record(row: Row) -> Record:
    cells, games = row.cells, _games(row)
    prompt = as_turn(get(cells, "games", 0, "user_prompt") or get(cells, "games", 0, "prompt"), "user") or ""
    question, answer, theirs = _QUESTION.search(prompt), _ANSWER.search(prompt), _BASELINE_ANSWER.search(prompt)
    # One order alone would carry the judge's bias for a position.
    votes = [game.share for game in games if game] if all(games) else []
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
