"""The frame around the pages: who is there, and which pages they get."""

from collections.abc import Callable
from functools import partial
from urllib.parse import urlencode

import streamlit as st

from judges.errors import JudgesError
from judges_app.review import markup
from judges_app.review.access import Visitor
from judges_app.review.blocks import draw_blocks
from judges_app.review.card import draw_reconnect_button
from judges_app.review.cookies import BAD_LINK
from judges_app.review.markup import STATIC, styles
from judges_app.review.screens import compare, disputes, results, review, welcome
from judges_app.review.state import ServerState, choices
from judges_app.views.page import Findings

_LAST_PAGE = "last_page"
_UNBLINDED: dict[str, Callable[[ServerState], None]] = {
    "Disputes": disputes.draw,
    "Results": results.draw,
    "Compare": compare.draw,
}


def draw_app(state: ServerState | None) -> None:
    st.set_page_config("judges review", page_icon=STATIC / "icon.svg", layout="wide")
    st.html(f"<style>{styles()}</style>")
    if state is None:
        return _alone(welcome.no_runs)
    try:
        visitor = state.visitor()
        chooses_name = state.access.may_choose_name(st.context.cookies)
    except JudgesError as error:
        return _alone(partial(state.draw_error, error))
    if visitor is None:
        return _alone(partial(welcome.ask_for_name if chooses_name else welcome.ask_for_link, state))
    return _pages(state, visitor, chooses_name=chooses_name)


def _pages(state: ServerState, visitor: Visitor, *, chooses_name: bool) -> None:
    pages = [st.Page(partial(review.draw, state), title="Review", url_path="review", default=True)]
    if visitor.lead:
        pages += [st.Page(partial(draw, state), title=name, url_path=name.lower()) for name, draw in _UNBLINDED.items()]
    page = st.navigation(pages, position="top")
    corner = st.empty()
    draw_reconnect_button()
    if choices().pop(BAD_LINK, None):
        markup.draw("remark", f"That link does not work. You are still signed in as {visitor.name}.")
    # A clause may name a verdict or a system, so the blind queue does not show it.
    if page.title in _UNBLINDED and (where := state.runs[0].source.where):
        markup.draw("aside", f"Only the items where {' and '.join(where)}.")
    with state.errors_shown():
        _note_arrival(state, visitor, page.title)
        if visitor.lead and page.title in ("Review", "Disputes"):
            _stranded_labels(state, blind=page.title == "Review")
        page.run()
    with corner:
        query = urlencode({name: value for name, value in choices().items() if value})
        signed_in, path = state.access.was_required, f"/{page.url_path}"
        markup.draw("visitor", visitor.name, chooses_name, signed_in, path, query, scripted=True)


def _note_arrival(state: ServerState, visitor: Visitor, title: str) -> None:
    """A link opens on Review, which reserves an item. Going on to another page gives it back."""
    if title in _UNBLINDED and st.session_state.get(_LAST_PAGE) not in _UNBLINDED:
        state.queue.clear_screen(visitor.name)
    st.session_state[_LAST_PAGE] = title


def _stranded_labels(state: ServerState, *, blind: bool) -> None:
    """Results and Compare have this among their own findings. It names runs, which the blind queue must not."""
    findings = state.queue.findings()
    if findings and blind:
        markup.draw("remark", "Some labels do not count, because their items have changed. Results says which.")
    else:
        draw_blocks([Findings(findings)])


def _alone(draw: Callable[[], None]) -> None:
    """The same page at every path, so that a bookmark does not end in "Page not found"."""
    others = [st.Page(draw, title="judges review", url_path=name.lower()) for name in _UNBLINDED]
    st.navigation([st.Page(draw, title="judges review", default=True), *others], position="hidden").run()
