"""A stand-in for an OpenAI-compatible endpoint, on loopback, that answers as it is told."""

import asyncio
import json
import socket
from contextlib import asynccontextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tests.llm import strict


class StandIn:
    def __init__(self):
        self.answers, self.requests, self.headers, self.queries = [], [], [], []
        self.oracle = None  # a function of the request, in place of the answers
        self.asked, self.released = asyncio.Event(), asyncio.Event()

    def plans(self, *acts, **values):
        """The acts as the model writes them, and then a "give" for each keyword."""
        gives = [{"give": slot, "value": value} for slot, value in values.items()]
        self.answers.append(json.dumps({"acts": [*acts, *gives]}))

    async def _complete(self, request):
        """Each answer is a text or a whole response. With none left, it waits for one."""
        self.requests.append(await request.json())
        self.headers.append(request.headers)
        self.queries.append(request.url.query)
        self.asked.set()
        described = self.requests[-1].get("response_format", {}).get("json_schema")
        if problem := described and next(strict.problems(described["schema"]), None):
            error = {"message": problem, "param": "response_format", "code": "invalid_json_schema"}
            return JSONResponse({"error": error}, 400)
        if self.oracle:
            answer = self.oracle(self.requests[-1])
        else:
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


def completion(text, finish_reason="stop", refusal=None, **more):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    choice = {"index": 0, "message": message | more, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return JSONResponse({"id": "1", "choices": [choice], "usage": usage})
