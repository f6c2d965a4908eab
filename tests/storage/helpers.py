"""Small parts that the storage tests share."""

import asyncio
from contextlib import asynccontextmanager
from datetime import datetime

from sqlalchemy.ext.asyncio import create_async_engine

from tests.support import sql, tell

TABLES = (
    "conversations",
    "booking_messages",
    "appointments",
    "booking_changes",
    "booking_outbox",
    "booking_waiting",
)
SUMMARISED = {"date": "2027-01-05", "time": "10:00", "name": "Robin Hale"}


def at(hour, minute=0, day=5):
    """A local time in January 2027. The 5th is a Tuesday."""
    return datetime(2027, 1, day, hour, minute)


async def up_to_the_summary(bot, customer="a", time="10:00"):
    await tell(bot, customer, f"book 5 January at {time}", "Robin Hale")


async def count(url, rows):
    return (await sql(url, f"SELECT count(*) FROM {rows}"))[0][0]


async def everything(url):
    return {table: sorted(await sql(url, f"SELECT * FROM {table}"), key=repr) for table in TABLES}


async def table_names(url, schema="public"):
    listing = (
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        if url.startswith("sqlite")
        else f"SELECT tablename FROM pg_tables WHERE schemaname = '{schema}'"
    )
    return {name for (name,) in await sql(url, listing)}


async def eventually(condition):
    """Wait until an async condition holds. The limit is only there to end a broken test."""
    async with asyncio.timeout(30):
        while not await condition():
            await asyncio.sleep(0.01)


def with_options(url, options):
    return f"{url}{'&' if '?' in url else '?'}{options}"


def for_sqlalchemy(url):
    with_driver = url.replace("sqlite:", "sqlite+aiosqlite:", 1)
    return "postgresql+asyncpg://" + url.partition("://")[2] if with_driver == url else with_driver


@asynccontextmanager
async def host_engine(url, **options):
    engine = create_async_engine(for_sqlalchemy(url), **options)
    try:
        yield engine
    finally:
        await engine.dispose()
