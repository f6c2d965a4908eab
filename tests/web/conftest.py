import secrets
import shutil
from contextlib import AsyncExitStack
from datetime import UTC

import pytest

from booking.contrib.businesses import Switchboard
from booking.contrib.web import create_app
from tests.support import BUSINESSES, START, bot_on
from tests.web.browser import SIZES, chromium
from tests.web.servers import client_of

API_TOKEN, FEED_TOKEN = "api-secret", "feed-secret"
BEARER = {"Authorization": f"Bearer {API_TOKEN}"}
TO_A_BOOKING = ("book Tuesday at 4pm", "Robin Hale", "yes")


@pytest.fixture
async def bot(sqlite_url):
    async with bot_on(sqlite_url) as bot:
        yield bot


@pytest.fixture
def app(bot):
    return create_app(bot, api_token=API_TOKEN, feed_token=FEED_TOKEN)


@pytest.fixture
async def host(app):
    """A client with the API's token."""
    async with client_of(app, headers=BEARER) as client:
        yield client


@pytest.fixture
async def visit():
    """Opens an app's page as a new visitor."""
    async with AsyncExitStack() as clients:

        async def visit(app, **options):
            client = await clients.enter_async_context(client_of(app, **options))
            (await client.get("/")).raise_for_status()
            return client

        yield visit


@pytest.fixture
def flags():
    return []


@pytest.fixture(params=SIZES)
async def page(request, tmp_path, flags):
    async with chromium(SIZES[request.param], tmp_path / "profile", flags) as context:
        yield context.pages[0]


def two_businesses(url, tmp_path):
    for name in "barber", "salon":
        (folder := tmp_path / "businesses" / name).mkdir(parents=True)
        shutil.copy(BUSINESSES / f"{name}.toml", folder / "business.toml")
    return Switchboard(url, folder.parent, clock=lambda: START.replace(tzinfo=UTC))


def post(visitor, text, **more):
    message = {"text": text, "message_id": secrets.token_hex(8)} | more
    return visitor.post("/page/messages", json=message)


async def say(visitor, *texts):
    """The page's view after the last of these messages."""
    for text in texts:
        response = (await post(visitor, text)).raise_for_status()
    return response.json()
