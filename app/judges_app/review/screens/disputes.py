"""The Disputes page: every label that a lead may have to overrule, and every settlement."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import streamlit as st

from adjudication.labels import PREFERENCES, SCORES, Decision, Dispute, DisputeState, Label, Subject
from adjudication.queue import Queue, Task
from judges.files import fold
from judges.wording import listing, quoted
from judges_app.review import markup
from judges_app.review.access import Visitor
from judges_app.review.card import Action, Card, Opinion, Receipt, Status, about, draw_card, save, spoken
from judges_app.review.state import ServerState
from judges_app.views.page import Grid

_CARD = "dispute_card"
_PLACE = "dispute_place"
_DONE = "dispute_actions"


class _List(NamedTuple):
    title: str
    empty: str
    holds: str


_LISTS: dict[DisputeState, _List] = {
    "open": _List("Open", "No dispute is open", "An item comes here when its raters decide it differently."),
    "flagged": _List(
        "Bad items",
        "Nothing is marked as bad",
        "A rater marks an item as bad when its question or reference is faulty. People's score then leaves it out.",
    ),
    "undecided": _List(
        "Undecided",
        "Nothing is undecided",
        "An item comes here when its raters are unsure, or say that the fact which it tests never came up.",
    ),
    "outvoted": _List(
        "Outvoted", "Nobody has been outvoted", "An item comes here when its raters differ, but are not tied."
    ),
    "settled": _List("Settled", "Nothing is settled", "Settlements stay here with their history, and can be changed."),
}


@st.fragment
def draw(state: ServerState) -> None:
    above, middle, below = st.container(), st.container(), st.container()

    def show(visitor: Visitor, receipt: Receipt) -> Card:
        everything = state.queue.disputes()
        with above:
            kind, listed = _choose(everything)
        place = st.session_state[_PLACE] = st.session_state.get(_PLACE, 0) % max(1, len(listed))
        wanted = [dispute for dispute in (*listed[place:], *everything) if dispute.subject.key == receipt.key]
        dispute = next(iter(wanted or listed[place:]), None)
        where = f"{listed.index(dispute) + 1:,} of {len(listed):,}" if dispute and dispute.state == kind else ""
        card = Card(rater=visitor.name, task=None, status=Status(text=where, aside=_tally(everything)), moves=["undo"])
        if dispute is None:
            return card.model_copy(update={"empty": [_LISTS[kind].empty, _LISTS[kind].holds]})
        with below:
            markup.draw("table", _history(dispute))
        shown = {
            "task": _task(state.queue, dispute),
            "moves": ["skip", "undo"],
            "remarks": list(_remarks(dispute)),
            "opinions": [_opinion(label, dispute.axis) for label in sorted(dispute.labels, key=_side)],
            "settles": True,
            # An axis's history leaves out the item's other labels, which the queue counts.
            "seen": len(state.queue.history(dispute.subject.key) if dispute.axis else dispute.history),
        }
        return card.model_copy(update=shown)

    with middle:
        draw_card(_CARD, state, partial(_act, state.queue), show, lead=True)


def _choose(disputes: list[Dispute]) -> tuple[DisputeState, list[Dispute]]:
    found = {dispute.state for dispute in disputes} - {"outvoted", "settled"}
    st.session_state.setdefault("list", next((kind for kind in _LISTS if kind in found), "open"))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="filters"):
        kind = st.segmented_control(
            "Show",
            list(_LISTS),
            required=True,
            format_func=lambda kind: _LISTS[kind].title,
            label_visibility="collapsed",
            key="list",
            on_change=st.session_state.pop,
            args=(_PLACE, None),
        )
        listed = [dispute for dispute in disputes if dispute.state == kind]
        st.button("← Previous", type="tertiary", disabled=len(listed) < 2, on_click=_move, args=(-1,))
        st.button("Next →", type="tertiary", disabled=len(listed) < 2, on_click=_move, args=(1,))
    return kind or "open", listed


def _task(queue: Queue, dispute: Dispute) -> Task:
    """Whoever agrees with a rater's decision takes that rater's excerpt with it. One axis is settled at a time."""
    task = queue.task(dispute.subject.key)
    if task.pair:
        return task if dispute.axis else queue.task(task.key, on_main=True)
    if dispute.axis:
        axes = [axis for axis in task.axes if fold(axis.name) == fold(dispute.axis)]
        return replace(task, axes=axes, asks_main=False, proposed=None)
    said = filter(None, (dispute.settlement, *dispute.labels))
    spans = [label.span for label in said if label.span and label.decision in task.needs_excerpt]
    return replace(task, axes=[], asks_main=True, proposed=spans[0] if spans else task.proposed)


def _side(label: Label) -> int:
    """Opinions on a pair stand above the answers, so they go in the same order."""
    return PREFERENCES.index(label.decision if label.decision in PREFERENCES else "tie")


def _opinion(label: Label, axis: str | None) -> Opinion:
    said = {name: getattr(label, name) for name in ("rater", "decision", "excerpt", "span", "reason", "note")}
    return Opinion(**said, said=_word(label.decision, axis))


def _word(decision: Decision | None, axis: str | None) -> str:
    on_an_axis: dict[Decision | None, str] = {"correct": "pass", "wrong": "fail", None: "a grade"}
    return on_an_axis.get(decision, spoken(decision)) if axis else spoken(decision)


def _act(queue: Queue, action: Action) -> Receipt:
    done: list[Action] = st.session_state.setdefault(_DONE, [])
    if action.kind == "save":
        receipt = save(queue, action, settles=True)
        if not action.amends:
            done.append(action)
        return receipt
    if action.kind == "skip":
        _move(1)
        done.append(action)
        return Receipt()
    undone = done.pop() if done else action
    if undone.kind == "skip":
        _move(-1)
        return Receipt(message=f"Took back your skip: {about(queue.task(undone.key))}", key=undone.key)
    settlements = [replace(one.settlement, axis=one.axis) for one in queue.disputes() if one.settlement]
    shown = [label for label in settlements if label.subject.key == undone.key]
    own = [label for label in shown or settlements if label.rater == action.rater]
    if not own:
        return Receipt(message="You have no settlement here to undo. To change someone else's, choose another label.")
    last = max(own, key=lambda label: label.time)
    key = last.subject.key
    message = f"Took back your settlement ({_word(last.decision, last.axis)}): {about(queue.task(key))}"
    queue.unsettle(key, action.rater, last.axis)
    return Receipt(message=message, key=key)


def _move(step: int) -> None:
    st.session_state[_PLACE] = st.session_state.get(_PLACE, 0) + step


def _remarks(dispute: Dispute) -> Iterator[str]:
    """What counts now, and what a label would change."""
    decision = dispute.verdict.decision if dispute.verdict else None
    if settlement := dispute.settlement:
        said = _word(settlement.decision, dispute.axis)
        yield f"{settlement.rater} settled this as {said}. Your label would replace that."
        if decision != settlement.decision:
            yield "It does not count: the question is marked as bad on another answer."
    elif decision == "bad-item":
        yield "Marked as bad, so people's score leaves the question out in every run. Another label lifts this mark."
    elif dispute.state == "outvoted":
        yield f"The raters differ, and {_counted(dispute)}. Your label would overrule them."
    else:
        counts = "people's score leaves it out" if decision == "not-staged" else "it widens the score's interval"
        yield f"Your label settles it. Until then {counts}."
    if others := [f"{one.rater}: {one.decision} for {quoted(_named(one.subject))}" for one in dispute.overridden]:
        yield f"The mark also overrides these labels: {listing(others)}."


def _counted(dispute: Dispute) -> str:
    verdict = dispute.verdict
    if verdict and verdict.score is not None and verdict.score != SCORES.get(verdict.decision):
        return f"it scores their mean, which is {verdict.score:.2g} out of 1"
    return f"it counts as {_word(verdict.decision if verdict else None, dispute.axis)}"


def _named(subject: Subject) -> str:
    return subject.id if subject.is_pair else subject.answer or subject.id


def _tally(disputes: list[Dispute]) -> str:
    states = [dispute.state for dispute in disputes]
    return ", ".join(
        f"{states.count(kind):,} {kind.replace('flagged', 'marked bad')}" for kind in _LISTS if kind in states
    )


def _history(dispute: Dispute) -> Grid:
    rows = [
        [f"{label.time:%Y-%m-%d %H:%M}", _who(label), _did(label, dispute.axis), label.excerpt or "", label.note or ""]
        for label in dispute.history
        if not (label.axis and label.withdrawn)
    ]
    return Grid(["time (UTC)", "rater", "label", "excerpt", "note"], rows, "History", text_columns=5)


def _who(label: Label) -> str:
    return f"{label.rater} (a model)" if label.model else label.rater


def _did(label: Label, axis: str | None) -> str:
    if label.withdrawn:
        return "took the settlement back" if label.settles else "took it back"
    word = f"{label.grade:g}" if label.axis and label.decision is None else _word(label.decision, label.axis or axis)
    said = f"{label.axis}: {word}" if label.axis else word
    return ("settled as " if label.settles else "") + said + (f" ({label.reason})" if label.reason else "")
