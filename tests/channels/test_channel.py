"""The interface, through the channel that docs/channels.md builds on it."""

import asyncio
from datetime import timedelta

import pytest

from booking.contrib.businesses import Switchboard
from booking.contrib.channels import Channel, NotSent
from tests.channels.support import EXAMPLES, failures, in_background
from tests.support import bot_on
from tests.test_docs import defined_by
from tests.web.servers import until


class Recorder(Channel):
    """Nothing reaches the address `slow` until `may_send` is set."""

    prefix = "test:"

    def __init__(self, bot, *faults):
        super().__init__(bot)
        self.begun, self.sent, self.faults, self.may_send = [], [], list(faults), asyncio.Event()

    async def send(self, address, message):
        self.begun.append(address)
        if self.faults:
            raise self.faults.pop(0)
        await (self.may_send.wait() if address == "slow" else asyncio.sleep(0))
        self.sent.append((address, message.reply.text))


async def test_the_documented_sms_channel(sqlite_url):
    sent = []

    class Gateway:
        async def send(self, number, text):
            sent.append((number, text))
            return number != "+0"

    async with bot_on(sqlite_url) as bot:
        sms = defined_by("docs/channels.md")["Sms"](bot, Gateway())
        await sms.receive("+15550100", "book", message_id="1")
        await sms.deliver()
        await bot.desk.send("sms:+0", "Hello")
        await sms.deliver()
        assert len(await failures(bot.desk)) == 1
    assert sent[0][0] == "+15550100" and "Which day" in sent[0][1]


async def test_several_workers_send_each_message_once_and_in_order(url):
    async with bot_on(url) as one, bot_on(url) as two:
        first, second = Recorder(one), Recorder(two)
        sent = first.sent = second.sent
        async with in_background(first), in_background(second):
            for number in range(60):
                await one.desk.send(f"test:{number % 15}", str(number))
            await until(lambda: len(sent) >= 60)
    for customer in range(15):
        theirs = [int(text) for address, text in sent if address == str(customer)]
        assert theirs == list(range(customer, 60, 15))


async def test_a_slow_send_delays_nobody_else_and_is_finished_before_a_stop(sqlite_url):
    async with bot_on(sqlite_url) as bot:
        channel = Recorder(bot)
        await bot.desk.send("test:slow", "One")
        async with in_background(channel):
            await until(lambda: channel.begun)
            await channel.receive("quick", "hello", message_id="1")
            await until(lambda: channel.sent)
            asyncio.get_running_loop().call_later(0.05, channel.may_send.set)
        assert [address for address, _ in channel.sent] == ["quick", "slow"]
        assert await bot.desk.outbox() == []


@pytest.mark.parametrize("fault", [ValueError("Robin"), NotSent("Busy", retry_after=timedelta(0))])
async def test_a_fault_is_retried_and_keeps_the_order(sqlite_url, clock, caplog, fault):
    async with bot_on(sqlite_url, clock=clock) as bot:
        channel = Recorder(bot, fault)
        for text in "One", "Two":
            await bot.desk.send("test:a", text)
        for _ in range(2):
            await channel.deliver()
            clock.advance(seconds=5)
    assert channel.sent == [("a", "One"), ("a", "Two")] and "Robin" not in caplog.text


async def test_a_folder_of_businesses_shares_a_channel(sqlite_url, clock):
    async with Switchboard(sqlite_url, EXAMPLES / "businesses", clock=clock) as board:
        channel = Recorder(board)
        await channel.receive("a", "hello", message_id="1")
        await board.bots["dentist"].desk.send("test:a", "From the dentist")
        await channel.deliver()
    (_, which), (_, told) = channel.sent
    assert "1. " in which
    assert "From the dentist" in told
