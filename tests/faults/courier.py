"""A process that delivers the outbox to a file, and may be killed at any moment.

It ends with whoever started it.
"""

import asyncio
import json
import os
import random
import sys
import time
from contextlib import suppress
from datetime import UTC, timedelta

from booking import Bot, TryAgain
from tests.support import START, business

SHOP = business(hours={"mon-sun": "00:00-24:00"}, closed=[], horizon_days=3660)
CLAIM = timedelta(seconds=5)


def clock_since(began):
    """It runs, so that claims lapse, and is the same in every process."""
    return lambda: START.replace(tzinfo=UTC) + timedelta(seconds=time.monotonic() - began)


async def deliver(desk, note):
    asked_at = time.monotonic()
    messages = await desk.claim_outgoing(limit=3, retry_after=CLAIM)
    for each in messages:
        if random.random() < 0.05:
            await desk.fail(each.token, "busy", retry_after=timedelta(0))
            continue
        about = {"customer": each.customer_id, "text": each.reply.text, "asked_at": asked_at}
        note(event="sent", id=each.id, **about)
        await asyncio.sleep(random.random() * 0.05)  # the channel's answer is on its way
        while not await acknowledged(desk, each.token):
            pass
        note(event="acknowledged", id=each.id)
    if not messages:
        await asyncio.sleep(0.05)


async def acknowledged(desk, token):
    with suppress(TryAgain):
        await desk.acknowledge(token)
        return True
    return False


async def serve(url, log, began, parent):
    with open(log, "ab", buffering=0) as file:

        def note(**event):
            file.write(json.dumps(event | {"sender": os.getpid()}).encode() + b"\n")

        async with Bot(url, SHOP, clock=clock_since(began)) as bot:
            print("opened", flush=True)
            while os.getppid() == parent:
                with suppress(TryAgain):
                    await deliver(bot.desk, note)


if __name__ == "__main__":
    asyncio.run(serve(*json.loads(sys.argv[1])))
