"""The items that flipped between two runs, or whose answer changed, side by side, each open to a label."""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from adjudication import Consensus, Labels
from adjudication.labels import Subjects
from adjudication.queue import Queue
from judges.comparing import Comparison, Flip
from judges.comparing.comparison import FlippedAnswer
from judges.runs import Item, Run, passes
from judges.runs.pairing import Pair, pair_items
from judges.wording import count
from judges_app.review import markup
from judges_app.review.access import Visitor
from judges_app.review.card import Action, Card, Receipt, Status, draw_card, save, spoken, undo
from judges_app.review.markup import static_path
from judges_app.review.state import ServerState

_PER_PAGE = 8
_CLOSED = "dialog_closed"
_QUOTES = str.maketrans("‘’ʼ“”„", "'''\"\"\"")


@dataclass(frozen=True)
class _ShownAnswer:
    """One run's side of a card."""

    name: str
    run: Run
    item: Item
    judged: FlippedAnswer | None
    people: Consensus | None

    @property
    def judge_said(self) -> str:
        if self.judged is None:
            return "no verdict"
        return "judge: pass" if self.judged.passed else "judge: fail"

    @property
    def verdicts(self) -> list[str | None]:
        """As the card words them, for the search."""
        return [f"{self.name} {self.judge_said}", _said(self.people), self.judged.reason if self.judged else None]


@dataclass(frozen=True)
class _Change:
    pair: Pair
    flip: Flip | None
    sides: Sequence[_ShownAnswer]

    @property
    def kind(self) -> str:
        return "Changed" if self.flip is None else "Gained" if self.flip.gained else "Lost"

    @property
    def question(self) -> str | None:
        return self.pair.a[0].question or self.pair.b[0].question

    @property
    def references(self) -> list[str]:
        return self.pair.a[0].references or self.pair.b[0].references

    @property
    def differs(self) -> bool:
        return not self.pair.identical and all(item.answer is not None for item in (*self.pair.a, *self.pair.b))

    def holds(self, terms: Sequence[str]) -> bool:
        answers = (item.answer for item in (*self.pair.a, *self.pair.b))
        verdicts = (text for side in self.sides for text in side.verdicts)
        texts = (self.pair.id, self.pair.category, self.question, *self.references, *answers, self.kind, *verdicts)
        text = "\n".join(map(_plain, filter(None, texts))) if terms else ""
        return all(term in text for term in terms)


_KINDS: dict[str, Callable[[_Change], bool]] = {
    "All flips": lambda change: change.flip is not None,
    "Gained": lambda change: change.kind == "Gained",
    "Lost": lambda change: change.kind == "Lost",
    "Identical answers": lambda change: change.pair.identical,
    "Changed answers": lambda change: change.differs,
}


@st.fragment
def draw_flips(state: ServerState, a: Run, b: Run, result: Comparison, labels: Labels) -> None:
    with state.errors_shown():
        state.admitted(lead=True)
        if st.session_state.pop(_CLOSED, False):
            st.rerun()  # A label may have been undone in it, and closing it reruns this fragment alone.
        flips = {flip.id: flip for flip in result.flips or ()}
        subjects = {"A": Subjects(a), "B": Subjects(b)}
        every = (_change(pair, flips.get(pair.id), subjects, labels) for pair in pair_items(a, b).pairs)
        changes = [change for change in every if change.flip or change.differs]
        markup.draw("title", "Answers that flipped" if flips else "Answers that changed")
        if not flips:
            markup.draw("aside", _why_no_flips(a, b, result, bool(changes)))
        elif result.judged_by_default:
            markup.draw("aside", "Neither run has verdicts, so these passes and fails are the verbatim judge's.")
        for change in _one_page(changes, bool(flips)) if changes else ():
            with st.container(border=True):
                markup.draw("change", change)
                for column, side in zip(st.columns(2), change.sides, strict=True):
                    with column:
                        _draw_side(state, side)
        st.html(
            f'<div><script type="module" src="{static_path()}/marks.js"></script></div>', unsafe_allow_javascript=True
        )


def _why_no_flips(a: Run, b: Run, result: Comparison, any_changed: bool) -> str:
    why = "No item passes in one run and fails in the other."
    if not result.paired:
        lacking = [side for side, run in zip("AB", result.runs, strict=True) if not run.judged]
        who = {0: "No item has", 1: f"{''.join(lacking)} has no", 2: "Neither run has"}[len(lacking)]
        why = f"{who} pass or fail verdicts{'' if lacking else ' in both runs'}, so it is not known what flipped."
    if unrecorded := [side for side, run in (("A", a), ("B", b)) if all(item.answer is None for item in run.items)]:
        return f"{why} The answers of {' and '.join(unrecorded)} are not recorded."
    return why if any_changed else f"{why} No recorded answer changed."


