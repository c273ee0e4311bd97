"""The component on which one item is labelled. Its browser side is `static/card.js`."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import streamlit as st
from pydantic import BaseModel, Field, ValidationError, computed_field
from streamlit.components.v2.types import ComponentRenderer

from adjudication.labels import Decision, Label, Reason
from adjudication.queue import OwnLabel, Queue, Task
from adjudication.queue.saves import Grade, Grades, grade_of
from judges.errors import JudgesError, UnconfirmedError
from judges.text import Span
from judges.wording import quoted
from judges_app.review.access import Visitor
from judges_app.review.markup import static_path
from judges_app.review.state import ServerState

Move = Literal["skip", "undo"]

_UNCONFIRMED = "Unconfirmed: the connection to the store was lost. This page will tell you when it knows more."
_NO_STORE = ["The store cannot be reached", "This page goes on by itself when it is back."]


class Action(BaseModel):
    """What the rater did, and to which item: the one on their screen, which need not be the queue's next by now."""

    id: str
    kind: Literal["save", "refresh"] | Move
    rater: str
    key: str = ""
    seen: int | None = None
    on_main: bool = False
    """The item is a pair, and the screen asked the main question of it."""
    decision: Decision | None = None
    span: Span | None = None
    proposed: bool = False
    grades: dict[str, Grade] = {}
    spans: dict[str, Span | None] = {}
    reason: Reason | None = None
    note: str | None = None
    amends: bool = False
    """It repeats the last save, with a note or a reason that came too late for that."""


class Receipt(BaseModel):
    """What became of an action. The card takes no other until it has this."""

    action: str = ""
    message: str = ""
    failed: bool = False
    unconfirmed: bool = False
    key: str = Field(default="", exclude=True)
    """The item to show now, if not simply the next."""
    saved: bool = False


class Opinion(BaseModel):
    """One rater's side of a dispute."""

    rater: str
    decision: Decision | None
    said: str
    """The decision in the words of its axis."""
    excerpt: str | None
    span: Span | None
    reason: Reason | None
    note: str | None


class Status(BaseModel):
    text: str
    aside: str = ""
    share: float | None = None


class Card(BaseModel):
    """All that is sent to the browser."""

    rater: str
    task: Task | None
    own: OwnLabel | None = None
    receipt: Receipt | None = None
    status: Status | None = None
    moves: list[Move] = []
    remarks: list[str] = []
    opinions: list[Opinion] = []
    settles: bool = False
    seen: int | None = None
    """The length of the item's history, which comes back with a settlement."""
    empty: list[str] = []
    """A title and some lines, for when there is no task."""
    live: bool = False
    """It asks again when its tab comes back into view."""
    waiting: bool = False
    """It asks again every few seconds."""
    closes: bool = False
    """It stands in a dialog, which it closes once a label is saved and any note on it is finished."""

    @computed_field
    def offered(self) -> list[Decision]:
        return self.task.open_decisions(settles=self.settles) if self.task else []

    @computed_field
    def reasons(self) -> list[Reason]:
        return self.task.open_reasons() if self.task else []


@dataclass
class _Screen:
    """What a tab shows, and the action of it that the store has yet to confirm."""

    card: Card | None = None
    receipt: Receipt | None = None
    """That of the last action, which the card may send again if it has not heard of it."""
    in_doubt: tuple[Action, Callable[[], None]] | None = None


def draw_card(
    name: str,
    state: ServerState,
    act: Callable[[Action], Receipt],
    show: Callable[[Visitor, Receipt], Card],
    *,
    lead: bool = False,
) -> None:
    """Carries out what the rater did, and draws what `show` then gives. While the store fails, the item stays.

    `act` must read all that it needs before it writes, so that an error always means that nothing was done.
    """
    screen: _Screen = st.session_state.setdefault(f"{name} screen", _Screen())
    action, receipt = _sent_action(name), None
    try:
        visitor = state.admitted(lead=lead)
        if action and screen.receipt and screen.receipt.action == action.id and not screen.in_doubt:
            receipt = screen.receipt
        else:
            receipt = _carry_out(state, screen, action if action and action.rater == visitor.name else None, act)
        if action:
            receipt.action, screen.receipt = action.id, receipt
        card = screen.card if screen.card and receipt.unconfirmed else show(visitor, receipt)
    except JudgesError as error:
        if screen.card is None:
            state.draw_error(error)
            return
        receipt, card = receipt or _refusal(state, screen, action, error), screen.card
        if receipt.message and not receipt.failed:
            card = Card(rater=card.rater, task=None, empty=_NO_STORE, waiting=True)
    receipt.action = action.id if action else ""
    screen.card = card
    shown = {"receipt": receipt if action or receipt.message else None, "waiting": card.waiting or receipt.unconfirmed}
    # Streamlit passes on only data that has changed, and the card must hear of every rerun.
    data = card.model_copy(update=shown).model_dump(mode="json") | {"rerun": uuid.uuid4().hex}
    _component()(key=name, data=data, on_action_change=lambda: None)


