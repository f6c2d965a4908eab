"""What most tests need: the sample businesses, a fixed clock and plain SQL."""

import json
import os
import sqlite3
import tomllib
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import asyncpg
import pytest

from booking import Bot, Business

ROOT = Path(__file__).parents[1]
BUSINESSES = ROOT / "tests" / "businesses"
START = datetime(2026, 12, 28, 10, 0)  # a Monday, in the business's local time
# For commands and servers, which run on the real clock: 7 to 13 days ahead, and never a weekend.
A_TUESDAY = date.today() + timedelta(7 + (1 - date.today().weekday()) % 7)
UNAVAILABLE = "A program is missing"


def business(file="barber", /, **changes):
    return Business(**tomllib.loads((BUSINESSES / f"{file}.toml").read_text("utf-8")) | changes)


def bot_on(url, which="barber", now=START, **options):
    """A bot whose clock stands still."""
    shop = business(which) if isinstance(which, str) else which
    moment = now.replace(tzinfo=shop.zone).astimezone(UTC)
    return Bot(url, shop, **{"clock": lambda: moment} | options)


async def tell(bot, customer, *texts):
    """Send each text in turn, and return the last result."""
    for text in texts:
        result = await bot.handle(customer, text)
    return result


async def sql(url, statement):
    """Run one statement through the bare driver, and return its rows as tuples."""
    if url.startswith("sqlite"):
        with closing(sqlite3.connect(url.removeprefix("sqlite:///"), timeout=10)) as db, db:
            return db.execute(statement).fetchall()
    connection = await asyncpg.connect(url)
    try:
        return [tuple(row) for row in await connection.fetch(statement)]
    finally:
        await connection.close()


async def stored_slots(url, customer="a"):
    rows = await sql(
        url, f"SELECT slots_filled FROM conversations WHERE customer_id = '{customer}'"
    )
    return json.loads(rows[0][0]) if rows else None


def unavailable(reason):
    """Skip for want of a program; in CI, where everything is installed, fail."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{UNAVAILABLE}: {reason}")
