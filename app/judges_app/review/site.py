"""Where the pages listen, and whether that calls for sign-in."""

import errno
import ipaddress
import os
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from judges.errors import InputError
from judges.wording import quoted

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8501

_PORTS_TRIED = 50


@dataclass(frozen=True)
class Site:
    address: str = LOOPBACK
    port: int = DEFAULT_PORT
    public_url: str | None = None
    """Where raters reach it, if not at its own address: a proxy's URL, as a rule."""
    sign_in: bool = False
    """It was on when the pages were last served, and nobody has turned it off."""
    no_sign_in: bool = False
    """It was turned off for this start, so an invitation does not turn it on."""

    @property
    def needs_sign_in(self) -> bool:
        """From the start. A first invitation may turn it on later."""
        return self.sign_in or not self.is_local

    @property
    def is_local(self) -> bool:
        """A proxy brings strangers to a loopback address too."""
        return self.public_url is None and self._is_loopback

    @property
    def url(self) -> str:
        host = LOOPBACK if self._is_wildcard else self.address
        return self.public_url or f"http://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def hosts(self) -> list[str]:
        """The names that a browser may call it by. With sign-in any will do, as a foreign name brings no cookie."""
        return ["*"] if self.needs_sign_in else [self.address, LOOPBACK, "localhost"]

    @property
    def _is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.address).is_loopback
        except ValueError:
            return self.address == "localhost"

    @property
    def _is_wildcard(self) -> bool:
        return self.address in ("0.0.0.0", "::")


def public_url(typed: str) -> str:
    """The URL as a browser gives it in an Origin header."""
    try:
        parts = urlsplit(typed.strip())
        usual_port = parts.port == {"http": 80, "https": 443}[parts.scheme]
        is_origin = parts.hostname and not (parts.path.strip("/") or parts.query or parts.fragment or parts.username)
    except (KeyError, ValueError):
        is_origin = False
    if not is_origin:
        raise InputError(
            f"--url {quoted(typed)} is not the address of a whole site.",
            fix="Give a scheme and a host, with no path, as in: --url https://review.example.org",
        )
    return f"{parts.scheme}://{parts.netloc.rpartition(':')[0] if usual_port else parts.netloc}".lower()


def free_port(address: str, wanted: int | None) -> int:
    """The wanted port, or else the first free one from Streamlit's usual. 0 leaves the choice to the system."""
    for port in range(DEFAULT_PORT, DEFAULT_PORT + _PORTS_TRIED) if wanted is None else [wanted]:
        try:
            return _tried(address, port)
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise InputError(
                    f"cannot listen on {quoted(address)}: {error.strerror}.",
                    fix="Give --address one of this machine's own addresses, or 0.0.0.0 for all of them.",
                ) from error
    raise InputError(f"port {wanted or DEFAULT_PORT} is in use or reserved.", fix="Choose another with --port.")


def _tried(address: str, port: int) -> int:
    with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as probe:
        if os.name != "nt":
            # As the server will, so that a restart can have its port back at once.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind((address, port))
        return int(probe.getsockname()[1])