def draw_reconnect_button() -> None:
    """A restarted server ignores a card until the whole page has run again, so the card presses this hidden button.

    It must stand outside every fragment.
    """
    st.button("Reconnect", key="reconnect")


def save(queue: Queue, action: Action, *, settles: bool = False) -> Receipt:
    task, own, overruling = (
        queue.task(action.key),
        queue.own_label(action.key, action.rater),
        queue.overruling(action.key),
    )
    said = action.model_dump(include={"span", "proposed", "grades", "spans", "reason", "note", "seen", "on_main"})
    changed = queue.save(action.key, action.rater, action.decision, settles=settles, **said)
    message = f"{'Settled' if settles else 'Saved'} as {_summary(action.decision, action.grades)}"
    if action.amends:
        message += ", with your note" if (action.note or "").strip() else ""
    elif changed and not settles and own and own.stands:
        message += f", in place of your earlier {spoken(own.decision)} (U brings that back)"
    if overruling and not settles and overruling.decision != action.decision:
        why = "the question is marked as bad" if overruling.decision == "bad-item" else "a lead's settlement stands"
        message += f", which does not count while {why}"
    return Receipt(message=f"{message}: {about(task)}", saved=True)


def undo(queue: Queue, rater: str, key: str | None = None) -> Receipt:
    undone = queue.undo(rater, key)
    if undone is None:
        return Receipt(message="There is nothing to undo.")
    taken = f"your label ({_summary_of(undone.labels)})" if undone.labels else "your skip"
    if undone.restored:
        taken = f"your last change, so your earlier label ({_summary_of(undone.restored)}) stands again"
    return Receipt(message=f"Took back {taken}: {about(undone.task)}", key=undone.task.key)


def about(task: Task) -> str:
    """A few words by which a rater knows the item again."""
    return quoted(task.question or (task.text[slice(*task.pair.left)] if task.pair else task.text), 70)


def _summary(decision: Decision | None, grades: Grades) -> str:
    if decision or not grades:
        return spoken(decision)
    said = {name: f"{grade:g}" if isinstance(grade, float) else grade or "unsure" for name, grade in grades.items()}
    return ", ".join(f"{name} {grade}" for name, grade in said.items())


def _summary_of(labels: Sequence[Label]) -> str:
    given = [label for label in labels if not label.withdrawn]
    decision = next((label.decision for label in given if label.axis is None or label.subject.is_pair), None)
    return _summary(decision, {label.axis: grade_of(label) for label in given if label.axis})


def spoken(decision: Decision | None) -> str:
    return (decision or "grades").replace("-", " ")


def _sent_action(name: str) -> Action | None:
    """What caused this rerun, if the card did. It is read here, not in a callback, which would run before sign-in."""
    try:
        return Action.model_validate(st.session_state.get(name, {}).get("action"))
    except ValidationError:
        return None


def _carry_out(state: ServerState, screen: _Screen, action: Action | None, act: Callable[[Action], Receipt]) -> Receipt:
    try:
        if screen.in_doubt:
            action, confirm = screen.in_doubt
            screen.in_doubt = None
            confirm()
            done = f"Saved as {spoken(action.decision)}" if action.kind == "save" else f"The {action.kind} went through"
            return Receipt(message=f"{done}, as the store now confirms.", saved=action.kind == "save")
        return act(action) if action and action.kind != "refresh" else Receipt()
    except JudgesError as error:
        if action and isinstance(error, UnconfirmedError) and error.confirm:
            screen.in_doubt = action, error.confirm
        return _refusal(state, screen, action, error)


def _refusal(state: ServerState, screen: _Screen, action: Action | None, error: JudgesError) -> Receipt:
    why = " ".join(state.explain(error))
    if screen.in_doubt:
        return Receipt(message=_UNCONFIRMED, failed=True, unconfirmed=True)
    if action is None or action.kind == "refresh":
        return Receipt()
    return Receipt(message=f"Not {'saved' if action.kind == 'save' else 'done'}. {why}", failed=True, key=action.key)


@cache
def _component() -> ComponentRenderer:
    loader = f"""
        const card = import(new URL("{static_path()}/card.js", location.origin));
        export default async (component) => (await card).default(component);
    """
    # In a shadow root, the browser would not say what the mouse has selected.
    return st.components.v2.component("judges_card", js=loader, isolate_styles=False)
