"""Databases that release 111eea2 wrote go on under today's code. See write_dumps.py.

Only the public API is used, and only outcomes are checked, so that any dialogue can pass.
"""

import json
import sqlite3
from contextlib import closing
from datetime import date, datetime, timedelta
from pathlib import Path

import asyncpg
import pytest

from booking import Taken, handle_book, handle_cancel, handle_reschedule
from tests.released.shop import STORED_AT, open_bot

HERE = Path(__file__).parent
REPLIES = json.loads((HERE / "replies.json").read_text("utf-8"))
LATER = STORED_AT + timedelta(minutes=5)


def kind_of(url):
    return "sqlite" if url.startswith("sqlite") else "postgres"


@pytest.fixture
async def restored(url, no_tables):
    dump = (HERE / f"{kind_of(url)}.sql").read_text("utf-8")
    if kind_of(url) == "sqlite":
        with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as db:
            db.executescript(dump)
    else:
        connection = await asyncpg.connect(url)
        await connection.execute(dump)
        await connection.close()
    return url


@pytest.fixture
async def bot(restored):
    async with open_bot(restored, LATER) as opened:
        yield opened


@pytest.fixture
def last(url):
    """What the release last sent to each customer."""
    return REPLIES[kind_of(url)]


async def go_on(bot, last, customer, answers):
    """A number taps that option, counted from 1, of the release's last reply."""
    for answer in answers:
        text = last[customer]["options"][answer - 1][1] if isinstance(answer, int) else answer
        result = await bot.handle(customer, text)
    return result


async def bookings(bot, customer):
    return [
        f"{each.starts_at.astimezone(bot.business.zone):%a %d %H:%M} {each.service} {each.name}"
        for each in await bot.desk.agenda(date(2026, 12, 28), date(2027, 2, 1))
        if each.customer_id == customer and each.status == "booked"
    ]


def cases(*rows):
    return [pytest.param(*row, id=f"{row[0]}: {row[1][0]}") for row in rows]


@pytest.mark.parametrize(
    ("customer", "answers", "expected"),
    cases(
        ("service", ["haircut", "Ann Lee", "yes"], ["Wed 30 10:00 Haircut Ann Lee"]),
        ("service", [1, "Ann Lee", "yes"], ["Wed 30 10:00 Haircut Ann Lee"]),
        ("date", ["Wednesday", "10am", "Ann Lee", "yes"], ["Wed 30 10:00 Haircut Ann Lee"]),
        ("date", [2, "10am", "Ann Lee", "yes"], ["Tue 29 10:00 Haircut Ann Lee"]),
        ("time", ["10am", "Ann Lee", "yes"], ["Wed 30 10:00 Haircut Ann Lee"]),
        ("time", [1, "Ann Lee", "yes"], ["Wed 30 07:00 Haircut Ann Lee"]),
        ("time", ["the first one", "Ann Lee", "yes"], ["Wed 30 07:00 Haircut Ann Lee"]),
        ("name", ["Ann Lee", "yes"], ["Wed 30 10:00 Haircut Ann Lee"]),
        ("own slot", ["almond", "yes"], ["Wed 30 10:00 Massage Ida Marsh"]),
        ("summary", ["yes"], ["Wed 30 10:00 Massage José Núñez"]),
        ("summary", [1], ["Wed 30 10:00 Massage José Núñez"]),
        ("summary", [2], []),
        ("summary", ["make it 11am", 1], []),
        ("summary", ["make it 11am", "yes"], ["Wed 30 11:00 Massage José Núñez"]),
        ("what to change", ["the time", "11am", "yes"], ["Wed 30 11:00 Haircut Kit Lane"]),
        ("what to change", ["Saturday", "yes"], ["Sat 02 10:00 Haircut Kit Lane"]),
        ("time reopened", ["11am", "yes"], ["Wed 30 11:00 Haircut Kit Lane"]),
        ("am or pm", ["pm", "Ann Lee", "yes"], ["Wed 30 20:00 Haircut Ann Lee"]),
        ("am or pm", [1, "Ann Lee", "yes"], ["Wed 30 08:00 Haircut Ann Lee"]),
        (
            "hour without a day",
            ["Wednesday", "pm", "Ann Lee", "yes"],
            ["Wed 30 20:00 Haircut Ann Lee"],
        ),
        ("part of the day", ["Wednesday", "8", "Ann Lee", "yes"], ["Wed 30 20:00 Haircut Ann Lee"]),
        (
            "part of the week",
            ["Wednesday", "10am", "Ann Lee", "yes"],
            ["Wed 06 10:00 Haircut Ann Lee"],
        ),
        ("two misses", ["Wednesday at 10am", "Ann Lee", "yes"], ["Wed 30 10:00 Haircut Ann Lee"]),
        ("tie over a summary", ["yes"], []),
        ("paused", ["20", "yes", "yes"], ["Wed 30 10:00 Haircut Ola Berg"]),
        ("paused", ["back to my booking", "yes"], ["Wed 30 10:00 Haircut Ola Berg"]),
        (
            "paused wish",
            ["20", "yes", "Wednesday", "8", "Ann Lee", "yes"],
            ["Wed 30 20:00 Haircut Ann Lee"],
        ),
        ("booked", ["cancel my appointment", "yes"], []),
        ("cancel which", ["Friday", "yes"], ["Thu 31 09:00 Haircut Al Dunn"]),
        ("cancel which", [1, "yes"], ["Fri 01 09:00 Haircut Al Dunn"]),
        ("cancel which", ["the second one", "yes"], ["Thu 31 09:00 Haircut Al Dunn"]),
        ("cancel summary", ["yes"], []),
        ("cancel summary", [1], []),
        ("cancel summary", ["no"], ["Thu 31 10:00 Haircut Bo Reed"]),
        (
            "move which",
            ["Friday", "2 January at 4pm", "yes"],
            ["Thu 31 11:00 Haircut Cy Ford", "Sat 02 16:00 Haircut Cy Ford"],
        ),
        (
            "move which",
            [1, "2 January at 4pm", "yes"],
            ["Fri 01 11:00 Haircut Cy Ford", "Sat 02 16:00 Haircut Cy Ford"],
        ),
        ("move date", ["2 January at 4pm", "yes"], ["Sat 02 16:00 Haircut Di Shaw"]),
        ("move summary", ["yes"], ["Sat 02 15:00 Haircut Max Holt"]),
        ("move summary", [1], ["Sat 02 15:00 Haircut Max Holt"]),
        ("move summary", ["no"], ["Thu 31 13:00 Haircut Max Holt"]),
        ("move keeping the time", ["yes"], ["Sat 02 14:00 Haircut Eve Nash"]),
    ),
)
async def test_a_waiting_draft_goes_on(bot, last, customer, answers, expected):
    await go_on(bot, last, customer, answers)
    assert await bookings(bot, customer) == expected


