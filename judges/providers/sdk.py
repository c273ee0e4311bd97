"""What the SDKs have in common: JSON in their responses, and failures to try again, give up on, or stop at."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Any

from judges.providers.dialects import Dialect, api_key
from judges.providers.provider import CallError, ProviderError, QueueFullError, Request
from judges.replies import Reply
from judges.replies.reply import encodable

QUEUE_FULL = re.compile(r"token_limit_exceeded|enqueued token", re.IGNORECASE)

_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (?:not valid|expired)|pass a valid API key")
_RETRY_DELAY = re.compile(r"retryDelay\W+(?P<seconds>\d{1,9}(?:\.\d+)?)s")
_NO_CREDIT = re.compile(r"insufficient_quota|billing_|credit balance", re.IGNORECASE)
_SPEND_LIMIT = re.compile(r"spend_limit_(?:reached|exceeded)|reached your specified .{0,20}usage limit", re.IGNORECASE)
_NOT_FOR_CHAT = re.compile(
    r"only supported in (?:the )?/?v1/responses|not supported in the v1/chat/completions"
    r"|chatCompletion operation does not work"
)
_CAPS = ("max_tokens", "max_completion_tokens")
_ABOUT_THE_ITEM = re.compile(
    r"context[ _](?:length|size|window|limit)|too (?:long|many tokens)|content[ _](?:filter|policy|manag)"
    r"|invalid_prompt|moderation",
    re.IGNORECASE,
)
_ABOUT_THE_MODEL = re.compile(r"(?:invalid|unknown) model|model.{0,99}not[ _](?:exist|found)", re.IGNORECASE)
_ABOUT_A_PARAMETER = re.compile(
    r"(?:unsupported|unknown|unrecognized)[ _](?:parameter|value|request arg)", re.IGNORECASE
)
_UNKNOWN_NAME = re.compile(
    r"(?:unsupported|unknown|unrecognized)[ _](?:parameter|request arg)|extra (?:inputs|fields)|tokens\W+instead",
    re.IGNORECASE,
)
_LONGEST_MESSAGE = 500


@dataclass(frozen=True)
class Sdk:
    dialect: Dialect
    key: str
    error: type[Exception]
    """The base of the SDK's own errors."""

    @contextmanager
    def calling(self, request: Request | None = None) -> Iterator[None]:
        """Raises `CallError` or `ProviderError` in place of the SDK's errors."""
        import aiohttp
        import httpx2

        try:
            yield
        except (self.error, httpx2.HTTPError, aiohttp.ClientError, TimeoutError) as error:
            if (response := getattr(error, "response", None)) is None:
                raise self._unanswered(error) from None
            body = getattr(error, "body", None)
            raise self._failure(request, response.status_code, response.headers, body) from None
        except json.JSONDecodeError:
            raise CallError("The response is not JSON.") from None

    async def ask(self, client: Any, path: str, request: Request) -> Reply:
        """Posts the request itself. An SDK's typed method is slow, and rejects parameters that the model may accept."""
        import httpx2

        with self.calling(request):
            response = await client.post(path, body=self.dialect.body(request), cast_to=httpx2.Response)
        answered = parsed(response.content)
        reply = self.reply_in(answered)
        # A gateway has sent status 200 before its provider fails, so it puts the real status in the body.
        error = error_in(answered)
        status = _status_in(error)
        if reply.error and status:
            failure = self._failure(request, status, response.headers, error)
            if isinstance(failure, CallError) and reply.input_tokens is not None:
                failure.billed = reply
            raise failure
        return reply

    def reply_in(self, answered: Any) -> Reply:
        reply = self.dialect.read(answered)
        return reply if reply.error is None else replace(reply, error=self.printable(reply.error))

    def failed(self, message: str) -> Reply:
        return Reply(error=self.printable(message))

    def printable(self, message: str) -> str:
        """The message without the key, which some servers echo. It is cut last, since half a key could not be found."""
        for secret in (self.key, *self.dialect.credentials()):
            # Local servers' dummy keys are short.
            message = message.replace(secret, "[key]") if len(secret) > 5 else message
        return encodable(" ".join(message.split()))[:_LONGEST_MESSAGE]

    def _failure(self, request: Request | None, status: int, headers: Mapping[str, str], body: Any) -> Exception:
        said = self.printable(f"HTTP {status}: {message_in(body or 'no message')}")
        wait = _retry_after(headers, str(body))
        return sort_failure(self.dialect, request, CallError(said, status=status, retry_after=wait), str(body))

    def _unanswered(self, error: BaseException) -> CallError:
        import aiohttp

        while error.__cause__ and not isinstance(error, aiohttp.ClientError):
            error = error.__cause__
        if not isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return CallError(
                f"No response: {'timed out' if isinstance(error, TimeoutError) else type(error).__name__}."
            )
        why = error.strerror or "timed out"
        unreachable = ProviderError(
            f"{self.dialect.endpoint()} cannot be reached: {why}.",
            fix=f"Check the network and {self.dialect.url_variable}.",
        )
        return CallError(f"No connection: {why}.", if_lasting=unreachable)


