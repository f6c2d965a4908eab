from contextlib import AsyncExitStack
from datetime import timedelta

import pytest

from booking.contrib.llm import Assistant, Model
from tests.llm.standin import StandIn
from tests.support import bot_on, business

PUZZLE = "zorp the wibble"  # means nothing to the rules


@pytest.fixture
async def endpoint():
    async with StandIn().serving() as serving:
        yield serving


@pytest.fixture
async def assisted(endpoint, sqlite_url):
    """Opens a bot whose assistant asks the stand-in. Other keywords are [settings.llm]."""
    async with AsyncExitStack() as opened:

        async def make(which="barber", url=sqlite_url, flows=(), providers=(), model=None, **llm):
            shop = business(which, settings={"llm": llm})
            asked = await opened.enter_async_context(Model(endpoint.url, "tiny", **model or {}))
            assistant = Assistant(asked, shop, providers=providers)
            hooks = {"gates": [assistant.gate], "fallbacks": [assistant.fallback]}
            return await opened.enter_async_context(bot_on(url, shop, flows=flows, **hooks))

        yield make


async def slots_of(bot, customer="a"):
    return (await bot.desk.conversation(customer)).slots_filled


class Diary:
    """A host's, for one customer, that is free at 4 pm each day."""

    def __init__(self):
        self.booked = {}

    async def free(self, ctx, start, end):
        days = [start.replace(hour=16, minute=0) + timedelta(n) for n in range(60)]
        return [each for each in days if start <= each < end and each not in self.booked.values()]

    async def book(self, ctx, start):
        self.booked[id := f"own-{len(self.booked) + 1}"] = start
        return id

    async def upcoming(self, ctx):
        return self.booked

    async def cancel(self, ctx, id):
        del self.booked[id]
