"""What `judges review` prints when it starts."""

from adjudication.invites import invites
from adjudication.queue.sheet import answer_mapping
from adjudication.queue.task import has_answers_to_show
from judges.runs import Run
from judges.wording import count, listing
from judges_app.review.site import Site
from judges_app.review.state import ServerState
from judges_app.views.page import Conclusion, Findings, Listing, Notes, Page


def review_page(site: Site, state: ServerState | None, *, reopened: bool) -> Page:
    if state is None:
        nothing = Conclusion("No runs have been opened here yet, so there is nothing to review.")
        lines = [f"The page at {site.url} says no more than that.", "Stop it with Ctrl+C, then: judges review RUN..."]
        return Page("Review", [nothing, Listing("\n".join(lines))])
    noun = "pair" if state.has_pairs else "item"
    runs = listing([f"{run.name} ({count(len(run.by_id()), noun)})" for run in state.runs])
    opened = f"Carrying on with {runs}." if reopened else f"Opened {runs}."
    cautions = [*filter(None, map(_lacks, state.runs)), *(_sign_in(state) if site.needs_sign_in else ())]
    return Page(
        "Review",
        [
            Conclusion(f"The review queue is at {site.url}", [opened, *cautions]),
            Findings(state.queue.findings()),
            Notes([f"Labels are saved as they are given, in {state.store.name}. Ctrl+C stops."]),
        ],
        runs=state.runs,
    ).naming_its_slice()


def _lacks(run: Run) -> str | None:
    if not has_answers_to_show(run):
        return f"! {run.name} records no answers to label. If its file has them, add {answer_mapping(run)}."
    if not any(item.question or item.references or item.requires for item in run.items):
        return f"! {run.name} has no questions or references to show. Add --reference FILE."
    return None


def _sign_in(state: ServerState) -> list[str]:
    site, invited = state.site, len(invites(state.store))
    lines = [
        f"It listens on {site.address}, port {site.port}, and requires sign-in until you give --no-sign-in.",
        f"{count(invited, 'rater has', 'raters have') if invited else 'Nobody has'} a link. "
        "To make one: judges labels invite NAME",
    ]
    if not site.url.startswith("https:"):
        lines.append("! Links and answers travel unencrypted. Put a TLS proxy in front, and give its --url.")
    return lines
