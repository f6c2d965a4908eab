"""Ways for a database or a worker to be away. Each lasts as long as its `with` block."""

import asyncio
import signal
import sqlite3
from contextlib import asynccontextmanager, closing
from pathlib import Path


@asynccontextmanager
async def killed(worker):
    await worker.kill()
    yield
    await restart(worker)


async def restart(worker):
    """As a supervisor does. PgBouncer turns clients away for a moment after an outage."""
    for _ in range(5):
        await worker.start()
        if await worker.open():
            return
    raise RuntimeError("A worker could not open the database again.")


@asynccontextmanager
async def paused(worker):
    worker.signal(signal.SIGSTOP)
    try:
        yield
    finally:
        worker.signal(signal.SIGCONT)


@asynccontextmanager
async def stopped(server):
    """PostgreSQL stops with `-m immediate`, and recovers from its log. PgBouncer is killed."""
    await asyncio.to_thread(server.stop)
    try:
        yield
    finally:
        await asyncio.to_thread(server.start)


@asynccontextmanager
async def frozen(server):
    """Connections stay open and nothing answers, as when a network drops every packet."""
    server.signal(signal.SIGSTOP)
    try:
        yield
    finally:
        server.signal(signal.SIGCONT)


@asynccontextmanager
async def locked(url):
    options = {"timeout": 60, "isolation_level": None, "check_same_thread": False}
    with closing(sqlite3.connect(_path(url), **options)) as db:
        await asyncio.to_thread(db.execute, "BEGIN EXCLUSIVE")
        yield


@asynccontextmanager
async def read_only(url, workers):
    """Permissions are checked when a file is opened, so the workers are restarted under it."""
    path = _path(url)
    await asyncio.gather(*(worker.kill() for worker in workers))
    _set_mode(path, 0o444)
    try:
        await asyncio.gather(*map(restart, workers))
        yield
    finally:
        _set_mode(path, 0o644)


def _path(url):
    return Path(url.removeprefix("sqlite:///"))


def _set_mode(path, mode):
    for file in path.parent.glob(f"{path.name}*"):  # with its -wal and -shm
        file.chmod(mode)
