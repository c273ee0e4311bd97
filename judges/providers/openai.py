"""OpenAI's Chat Completions and Batch API, and the servers that speak them."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from judges.providers.dialects import Dialect
from judges.providers.provider import CallError, RemoteBatch, Request
from judges.providers.sdk import QUEUE_FULL, Sdk, count_in, error_in, message_in, name_in, parsed, text_in
from judges.replies import Reply

if TYPE_CHECKING:
    import httpx2
    from openai.types import Batch, FileObject

_MARK = "judges_batch"
_PLAIN_HEADERS = ("host", "accept", "connection", "content-", "transfer-encoding", "user-agent")
_LONGEST_UPLOAD = 30 * 60


class OpenAIProvider:
    def __init__(self, dialect: Dialect, key: str, timeout: float) -> None:
        import openai

        self._sdk = Sdk(dialect, key, openai.OpenAIError)
        options = dialect.client_options()
        headers = options.pop("default_headers") or {}
        hooks = []
        if dialect.name != OPENAI.name:
            own = {"Authorization": f"Bearer {key}", **({dialect.key_header: key} if dialect.key_header else {})}
            headers = (own if key else {}) | headers
            hooks.append(_keeping_only(headers))
        self._client = openai.AsyncOpenAI(
            api_key=key or "none",
            timeout=openai.Timeout(timeout, connect=10),
            max_retries=0,
            http_client=openai.DefaultAioHttpClient(event_hooks={"request": hooks}),
            default_headers=headers,
            **options,
        )

    async def ask(self, request: Request) -> Reply:
        return await self._sdk.ask(self._client, "/chat/completions", request)

    async def prepare_batch(self, requests: Mapping[str, Request]) -> Callable[[str], Awaitable[str]]:
        lines = "".join(
            json.dumps({"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": _body(request)})
            + "\n"
            for key, request in requests.items()
        )
        with self._sdk.calling():
            file = await self._client.files.create(file=("judges.jsonl", lines.encode()), purpose="batch")
            await self._until_ready(file)

        async def submit(our_id: str) -> str:
            with self._sdk.calling():
                batch = await self._client.batches.create(
                    input_file_id=file.id,
                    endpoint="/v1/chat/completions",
                    completion_window="24h",
                    metadata={_MARK: our_id},
                )
            return batch.id

        return submit

    async def batches(self) -> AsyncGenerator[RemoteBatch, None]:
        with self._sdk.calling():
            async for batch in self._client.batches.list(limit=100):
                yield self._remote(batch)

    async def batch(self, remote_id: str) -> RemoteBatch:
        with self._sdk.calling():
            return self._remote(await self._client.batches.retrieve(remote_id))

    async def batch_replies(self, remote_id: str) -> dict[str, Reply]:
        with self._sdk.calling():
            batch = await self._client.batches.retrieve(remote_id)
            files = [await self._client.files.content(id) for id in (batch.error_file_id, batch.output_file_id) if id]
        rows = (parsed(line) for file in files for line in file.content.splitlines())
        return {str(row.get("custom_id")): self._row(row) for row in rows if isinstance(row, dict)}

    async def close(self) -> None:
        await self._client.close()

    def _row(self, row: dict[str, Any]) -> Reply:
        response, error = row.get("response") or {}, row.get("error") or {}
        if response.get("status_code") == 200:
            return self._sdk.reply_in(response.get("body"))
        what = "expired" if error.get("code") == "batch_expired" else "failed"
        return self._sdk.failed(f"The batch row {what}: {message_in(error or response.get('body'))}")

    async def _until_ready(self, file: "FileObject") -> None:
        """Azure rejects a batch whose file is still pending."""
        deadline, pause = time.monotonic() + _LONGEST_UPLOAD, 0.1
        while str(file.status) in ("pending", "running", "processing") and time.monotonic() < deadline:
            pause = min(pause * 2, 15)
            await asyncio.sleep(pause)
            file = await self._client.files.retrieve(file.id)
        status = str(file.status)
        if status not in ("uploaded", "processed", "None"):
            said = f"The uploaded file's status is {status}. {file.status_details or ''}"
            raise CallError(self._sdk.printable(said), status=400)

    def _remote(self, batch: "Batch") -> RemoteBatch:
        counts = batch.request_counts
        errors = (batch.errors.data or [])[:1] if batch.errors else []
        said = "".join(f" {error.message}" for error in errors)
        return RemoteBatch(
            batch.id,
            datetime.fromtimestamp(batch.created_at or 0, UTC),
            size=counts.total if counts else 0,
            done=counts.completed + counts.failed if counts else 0,
            ended=batch.status in ("completed", "failed", "expired", "cancelled"),
            ours=(batch.metadata or {}).get(_MARK, ""),
            why_missing=self._sdk.printable(f"The batch ended as {batch.status}, without a result for this row.{said}"),
            too_large=batch.status == "failed" and bool(QUEUE_FULL.search(str(errors))),
        )


def _keeping_only(own: Mapping[str, str]) -> "Callable[[httpx2.Request], Awaitable[None]]":
    """The SDK adds OpenAI's organization, project and custom headers from the environment, whatever the server."""
    names = {name.lower() for name in own}

    async def strip(request: "httpx2.Request") -> None:
        for name in [name for name in request.headers if name not in names and not name.startswith(_PLAIN_HEADERS)]:
            del request.headers[name]

    return strip


def _body(request: Request) -> dict[str, Any]:
    system = [{"role": "system", "content": request.system}] if request.system else []
    messages = [*system, {"role": "user", "content": request.user}]
    return {"model": request.model, "messages": messages, **request.parameters}


def _prompt_tokens(usage: Any) -> int | None:
    """The input tokens, cached ones included. A server that reports more cached than in all has left them out."""
    sent = count_in(usage.get("prompt_tokens"))
    details = usage.get("prompt_tokens_details")
    cached = count_in(details.get("cached_tokens")) if isinstance(details, dict) else None
    return sent + cached if sent is not None and cached and cached > sent else sent


def _reply(completion: Any) -> Reply:
    error = error_in(completion)
    usage = completion.get("usage") or {}
    sent = _prompt_tokens(usage)
    received, total = count_in(usage.get("completion_tokens")), count_in(usage.get("total_tokens"))
    if sent is not None and total is not None:
        # Gemini bills thinking that only the total counts.
        received = max(received or 0, total - sent)
    model, tier = name_in(completion.get("model")), name_in(completion.get("service_tier"))
    reply = Reply(model=model, input_tokens=sent, output_tokens=received, tier=tier)
    if error:
        return replace(reply, error=f"The server reported an error: {message_in(error)}")
    choice = completion["choices"][0]
    message = choice.get("message") or {}
    ending = "refusal" if message.get("refusal") else name_in(choice.get("finish_reason"))
    if not message and ending in (None, "stop"):
        raise LookupError("message")
    return replace(reply, text=text_in(message.get("refusal") or message.get("content") or ""), finish_reason=ending)


OPENAI = Dialect(
    name="openai",
    home="https://api.openai.com/v1",
    required={},
    schema_parameters=lambda schema: {
        "response_format": {"type": "json_schema", "json_schema": {"name": "verdict", "strict": True, "schema": schema}}
    },
    body=_body,
    parse=_reply,
    batch_requests=50_000,
    batch_bytes=200_000_000,
    client=OpenAIProvider,
    price_list="openai",
    cap_parameter="max_completion_tokens",
)
