"""Creating the tables, beside whatever else the database holds."""

import asyncio
import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import MetaData

from booking import BookingError
from booking.db.database import VERSION_TABLE
from booking.db.migrate import REVISIONS, prepare, script_location
from booking.db.models import Base
from tests.storage.helpers import TABLES, count, host_engine, table_names, up_to_the_summary
from tests.support import ROOT, bot_on, business, sql

pytestmark = pytest.mark.usefixtures("no_tables")
OURS = {*Base.metadata.tables, VERSION_TABLE}


async def book_on(url, **options):
    async with bot_on(url, **options) as bot:
        await up_to_the_summary(bot)
        return (await bot.handle("a", "yes")).appointment


def alembic(url, *arguments):
    program = os.path.join(os.path.dirname(sys.executable), "alembic")
    environment = os.environ | {"BOOKING_DB": url, "BOOKING_SCHEMA": ""}
    done = subprocess.run(
        [program, *arguments], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


async def differences(url, options_for):
    def compare(connection):
        options = options_for(connection) | {"compare_server_default": True}
        context = MigrationContext.configure(connection, opts=options)
        return compare_metadata(context, options["target_metadata"])

    async with host_engine(url) as engine, engine.connect() as connection:
        return await connection.run_sync(compare)


def test_the_listed_revisions_are_those_on_disk():
    on_disk = ScriptDirectory(script_location()).walk_revisions()
    assert [script.revision for script in on_disk] == list(reversed(REVISIONS))


@pytest.mark.filterwarnings("ignore:Skipped unsupported reflection of expression-based index")
async def test_the_migrations_match_the_models(url, bot):
    assert await differences(url, lambda connection: prepare(connection, None)) == []
    await sql(url, "ALTER TABLE conversations ADD COLUMN drift TEXT")
    [(change, *_)] = await differences(url, lambda connection: prepare(connection, None))
    assert change == "remove_column"


async def test_the_alembic_command_works_beside_a_hosts_history(url):
    await sql(url, "CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
    await sql(url, "INSERT INTO alembic_version VALUES ('hosts_own')")
    await sql(url, "CREATE TABLE invoices (number INTEGER)")
    alembic(url, "upgrade", "head")
    alembic(url, "check")
    assert await book_on(url, migrate=False)
    assert await table_names(url) == OURS | {"alembic_version", "invoices"}
    assert await sql(url, "SELECT * FROM alembic_version") == [("hosts_own",)]


async def test_the_copy_of_a_calendar_still_counts_after_the_upgrade(url):
    alembic(url, "upgrade", "0007")
    columns = "business, source, staff, start_s, end_s"
    rows = "('barber', 'calendars/j', 'Jess', 0, 60), ('barber', 'calendars/j', 'Jess', 90, 99)"
    await sql(url, f"INSERT INTO booking_busy_times ({columns}) VALUES {rows}")
    staff = [{"name": name, "calendars": ["own.ics"]} for name in ("Jess", "Sam")]
    async with bot_on(url, business(id="barber", staff=staff), datetime.now(UTC)) as bot:
        assert [(each.kind, each.text) for each in await bot.desk.tasks()] == [("calendar", "Sam")]


async def test_the_documented_filter_keeps_a_hosts_autogenerate_away(url, bot):
    page = (ROOT / "docs" / "guarantees.md").read_text("utf-8")
    (recipe,) = [block for block in page.split("```") if "def include_name" in block]
    exec(recipe.removeprefix("python").partition("context.configure")[0], names := {})
    await sql(url, "CREATE TABLE obsolete (number INTEGER)")
    options = {"target_metadata": MetaData(), "include_name": names["include_name"]}
    found = await differences(url, lambda _: options)
    assert [(change, table.name) for change, table in found] == [("remove_table", "obsolete")]


async def test_bots_of_one_process_create_their_tables_at_once(url, tmp_path):
    async def opened(each):
        async with bot_on(each):
            return await table_names(each)

    urls = [url, url, url, f"sqlite:///{tmp_path}/one.db", f"sqlite:///{tmp_path}/two.db"]
    assert await asyncio.gather(*map(opened, urls)) == [OURS] * len(urls)


async def test_migrating_can_be_left_to_the_command(url):
    with pytest.raises(BookingError, match="booking migrate"):
        await book_on(url, migrate=False)
    assert await table_names(url) == set()


async def test_a_foreign_table_is_refused_with_nothing_touched(url):
    for table in TABLES:
        await sql(url, f"CREATE TABLE {table} AS SELECT 7 AS theirs")
        with pytest.raises(BookingError, match=f"'{table}' that booking did not create"):
            await book_on(url)
        assert await table_names(url) == {table}
        assert await sql(url, f"SELECT * FROM {table}") == [(7,)]
        await sql(url, f"DROP TABLE {table}")
    if url.startswith("sqlite"):
        assert await sql(url, "PRAGMA journal_mode") == [("delete",)]


async def test_a_migration_that_fails_halfway_leaves_nothing(url):
    await sql(url, "CREATE TABLE theirs (number INTEGER)")
    await sql(url, "CREATE INDEX booking_long_appointments ON theirs (number)")
    with pytest.raises(BookingError, match="already exists"):
        await book_on(url)
    assert await table_names(url) == {"theirs"}


async def test_a_newer_database_is_refused_with_nothing_touched(url, bot):
    await sql(url, f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    for migrate in True, False:
        with pytest.raises(BookingError, match="newer than this code"):
            await book_on(url, migrate=migrate)
    assert await sql(url, f"SELECT * FROM {VERSION_TABLE}") == [("9999",)]
    assert await count(url, "conversations") == 0


async def test_a_schema_holds_everything(postgres_url):
    await sql(postgres_url, "CREATE TABLE appointments (theirs INTEGER)")
    for schema in "booking", "Other-Shop":
        assert (await book_on(postgres_url, schema=schema)).id == 1
        assert await table_names(postgres_url, schema) == OURS
    assert await table_names(postgres_url) == {"appointments"}


async def test_an_unusable_schema_is_refused(url):
    with pytest.raises(BookingError, match="schema needs"):
        await book_on(url, schema="booking" if url.startswith("sqlite") else 'a"b')
