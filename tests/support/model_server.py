"""A scripted model server on loopback, which the real OpenAI and Anthropic SDKs can talk to.

    with ModelServer(script=lambda call: "yes") as server:
        os.environ.update(server.environment)

A script takes a `Call`, and returns the reply's text, a `Say` or a `Fail`.
"""

import asyncio
import json
import socket
import threading
import time
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.batch_service import BatchService
from tests.support.scripts import DROP, Call, Fail, Say, by_containment

KEY = "test-key-not-a-secret"


@dataclass
class ModelServer:
    script: object = by_containment
    delay: float = 0.0
    """Seconds that each reply takes."""
    calls: list = field(default_factory=list)
    most_at_once: int = 0

    def __enter__(self):
        self._at_once = 0
        self._socket = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self.batches = BatchService(self)
        self._loop = asyncio.new_event_loop()
        self._runner = web.AppRunner(self._application(), access_log=None, handler_cancellation=True)
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        # A browser may have its own loop running in this thread.
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()
        return self

    async def _listen(self):
        await self._runner.setup()
        await web.SockSite(self._runner, self._socket, backlog=1024).start()

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def environment(self):
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
        }

    def replies(self, *outcomes):
        """Scripts the next calls one by one. The last outcome serves all that follow."""
        queue = list(outcomes)
        self.script = lambda call: queue.pop(0) if len(queue) > 1 else queue[0]

    def outcome(self, call):
        outcome = self.script(call)
        return Say(outcome) if isinstance(outcome, str) else outcome

    def _application(self):
        application = web.Application(client_max_size=1 << 28)
        routes = [web.post("/v1/chat/completions", self._serve), web.post("/v1/messages", self._serve)]
        for prefix in ("", "/openai"):  # Azure's paths have one.
            for route in (*routes, *self.batches.routes()):
                application.router.add_route(route.method, prefix + route.path, route.handler)
        return application

    async def _serve(self, request):
        provider = "anthropic" if request.path.endswith("messages") else "openai"
        call = Call(provider, json.loads(await request.read()), time.monotonic(), request.headers, request.path_qs)
        self.calls.append(call)
        outcome = self.outcome(call)
        if getattr(outcome, "trickle", False):
            return await _trickled(request, outcome, call)
        self._at_once += 1
        self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            await asyncio.sleep(self.delay + getattr(outcome, "delay", 0))
        finally:
            self._at_once -= 1
        if outcome is DROP:
            request.transport.abort()
            return web.Response()
        if isinstance(outcome, Fail):
            return outcome.response()
        return web.json_response(outcome.body(call))


async def _trickled(request, outcome, call):
    response = web.StreamResponse(headers={"Content-Type": "application/json"})
    await response.prepare(request)
    for _ in range(round(outcome.delay * 10)):
        await response.write(b" ")
        await asyncio.sleep(0.1)
    await response.write(json.dumps(outcome.body(call)).encode())
    return response
