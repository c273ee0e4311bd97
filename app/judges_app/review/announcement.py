"""What `judges review` prints when it starts."""

from adjudication.invites import invites
from adjudication.queue import DEFAULT_OVERLAP
from adjudication.queue.sheet import answer_mapping
from adjudication.queue.task import has_answers_to_show
from judges.runs import Run
from judges.wording import count, listing
from judges_app.review.site import Site
from judges_app.review.state import ServerState
from judges_app.views.page import Conclusion, Findings, Listing, Notes, Page


def review_page(site: Site, state: ServerState | None, *, reopened: bool, overlap: float | None) -> Page:
    if state is None:
        nothing = Conclusion("No runs have been opened here yet, so there is nothing to review.")
        lines = [f"The page at {site.url} says no more than that.", "Stop it with Ctrl+C, then: judges review RUN..."]
        return Page("Review", [nothing, Listing("\n".join(lines))])
    noun = "pair" if state.has_pairs else "item"
    runs = listing([f"{run.name} ({count(len(run.by_id()), noun)})" for run in state.runs])
    opened = f"Carrying on with {runs}." if reopened else f"Opened {runs}."
    cautions = [*filter(None, map(_lacks, state.runs)), *_sign_in(site, state)]
    return Page(
        "Review",
        [
            Conclusion(f"The review queue is at {site.url}", [opened, *_unusual_overlap(overlap), *cautions]),
            *_starter_link(site, state),
            Findings(state.queue.findings()),
            Notes([f"Labels are saved as they are given, in {state.store.name}. Ctrl+C stops."]),
        ],
        runs=state.runs,
    ).naming_its_slice()


def _unusual_overlap(overlap: float | None) -> list[str]:
    """It may have been given at an earlier start."""
    if overlap is None or overlap == DEFAULT_OVERLAP:
        return []
    return [f"Two raters see {overlap * 100:g}% of the items. To change that, give --overlap."]


def _lacks(run: Run) -> str | None:
    if not has_answers_to_show(run):
        return f"! {run.name} records no answers to label. If its file has them, add {answer_mapping(run)}."
    if not any(item.question or item.references or item.requires for item in run.items):
        return f"! {run.name} has no questions or references to show. Add --reference FILE."
    return None


def _starter_link(site: Site, state: ServerState) -> list[Listing]:
    if site.no_sign_in:
        return []
    if site.needs_sign_in:
        title = "Your own link opens every page until this server stops. Keep it to yourself:"
    else:
        title = "Inviting a rater turns sign-in on. This link of your own then keeps you in:"
    return [Listing(state.access.starter_link, title)]


def _sign_in(site: Site, state: ServerState) -> list[str]:
    if site.no_sign_in:
        return ["! Sign-in is off: whoever reaches this port sees every page, and can label under any name."]
    if not site.needs_sign_in:
        return []
    invited = len(invites(state.store))
    lines = [
        f"It listens on {site.address}, port {site.port}, and requires sign-in until you give --no-sign-in.",
        f"{count(invited, 'rater has', 'raters have') if invited else 'Nobody has'} a link. "
        "To make one: judges labels invite NAME",
    ]
    if not site.is_local and not site.url.startswith("https:"):
        lines.append("! Links and answers travel unencrypted. Put a TLS proxy in front, and give its --url.")
    return lines
