"""Servers on loopback: an ASGI app in this process, or a program in its own."""

import asyncio
import os
import socket
import sys
from contextlib import asynccontextmanager
from subprocess import PIPE

import httpx
import uvicorn

from tests.support import ROOT


def client_of(app, address="127.0.0.1", base_url="http://test", **options):
    """Calls the app directly, with no socket. It keeps cookies, as a browser does."""
    transport = httpx.ASGITransport(app, client=(address, 1234))
    return httpx.AsyncClient(transport=transport, base_url=base_url, **options)


@asynccontextmanager
async def serving(app, port=0):
    """Yields the app's URL."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
        task = asyncio.create_task(server.serve([listener]))
        try:
            await until(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await task


@asynccontextmanager
async def python(*arguments, **variables):
    """A process that has none of the developer's own settings, and that does not outlive a test."""
    ours = ("BOOKING_", "WHATSAPP_", "TELEGRAM_")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(ours)}
    environment |= {key: str(value) for key, value in variables.items()}
    process = await asyncio.create_subprocess_exec(
        sys.executable, *map(str, arguments), cwd=ROOT, env=environment, stdout=PIPE, stderr=PIPE
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def outcome(process):
    """The exit code, and all that the process wrote."""
    output = await asyncio.wait_for(process.communicate(), 60)
    return process.returncode, b"".join(output).decode()


@asynccontextmanager
async def booking_serve(*arguments, **variables):
    """Yields the process and the URL that it announces."""
    async with python("-m", "booking", "serve", *arguments, **variables) as process:
        line = (await asyncio.wait_for(process.stdout.readline(), 60)).decode()
        assert " is at " in line, await outcome(process)
        yield process, line.partition(" is at ")[2].split()[0]


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)