def _change(pair: Pair, flip: Flip | None, subjects: Mapping[str, Subjects], labels: Labels) -> _Change:
    if flip is None and pair.identical:
        return _Change(pair, None, ())
    first = _shown("A", subjects["A"], pair.a, pair.b, flip.a if flip else None, labels)
    second = _shown("B", subjects["B"], pair.b, pair.a, flip.b if flip else None, labels)
    return _Change(pair, flip, (first, second))


def _shown(
    name: str,
    subjects: Subjects,
    repeats: Sequence[Item],
    others: Sequence[Item],
    judged: FlippedAnswer | None,
    labels: Labels,
) -> _ShownAnswer:
    """Of an item's seeds, the one that flipped, or else one whose answer the other run did not give."""
    run = subjects.run
    if judged:
        item = next(item for item in repeats if item.text == (judged.text or ""))
    else:
        item = max(repeats, key=lambda item: all(item.text != other.text for other in others))
        judged = None if (score := item.score(run.primary)) is None else FlippedAnswer.of([item], run.primary, score)
    return _ShownAnswer(name, run, item, judged, labels.consensus(subjects.of(item)) if labels else None)


def _draw_side(state: ServerState, side: _ShownAnswer) -> None:
    item, judged, people = side.item, side.judged, side.people
    start, end = (people and people.span) or (judged.excerpt if judged else item.match().span) or (0, 0)
    pieces = None if item.answer is None else (item.text[:start], item.text[start:end], item.text[end:])
    if item.messages:
        markup.draw("turns", item.messages)
    markup.draw("side", side, pieces, _said(people))
    if pieces and st.button(f"Label {side.name}’s answer", key=f"label {side.name} {item.id!a}"):
        _label(state, side.run, item)


def _one_page(changes: Sequence[_Change], any_flipped: bool) -> Sequence[_Change]:
    with st.container(horizontal=True, vertical_alignment="center"):
        wanted = st.text_input(
            "Search",
            type="search",
            live=True,
            placeholder='Search words or a "phrase"',
            label_visibility="collapsed",
            width=260,
            key="search",
            persist_state="session",
        )
        kind = "Changed answers"
        if any_flipped:
            kinds = list(_KINDS)
            kind = (
                st.segmented_control(
                    "Kind",
                    kinds,
                    default=kinds[0],
                    required=True,
                    label_visibility="collapsed",
                    key="kind",
                    persist_state="session",
                )
                or kinds[0]
            )
        terms = [phrase or word for phrase, word in re.findall(r'"([^"]*)"?|([^ "]+)', _plain(wanted))]
        listed = list(filter(_KINDS[kind], changes))
        found = [change for change in listed if change.holds(terms)]
        markup.draw("aside", f"{len(found):,} of {count(len(listed), 'item')}")
        pages = math.ceil(len(found) / _PER_PAGE)
        page = st.pagination(pages, max_visible_pages=5, key=f"page {kind} {wanted} {pages}") if pages > 1 else 1
    if not found:
        markup.draw("aside", "Nothing matches. Try fewer words, or another kind.")
    return found[(page - 1) * _PER_PAGE : page * _PER_PAGE]


def _plain(text: str) -> str:
    """As the HTML reports' search has it."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFKC", text).casefold().translate(_QUOTES))


def _said(verdict: Consensus | None) -> str:
    if verdict is None:
        return ""
    decision = "disputed" if verdict.tied else verdict.decision or ("pass" if passes(verdict.score or 0.0) else "fail")
    return f"{'model-labelled' if verdict.model_labelled else 'people'}: {decision}"


@st.dialog("Label this answer", width="large", on_dismiss=lambda: st.session_state.update({_CLOSED: True}))
def _label(state: ServerState, run: Run, item: Item) -> None:
    key = state.queue.key_of(Subjects(run).of(item))
    draw_card(f"card {key}", state, partial(_act, state.queue), partial(_card, state.queue, key), lead=True)
    markup.draw("aside", "A label given out of turn counts in the corrected score once the queue reaches its item.")


def _act(queue: Queue, action: Action) -> Receipt:
    return undo(queue, action.rater, action.key) if action.kind == "undo" else save(queue, action)


def _card(queue: Queue, key: str, visitor: Visitor, receipt: Receipt) -> Card:
    own, overruling = queue.own_label(key, visitor.name), queue.overruling(key)
    remarks = []
    if overruling:
        did = "settled this" if overruling.settles else "marked this question"
        remarks = [f"{overruling.rater} {did} as {spoken(overruling.decision)}. Only Disputes can change that."]
    status = Status(text=f"Your label: {spoken(own.decision)}" if own and own.stands else "You have not labelled it")
    task = queue.task(key)
    return Card(rater=visitor.name, task=task, own=own, status=status, moves=["undo"], remarks=remarks, closes=True)