@pytest.mark.parametrize(
    ("customer", "answers", "flow", "slots"),
    cases(
        (
            "several",
            ["Yellow", "done", "yes"],
            "party",
            {"guests": 6, "songs": ["Blue Moon", "Jolene", "Yellow"]},
        ),
        (
            "paused several",
            ["never mind", "Yellow", "done", "yes"],
            "party",
            {"guests": 6, "songs": ["Blue Moon", "Yellow"]},
        ),
        ("tie", [1, "20", "yes"], "buy", {"pounds": 20}),
        ("tie", ["the second one", "77", "yes"], "redeem", {"code": 77}),
        ("paused", ["20", "yes"], "buy", {"pounds": 20}),
    ),
)
async def test_a_hosts_flow_goes_on(bot, last, customer, answers, flow, slots):
    await go_on(bot, last, customer, answers)
    assert (await bot.desk.conversation(customer)).store[flow] == slots


@pytest.mark.parametrize(
    ("customer", "handler", "expected"),
    [
        ("summary", handle_book, ["Wed 30 10:00 Massage José Núñez"]),
        ("cancel summary", handle_cancel, []),
        ("move summary", handle_reschedule, ["Sat 02 15:00 Haircut Max Holt"]),
    ],
)
async def test_a_handler_takes_the_yes_to_a_stored_summary(bot, customer, handler, expected):
    async with bot.turn(customer, "yes") as ctx:
        await handler(ctx)
    assert await bookings(bot, customer) == expected


async def test_the_person_asked_for_and_a_hosts_slot_reach_the_appointment(bot, last):
    assert (await go_on(bot, last, "name", ["Ann Lee", "yes"])).appointment.staff == "Omar"
    result = await go_on(bot, last, "own slot", [2, "yes"])
    assert result.appointment.details == {"oil": "Lavender"}


async def test_an_old_button_at_what_to_change_empties_its_slot(bot, last):
    labels = [label.lower() for label, _ in last["what to change"]["options"]]
    await go_on(bot, last, "what to change", [labels.index("time") + 1])
    slots = (await bot.desk.conversation("what to change")).slots_filled
    assert slots == {"service": "Haircut", "date": "2026-12-30", "name": "Kit Lane"}


async def test_misses_still_count(bot):
    assert "not following" in (await bot.handle("two misses", "qwfp")).reply.text


async def test_a_message_from_before_a_stored_summary_does_not_confirm_it(bot):
    await bot.handle("summary", "yes", sent_at=STORED_AT - timedelta(minutes=1))
    assert await bookings(bot, "summary") == []


async def test_a_stored_draft_expires(restored):
    async with open_bot(restored, STORED_AT + timedelta(hours=25)) as bot:
        await bot.handle("summary", "yes")
        assert await bookings(bot, "summary") == []
        assert (await bot.desk.conversation("summary")).slots_filled == {}


async def test_a_hand_off_lasts_until_it_is_released(bot, last):
    assert (await bot.handle("handed off", "hello?")).reply is None
    await bot.desk.release("handed off")
    await go_on(bot, last, "handed off", ["10am", "Ann Lee", "yes"])
    assert await bookings(bot, "handed off") == ["Wed 30 10:00 Haircut Ann Lee"]


async def test_a_card_stays_in_focus(bot):
    await bot.handle("card", "this card")
    store = (await bot.desk.conversation("card")).store
    assert store["focus"] == {"type": "card", "id": "gift-box"}


async def test_a_redelivery_gets_the_stored_reply(bot, last):
    for customer, sent in last.items():
        again = await bot.handle(customer, sent["said"][-1], message_id=str(len(sent["said"])))
        assert again.duplicate, customer
        assert again.reply.text == sent["text"]
        assert [[option.label, option.value] for option in again.reply.options] == sent["options"]
        assert again.handed_off == (customer == "handed off")
        assert (again.appointment is not None) == (customer == "booked")
        assert [message.text for message in await bot.desk.transcript(customer)] == sent["said"]


async def test_the_calendar_is_whole(bot):
    assert await bookings(bot, "booked") == ["Tue 29 09:30 Haircut Zoë Park"]
    assert not await bot.desk.claim_outgoing()
    assert len(await bot.desk.changes()) == 10
    with pytest.raises(Taken):
        await bot.desk.book(datetime(2026, 12, 29, 16), "Over the block", service="Haircut")
