"""Flat files in which each row sets two answers against each other, such as Chatbot Arena's."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from judges.errors import InputError
from judges.files import Row, Table, fold, is_blank
from judges.files.cells import as_name, as_text
from judges.formats.format import ReadOptions
from judges.formats.records.names import PAIR_NAMES, key_for
from judges.formats.records.rows import read_records
from judges.formats.records.tools import first_of, get, rows_of
from judges.formats.records.two_answers import read_two_answers, winner_word, with_turn
from judges.formats.records.verdicts import RECORDED
from judges.runs import Item, JudgeRecord, Message, Run, Verdict
from judges.runs.content import even
from judges.runs.conversation import as_dicts
from judges.runs.item import Rival, Status
from judges.runs.keys import as_number
from judges.runs.preferences import (
    SHARES,
    for_the_other_side,
    from_both_orders,
    in_each_order,
    on_fixed_sides,
    preference_of,
    swapped,
)
from judges.wording import listing, quoted

COLUMNS = (
    *("id", "seed", "category", "group", "question", "messages", "reference", "context", "tags"),
    *("system_a", "system_b", "answer_a", "answer_b", "judge", "winner", "share_b", "reason"),
)

_WINNERS = {"a": 0.0, "model a": 0.0, "b": 1.0, "model b": 1.0, "tie": 0.5, "tie bothbad": 0.5, "both bad": 0.5}
_NO_VERDICT = ("n a", "error")
_MOST_JUDGES = 8
"""More names than this under `judge` are those of people who voted, as in Chatbot Arena."""
_BY_NAME = ("id", "seed", "judge", "reason", "reference")


@dataclass(frozen=True)
class _Side:
    answer: str | None
    system: str | None

    @property
    def content(self) -> tuple[str | None, str | None]:
        return self.answer and even(self.answer), self.system


@dataclass(frozen=True)
class _Showing:
    """One row: a pair in one order, with one judge's verdict."""

    row: Row
    id: str | None
    seed: str | None
    a: _Side
    b: _Side
    judge: str | None
    verdict: Verdict | None
    shared: list[Message]

    def is_reverse_of(self, other: "_Showing") -> bool:
        return (self.a.content, self.b.content) == (other.b.content, other.a.content)

    def is_like(self, other: "_Showing") -> bool:
        return (self.a.content, self.b.content) == (other.a.content, other.b.content)


class _PairKey(NamedTuple):
    id: str
    seed: str | None


def recognises(document: object) -> bool:
    """Whether its rows are pairs. Two answers that each have a score of their own are two systems side by side."""
    first = first_of(document)
    found = _headings(first, {})
    if "winner" in found:
        return {"answer_a", "answer_b"} <= found.keys() or {"system_a", "system_b"} <= found.keys()
    others = [fold(name) for name in first if name not in found.values()]
    if key_for("answer", first) or any(name.endswith(" c") for name in others):
        return False  # They are a quiz's options.
    has_own_columns = any("a" in name.split() for name in others) and any("b" in name.split() for name in others)
    return {"answer_a", "answer_b"} <= found.keys() and not has_own_columns


