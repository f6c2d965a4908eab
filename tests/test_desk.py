"""The front desk, one call at a time. Its races are under tests/storage/."""

from datetime import UTC, date, datetime, time, timedelta

import pytest

from booking import BookingError, Taken
from tests.support import START, bot_on, business, sql, stored_slots, tell

TUESDAY = date(2026, 12, 29)


def at(hour, minute=0, day=TUESDAY):
    return datetime.combine(day, time(hour, minute))


def with_staff(*staff):
    return business(staff=list(staff))


async def test_a_phone_booking_takes_its_time_and_is_reachable_by_chat(url):
    async with bot_on(url) as bot:
        made = await bot.desk.book(at(10, 5), "Robin", customer_id="a")
        assert [each.id for each in await bot.desk.agenda(TUESDAY)] == [made.id]
        assert (await bot.desk.free_times(TUESDAY))[2:4] == [time(9, 30), time(10, 45)]
        with pytest.raises(Taken):
            await bot.desk.book(at(10, 30), "Sam")
        assert (await tell(bot, "a", "cancel my appointment", "yes")).appointment.id == made.id
        assert await bot.desk.agenda(TUESDAY) == []
        assert len(await bot.desk.agenda(TUESDAY, cancelled=True)) == 1


async def test_closed_hours_and_the_past_need_force(url):
    async with bot_on(url) as bot:
        for start in at(17, 45), at(10, day=date(2026, 12, 22)):
            with pytest.raises(BookingError, match="force"):
                await bot.desk.book(start, "Robin")
            made = await bot.desk.book(start, "Robin", force=True)
            assert made.starts_at == start.replace(tzinfo=UTC)
        with pytest.raises(BookingError, match="clocks change"):
            await bot.desk.book(datetime(2027, 3, 28, 1, 30), "Robin", force=True)


async def test_a_long_block_covers_everyone_until_it_is_lifted(url):
    wednesday = date(2027, 1, 13)
    async with bot_on(url, "clinic") as bot:
        block = await bot.desk.block(at(0), at(0, day=date(2027, 2, 1)), reason="Obras")
        assert await bot.desk.free_times(wednesday) == []
        assert [each.name for each in await bot.desk.agenda(wednesday)] == ["Obras"]
        assert "1 de febrero" in (await bot.handle("a", "agendar limpieza mañana")).reply.text
        await bot.desk.cancel(block.id)
        await bot.desk.book(at(10), "Ana", service="limpieza", staff="soto")
        with pytest.raises(Taken):
            await bot.desk.block(at(9), at(11))
        assert (await bot.desk.block(at(9), at(11), staff="Vega")).staff == "Dra. Vega"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "which service: Limpieza, Endodoncia"),
        ({"service": "Corte"}, "'Corte' does not name one service"),
        ({"service": "Endodoncia", "staff": "Soto"}, "Soto does not do Endodoncia"),
    ],
)
async def test_unknown_services_and_staff_are_named(sqlite_url, arguments, message):
    async with bot_on(sqlite_url, "clinic") as bot:
        with pytest.raises(BookingError, match=message):
            await bot.desk.book(at(10), "Ana", **arguments)


@pytest.mark.parametrize(
    ("before", "after", "is_resold"),
    [
        ([], [{"name": "Al"}, {"name": "Bo"}], False),
        ([{"name": "Al"}], [], False),
        ([{"name": "Al"}], [{"name": "Alan", "aliases": ["Al"]}], False),
        ([{"name": "Al"}], [{"name": "Al", "id": "1"}], False),
        ([{"name": "Al", "id": "1"}], [{"name": "Alan", "id": "1"}], False),
        ([{"name": "Al", "id": "1"}], [{"name": "Alan", "id": "1"}, {"name": "Bo"}], True),
    ],
)
async def test_a_changed_staff_list_sells_a_time_again_only_for_a_new_chair(
    url, before, after, is_resold
):
    async with bot_on(url, with_staff(*before)) as bot:
        await bot.desk.book(at(10), "Robin")
    async with bot_on(url, with_staff(*after)) as bot:
        assert len(await bot.desk.agenda(TUESDAY)) == 1
        assert (time(10) in await bot.desk.free_times(TUESDAY)) == is_resold


