from contextlib import asynccontextmanager
from datetime import UTC, date, datetime, time

import pytest

from booking.contrib.web import create_app
from tests.support import bot_on, business
from tests.web.conftest import API_TOKEN, FEED_TOKEN
from tests.web.servers import client_of

PASSWORD = "correct horse battery"
FROM_THE_PAGE = {"X-Desk": "1"}
TODAY, TUESDAY = date(2026, 12, 28), date(2026, 12, 29)
STUDIO = {
    "name": "Flow Studio",
    "waiting_list": True,
    "step_minutes": 30,
    "hours": {"mon-fri": "09:00-13:00, 14:00-17:00"},
    "services": [
        {"name": "Physio"},
        {"name": "Yoga", "duration_minutes": 60, "capacity": 2, "starts": {"mon": "16:00"}},
    ],
    "staff": [{"name": "Hannah"}, {"name": "Omar", "services": ["Physio"]}],
}


def at(hour, minute=0, day=TODAY):
    return datetime.combine(day, time(hour, minute), UTC)


def physio(bot, start, name, staff="Hannah", **more):
    return bot.desk.book(start, name, service="Physio", staff=staff, notify=False, **more)


def app_of(bot):
    return create_app(bot, api_token=API_TOKEN, feed_token=FEED_TOKEN, desk_password=PASSWORD)


@asynccontextmanager
async def signed_in(app, **options):
    async with client_of(app, headers=FROM_THE_PAGE, **options) as client:
        (await client.post("/desk/sign-in", json={"password": PASSWORD})).raise_for_status()
        yield client


@pytest.fixture
async def bot(sqlite_url):
    async with bot_on(sqlite_url, business(**STUDIO)) as bot:
        yield bot


@pytest.fixture
def app(bot):
    return app_of(bot)


@pytest.fixture
async def desk(app):
    async with signed_in(app) as client:
        yield client
