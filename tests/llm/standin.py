"""A stand-in for an OpenAI-compatible endpoint, on loopback, that answers as it is told."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route


class StandIn:
    def __init__(self):
        self.answers, self.requests, self.headers = [], [], []
        self.asked, self.released = asyncio.Event(), asyncio.Event()

    def plans(self, action, slots=None, **fields):
        if slots is not None:
            fields["slots"] = [{"slot": slot, "value": value} for slot, value in slots.items()]
        self.answers.append(json.dumps({"plan": {"action": action, **fields}}))

    async def _complete(self, request):
        """Each answer is a text or a whole response. With none left, it waits for one."""
        self.requests.append(await request.json())
        self.headers.append(request.headers)
        self.asked.set()
        if not self.answers:
            await self.released.wait()
        answer = self.answers.pop(0) if self.answers else ""
        return answer if isinstance(answer, Response) else completion(answer)

    @asynccontextmanager
    async def serving(self):
        app = Starlette(routes=[Route("/v1/chat/completions", self._complete, methods=["POST"])])
        config = uvicorn.Config(app, log_config=None, lifespan="off", ws="none")
        config.load()
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
            server = uvicorn.Server(config)
            serving = asyncio.create_task(server.serve([listener]))
            try:
                yield self
            finally:
                self.released.set()
                while not (server.started or serving.done()):
                    await asyncio.sleep(0)
                server.should_exit = True
                await serving


def completion(text, finish_reason="stop"):
    message = {"role": "assistant", "content": text}
    return JSONResponse(
        {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}
    )
