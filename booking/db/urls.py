"""A database URL, as hosts hand them out, made into an engine. No error quotes its password."""

from pathlib import Path

from sqlalchemy import URL, exc, make_url
from sqlalchemy.ext.asyncio import AsyncEngine

from booking.db import sqlite
from booking.errors import BookingError

_FORMS = "Use sqlite:///booking.db or postgres://user:password@host/name."


def engine_for(source: str | URL) -> AsyncEngine:
    try:
        url = make_url(source)
    except (exc.ArgumentError, ValueError):
        raise BookingError(f"That is not a database URL. {_FORMS}") from None
    kind = url.drivername.partition("+")[0]
    if kind == "sqlite":
        return _sqlite_engine(url)
    if kind in ("postgres", "postgresql"):
        return _postgres_engine(url)
    raise BookingError(f"{kind!r} databases are not supported. {_FORMS}")


def schema_for(source: str | AsyncEngine, given: str | None) -> str | None:
    """The schema that was given, or that the URL names. An empty one means none."""
    in_url = None if isinstance(source, AsyncEngine) else make_url(source).query.get("schema")
    if given and in_url and given != in_url:
        raise BookingError(f"The URL names the schema {in_url!r}, not {given!r}. Name only one.")
    return given or str(in_url or "") or None


def _sqlite_engine(url: URL) -> AsyncEngine:
    forms = "sqlite:///relative.db or sqlite:////absolute/path.db"
    if url.host or url.username or url.password or url.port:
        raise BookingError(f"A SQLite URL has three or four slashes: {forms}.")
    if "uri" not in url.query and not Path(url.database or "").parent.is_dir():
        raise BookingError(f"{url.database}: no such folder. Create it, or write {forms}.")
    return sqlite.create_engine(url)


def _postgres_engine(url: URL) -> AsyncEngine:
    from booking.db import postgres  # importing asyncpg is slow, and SQLite's users need not

    # The rest of such a password would be looked up, and reported, as a host's name.
    if "@" in f"{url.host}{url.database}{list(url.query)}":
        raise BookingError("Write an @ in the database password as %40.")
    return postgres.create_engine(url)
