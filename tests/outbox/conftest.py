from datetime import UTC, timedelta

import pytest

from tests.support import START, bot_on


class Clock:
    def __init__(self):
        self.now = START.replace(tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **time):
        self.now += timedelta(**time)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def bot(url, clock):
    async with bot_on(url, clock=clock) as opened:
        yield opened


async def drain(source, **options):
    """Claim and acknowledge until nothing is left."""
    sent = []
    while batch := await source.claim_outgoing(**options):
        sent += batch
        assert all([await source.acknowledge(each.token) for each in batch])
    return sent


def texts(messages):
    return [each.reply.text for each in messages]


async def chat(bot, *said, customer="a"):
    """Turns whose replies go through the outbox, each delivered before the next."""
    for text in said:
        result = await bot.handle(customer, text, deliver=True)
        await drain(bot if hasattr(bot, "claim_outgoing") else bot.desk)
    return result
