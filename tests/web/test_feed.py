"""The staff's calendar feed."""

import logging
from datetime import UTC, date, datetime, timedelta

import httpx
from icalendar import Calendar
from starlette.applications import Starlette
from starlette.routing import Mount

from booking.contrib.ical import to_ical
from booking.contrib.web import create_app
from tests.support import START, bot_on, business, sql
from tests.web.conftest import API_TOKEN, FEED_TOKEN
from tests.web.servers import client_of, serving


def titles(response):
    return [str(event["summary"]) for event in Calendar.from_ical(response.content).walk("VEVENT")]


async def test_it_holds_the_last_month_and_all_to_come_but_nothing_cancelled(url):
    starts = {
        "Long ago": datetime(2026, 10, 6, 9),
        "Last week": datetime(2026, 12, 22, 9),
        "Tomorrow": datetime(2026, 12, 29, 9),
        "Far ahead": datetime(2030, 1, 8, 9),
        "Cancelled": datetime(2026, 12, 30, 9),
    }
    async with bot_on(url) as bot, client_of(create_app(bot, feed_token="f")) as client:
        booked = [await bot.desk.book(start, name, force=True) for name, start in starts.items()]
        await bot.desk.cancel(booked[-1].id)
        response = await client.get("/calendar.ics?token=f")
    assert response.headers["Content-Type"] == "text/calendar; charset=utf-8"
    assert titles(response) == ["Last week", "Tomorrow", "Far ahead"]


async def test_only_its_own_secret_opens_it(host):
    for query in "", "?token=", "?token=é", f"?token={API_TOKEN}":
        assert (await host.get(f"/calendar.ics{query}")).status_code == 403


async def test_without_a_secret_it_is_closed(bot):
    async with client_of(create_app(bot)) as client:
        response = await client.get("/calendar.ics?token=")
    assert response.status_code == 403 and "BOOKING_FEED_TOKEN" in response.json()["error"]


async def test_the_secret_stays_out_of_a_hosts_access_log(app, caplog):
    caplog.set_level(logging.INFO, "uvicorn.access")
    async with (
        serving(Starlette(routes=[Mount("/book", app)])) as url,
        httpx.AsyncClient(trust_env=False) as client,
    ):
        assert (await client.get(f"{url}/book/calendar.ics?token={FEED_TOKEN}")).status_code == 200
    assert "/book/calendar.ics" in caplog.text and FEED_TOKEN not in caplog.text


async def test_an_unchanged_feed_is_not_sent_again(url):
    async with bot_on(url) as bot, client_of(create_app(bot, feed_token="f")) as client:

        async def poll(known):
            return await client.get("/calendar.ics?token=f", headers={"If-None-Match": known})

        await bot.desk.book(datetime(2026, 12, 29, 9), "Robin")
        tag = (await poll('"other"')).headers["ETag"]
        for known in tag, f"W/{tag}", f'"other", {tag}', "*":
            again = await poll(known)
            assert (again.status_code, again.content, again.headers["ETag"]) == (304, b"", tag)
        await sql(url, "UPDATE appointments SET name = 'Sam'")
        assert titles(await poll(tag)) == ["Sam"]


async def test_a_change_raises_the_sequence_and_the_stamp_and_keeps_the_uid(url):
    now = [START.replace(tzinfo=UTC)]
    async with bot_on(url, clock=lambda: now[0]) as bot:

        async def exported():
            now[0] += timedelta(minutes=1)
            found = await bot.desk.agenda(date(2026, 12, 29), cancelled=True)
            [event] = Calendar.from_ical(to_ical(bot.business, found)).walk("VEVENT")
            return event["uid"], event["sequence"], event["dtstamp"].dt.minute

        made = await bot.desk.book(datetime(2026, 12, 29, 9), "Robin")
        assert [await exported(), await exported()] == [("1@barber.booking", 0, 0)] * 2
        await bot.desk.move(made.id, datetime(2026, 12, 29, 11))
        assert await exported() == ("1@barber.booking", 1, 2)
        await bot.desk.cancel(made.id)
        assert await exported() == ("1@barber.booking", 2, 3)


def test_an_empty_calendar_still_has_a_component():
    [zone] = Calendar.from_ical(to_ical(business(), [])).subcomponents
    assert (zone.name, zone["tzid"]) == ("VTIMEZONE", "UTC")
    assert set(zone.subcomponents[0]) >= {"DTSTART", "TZOFFSETFROM", "TZOFFSETTO"}


async def test_a_long_feed_is_whole_and_in_order(url):
    starts = [datetime(2027, 1, 1, tzinfo=UTC) + timedelta(hours=5 * n) for n in range(250)]
    rows = [
        str(("barber", f"No. {n}", str(at), str(at + timedelta(hours=1 + n % 5))))
        for n, at in enumerate(starts)
    ]
    async with bot_on(url) as bot, client_of(create_app(bot, feed_token="f")) as client:
        columns = "business, name, starts_at, ends_at"
        await sql(url, f"INSERT INTO appointments ({columns}) VALUES {', '.join(reversed(rows))}")
        first, second = [await client.get("/calendar.ics?token=f") for _ in range(2)]
        assert first.content == to_ical(bot.business, await bot.desk.agenda(date.min, date.max))
    assert titles(first) == [f"No. {n}" for n in range(250)]
    assert second.content == first.content
