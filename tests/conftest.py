import os
import secrets
from urllib.parse import urlsplit

import pytest

from booking.testing import Chat
from tests import postgres
from tests.support import START, business, sql, unavailable


@pytest.fixture(scope="session")
def postgres_server():
    """The URL of a server on which the tests may create databases."""
    if given := os.environ.get("BOOKING_TEST_POSTGRES"):
        yield given
    elif postgres.find_programs():
        with postgres.Server() as server:
            yield server.url
    else:
        unavailable("No PostgreSQL: install it, or set BOOKING_TEST_POSTGRES to a server's URL.")


@pytest.fixture
async def postgres_url(postgres_server):
    name = f"booking_test_{secrets.token_hex(6)}"
    await sql(postgres_server, f"CREATE DATABASE {name}")
    yield urlsplit(postgres_server)._replace(path=f"/{name}").geturl()
    await sql(postgres_server, f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path}/booking.db"


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    """An empty database, of each kind in turn."""
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def chat(url):
    """Makes a conversation with a sample business (or any Business) on each database."""

    def make(which="barber", **options):
        shop = business(which) if isinstance(which, str) else which
        return Chat(shop, now=START, url=url, **options)

    return make