def parsed(content: bytes) -> Any:
    """A response's JSON, or its text if it is something else."""
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return content.decode(errors="replace")


def error_in(answered: Any) -> Any:
    """The error object in a response, or in its first choice."""
    with suppress(LookupError, TypeError, AttributeError):
        answered = answered[0] if isinstance(answered, list) else answered
        return answered.get("error") or answered["choices"][0].get("error")
    return None


def _status_in(error: Any) -> int | None:
    """None where the error has no code that says more than that it may be tried again."""
    code = str(error.get("code")) if isinstance(error, Mapping) else ""
    if re.fullmatch("[45][0-9][0-9]", code):
        return int(code)
    return 400 if _NO_CREDIT.search(code) or _SPEND_LIMIT.search(code) else None


def message_in(body: Any) -> str:
    """The sentence in an error's body, which servers nest in several ways."""
    body = body[0] if isinstance(body, list) and len(body) == 1 else body
    while isinstance(body, Mapping) and (inner := body.get("error") or body.get("message") or body.get("detail")):
        body = inner
    return str(body)


def sort_failure(dialect: Dialect, request: Request | None, failure: CallError, whole: str) -> Exception:
    """The failure itself, unless the response's whole body shows that no call can succeed."""
    said, status, endpoint = str(failure), failure.status or 0, dialect.endpoint()
    # Anthropic sends a limit that its customer set as a 400, and one of its own as a 429 that no wait will end.
    if _SPEND_LIMIT.search(whole):
        return ProviderError(
            f"the account at {dialect.name} has reached its spend limit. {said}",
            fix="Raise the limit there, or wait until it resets. Then run the same command to resume.",
        )
    if request and _NOT_FOR_CHAT.search(whole):
        return ProviderError(
            f"{request.model} is not served by the Chat Completions API, which judges uses. {said}",
            fix="Freeze the judge with another model. One that only the Responses API serves cannot be used.",
        )
    if status == 401 or (status == 403 and not _ABOUT_THE_ITEM.search(whole)) or _BAD_KEY.search(whole):
        cause = "refused the key" if api_key(dialect) else "needs a key"
        return ProviderError(
            f"{endpoint} {cause}. {said}", fix=f"Check {dialect.key_variable}, and that it may use this model."
        )
    if request is None and QUEUE_FULL.search(whole):
        return QueueFullError(said, status=400)
    if (status == 402 and not failure.is_transient) or (status < 500 and status != 402 and _NO_CREDIT.search(whole)):
        return ProviderError(
            f"the account at {dialect.name} is out of credit or quota. {said}",
            fix="Add some, then run the same command to resume.",
        )
    if request is None or failure.is_transient or status == 413 or _ABOUT_THE_ITEM.search(whole):
        return failure
    if status in (404, 405) or _ABOUT_THE_MODEL.search(whole):
        return ProviderError(
            f"{endpoint} does not serve the model {request.model}. {said}",
            fix=f"Check the model's name and {dialect.url_variable}. If it has retired, freeze its successor.",
        )
    named = [name for name in request.parameters if re.search(rf"(?<![\w\\]){re.escape(name)}\b", whole)]
    if named or _ABOUT_A_PARAMETER.search(whole):
        name = min(named, key=whole.index, default="KEY")
        return ProviderError(
            f"{request.model} rejects {f'the parameter {name}' if named else 'a parameter'}. {said}",
            fix=_instead_of(name, request, dialect, whole),
        )
    failure.if_lasting = ProviderError(
        f"{endpoint} rejects every request for {request.model}. {said}",
        fix="Check the judge's model and parameters; --dry-run shows what is sent.",
    )
    return failure


def _instead_of(name: str, request: Request, dialect: Dialect, whole: str) -> str:
    """A cap that is rejected by its name is still wanted, under the other. Newer models and older servers differ."""
    if name in _CAPS and name not in dialect.required and _UNKNOWN_NAME.search(whole):
        (other,) = set(_CAPS) - {name}
        return f"Freeze a new version with the cap's other name: --param {name}= --param {other}={request.token_cap}"
    if name in dialect.required:
        return f"Freeze a new version with another value: --param {name}=VALUE"
    return f"Freeze a new version with another value, or without it: --param {name}="


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    delay = _RETRY_DELAY.search(body)
    if delay and "retry-after" not in headers:  # Gemini says it only in the body.
        return float(delay["seconds"])
    milliseconds = headers.get("retry-after-ms", "")
    if milliseconds.isdecimal():
        return int(milliseconds) / 1000
    value = headers.get("retry-after", "")
    try:
        seconds = float(value) if value[:1].isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    except (ValueError, OverflowError):
        return None
    return max(0.0, seconds)


def text_in(content: Any) -> str:
    """Of a list of blocks, the text alone: a model's thinking is not its reply."""
    if not isinstance(content, str):
        content = "".join(block["text"] for block in content if block["type"] == "text")
    return encodable(content)


def name_in(value: Any) -> str | None:
    return encodable(value) if isinstance(value, str) and value else None


def count_in(value: Any) -> int | None:
    return value if isinstance(value, int) and value >= 0 else None
