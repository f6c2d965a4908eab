"""Stored text as Python values. What plain SQL has made unreadable counts as NULL."""

from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import JSON, Table

from booking.db.models import Instant
from booking.text import MAX_JSON_DEPTH

# A year short of Python's range at each end, so that a time can be shifted and put in any zone.
EARLIEST = datetime(2, 1, 1, tzinfo=UTC)
LATEST = datetime(9999, 1, 1, tzinfo=UTC)
_DEEPEST = MAX_JSON_DEPTH  # what is deeper could not be saved again


def json_columns(*tables: Table) -> set[str]:
    return {each.name for table in tables for each in table.c if isinstance(each.type, JSON)}


def time_columns(*tables: Table) -> set[str]:
    return {each.name for table in tables for each in table.c if isinstance(each.type, Instant)}


def read_json(stored: object) -> Any:
    text = _as_text(stored)
    try:
        value = msgspec.json.decode(text)
    except (ValueError, RecursionError, msgspec.DecodeError):
        return None
    if text.count("[") + text.count("{") > _DEEPEST and _depth(value) > _DEEPEST:
        return None
    return value


def read_time(stored: object) -> datetime | None:
    try:
        moment = datetime.fromisoformat(_as_text(stored))
    except ValueError:
        return None
    if not moment.tzinfo:
        moment = moment.replace(tzinfo=UTC)
    return moment.astimezone(UTC) if EARLIEST <= moment <= LATEST else None


def _as_text(stored: object) -> str:
    if isinstance(stored, bytes):
        return stored.decode(errors="replace")
    return stored if isinstance(stored, str) else ""


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        level = [inner for each in level for inner in _members(each)]
    return depth


def _members(container: Any) -> Any:
    return container.values() if isinstance(container, dict) else container
