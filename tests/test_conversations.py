"""Every conversation in tests/conversations/ on both databases, and its batches/ on SQLite.

A case names its `business`, and may change it `with` a table. `has` and `turns` go to `Chat.play`.
A file that begins with `exact_slots = true` lists every slot wherever it lists any.
"""

import tomllib

import pytest

from booking.db.models import Base
from booking.testing import Chat
from tests.conftest import new_database
from tests.support import ROOT, START, business, sql

FOLDER = ROOT / "tests" / "conversations"


def cases(pattern):
    found = []
    for path in sorted(FOLDER.glob(pattern)):
        file = tomllib.loads(path.read_text("utf-8"))
        shared = {"exact_slots": file.get("exact_slots", False)}
        found += [pytest.param(shared | c, id=f"{path.stem}: {c['name']}") for c in file["case"]]
    return found


@pytest.fixture(scope="module")
def shared_database(postgres_server, postgres_template):
    with new_database(postgres_server, postgres_template) as url:
        yield url


@pytest.fixture
async def postgres_url(shared_database):
    """Emptied, since creating a database takes longer than most conversations."""
    steps = [f"DELETE FROM {table};" for table in Base.metadata.tables]
    steps.append("PERFORM setval(oid, 1, false) FROM pg_class WHERE relkind = 'S';")
    await sql(shared_database, f"DO $$ BEGIN {' '.join(steps)} END $$")
    return shared_database


async def play(case, url):
    shop = business(case["business"], **case.get("with", {}))
    talk = Chat(shop, now=START, url=url, exact_slots=case["exact_slots"])
    await talk.play(case["turns"], has=case.get("has", []))
    for result in talk.results:
        options = result.reply.options if result.reply else ()
        assert len(options) <= 10
        assert all(len(o.label) <= 20 and len(o.value.encode()) <= 64 for o in options)


@pytest.mark.parametrize("case", cases("*.toml"))
async def test_conversation(url, case):
    await play(case, url)


@pytest.mark.parametrize("case", cases("batches/*.toml"))
async def test_batch(sqlite_url, case):
    await play(case, sqlite_url)
