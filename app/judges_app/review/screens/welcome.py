"""What someone sees before they see any data."""

import streamlit as st

from judges_app.review import markup
from judges_app.review.cookies import BAD_LINK
from judges_app.review.state import ServerState

_LINK_FAULTS = {
    "revoked": "It was revoked.",
    "replaced": "It was replaced by a newer one.",
    "unknown": "This review does not know it. It may have been copied in part, or be for another review.",
    "outdated": "It is not from this start of the server. Each start of judges review prints a new one.",
}
_WHERE_TO_GET_ONE = [
    "If you started this review, open the link that it printed in your terminal.",
    "Otherwise, whoever runs it can make you one:",
]


def ask_for_name(state: ServerState) -> None:
    markup.draw("name_form", st.query_params.to_dict(), state.has_pairs)


def ask_for_link(state: ServerState) -> None:
    token = state.access.token(st.context.cookies)
    own_fault = state.access.link_fault(token) if token else None
    # A cookie that this store does not know is another review's, and says nothing about this one.
    is_ours = token is not None and own_fault != "unknown"
    fault = st.query_params.get(BAD_LINK) or (own_fault if is_ours else None)
    if fault in _LINK_FAULTS:
        title, line = "This link does not work", _LINK_FAULTS[fault]
    elif is_ours:
        title, line = "You are signed out", "This browser signed out, or opened someone else's link."
    else:
        title, line = "Sign in with your link", "These pages open only through a personal link."
    markup.draw("notice", title, [line, *_WHERE_TO_GET_ONE], "judges labels invite NAME")


def no_runs() -> None:
    lines = ["No runs have been opened in this folder yet. Stop this server, and start it with one or more:"]
    markup.draw("notice", "Nothing to review yet", lines, "judges review RUN...")
