"""Opening checks the schema with one query. Alembic is imported only when there is work."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, inspect, text
from sqlalchemy.schema import CreateSchema

from booking.db.database import VERSION_TABLE, Database
from booking.db.link import MissingTable, Query
from booking.db.models import Base
from booking.errors import BookingError

# Oldest first. A test keeps this equal to alembic/versions.
REVISIONS = ("0001", "0002", "0003", "0004", "0005", "0006", "0007", "0008")
_VERSION = Query("SELECT version_num FROM {booking_alembic_version}")
_LOCK = text("SELECT pg_advisory_xact_lock(hashtextextended('booking migrations', 0))")
_IN_ALEMBIC = threading.Lock()  # bots may live on different threads and event loops
# Written by hand in the migration, since the two databases need different expressions.
_NOT_IN_MODELS = ("booking_appointments_by_start", "booking_long_appointments")


async def ensure_schema(database: Database, *, migrate: bool) -> None:
    try:
        version = next((row["version_num"] for row in await database.run(_VERSION)), None)
    except MissingTable:
        version = None
    if version != REVISIONS[-1]:
        _refuse_if_newer(version)
        if not migrate:
            raise BookingError("The database's tables are missing or old. Run `booking migrate`.")
        async with _alone_in_alembic():
            await database.run_sync(_upgrade)
    await database.set_up()


@asynccontextmanager
async def _alone_in_alembic() -> AsyncIterator[None]:
    """Alembic keeps the running migration in module globals, which two bots would mix up."""
    while not _IN_ALEMBIC.acquire(blocking=False):
        await asyncio.sleep(0.02)
    try:
        import_module("alembic.command")  # slow, so not while the database is locked
        yield
    finally:
        _IN_ALEMBIC.release()


def script_location() -> Path:
    in_wheel = Path(__file__).parent / "migrations"
    return in_wheel if in_wheel.is_dir() else Path(__file__).parents[2] / "alembic"


def _upgrade(connection: Connection, schema: str | None) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "schema": schema})
    config.set_main_option("script_location", str(script_location()).replace("%", "%%"))
    command.upgrade(config, "head")


def prepare(connection: Connection, schema: str | None) -> dict[str, Any]:
    """Lock out other migrators, refuse what is not ours, and return Alembic's options."""
    from alembic.migration import MigrationContext

    options = {"version_table": VERSION_TABLE, "version_table_schema": schema}
    if connection.dialect.name == "postgresql":  # on SQLite the transaction is the lock
        connection.execute(_LOCK)
    inspector = inspect(connection)
    if schema and not inspector.has_schema(schema):
        connection.execute(CreateSchema(schema))
    version = MigrationContext.configure(connection, opts=options).get_current_revision()
    _refuse_if_newer(version)
    for name in Base.metadata.tables if version is None else ():
        if inspector.has_table(name, schema):
            raise BookingError(
                f"The database already has a table {name!r} that booking did not create, so "
                "nothing was changed. Use another database, or on PostgreSQL another schema."
            )
    return options | {"target_metadata": Base.metadata, "include_name": _is_modelled}


def _is_modelled(name: str | None, kind: str, _parents: object) -> bool:
    """Keeps autogenerate away from a host's tables."""
    return name in Base.metadata.tables if kind == "table" else name not in _NOT_IN_MODELS


def _refuse_if_newer(version: str | None) -> None:
    if version is not None and version not in REVISIONS:
        raise BookingError(
            f"The database (revision {version}) is newer than this code, so nothing was "
            "changed. Upgrade the booking package."
        )
