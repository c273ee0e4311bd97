"""The Review page: the queue, one blind item at a time."""

from dataclasses import replace
from functools import partial

import streamlit as st

from adjudication.queue import Filters, Progress, Queue
from adjudication.queue.sheet import answer_mapping
from adjudication.queue.task import has_answers_to_show
from judges.wording import count
from judges_app.review.access import Visitor
from judges_app.review.card import Action, Card, Receipt, Status, draw_card, save, undo
from judges_app.review.state import ServerState, choose, switch

_CARD = "review_card"
_SECOND_JUDGE = "For judges to disagree, a run must hold the verdicts of two: judges rescore adds one."


def draw(state: ServerState) -> None:
    _queue(state, _filters(state))


def _filters(state: ServerState) -> Filters:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="filters"):
        category = None
        if state.queue.categories:
            look = {"placeholder": "All categories", "label_visibility": "collapsed", "width": 250}
            category = choose("Category", "category", state.queue.categories, None, **look)
        return Filters(
            category=category,
            said_not_verbatim=not state.has_pairs and switch("Said but not verbatim", "not_verbatim"),
            judges_disagree=switch("Judges disagree", "judges_disagree"),
            rungs=state.has_rungs and switch("Memory and context", "rungs"),
        )


@st.fragment
def _queue(state: ServerState, filters: Filters) -> None:
    draw_card(_CARD, state, partial(_act, state.queue), partial(_card, state, filters))


def _act(queue: Queue, action: Action) -> Receipt:
    if action.kind == "skip":
        queue.skip(action.key, action.rater)
        return Receipt(message="Skipped. That item will come back later, or now if you undo.")
    return save(queue, action) if action.kind == "save" else undo(queue, action.rater)


def _card(state: ServerState, filters: Filters, visitor: Visitor, receipt: Receipt) -> Card:
    queue = state.queue
    task = queue.task(receipt.key) if receipt.key else queue.next(visitor.name, filters)
    progress = queue.progress(visitor.name, filters)
    return Card(
        rater=visitor.name,
        task=task,
        own=queue.own_label(task.key, visitor.name) if task else None,
        status=_status(progress, waits=task is None) if progress.total else None,
        moves=["skip", "undo"],
        empty=[] if task else _why_empty(state, progress, filters, visitor) + _elsewhere(state, filters, visitor),
        live=True,
        waiting=task is None and progress.left > 0,
    )


def _status(progress: Progress, *, waits: bool) -> Status:
    text = f"{progress.labelled:,} of {progress.total:,} labelled"
    if progress.mine != progress.labelled:
        text += f", {progress.mine:,} by you"
    aside = f"{progress.left:,} {'with others' if waits else 'left for you'}" if progress.left else ""
    if progress.left and not waits and progress.pace is not None:
        aside += f" · {time_left(progress.seconds_left or 0)} at {progress.pace:.1f} seconds an item"
    return Status(text=text, aside=aside, share=progress.labelled / progress.total if progress.total else 0)


def time_left(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 1:
        return "under a minute"
    return f"about {count(minutes, 'minute')}" if minutes < 120 else f"about {count(round(minutes / 60), 'hour')}"


def _why_empty(state: ServerState, progress: Progress, filters: Filters, visitor: Visitor) -> list[str]:
    if not (filters.rungs or any(map(has_answers_to_show, state.runs))):
        mend = [f"If their files have them, start again with {answer_mapping(state.runs[0])}."] if visitor.lead else []
        return ["Nothing to label", "The answers are not recorded.", *mend]
    if not progress.total and filters != Filters():
        needs = [_SECOND_JUDGE] if filters.judges_disagree else []
        return ["No item matches these filters", "Switch one off to go on.", *needs]
    if progress.left:
        return [
            "The last items are with other raters",
            "They are on a screen or a sheet. Any that come back will appear here.",
        ]
    if filters != Filters() and state.queue.progress(visitor.name).left:
        return ["Nothing is left under these filters", "Switch them off to go on with the rest."]
    onward = "Results has the scores, and Disputes what is left to settle." if visitor.lead else "Thank you."
    mine = state.queue.progress(visitor.name).mine
    return [
        "You have reached the end",
        f"You labelled {count(mine, 'pair' if state.has_pairs else 'answer')}. {onward}",
    ]


def _elsewhere(state: ServerState, filters: Filters, visitor: Visitor) -> list[str]:
    left = (
        state.has_rungs and not filters.rungs and state.queue.progress(visitor.name, replace(filters, rungs=True)).left
    )
    texts = count(left, "memory or context is", "memories and contexts are")
    return [f"{texts} left to label: switch on “Memory and context”."] if left else []
