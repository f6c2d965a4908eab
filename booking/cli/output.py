"""Rows as a table, as JSON, or as CSV that is safe to open in a spreadsheet."""

import csv
import io
import json
import sys
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

from booking import Bot
from booking.contrib.bots import AnyBot

Row = dict[str, Any]
_STARTS_A_FORMULA = tuple("=+-@＝＋－＠")


def row(bot: AnyBot, record: object, columns: Iterable[str], **given: object) -> Row:
    """A column that is not `given` is the record's attribute. Times are the business's."""
    cells = {name: given[name] if name in given else getattr(record, name) for name in columns}
    return {
        name: cell.astimezone(bot.zone).replace(microsecond=0)
        if isinstance(cell, datetime)
        else cell
        for name, cell in cells.items()
    }


def whose(bots: Collection[Bot]) -> tuple[str, ...]:
    """The first column of a listing that covers several businesses."""
    return ("business",) if len(bots) > 1 else ()


def show(rows: list[Row], columns: Collection[str], form: str | None, if_empty: str) -> None:
    if form == "json":
        print(_json(rows))
    elif form == "csv":
        text = io.StringIO()
        cells = ([_inert(_cell(each[column])) for column in columns] for each in rows)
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
    used = [column for column in columns if any(_cell(each[column]) for each in rows)]
    lines = [used, *([_cell(each[column]) for column in used] for each in rows)]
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


def printable(text: str) -> str:
    """Customers' text must not carry control codes to a terminal."""
    return "".join(c if c == "\n" or c.isprintable() else " " for c in text)
