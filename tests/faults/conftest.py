import secrets
import shutil

import pytest

from tests import postgres
from tests.faults import pgbouncer
from tests.faults.processes import OBEYING_PERMISSIONS
from tests.support import sql, unavailable


@pytest.fixture(scope="session")
def programs():
    """These tests stop their servers, so a URL from the environment will not do."""
    needed = ["pgrep", *OBEYING_PERMISSIONS[:1]]
    if not (
        postgres.find_programs() and pgbouncer.find_program() and all(map(shutil.which, needed))
    ):
        unavailable(f"Install PostgreSQL, PgBouncer, {' and '.join(needed)}.")


@pytest.fixture(scope="module")
def server(programs):
    with postgres.Server() as running:
        yield running


@pytest.fixture
async def own_url(server):
    name = f"outage_{secrets.token_hex(4)}"
    await sql(server.url, f"CREATE DATABASE {name}")
    return server.url.removesuffix("postgres") + name
