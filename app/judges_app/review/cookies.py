"""Stands before Streamlit: turns a personal link or a name into a cookie, and keeps other sites out."""

from urllib.parse import quote, urlencode, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from adjudication.storage import known_name
from judges.errors import InputError, StoreError
from judges_app.review.access import Access, LinkFault
from judges_app.review.site import Site
from judges_app.review.state import ServerState

BAD_LINK = "bad_link"

_ASKED = ("invite", "sign_out", "rater")
_COOKIE_SECONDS = 90 * 24 * 3600
_UNCACHED = {"Cache-Control": "no-store"}


class CookieMiddleware:
    def __init__(self, app: ASGIApp, site: Site, state: ServerState | None) -> None:
        self._app = app
        self._site = site
        self._state = state

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        handler = self._app
        if scope["type"] == "websocket" and not self._is_own_page(HTTPConnection(scope)):
            # Left to itself, Streamlit would ask a public service for this machine's address before it refused.
            handler = WebSocketClose(code=1008)
        elif scope["type"] == "http" and self._state:
            request = HTTPConnection(scope)
            if any(name in request.query_params for name in _ASKED):
                handler = await run_in_threadpool(self._welcome, self._state, request)
        await handler(scope, receive, send)

    def _is_own_page(self, request: HTTPConnection) -> bool:
        origin = request.headers.get("origin")
        return origin in (None, self._site.public_url) or urlsplit(origin or "").netloc == request.headers.get("host")

    def _welcome(self, state: ServerState, request: HTTPConnection) -> Response:
        """The redirect takes the token out of the address bar, and so out of screenshots and bookmarks."""
        try:
            fault = _link_fault(state.access, request)
            cookies = _signing(state.access, request)
            cookies |= _naming(state, request, request.cookies | cookies)
        except StoreError as error:
            return PlainTextResponse(" ".join(state.explain(error)), 503, _UNCACHED)
        rest = [pair for pair in request.query_params.multi_items() if pair[0] not in (*_ASKED, BAD_LINK)]
        query = urlencode([*rest, (BAD_LINK, fault)] if fault else rest)
        page = request.url.path.strip("/")
        response = RedirectResponse(f"/{page if page.isalpha() else ''}{query and '?'}{query}", 303, _UNCACHED)
        for cookie, value in cookies.items():
            seconds = _COOKIE_SECONDS if value else 0
            response.set_cookie(cookie, quote(value), seconds, httponly=True, secure=self._site.url.startswith("https"))
        return response


def _link_fault(access: Access, request: HTTPConnection) -> LinkFault | None:
    """Without sign-in, any link leads to the pages."""
    token = request.query_params.get("invite")
    return access.link_fault(token) if token is not None and access.requires_sign_in() else None


def _signing(access: Access, request: HTTPConnection) -> dict[str, str]:
    """The cookies to set. A link that does not work leaves the browser signed in as it was."""
    if "sign_out" in request.query_params:
        return access.sign_out(request.cookies)
    token = request.query_params.get("invite")
    return access.open_link(token, request.cookies) if token else {}


def _naming(state: ServerState, request: HTTPConnection, cookies: dict[str, str]) -> dict[str, str]:
    if "rater" not in request.query_params or not state.access.may_choose_name(cookies):
        return {}
    try:
        return {state.access.rater_cookie: known_name(state.store, request.query_params["rater"])}
    except InputError:
        return {state.access.rater_cookie: ""}
