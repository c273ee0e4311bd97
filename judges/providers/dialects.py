"""What a provider knows, and the table of providers. No SDK loads until a call is made, so cached runs need none."""

import os
import re
from base64 import b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pkgutil import resolve_name
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from judges.errors import InputError
from judges.plugins import Registry
from judges.providers.provider import Provider, ProviderError, Request
from judges.replies import Reply
from judges.wording import listing, quoted

_NAME = re.compile(r"[a-z][a-z0-9_.-]{0,39}")
_OTHER_NAMES = {"claude": "anthropic", "google": "gemini", "gpt": "openai", "chatgpt": "openai"}


@dataclass(frozen=True)
class Dialect:
    """How to talk to one provider: its address, its key, and the form of its requests and replies."""

    name: str
    home: str
    """The provider's own endpoint; empty if each user has another."""
    required: Mapping[str, Any]
    """The parameters that the API cannot do without, with the defaults that `freeze` records."""
    schema_parameters: Callable[[dict[str, Any]], dict[str, Any]]
    body: Callable[[Request], dict[str, Any]]
    parse: Callable[[Any], Reply]
    batch_requests: int = 0
    """The most in one batch; 0 if the provider has no batch service."""
    batch_bytes: int = 0
    client: "Callable[[Dialect, str, float], Provider] | None" = None
    """Makes the client, from this dialect, the key and the timeout."""
    url_variables: tuple[str, ...] = ()
    """The environment variables for its address, if not just `NAME_BASE_URL`. The first that is set is used."""
    split_url: Callable[[str], SplitResult] = urlsplit
    key_variables: tuple[str, ...] = ()
    """The same for its key, in place of `NAME_API_KEY`."""
    needs_key: bool = True
    key_header: str = ""
    """A header that carries the key, beside the SDK's own."""
    price_list: str = ""
    """The provider's id in genai-prices. Without one, prices are looked up by the endpoint."""
    cap_parameter: str = "max_tokens"
    longest_wait: float = 120
    """The most seconds of `Retry-After` that its SDK honours."""
    cuts_prompts: bool = False
    """It is known to answer a prompt that is longer than its context, from a part of it."""
    ignores: Callable[[Mapping[str, Any]], Mapping[str, str]] = lambda parameters: {}
    """Those of the parameters that it accepts and does nothing with, each with what to do instead."""

    @property
    def key_variable(self) -> str:
        return self._variable(self.key_variables, "API_KEY")

    @property
    def url_variable(self) -> str:
        return self._variable(self.url_variables, "BASE_URL")

    @property
    def has_address(self) -> bool:
        return bool(self.home or _setting(self.url_variable))

    def how_to_address(self) -> str:
        """What to do about a provider that has no address, which is most often a mistyped one."""
        if self.name in DIALECTS:
            return f"Set {self.url_variable} to its address."
        similar = get_close_matches(self.name, list(DIALECTS), n=1, cutoff=0.7)
        meant = _OTHER_NAMES.get(self.name) or next(iter(similar), "")
        known = f"Did you mean {meant}/?" if meant else f"The providers are {listing(list(DIALECTS), 12)}."
        return f"{known} For a Chat Completions server of your own, set {self.url_variable} to its address."

    def endpoint(self) -> str:
        """Where calls go, without the credentials that a URL may hold."""
        url = self._url()
        _, _, host = url.netloc.rpartition("@")
        return f"{url.scheme}://{host.lower()}{url.path.rstrip('/')}"

    def client_options(self) -> dict[str, Any]:
        """The endpoint as both SDKs take it. Their aiohttp transport refuses a password in the URL itself."""
        url = self._url()
        login = b64encode(unquote(f"{url.username}:{url.password or ''}").encode()).decode()
        headers = {"Authorization": f"Basic {login}"} if url.username else None
        return {"base_url": self.endpoint(), "default_query": dict(parse_qsl(url.query)), "default_headers": headers}

    def credentials(self) -> list[str]:
        """The passwords and keys that the URL holds."""
        url = self._url()
        named = [value for name, value in parse_qsl(url.query) if re.search("key|token|secret|sig|code", name.lower())]
        return [unquote(url.password or ""), *named]

    def _variable(self, usual: tuple[str, ...], suffix: str) -> str:
        names = usual or (f"{re.sub('[.-]', '_', self.name).upper()}_{suffix}",)
        return next(filter(_setting, names), names[0])

    def _url(self) -> SplitResult:
        if not self.has_address:
            cause = f"there is no address for {self.name}/, since {self.url_variable} is not set."
            raise InputError(cause, fix=self.how_to_address())
        with suppress(ValueError):
            url = self.split_url(_setting(self.url_variable) or self.home)
            if url.scheme in ("http", "https") and url.hostname and url.port != 0:
                return url
        raise InputError(f"{self.url_variable} is not a URL.", fix=f"Write it as in: {self.home or 'https://HOST/v1'}")

    def read(self, answered: Any) -> Reply:
        """The reply in a response's JSON. Servers send `{}` and error objects with status 200 too."""
        try:
            return self.parse(answered)
        except (LookupError, TypeError, AttributeError):
            return Reply(error=f"The server's response holds no reply: {answered}")


DIALECTS: Registry[Dialect] = Registry(
    "judges.providers",
    "provider",
    {
        "openai": "judges.providers.openai:OPENAI",
        "anthropic": "judges.providers.anthropic:ANTHROPIC",
        "gemini": "judges.providers.servers:GEMINI",
        "openrouter": "judges.providers.servers:OPENROUTER",
        "ollama": "judges.providers.servers:OLLAMA",
        "azure": "judges.providers.servers:AZURE",
    },
)


def find_dialect(name: str) -> Dialect:
    """A name that is not in the table is a server that speaks Chat Completions. Only the environment says where."""
    return DIALECTS.require(name) if name in DIALECTS or not _NAME.fullmatch(name) else _compatible(name)


@cache
def _compatible(name: str) -> Dialect:
    dialect: Dialect = resolve_name("judges.providers.servers:compatible")(name)
    return dialect


def split_model(text: str) -> tuple[Dialect, str]:
    provider, _, model = text.strip().partition("/")
    provider = provider if provider in DIALECTS else provider.lower()
    if not (model and (provider in DIALECTS or _NAME.fullmatch(provider))):
        raise InputError(
            f"{quoted(text)} is not PROVIDER/MODEL, as in openai/gpt-5.5-2026-04-23.",
            fix=f"The providers are {listing(list(DIALECTS), 12)}. "
            "For any other Chat Completions server, write NAME/MODEL and set NAME_BASE_URL.",
        )
    return find_dialect(provider), model


def _setting(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def api_key(dialect: Dialect) -> str:
    """Empty for a server that may need none."""
    key = _setting(dialect.key_variable)
    if not key and dialect.needs_key:
        raise ProviderError(
            f"{dialect.key_variable} is not set, and the judge must call a model.",
            fix="Set it to your key; any text does for a local server. To see the calls first, add --dry-run.",
        )
    if not (key.isascii() and key.isprintable()):
        raise ProviderError(f"{dialect.key_variable} holds characters that no key has.", fix="Copy the key again.")
    return key


def connect(dialect: Dialect, timeout: float) -> Provider:
    if dialect.client is None:
        raise ProviderError(f"the provider {dialect.name} has no client.", fix="Give its Dialect one.")
    return dialect.client(dialect, api_key(dialect), timeout)
