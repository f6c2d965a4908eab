"""What one network address can book, whatever its cookies."""

import asyncio
from datetime import date

import pytest

from booking.contrib.web import create_app, rate_limit
from tests.channels.support import Clock
from tests.support import bot_on, business
from tests.web.conftest import say, two_businesses

HERE, ELSEWHERE = "203.0.113.7", "203.0.113.8"
TIMES = [
    f"{day} at {hour}:00"
    for day in ("Wednesday", "Thursday")
    for hour in (9, 10, 11, 14, 15, 16, 17)
]


@pytest.fixture(autouse=True)
def no_rate_limit(monkeypatch):
    monkeypatch.setattr(rate_limit, "MESSAGES_A_MINUTE", 1000)


async def books(visitor, when):
    view = await say(visitor, f"book {when}")
    if "a person can help" in view["exchanges"][-1]["reply"]["text"]:
        assert "Talk to a person" in [each["label"] for each in view["options"]]
        return False
    return bool((await say(visitor, "Robin Hale", "yes"))["appointments"])


async def test_new_cookies_do_not_get_round_the_days_cap(url, visit):
    async with bot_on(url, clock=(clock := Clock())) as bot:
        # A new app each time, as with several workers or a restart.
        booked = [await books(await visit(create_app(bot), address=HERE), t) for t in TIMES[:13]]
        assert booked == [True] * 12 + [False]
        assert await books(await visit(create_app(bot), address=ELSEWHERE), TIMES[12])
        clock.advance(days=1)
        assert await books(await visit(create_app(bot), address=HERE), TIMES[13])


async def test_summaries_that_wait_together_do_not_either(url, visit):
    async with bot_on(url, business(max_bookings_per_address=2)) as bot:
        app = create_app(bot)
        visitors = [await visit(app, address=f"2001:db8::{n}") for n in range(5)]
        for visitor, when in zip(visitors, TIMES, strict=False):
            await say(visitor, f"book {when}", "Robin Hale")
        await asyncio.gather(*(say(visitor, "yes") for visitor in visitors))
        assert len(await bot.desk.agenda(date(2026, 12, 30))) == 2


async def test_at_the_cap_a_booking_can_still_be_moved(sqlite_url, visit):
    async with bot_on(sqlite_url, business(max_bookings_per_address=1)) as bot:
        visitor = await visit(create_app(bot))
        assert await books(visitor, TIMES[0])
        [card] = (await say(visitor, "move it to Thursday at 11", "yes"))["appointments"]
    assert card["starts_at"].startswith("2026-12-31T11")


async def test_a_bar_outlasts_the_cookie_until_it_is_lifted(url, visit):
    async with bot_on(url) as bot:
        app = create_app(bot)
        assert await books(await visit(app, address=HERE), TIMES[0])
        await bot.desk.bar(barred := (await bot.desk.appointment(1)).customer_id)
        assert not await books(await visit(app, address=HERE), TIMES[1])
        assert await books(await visit(app, address=ELSEWHERE), TIMES[2])
        await bot.desk.unbar(barred)
        assert await books(await visit(app, address=HERE), TIMES[3])


async def test_the_desk_knows_who_else_booked_from_a_network(url, visit):
    async with bot_on(url) as bot:
        app = create_app(bot)
        for address, when in zip((HERE, HERE, ELSEWHERE), TIMES, strict=False):
            assert await books(await visit(app, address=address), when)
        ids = [(await bot.desk.appointment(number)).customer_id for number in (1, 2, 3)]
        assert await bot.desk.sharing_a_note(ids[0], "origin:") == [ids[1]]
        await bot.desk.forget(ids[1])
        assert await bot.desk.sharing_a_note(ids[0], "origin:") == []


async def test_a_bar_is_one_businesss(sqlite_url, tmp_path, visit):
    async with two_businesses(sqlite_url, tmp_path) as board:
        app, barber, salon = create_app(board), *board.bots.values()

        async def books_at(bot, when):
            await say(visitor := await visit(app), bot.business.name)
            return await books(visitor, when)

        assert await books_at(barber, TIMES[0])
        await barber.desk.bar((await barber.desk.appointment(1)).customer_id)
        assert not await books_at(barber, TIMES[1]) and await books_at(salon, TIMES[1])


async def test_a_visitor_barred_at_one_business_keeps_the_buttons_of_another(
    sqlite_url, tmp_path, visit
):
    async with two_businesses(sqlite_url, tmp_path) as board:
        visitor, barber, salon = await visit(create_app(board)), *board.bots.values()
        await say(visitor, barber.name)
        assert await books(visitor, TIMES[0])
        await barber.desk.bar((await barber.desk.appointment(1)).customer_id)
        assert (await say(visitor, "hello"))["options"] == []
        assert (await say(visitor, salon.name))["options"]


@pytest.mark.parametrize("cancel", [False, True])
async def test_a_barred_visitor_gets_no_button_that_leads_nowhere(app, bot, visit, cancel):
    visitor = await visit(app)
    assert await books(visitor, TIMES[0])
    await bot.desk.bar(barred := (await bot.desk.appointment(1)).customer_id, cancel=cancel)
    for shown in (await visitor.get("/page/conversation")).json(), await say(visitor, "hello"):
        assert shown["options"] == [] and not any(a["buttons"] for a in shown["appointments"])
    await bot.desk.unbar(barred)
    assert (await visitor.get("/page/conversation")).json()["options"]