async def test_a_booking_with_someone_who_left_is_noticed_and_can_be_reassigned(url, caplog):
    async with bot_on(url, with_staff({"name": "Al"}, {"name": "Bo"}, {"name": "Cy"})) as bot:
        made = await bot.desk.book(at(10), "Robin", staff="Al")
    async with bot_on(url, with_staff({"name": "Bo"}, {"name": "Cy"})) as bot:
        assert time(10) not in await bot.desk.free_times(TUESDAY)
        assert f"Appointment {made.id} is with someone who is not in" in caplog.text
        await bot.desk.move(made.id, at(10), staff="Bo")
        assert time(10) in await bot.desk.free_times(TUESDAY)


async def test_a_booking_outside_shortened_hours_is_kept_and_can_be_moved(url):
    async with bot_on(url) as bot:
        await tell(bot, "a", "book tomorrow at 5pm", "Robin", "yes")
    async with bot_on(url, business(hours={"tue": "9-12"}, duration_minutes=60)) as bot:
        assert "5:00 pm" in (await bot.handle("a", "my appointments")).reply.text
        moved = (await tell(bot, "a", "move my appointment to 11:30", "yes")).appointment
    assert (moved.starts_at.time(), moved.ends_at.time()) == (time(11, 30), time(12))


async def test_a_yes_does_not_cancel_what_the_desk_has_moved_since(url):
    async with bot_on(url) as bot:
        made = await bot.desk.book(at(10), "Robin", customer_id="a")
        await bot.handle("a", "cancel my appointment")
        await bot.desk.move(made.id, at(15))
        asked_again = await bot.handle("a", "yes")
        assert asked_again.appointment is None
        assert "3:00 pm" in asked_again.reply.text
        assert (await bot.handle("a", "yes")).appointment.status == "cancelled"


async def test_changes_come_in_order_from_any_cursor(url):
    async with bot_on(url) as bot:
        made = (await tell(bot, "a", "book tomorrow at 5pm", "Robin", "yes")).appointment
        await bot.desk.move(made.id, at(15))
        await bot.desk.block(at(9), at(10))
        await bot.desk.cancel(made.id)
        first = await bot.desk.changes(limit=1)
        rest = await bot.desk.changes(first[-1].cursor)
        assert [each.kind for each in first + rest] == ["booked", "moved", "blocked", "cancelled"]
        assert await bot.desk.changes(rest[-1].cursor) == []


async def test_open_conversations_show_their_step(url):
    async with bot_on(url) as bot:
        await tell(bot, "a", "book tomorrow")
        await tell(bot, "b", "book tomorrow at 4pm", "Sam")
        await tell(bot, "c", "hello")
        steps = {c.customer_id: bot.desk.step_of(c) for c in await bot.desk.conversations()}
    assert steps == {"a": "time", "b": "confirm"}


async def test_forget_leaves_no_trace_of_one_person(url):
    async with bot_on(url) as bot:
        await tell(bot, "+4477", "book tomorrow at 4pm", "Zebedee", "yes", "book Friday")
        await tell(bot, "b", "book tomorrow at 5pm", "Sam", "yes")
        assert [await bot.desk.forget("+4477") for _ in range(2)] == [True, False]
        assert [each.name for each in await bot.desk.agenda(TUESDAY)] == ["Sam"]
        assert (await bot.desk.changes())[-1].kind == "cancelled"
    tables = "conversations", "appointments", "booking_messages", "booking_changes"
    everything = str([await sql(url, f"SELECT * FROM {table}") for table in tables])
    assert "Sam" in everything
    assert "Zebedee" not in everything
    assert "+4477" not in everything


async def test_prune_removes_text_early_but_ids_only_after_thirty_days(url):
    async with bot_on(url) as bot:
        await bot.handle("a", "book 2 March", message_id="1")
    async with bot_on(url, now=START + timedelta(29)) as bot:
        await bot.handle("b", "book 2 March")
        assert await bot.desk.prune(7) == {"messages": 1, "drafts": 1}
        assert (await stored_slots(url), await bot.desk.transcript("a")) == ({}, [])
        assert (await bot.handle("a", "book 2 March", message_id="1")).duplicate
        assert await stored_slots(url, "b") == {"date": "2027-03-02"}
    async with bot_on(url, now=START + timedelta(31)) as bot:
        await bot.desk.prune(7)
        assert "been a while" in (await bot.handle("a", "yes")).reply.text
    assert await sql(url, "SELECT 1 FROM booking_messages WHERE message_id = '1'") == []
