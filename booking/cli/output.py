"""Rows as a table, as JSON, or as CSV that is safe to open in a spreadsheet."""

import csv
import io
import json
import sys
from collections.abc import Collection
from datetime import datetime
from typing import Any

from booking import Appointment, Bot, Business
from booking.cli.common import printable

Row = dict[str, Any]
APPOINTMENT = (
    *("id", "starts_at", "ends_at", "status", "name"),
    *("service", "staff", "customer_id", "details"),
    *("confirmed_at", "late_note"),
)
_STARTS_A_FORMULA = tuple("=+-@＝＋－＠")


def local(business: Business, moment: datetime | None) -> datetime | None:
    return moment and moment.astimezone(business.zone).replace(microsecond=0)


def whose(bot: Bot, among: Collection[Bot]) -> Row:
    """The first column of a listing that covers several businesses."""
    return {"business": bot.business.id} if len(among) > 1 else {}


def appointment_row(business: Business, appointment: Appointment) -> Row:
    row = {column: getattr(appointment, column) for column in APPOINTMENT}
    return row | {
        column: local(business, row[column]) for column in ("starts_at", "ends_at", "confirmed_at")
    }


def show(rows: list[Row], columns: Collection[str], form: str | None, if_empty: str) -> None:
    if form == "json":
        print(_json(rows))
    elif form == "csv":
        text = io.StringIO()
        cells = ([_inert(_cell(row[column])) for column in columns] for row in rows)
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows([list(columns), *cells])
        # Without the byte order mark, Excel reads "José" in the local code page.
        sys.stdout.buffer.write(text.getvalue().encode("utf-8-sig"))
    else:
        print(_table(rows, columns) if rows else if_empty)


def _json(rows: list[Row]) -> str:
    """Accents stay legible, and whatever could steer a terminal is escaped."""
    text = json.dumps(rows, ensure_ascii=False, indent=2, default=datetime.isoformat)
    return "".join(c if printable(c) == c else json.dumps(c).strip('"') for c in text)


def _table(rows: list[Row], columns: Collection[str]) -> str:
    used = [column for column in columns if any(_cell(row[column]) for row in rows)]
    lines = [used, *([_cell(row[column]) for column in used] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False) if value else None
    return "" if value is None else printable(str(value)).replace("\n", " ")


def _inert(cell: str) -> str:
    return f"'{cell}" if cell.lstrip().startswith(_STARTS_A_FORMULA) else cell
