"""`judges labels invite`, `revoke` and `invites`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from judges.advice import Command, Step
from judges.errors import InputError
from judges.result import Result
from judges.store import find_store, open_store
from judges.wording import count
from judges_app.cli.groups import with_groups
from judges_app.cli.output import Output
from judges_app.review.site import LOOPBACK, Site, public_url
from judges_app.views.page import Conclusion, Grid, Listing, Notes, Page

if TYPE_CHECKING:
    from adjudication.invites import Invite, Revoked
    from judges.store.database import Store

Name = Annotated[str, Argument(metavar="NAME", help="The name that the rater's labels carry.", show_default=False)]

_SIGN_IN_IS_OFF = (
    "! The review was last started with --no-sign-in, so whoever reaches it sees every page, and can label under any "
    "name. To end that, start it again without the flag."
)


class Link(Result):
    rater: str
    lead: bool
    link: str


@with_groups
def invite(
    name: Name,
    output: Output,
    lead: Annotated[
        bool | None,
        Option(
            "--lead/--no-lead",
            help="Also let them see disputes, results and comparisons; by default as before.",
            show_default=False,
        ),
    ] = None,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="Where the pages are; by default where they last were.")
    ] = None,
) -> None:
    """Make a rater's personal link to the review pages, and turn sign-in on. Their earlier link stops working."""
    from adjudication import invites
    from adjudication.storage import known_name

    given = url and public_url(url)
    with open_store() as store:
        rater = known_name(store, name)
        earlier = next((one for one in invites.invites(store) if one.rater == rater), None)
        lead = bool(earlier and earlier.lead) if lead is None else lead
        is_first, is_open = not invites.has_invited(store), _sign_in_is_off(store)
        link = f"{given or _last_url(store)}/?invite={invites.invite(store, rater, lead=lead)}"
    made = Link(rater=rater, lead=lead, link=link)
    output.emit(made, invited_page(made, earlier, is_first=is_first, is_open=is_open))


@with_groups
def revoke(name: Name, output: Output) -> None:
    """End a rater's link, at once. Their labels stay, and the items that they hold go back to the queue."""
    from adjudication import invites

    store = find_store()
    if store is None:
        raise InputError(
            "there is no store here, so nobody has a link.", fix="Go to the review's folder, or set JUDGES_DB."
        )
    with store:
        revoked, is_open = invites.revoke(store, name), _sign_in_is_off(store)
    output.emit(revoked, revoked_page(revoked, is_open=is_open))


@with_groups
def list_invites(output: Output) -> None:
    """List the raters who have a link."""
    from adjudication.invites import Invites, invites

    found = Invites()
    if store := find_store():
        with store:
            found = Invites(invites=invites(store))
    output.emit(found, invites_page(found.invites))


def _last_url(store: "Store") -> str:
    from judges_app.cli.opening import last_opening

    opening = last_opening(store)
    return opening.url if opening else Site().url


def _sign_in_is_off(store: "Store") -> bool:
    from judges_app.cli.opening import last_opening

    opening = last_opening(store)
    return bool(opening and opening.site and opening.site.no_sign_in)


def invited_page(made: Link, earlier: "Invite | None", *, is_first: bool, is_open: bool) -> Page:
    rater, lead, link = made.rater, made.lead, made.link
    access = "every page, the unblinded ones too" if lead else "the blind queue"
    notes = [
        "Send it to them alone. It is stored hashed, so it cannot be shown again.",
        Step.run("To end it", Command("labels revoke").plus(rater)),
    ]
    if earlier:
        roles = {(True, True): "still", (True, False): "no longer", (False, True): "now"}
        role = f", and they are {roles[earlier.lead, lead]} a lead" if earlier.lead or lead else ""
        notes.insert(0, f"It replaces their earlier link{role}.")
    if link.startswith(f"http://{LOOPBACK}:"):
        notes.append("The link works only on this machine, or through an SSH tunnel. For another address, add --url.")
    if is_open:
        conclusion = Conclusion(
            f"This link is for {rater}, but it has no effect while sign-in is off.", [_SIGN_IN_IS_OFF]
        )
    else:
        conclusion = Conclusion(f"This link lets {rater} into {access}:")
        if is_first:
            notes.append("The pages now open only through a link. Your own is the one that judges review prints.")
    return Page("Invite", [conclusion, Listing(link), Notes(notes)])


def revoked_page(revoked: "Revoked", *, is_open: bool) -> Page:
    details = [f"Back in the queue: {count(revoked.released, 'item')} that they held."] if revoked.released else []
    if is_open:
        headline = f"The link of {revoked.rater} is revoked, but that does not keep them out while sign-in is off."
        return Page("Revoke", [Conclusion(headline, [*details, _SIGN_IN_IS_OFF])])
    return Page("Revoke", [Conclusion(f"The link of {revoked.rater} no longer works. Their labels stay.", details)])


def invites_page(invites: "Sequence[Invite]") -> Page:
    if not invites:
        return Page("Invites", [Conclusion("Nobody has a link.", ["To make one: judges labels invite NAME"])])
    rows = [[one.rater, "lead" if one.lead else "rater", f"{one.invited_at:%Y-%m-%d %H:%M}"] for one in invites]
    return Page("Invites", [Grid(["name", "role", "invited (UTC)"], rows, text_columns=3)])
