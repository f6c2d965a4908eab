"""Hearing less from the bot: no reminders, no openings, and no replies to a machine."""

from datetime import date, datetime

import pytest

from tests.outbox.conftest import drain
from tests.support import bot_on, business, tell

THURSDAY = datetime(2026, 12, 31, 10)
NO_MORE = {
    "barber": [
        "please don't send me any more reminders",
        "never send me reminders again",
        "I don't want reminders",
        "can you turn off the reminders?",
        "no, stop the reminders",
    ],
    "consultorio": ["no me manden más recordatorios", "ya no me envíen recordatorios por favor"],
}


@pytest.mark.parametrize("shop", NO_MORE)
async def test_asking_for_no_reminders(sqlite_url, shop):
    async with bot_on(sqlite_url, shop) as bot:
        for text in NO_MORE[shop]:
            await bot.handle(text, text)
            assert (await bot.desk.conversation(text)).store == {"no_reminders": True}, text


async def test_asking_to_keep_them(sqlite_url):
    async with bot_on(sqlite_url) as bot:
        for text in "don't stop the reminders", "no, send me reminders", "START":
            await tell(bot, text, "STOP", text)
            assert (await bot.desk.conversation(text)).store == {}, text


@pytest.mark.parametrize(("text", "sent"), [("STOP", []), ("hello?", ["opening", "reminder"])])
async def test_stop_counts_during_a_hand_off(url, clock, text, sent):
    async with bot_on(url, business(waiting_list=True), clock=clock) as bot:
        await bot.desk.book(THURSDAY, "Robin", customer_id="a", notify=False)
        await bot.desk.wait("a", date(2027, 1, 5))
        assert (await tell(bot, "a", "I want to talk to a person", text)).reply is None
        clock.advance(days=2, hours=3)
        assert [each.kind for each in await drain(bot.desk)] == sent
        await bot.desk.wait("a", date(2027, 1, 12))
        assert [each.kind for each in await drain(bot.desk)] == ["opening"]


@pytest.mark.parametrize(
    "away",
    [
        "Sorry, I can't talk right now.",
        "Thank you for contacting us!",
        "Hello! How can we help?",
        "I'm away. For bookings call 555 1234, we are open Tuesday to Friday 9 to 5",
    ],
)
async def test_no_away_message_is_answered_for_ever(sqlite_url, clock, away):
    async with bot_on(sqlite_url, clock=clock) as bot:
        booked = await bot.desk.book(THURSDAY, "Robin", customer_id="a", notify=False)
        clock.advance(days=2, hours=3)
        await drain(bot.desk)
        replies = [(await bot.handle("a", away)).reply for _ in range(9)]
        assert replies[0] and not any(replies[6:])
        [kept] = await bot.desk.appointments_of("a")
        assert kept.starts_at == booked.starts_at
        assert (await bot.handle("a", "my bookings")).reply


async def test_a_person_who_repeats_themselves_is_answered(sqlite_url, clock):
    async with bot_on(sqlite_url, clock=clock) as bot:
        assert all([(await bot.handle("a", "my bookings")).reply for _ in range(9)])
        for _ in range(9):
            clock.advance(days=1)
            assert (
                await bot.handle("a", "could you please tell me what appointments I have")
            ).reply
