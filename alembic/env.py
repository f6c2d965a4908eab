"""Runs on the connection that `Bot` hands over, or for the `alembic` command on its own.

The command takes `-x db=URL` and `-x schema=NAME`, or BOOKING_DB and BOOKING_SCHEMA.
"""

import asyncio
import os

from alembic import context
from alembic.util import CommandError
from sqlalchemy import Connection

from booking.db.database import Database
from booking.db.migrate import prepare
from booking.errors import BookingError


def run_on(connection: Connection, schema: str | None) -> None:
    context.configure(connection, **prepare(connection, schema))
    context.run_migrations()


async def run_alone() -> None:
    given = context.get_x_argument(as_dictionary=True)
    url = given.get("db") or os.environ.get("BOOKING_DB") or "sqlite:///booking.db"
    database = Database(url, given.get("schema") or os.environ.get("BOOKING_SCHEMA"))
    try:
        await database.run_sync(run_on)
    finally:
        await database.close()


if "connection" in context.config.attributes:
    run_on(context.config.attributes["connection"], context.config.attributes["schema"])
elif context.is_offline_mode():
    raise CommandError("These migrations inspect the database first, so --sql is not supported.")
else:
    try:
        asyncio.run(run_alone())
    except BookingError as error:
        raise CommandError(str(error)) from None
