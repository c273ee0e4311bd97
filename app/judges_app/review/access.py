"""Whether sign-in is on, and whom a browser's cookies stand for."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

from adjudication import invites
from adjudication.labels import rater_name
from judges.errors import InputError, StoreError
from judges.store.database import Store
from judges_app.review.site import Site

LinkFault = invites.Refusal | Literal["outdated"]

_STARTER_PREFIX = "start-"
# Earlier releases used these names for every review. They are still read, so that an upgrade signs nobody out.
_EARLIER_INVITE, _EARLIER_SIGN_IN = "judges_invite", "judges_sign_in"


@dataclass(frozen=True)
class Visitor:
    name: str
    lead: bool
    """Whether they may see the unblinded pages."""


@dataclass(frozen=True)
class SignIn:
    """One browser's use of a personal link."""

    token: str
    id: str


class Access:
    """The starter is whoever started the server. Their link is no invitation, and is kept in memory alone."""

    def __init__(self, site: Site, store: Store, review_id: str) -> None:
        self._site = site
        self._store = store
        self._starter_token = f"{_STARTER_PREFIX}{secrets.token_hex(16)}"
        self._starter_sign_ins: set[str] = set()
        self._signed_out: set[SignIn] = set()
        self.was_required = site.needs_sign_in
        """Whether sign-in was on when the store was last asked. Once on, it stays on."""
        # A browser sends a host's cookies to all of its ports, so each review needs names of its own.
        self.rater_cookie = f"judges_{review_id}_rater"
        self._invite_cookie = f"judges_{review_id}_invite"
        self._sign_in_cookie = f"judges_{review_id}_sign_in"
        self._starter_cookie = f"judges_{review_id}_starter_{site.port}"

    @property
    def starter_link(self) -> str:
        return f"{self._site.url}/?invite={self._starter_token}"

    def requires_sign_in(self) -> bool:
        """The store is asked each time, as the first invitation may be made while the server runs."""
        if not (self.was_required or self._site.no_sign_in) and invites.has_invited(self._store):
            self.was_required = True
        return self.was_required

    def may_choose_name(self, cookies: Mapping[str, str]) -> bool:
        return cookies.get(self._starter_cookie) in self._starter_sign_ins or not self.requires_sign_in()

    def visitor(self, cookies: Mapping[str, str]) -> Visitor | None:
        if self.may_choose_name(cookies):
            try:
                return Visitor(rater_name(unquote(cookies.get(self.rater_cookie, ""))), lead=True)
            except InputError:
                return None
        invite = self._invite(self._sign_in(cookies))
        return Visitor(invite.rater, invite.lead) if invite else None

    def token(self, cookies: Mapping[str, str]) -> str | None:
        """That of the personal link which this browser last opened."""
        sign_in = self._sign_in(cookies)
        return sign_in.token if sign_in else None

    def link_fault(self, token: str) -> LinkFault | None:
        if token.startswith(_STARTER_PREFIX):
            is_current = secrets.compare_digest(token.encode(errors="replace"), self._starter_token.encode())
            return None if is_current else "outdated"
        return invites.refusal(self._store, token)

    def open_link(self, token: str, cookies: Mapping[str, str]) -> dict[str, str]:
        """The cookies that sign a browser in with this link, if it works. An empty one is to be removed."""
        if self.link_fault(token):
            return {}
        if token.startswith(_STARTER_PREFIX):
            known = cookies.get(self._starter_cookie, "")
            own = known if known in self._starter_sign_ins else secrets.token_hex(16)
            self._starter_sign_ins.add(own)
            return {self._starter_cookie: own}
        sign_in = self._sign_in(cookies)
        if sign_in and sign_in.token == token and self._invite(sign_in):
            self._starter_sign_ins.discard(cookies.get(self._starter_cookie, ""))
        else:
            self.sign_out(cookies)
            sign_in = SignIn(token, secrets.token_hex(16))
        return {self._invite_cookie: sign_in.token, self._sign_in_cookie: sign_in.id, self._starter_cookie: ""}

    def sign_out(self, cookies: Mapping[str, str]) -> dict[str, str]:
        """Signs the browser out, in its open tabs too, and gives the cookies to be removed."""
        self._starter_sign_ins.discard(cookies.get(self._starter_cookie, ""))
        if sign_in := self._sign_in(cookies):
            # Whoever leaves a shared computer must be able to sign out during an outage too.
            self._signed_out.add(sign_in)
            with suppress(StoreError):
                invites.sign_out(self._store, sign_in.token, sign_in.id)
        return dict.fromkeys((self._invite_cookie, self._sign_in_cookie, self._starter_cookie), "")

    def _sign_in(self, cookies: Mapping[str, str]) -> SignIn | None:
        for token, sign_in in ((self._invite_cookie, self._sign_in_cookie), (_EARLIER_INVITE, _EARLIER_SIGN_IN)):
            if cookies.get(token):
                return SignIn(cookies[token], cookies.get(sign_in, ""))
        return None

    def _invite(self, sign_in: SignIn | None) -> invites.Invite | None:
        if sign_in is None or sign_in in self._signed_out:
            return None
        return invites.admit(self._store, sign_in.token, sign_in.id)
