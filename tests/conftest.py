import asyncio
import os
import secrets
import shutil
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

from booking.db.database import Database
from booking.db.migrate import ensure_schema
from booking.testing import Chat
from tests import postgres
from tests.support import START, UNAVAILABLE, business, sql, unavailable


def pytest_configure():
    # Many tests start a Python of their own, which would spend a second compiling the package.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_unconfigure(config):
    """The last line of a run that had to leave tests out."""
    if reporter := config.pluginmanager.get_plugin("terminalreporter"):
        skipped = reporter.stats.get("skipped", [])
        if count := sum(UNAVAILABLE in str(report.longrepr) for report in skipped):
            reporter.write_line(
                f"{count} tests were skipped for want of a program. On Debian, this installs them "
                "all: sudo apt-get install postgresql pgbouncer chromium sqlite3 openssl procps",
                yellow=True,
            )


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


def run_apart(coroutine):
    """Unlike asyncio.run, this leaves a test's own event loop in place."""
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(coroutine)


async def migrate(url):
    database = Database(url)
    try:
        await ensure_schema(database, migrate=True)
    finally:
        await database.close()


@contextmanager
def new_database(server, template="template0"):
    name = f"booking_test_{secrets.token_hex(6)}"
    run_apart(sql(server, f"CREATE DATABASE {name} TEMPLATE {template}"))
    try:
        yield urlsplit(server)._replace(path=f"/{name}").geturl()
    finally:
        run_apart(sql(server, f"DROP DATABASE {name} WITH (FORCE)"))


@pytest.fixture(scope="session")
def postgres_template(postgres_server):
    with new_database(postgres_server) as url:
        run_apart(migrate(url))
        yield urlsplit(url).path.lstrip("/")


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    file = tmp_path_factory.mktemp("template") / "booking.db"
    run_apart(migrate(f"sqlite:///{file}"))
    return file


@pytest.fixture
def no_tables():
    """A test that uses this gets databases that have never been migrated."""


@pytest.fixture
def postgres_url(request, postgres_server, postgres_template):
    template = "template0" if "no_tables" in request.fixturenames else postgres_template
    with new_database(postgres_server, template) as url:
        yield url


@pytest.fixture
def sqlite_url(request, tmp_path, sqlite_template):
    if "no_tables" not in request.fixturenames:
        shutil.copy(sqlite_template, tmp_path / "booking.db")
    return f"sqlite:///{tmp_path}/booking.db"


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    """A database with tables and no rows, of each kind in turn."""
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def chat(url):
    """Makes a conversation with a sample business (or any Business) on each database."""

    def make(which="barber", **options):
        shop = business(which) if isinstance(which, str) else which
        return Chat(shop, now=START, url=url, **options)

    return make
