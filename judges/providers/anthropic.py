"""Anthropic's Messages and Message Batches."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any

from judges.providers.dialects import Dialect
from judges.providers.provider import RemoteBatch, Request
from judges.providers.sdk import Sdk, count_in, message_in, name_in, text_in
from judges.replies import Reply

if TYPE_CHECKING:
    from anthropic.types.messages import MessageBatch


class AnthropicProvider:
    def __init__(self, dialect: Dialect, key: str, timeout: float) -> None:
        import anthropic

        self._sdk = Sdk(dialect, key, anthropic.AnthropicError)
        self._client = anthropic.AsyncAnthropic(
            api_key=key,
            timeout=anthropic.Timeout(timeout, connect=10),
            max_retries=0,
            http_client=anthropic.DefaultAioHttpClient(),
            **dialect.client_options(),
        )

    async def ask(self, request: Request) -> Reply:
        return await self._sdk.ask(self._client, "/v1/messages", request)

    async def prepare_batch(self, requests: Mapping[str, Request]) -> Callable[[str], Awaitable[str]]:
        rows = [{"custom_id": key, "params": _body(request)} for key, request in requests.items()]

        async def submit(_our_id: str) -> str:
            with self._sdk.calling():
                return (await self._client.messages.batches.create(requests=[], extra_body={"requests": rows})).id

        return submit

    async def batches(self) -> AsyncGenerator[RemoteBatch, None]:
        with self._sdk.calling():
            async for batch in self._client.messages.batches.list(limit=100):
                yield _remote(batch)

    async def batch(self, remote_id: str) -> RemoteBatch:
        with self._sdk.calling():
            return _remote(await self._client.messages.batches.retrieve(remote_id))

    async def batch_replies(self, remote_id: str) -> dict[str, Reply]:
        with self._sdk.calling():
            rows = await self._client.messages.batches.results(remote_id)
            return {row.custom_id: self._row(row.result.to_dict(warnings=False)) async for row in rows}

    async def close(self) -> None:
        await self._client.close()

    def _row(self, result: dict[str, Any]) -> Reply:
        match result.get("type"):
            case "succeeded":
                return self._sdk.reply_in(result.get("message"))
            case "expired":
                return self._sdk.failed("The batch row expired before it was run.")
            case "canceled":
                return self._sdk.failed("The batch was cancelled before this row was run.")
        return self._sdk.failed(f"The batch row failed: {message_in(result)}")


def _remote(batch: "MessageBatch") -> RemoteBatch:
    counts = batch.request_counts
    # The SDK validates nothing, and a compatible server may leave any count out.
    done = sum(getattr(counts, state, 0) or 0 for state in ("succeeded", "errored", "expired", "canceled"))
    size = done + (getattr(counts, "processing", 0) or 0)
    return RemoteBatch(batch.id, batch.created_at, size, done, batch.processing_status == "ended")


def _body(request: Request) -> dict[str, Any]:
    system = {"system": request.system} if request.system else {}
    messages = [{"role": "user", "content": request.user}]
    return {"model": request.model, **system, "messages": messages, **request.parameters}


def _reply(message: Any) -> Reply:
    usage = message.get("usage") or {}
    # Here `input_tokens` leaves out what the server's own prompt cache held.
    sent = count_in(usage.get("input_tokens"))
    cached = sum(count_in(usage.get(f"cache_{use}_input_tokens")) or 0 for use in ("read", "creation"))
    return Reply(
        text_in(message["content"]),
        name_in(message.get("stop_reason")),
        name_in(message.get("model")),
        None if sent is None else sent + cached,
        count_in(usage.get("output_tokens")),
    )


ANTHROPIC = Dialect(
    name="anthropic",
    home="https://api.anthropic.com",
    required={"max_tokens": 2048},
    schema_parameters=lambda schema: {"output_config": {"format": {"type": "json_schema", "schema": schema}}},
    body=_body,
    parse=_reply,
    batch_requests=100_000,
    batch_bytes=256_000_000,
    client=AnthropicProvider,
    price_list="anthropic",
    longest_wait=4_294_967,
)
