"""Short ways to read a message, and to write what is expected of it."""

from datetime import datetime
from zoneinfo import ZoneInfo

from booking.reading import read

NOW = datetime(2026, 12, 28, 10, tzinfo=ZoneInfo("Europe/London"))  # A Monday.


def en(text, asked=None):
    return read(text, locale="en-GB", now=NOW, asked=asked)


def es(text, asked=None):
    return read(text, locale="es-MX", now=NOW, asked=asked)


def days(dates):
    return " ".join(f"{day:%m-%d}" for day in dates or ())


def clocks(times):
    return " ".join(f"{at:%H:%M}" for at in times or ())
