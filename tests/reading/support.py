"""Short ways to read a message, and to write what is expected of it."""

from datetime import datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

from booking.locales import load_language
from booking.reading import read
from booking.reading.answers import agreement
from booking.reading.clauses import read_clauses
from booking.reading.result import together

NOW = datetime(2026, 12, 28, 10, tzinfo=ZoneInfo("Europe/London"))  # A Monday.


def whole(text, *, locale, now=NOW, asked=None):
    """What `read` returns, and what the message's clauses hold between them."""
    language = load_language(locale) if isinstance(locale, str) else locale
    public = read(text, locale=language, now=now, asked=asked)
    clauses = read_clauses(text, language, now, asked).clauses
    when = together([clause.when for clause in clauses])
    return SimpleNamespace(
        dates=public.dates,
        times=public.times,
        confirm=public.confirm,
        agrees=bool(agreement(clauses)),
        conflict=when.conflict,
        rejected_dates=tuple(day.on for day in when.not_days),
        rejected_times=when.not_times,
        period=when.period,
        window=when.window,
        wish=when.wish,
        position=next((c.position for c in clauses if c.position is not None), None),
        name=next((clause.name for clause in clauses if clause.name), None),
        question=any(clause.asks for clause in clauses),
    )


def en(text, asked=None):
    return whole(text, locale="en-GB", asked=asked)


def es(text, asked=None):
    return whole(text, locale="es-MX", asked=asked)


def days(dates):
    return " ".join(f"{day:%m-%d}" for day in dates or ())


def clocks(times):
    return " ".join(f"{at:%H:%M}" for at in times or ())
