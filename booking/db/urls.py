"""Database URLs, as hosts hand them out. No error quotes a password."""

import os
import re
import ssl
from pathlib import Path

from sqlalchemy import URL, exc, make_url

from booking.errors import BookingError

_FORMS = "Use sqlite:///booking.db or postgres://user:password@host/name."
_OUR_OPTIONS = ("schema", "pool_size", "connection_limit", "pool_recycle")
# Hosts put these in their URLs for other clients; the server would refuse them as settings.
_FOR_OTHER_CLIENTS = (
    *("pgbouncer", "supa", "prepared_statement_cache_size", "statement_cache_size"),
    *("connect_timeout", "pool_timeout", "socket_timeout", "max_overflow", "pool_pre_ping"),
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"),
)
# libpq's security settings that asyncpg lacks, with their values that demand nothing.
_NOT_HONOURED = {
    "channel_binding": ("prefer", "disable"),
    "gssencmode": ("prefer", "disable"),
    "sslcertmode": ("allow",),
    "requiressl": ("0",),
    "require_auth": (),
    "requirepeer": (),
    "sslcrldir": (),
}
# asyncpg does not apply these to a TLS context that it is given.
_NOT_WITH_SYSTEM_TRUST = (
    *("sslcert", "sslcrl", "ssl_min_protocol_version", "ssl_max_protocol_version"),
)


def checked(source: str | URL) -> URL:
    try:
        url = make_url(source)
    except (exc.ArgumentError, ValueError):
        raise BookingError(f"That is not a database URL. {_FORMS}") from None
    kind = url.get_backend_name()
    if kind == "sqlite":
        forms = "sqlite:///relative.db or sqlite:////absolute/path.db"
        if url.host or url.username or url.password or url.port:
            raise BookingError(f"A SQLite URL has three or four slashes: {forms}.")
        if "uri" not in url.query and not Path(url.database or "").parent.is_dir():
            raise BookingError(f"{url.database}: no such folder. Create it, or write {forms}.")
    elif kind not in ("postgres", "postgresql"):
        raise BookingError(f"{kind!r} databases are not supported. {_FORMS}")
    elif "@" in f"{url.host}{url.database}{list(url.query)}":
        # The rest of such a password would be looked up, and reported, as a host's name.
        raise BookingError("Write an @ in the database password as %40.")
    return url


def schema_of(url: URL, given: str | None) -> str | None:
    """The schema that was given, or that the URL names. An empty one means none."""
    in_url = url.query.get("schema")
    if given and in_url and given != in_url:
        raise BookingError(f"The URL names the schema {in_url!r}, not {given!r}. Name only one.")
    return given or str(in_url or "") or None


def number(url: URL, option: str) -> int | None:
    if option not in url.query:
        return None
    if not re.fullmatch("[1-9][0-9]{0,8}", given := str(url.query[option])):
        raise BookingError(f"{option} in the database URL must be a whole number, 1 or more.")
    return int(given)


def for_asyncpg(url: URL) -> tuple[str, ssl.SSLContext | None]:
    """Its DSN and TLS context. A security setting is either in them, or refused."""
    for option, harmless in _NOT_HONOURED.items():
        if (given := _setting(url, option)) and given not in harmless:
            raise BookingError(
                f"The PostgreSQL driver cannot honour {option}={given} (in the URL or "
                f"{_variable(option)}). Remove it. To be sure of the server, use "
                "sslmode=verify-full&sslrootcert=system, or your provider's certificate file."
            )
    if given := _setting(url, "ssl"):  # the spelling of SQLAlchemy, JDBC and node-postgres
        mode = {"true": "require", "false": "disable"}.get(given.lower(), given)
        stated = str(url.query.get("sslmode", mode))
        if stated != mode and not (mode == "require" and stated.startswith("verify")):
            raise BookingError(f"The URL has both ssl={given} and sslmode={stated}. Keep one.")
        url = url.update_query_dict({"sslmode": stated})
    url = url.difference_update_query(("ssl", *_OUR_OPTIONS, *_FOR_OTHER_CLIENTS, *_NOT_HONOURED))
    dsn = url.set(drivername="postgresql").render_as_string(hide_password=False)
    if _setting(url, "sslrootcert") != "system":  # which asyncpg would take for a file
        return dsn, None
    for option in _NOT_WITH_SYSTEM_TRUST:
        if _setting(url, option):
            raise BookingError(f"With {option}, give sslrootcert as a file's path, not as system.")
    return dsn, ssl.create_default_context()


def _setting(url: URL, option: str) -> str:
    """As libpq finds it: the last in the URL, or else the environment's."""
    return url.normalized_query.get(option, [os.environ.get(_variable(option), "")])[-1]


def _variable(option: str) -> str:
    return "PG" + option.replace("_", "").upper()