def read(document: Any, options: ReadOptions) -> list[Run]:
    rows = rows_of(document)
    if not rows:
        return [Run()]
    rows = [_with_nested(row, options.mapping) for row in rows]
    headings = _headings(dict.fromkeys(name for row in rows for name in row.cells), options.mapping)
    for first, second in (("answer_a", "answer_b"), ("system_a", "system_b")):
        if (first in headings) != (second in headings):
            lacking = second if first in headings else first
            raise InputError(f"has no {lacking}.", file=options.file, fix=f"Add --map {lacking}=COLUMN.")
    # A side that is blank throughout was not recorded, while one blank among answers is an empty answer.
    blank = [
        side
        for side in ("answer_a", "answer_b")
        if all(is_blank(row.cells.get(headings.get(side, ""))) for row in rows)
    ]
    recorded = {field: heading for field, heading in headings.items() if field not in blank}
    showings = [_showing(row, recorded, options) for row in rows]
    judges = list(dict.fromkeys(showing.judge for showing in showings if showing.verdict))
    pairs = _by_pair(showings, options, are_voters=len(judges) > _MOST_JUDGES)
    run = _items_of(pairs, headings, document, options)
    by_row = {id(item.origin.cells["@row"]): item for item in run.items}
    judges_overlap = any(len({showing.judge for showing in own if showing.verdict}) > 1 for own in pairs.values())
    for own in pairs.values():
        item = by_row[id(own[0].row)]
        item.answer, item.system, item.rival = own[0].b.answer, own[0].b.system, Rival(**vars(own[0].a))
        item.verdicts = list(_verdicts(own, by_name=judges_overlap))
    names = [name or RECORDED for name in judges]
    if judges_overlap:
        run.judges = {name: JudgeRecord(name=name, model=name) for name in names}
    elif judges:
        model = judges[0] if len(judges) == 1 else None
        run.judges, run.primary = {RECORDED: JudgeRecord(name=listing(names, 3), model=model)}, RECORDED
    run.items = on_fixed_sides(run.items)
    _group_by_question(run.items)
    run.source.mapping = {name: path for name, path in run.source.mapping.items() if path[:1] != "@"} | headings
    if "winner" not in headings:
        run.source.notes.append("No column is named winner. If another says which answer won, add --map winner=COLUMN.")
    else:
        run.source.notes += _on_systems_named_like_sides(showings, headings["winner"], options)
    return [run]


def _with_nested(row: Row, mapping: Mapping[str, str]) -> Row:
    """The row with a cell for each dotted path that is given for one of this format's own fields."""
    nested = {}
    for field, path in mapping.items():
        if field in (*PAIR_NAMES, *_BY_NAME) and "." in path and path not in row.cells:
            keys = (int(key) if key.removeprefix("-").isdecimal() else key for key in path.split("."))
            if (value := get(row.cells, *keys)) is not None:
                nested[path] = value
    return Row(row.place, {**row.cells, **nested}) if nested else row


def _headings(cells: Mapping[str, Any], mapping: Mapping[str, str]) -> dict[str, str]:
    """The heading of each field that this format reads itself."""
    folded = {fold(name): name for name in cells}
    found = {
        field: next((folded[name] for name in names if name in folded), None) for field, names in PAIR_NAMES.items()
    }
    found |= {field: key_for(field, cells) for field in _BY_NAME} | {"share_b": folded.get("share b")}
    found |= {field: folded.get(fold(path)) for field, path in mapping.items() if field in found}
    return {field: heading for field, heading in found.items() if heading}


def _showing(row: Row, headings: Mapping[str, str], options: ReadOptions) -> _Showing:
    cells = {field: row.cells.get(heading) for field, heading in headings.items()}

    shared, *texts = read_two_answers(cells.get("answer_a"), cells.get("answer_b"), row.cells.get("turn"))
    a, b = (
        _Side(text if headings.get(f"answer_{name}") in row.cells else None, as_name(cells.get(f"system_{name}")))
        for name, text in zip("ab", texts, strict=True)
    )
    verdict = None
    if "winner" in headings:
        share = _share(cells["winner"], a, b, row, options)
        graded = as_number(cells.get("share_b"))
        if share is not None and graded is not None and 0 <= graded <= 1:
            share = graded
        status: Status = "unparsed" if share is None else "ok"
        verdict = Verdict(judge=RECORDED, status=status, score=share, order="ab", reason=as_text(cells.get("reason")))
    stated = as_name(cells.get("id"))
    item_id = stated and with_turn(stated, row.cells.get("turn"))
    return _Showing(row, item_id, as_name(cells.get("seed")), a, b, as_name(cells.get("judge")), verdict, shared)


