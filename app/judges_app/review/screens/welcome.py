"""What someone sees before they see any data."""

import streamlit as st

from adjudication.invites import admit
from judges_app.review import markup
from judges_app.review.cookies import BAD_LINK
from judges_app.review.state import INVITE_COOKIE, ServerState


def ask_for_name(state: ServerState) -> None:
    markup.draw("name_form", st.query_params.to_dict(), state.has_pairs)


def ask_for_link(state: ServerState) -> None:
    token = st.context.cookies.get(INVITE_COOKIE)
    if BAD_LINK in st.query_params or (token and not admit(state.store, token)):
        title, line = "This link does not work", "It was revoked, replaced by a newer one, or copied in part."
    elif token:
        title, line = "You are signed out", "Another tab signed out, or opened someone else's link."
    else:
        title, line = "Sign in with your link", "These pages open only through a personal link."
    markup.draw("notice", title, [line, "Whoever runs this review can make you one:"], "judges labels invite NAME")


def no_runs() -> None:
    lines = ["No runs have been opened in this folder yet. Stop this server, and start it with one or more:"]
    markup.draw("notice", "Nothing to review yet", lines, "judges review RUN...")
