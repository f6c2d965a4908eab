"""The staff's calendar feed."""

import logging
from datetime import datetime

import httpx
from icalendar import Calendar
from starlette.applications import Starlette
from starlette.routing import Mount

from booking.contrib.web import create_app
from tests.support import bot_on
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