def _share(cell: Any, a: _Side, b: _Side, row: Row, options: ReadOptions) -> float | None:
    word = winner_word(as_name(cell) or "")
    given = {winner_word(name): score for name, score in options.verdicts.items()}
    if word in given:
        return given[word]
    if is_blank(cell) or word in _NO_VERDICT:
        return None
    if word in _WINNERS:
        return _WINNERS[word]
    if a.system != b.system and as_name(cell) in (a.system, b.system):
        return SHARES["a" if as_name(cell) == a.system else "b"]
    raise InputError(
        f"{quoted(cell)} is not a winner.",
        file=options.file,
        place=row.place,
        fix="Write a, b or tie, or leave it empty. For other words, give their scores, with 0 for the first answer and "
        "1 for the second, as in --verdicts first=0,second=1,draw=0.5",
    )


def _on_systems_named_like_sides(showings: Sequence[_Showing], heading: str, options: ReadOptions) -> list[str]:
    """A winner of `a` is the first side, even where the system named A stands second."""
    crossed = next(
        (one for one in showings if fold(one.a.system or "") == "b" or fold(one.b.system or "") == "a"), None
    )
    if crossed is None or options.verdicts:
        return []
    winners = {winner_word(as_name(one.row.cells.get(heading)) or "") for one in showings}
    if winners - {"", *_WINNERS, *_NO_VERDICT}:
        raise InputError(
            "the winners are systems' names, but a winner of a or b could mean a system or a side.",
            file=options.file,
            place=crossed.row.place,
            fix="Give the systems longer names, or write the winning side in every row.",
        )
    return ["The winners a and b are read as the first and the second answer, not as the systems of those names."]


def _stand_in_ids(showings: Sequence[_Showing]) -> Iterator[str]:
    """An id for each row. With none in the file, rows with the same question and the same two answers share one."""
    first_rows: dict[object, int] = {}
    seen = Counter[object]()
    for number, one in enumerate(showings):
        if one.id or one.a.answer is None:
            yield one.id or f"@{number}"
            continue
        asked = repr((one.shared, one.row.cells.get(key_for("question", one.row.cells) or ""), one.seed))
        order = asked, one.judge, one.a.content, one.b.content
        seen[order] += 1
        either_order = asked, frozenset((one.a.content, one.b.content)), seen[order]
        yield f"@{first_rows.setdefault(either_order, number)}"


def _by_pair(showings: Sequence[_Showing], options: ReadOptions, *, are_voters: bool) -> dict[_PairKey, list[_Showing]]:
    """The rows of each pair, under its id. Where one id has several pairs, each gets an id of its own."""
    by_id: dict[tuple[str, str | None], list[list[_Showing]]] = {}
    for showing, stand_in in zip(showings, _stand_in_ids(showings), strict=True):
        known = by_id.setdefault((stand_in, showing.seed), [])
        same = next((own for own in known if showing.is_like(own[0]) or showing.is_reverse_of(own[0])), None)
        if same is None and (clash := next((own for own in known if _has_its_systems(showing, own[0])), None)):
            raise _repeated(showing, clash[0], "other answers", options)
        if same is None or are_voters:
            known.append([showing])
        elif twin := _in_the_same_order(showing, same):
            if (twin.verdict and twin.verdict.score) != (showing.verdict and showing.verdict.score):
                raise _repeated(showing, twin, "another winner", options)
        else:
            same.append(showing)
    pairs, taken = {}, Counter[tuple[str, str | None]]()
    for (item_id, seed), known in by_id.items():
        for own in known:
            systems = sorted(filter(None, (own[0].a.system, own[0].b.system)))
            name = ":".join([item_id, *systems]) if len(known) > 1 else item_id
            taken[name, seed] += 1
            name = f"{name}-{taken[name, seed]}" if taken[name, seed] > 1 else name
            pairs[_PairKey(name, seed)] = own
    return pairs


def _has_its_systems(showing: _Showing, other: _Showing) -> bool:
    return {showing.a.system, showing.b.system} == {other.a.system, other.b.system}


def _in_the_same_order(showing: _Showing, earlier: Sequence[_Showing]) -> _Showing | None:
    """The row in which this judge was shown the pair in this order before. Two equal answers have two orders too."""
    own = [one for one in earlier if one.judge == showing.judge]
    if len(own) == 1 and showing.is_reverse_of(own[0]):
        return None
    return next((one for one in own if showing.is_like(one)), None)


