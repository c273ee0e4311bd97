"""What the pages of one server share, and who is looking at them."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import streamlit as st

from adjudication.queue import Queue
from adjudication.sampling import populations
from judges.errors import JudgesError, StoreError
from judges.runs import Run
from judges.runs.preferences import holds_pairs
from judges.store.database import Store
from judges_app.review import markup
from judges_app.review.access import Access, Visitor

_STORE_FAILED = ["The store cannot be used just now.", "Try again in a moment, or tell whoever runs this review."]


@dataclass(frozen=True, eq=False)
class ServerState:
    store: Store
    queue: Queue
    runs: list[Run]
    """As they were given. The queue merges those that have the same answers."""
    access: Access

    @cached_property
    def has_rungs(self) -> bool:
        return not self.has_pairs and any(item.memory or item.context for run in self.runs for item in run.items)

    @property
    def has_pairs(self) -> bool:
        """The queue takes runs of pairs, or runs of single answers, but not both."""
        return any(map(holds_pairs, self.runs))

    @cached_property
    def has_twins(self) -> bool:
        """Whether some runs record no answers and share their ids, so that a label's key cannot tell them apart."""
        return len(populations(self.queue.runs)) < len(self.queue.runs)

    def visitor(self) -> Visitor | None:
        """An open tab keeps the cookies that it connected with, so whether they are still good is asked each time."""
        return self.access.visitor(st.context.cookies)

    def admitted(self, *, lead: bool = False) -> Visitor:
        """For a fragment, which reruns without the rest of the app: the visitor's link may have been revoked since."""
        visitor = self.visitor()
        if visitor is None or (lead and not visitor.lead):
            st.rerun()
        return visitor

    def explain(self, error: JudgesError) -> list[str]:
        """Where anyone may be looking, what the database said goes to the terminal alone: it names its host."""
        if isinstance(error, StoreError) and self.access.was_required:
            _log_once(str(error), minute=time.monotonic() // 60)
            return _STORE_FAILED
        return [error.cause[:1].upper() + error.cause[1:], error.fix]

    def draw_error(self, error: JudgesError) -> None:
        markup.draw("notice", "That did not work", self.explain(error))
        st.button("Try again")

    @contextmanager
    def errors_shown(self) -> Iterator[None]:
        try:
            yield
        except JudgesError as error:
            self.draw_error(error)


def choices() -> dict[str, str]:
    """The filters and the runs chosen, on any page. A tab starts with those in its address, and keeps it up to date.

    Streamlit's own binding to the address forgets them on Back.
    """
    found: dict[str, str] = st.session_state.setdefault("choices", st.query_params.to_dict())
    return found


def choose(label: str, name: str, options: Sequence[str], default: int | None, **look: Any) -> str | None:
    index = options.index(choices()[name]) if choices().get(name) in options else default
    chosen = st.selectbox(label, options, index, key=name, **look)
    choices()[name] = "" if default is not None and chosen == options[default] else chosen or ""
    return chosen


def switch(label: str, name: str) -> bool:
    on = st.toggle(label, choices().get(name) == "true", key=name)
    choices()[name] = "true" if on else ""
    return on


@lru_cache(maxsize=8)
def _log_once(message: str, minute: float) -> None:
    logging.getLogger(__name__).warning(message)
