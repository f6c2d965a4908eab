"""A clock to move, and a channel running in the background."""

import asyncio
from contextlib import asynccontextmanager
from datetime import UTC, timedelta

from tests.support import ROOT, START

EXAMPLES = ROOT / "docs" / "examples"
NOW = int(START.replace(tzinfo=UTC).timestamp())


class Clock:
    def __init__(self):
        self.now = START.replace(tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **how_long):
        self.now += timedelta(**how_long)

    @property
    def seconds(self):
        return int(self.now.timestamp())


@asynccontextmanager
async def in_background(channel):
    task = asyncio.create_task(channel.run())
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled(), task.exception()


async def failures(desk):
    return [(each.kind, each.reason) for each in await desk.outbox(failed=True)]


async def failing(desk):
    """What the desk's list says of each channel that is out of order."""
    return {each.text: each.reason for each in await desk.tasks() if each.kind == "failing"}