def _repeated(showing: _Showing, earlier: _Showing, difference: str, options: ReadOptions) -> InputError:
    return InputError(
        f"id {quoted(showing.id)} already appears in {earlier.row.place} with {difference}.",
        file=options.file,
        place=showing.row.place,
        fix="A second row of an id must have the same answers on the other sides. If these are repeats, add a seed "
        "column.",
    )


def _items_of(
    pairs: Mapping[_PairKey, Sequence[_Showing]], headings: Mapping[str, str], document: Any, options: ReadOptions
) -> Run:
    """An item for each pair, with all but its answers and verdicts, which the usual names find in its first row."""
    rows = []
    for key, (first, *_) in pairs.items():
        cells = {heading: cell for heading, cell in first.row.cells.items() if heading not in headings.values()}
        cells |= {"@row": first.row, "@id": first.id and key.id, "@seed": first.seed}
        cells["@reference"] = first.row.cells.get(headings.get("reference", ""))
        cells["@messages"] = as_dicts(first.shared)
        rows.append(Row(first.row.place, cells))
    paths = dict.fromkeys(("system", "judge", "reader", "variant", "reason", "reply", "axes"), "")
    for field in ("id", "seed", "reference", "messages"):
        if any(row.cells[f"@{field}"] for row in rows):
            paths[field] = f"@{field}"
    table = Table([], rows, typed=not isinstance(document, Table) or document.typed)
    mapping = {field: path for field, path in options.mapping.items() if field not in (*PAIR_NAMES, *_BY_NAME)}
    [run] = read_records(table, paths, replace(options, mapping=mapping, scale=None, verdicts={}))
    ids = {id(own[0].row): own[0].id for own in pairs.values()}
    for item in run.items:
        if (stated := ids[id(item.origin.cells["@row"])]) and stated != item.id:
            item.group = item.group or stated
    return run


def _verdicts(showings: Sequence[_Showing], *, by_name: bool) -> Iterator[Verdict]:
    by_judge: dict[str, list[Verdict]] = {}
    for showing in showings:
        if showing.verdict:
            own = by_judge.setdefault((showing.judge if by_name else None) or RECORDED, [])
            is_reversed = not showing.is_like(showings[0]) or bool(own and showing.is_reverse_of(showing))
            own.append(for_the_other_side(showing.verdict) if is_reversed else showing.verdict)
    for judge, votes in by_judge.items():
        votes = [vote.model_copy(update={"judge": judge}) for vote in votes]
        yield votes[0] if len(votes) == 1 else from_both_orders(judge, votes)


def _group_by_question(items: Sequence[Item]) -> None:
    """Puts the pairs for one question in one group, as they are not independent."""
    first: dict[tuple[str, str], Item] = {}
    for item in items:
        if item.question and not item.group:
            earlier = first.setdefault((item.question, repr(item.messages)), item)
            if earlier.id != item.id:
                item.group = earlier.group = earlier.id


def rows_for(item: Item, run: Run) -> Iterator[dict[str, Any]]:
    """A pair as this format has it: a row for each order in which the run's judge saw it."""
    item = swapped(item) if item.rival and item.rival.stood_second else item
    verdict = item.verdict(run.primary)
    orders = in_each_order(verdict) if verdict else []
    for vote in orders if len(orders) > 1 else [verdict]:
        shown = item
        if vote and vote.order == "ba" and len(orders) > 1:
            shown, vote = swapped(item), for_the_other_side(vote)
        rival, share = shown.rival or Rival(), vote.score if vote and vote.status == "ok" else None
        yield shown.model_dump(include={"id", "seed", "category", "group", "question", "context"}) | {
            "messages": as_dicts(shown.messages),
            "reference": shown.references or None,
            "tags": shown.all_tags or None,
            "system_a": rival.system,
            "system_b": shown.system,
            "answer_a": rival.answer,
            "answer_b": shown.answer,
            "judge": run.judge.name if run.judge and run.judge.name != RECORDED else None,
            "winner": None if share is None else preference_of(share),
            "share_b": None if share in (None, *SHARES.values()) else share,
            "reason": vote and vote.reason,
        }
