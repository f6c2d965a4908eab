"""One data file per language: the words that are read and the messages that are written."""

from dataclasses import dataclass
from datetime import date, time
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import msgspec

from booking.errors import BookingError
from booking.files import read_toml
from booking.locales import lexicon, templates
from booking.text import words

FOLDER = Path(__file__).parent
MONTH_FIRST_REGIONS = ("US", "PH")


class _Formats(msgspec.Struct, forbid_unknown_fields=True):
    weekdays: tuple[str, str, str, str, str, str, str]
    months: tuple[str, str, str, str, str, str, str, str, str, str, str, str]
    day: str
    short_day: str
    with_year: str
    day_and_time: str
    clock: int
    either: str
    span: str
    month_first: dict[str, str] = {}


class _File(msgspec.Struct, forbid_unknown_fields=True):
    formats: _Formats
    labels: dict[str, str]
    messages: dict[str, str]
    words: dict[str, Any]
    triggers: dict[str, list[str]] = {}
    hints: dict[str, list[str]] = {}
    phrases: dict[str, list[str]] = {}
    places: dict[str, list[str]] = {}


@dataclass(frozen=True, eq=False)
class Language:
    """A language's data as used in one region. Hashed by identity, so it can key a cache."""

    code: str
    region: str
    words: dict[str, Any]
    formats: _Formats
    labels: dict[str, str]
    messages: dict[str, str]
    parameters: dict[str, list[str]]  # the variables that each message is given
    triggers: dict[str, list[str]]  # by flow
    hints: dict[str, list[str]]  # triggers that count only when no flow is open
    places: dict[str, list[str]]  # phrases for choosing among several businesses
    padding: frozenset[str]  # words that may surround a command without making it anything else

    def day(self, day: date, today: date, *, short: bool = False) -> str:
        """A date in words. The year is left out only where it could not be another."""
        return _day_in_words(self, day, short, 0 <= (day - today).days < 300)

    def clock(self, at: time) -> str:
        return _clock(at.hour, at.minute, self.formats.clock)

    def day_and_time(self, day: date, at: time, today: date) -> str:
        return self.day(day, today) + self.formats.day_and_time + self.clock(at)

    def either(self, items: list[str]) -> str:
        """List them as "a, b or c", with semicolons where the items hold commas."""
        comma = "; " if any("," in item for item in items) else ", "
        return self.formats.either.join(filter(None, [comma.join(items[:-1]), *items[-1:]]))


@lru_cache(maxsize=1024)  # most customers are offered the same few days
def _day_in_words(language: Language, day: date, short: bool, is_near: bool) -> str:
    key = "short_day" if short else "day"
    pattern: str = getattr(language.formats, key)
    if language.region in MONTH_FIRST_REGIONS:
        pattern = language.formats.month_first.get(key, pattern)
    if not is_near:
        pattern += " {year}" if short else language.formats.with_year
    weekday = language.formats.weekdays[day.weekday()]
    month = language.formats.months[day.month - 1]
    if short:
        weekday, month = weekday[:3], month[:3]
    values = {"weekday": weekday, "month": month, "day": day.day, "year": day.year}
    return templates.render(pattern, lambda name: str(values[name]))


@cache
def _clock(hour: int, minute: int, dial: int) -> str:
    if dial == 24:
        return f"{hour:02}:{minute:02}"
    return f"{hour % 12 or 12}:{minute:02} {'am' if hour < 12 else 'pm'}"


def load_language(locale: str, path: Path | None = None) -> Language:
    """A built-in language, or a business's own file laid over it (or over English)."""
    return _language(locale, path) if path else _built_in(locale)


@cache
def _built_in(locale: str) -> Language:
    return _language(locale, None)


@cache
def _shipped(code: str) -> dict[str, Any]:
    return read_toml(FOLDER / f"{code}.toml")


def _language(locale: str, path: Path | None) -> Language:
    code, *rest = words(locale.partition(".")[0]) or [""]
    file = _file_for(locale, code, path)
    all_words = lexicon.with_phrases(file.words, file.phrases)
    return Language(
        code=code,
        region=rest[-1].upper() if rest else "",
        words=all_words,
        formats=file.formats,
        labels=file.labels,
        messages=file.messages,
        parameters={k: templates.fields(text) for k, text in _shipped("en")["messages"].items()},
        triggers=file.triggers,
        hints=file.hints,
        places=file.places,
        padding=frozenset(words(" ".join(map(str, all_words["padding"])))),
    )


def _file_for(locale: str, code: str, path: Path | None) -> _File:
    """A business's own file, laid key by key over the shipped one, and checked."""
    is_shipped = (FOLDER / f"{code}.toml").is_file()
    if not is_shipped and not path:
        raise BookingError(
            f'locale: no language for {locale!r}. Use "en-GB", "en-US", "es-MX" or the like, '
            "or name a data file of your own in language_file."
        )
    tables = dict(_shipped(code if is_shipped else "en"))
    if not is_shipped:
        tables["words"] = lexicon.borrowed_from(tables["words"])
    own, path = read_toml(path) if path else {}, path or FOLDER / f"{code}.toml"
    for name, table in own.items():
        tables[name] = tables.get(name, {}) | table if isinstance(table, dict) else table
    try:
        file = msgspec.convert(tables, _File)
    except msgspec.ValidationError as error:
        raise BookingError(f"{path}: {error}. Follow the layout of the built-in en.toml.") from None
    formats = file.formats
    for pattern in formats.day, formats.short_day, formats.with_year, *formats.month_first.values():
        if set(templates.fields(pattern)) - {"weekday", "day", "month", "year"}:
            raise BookingError(f"{path}: {pattern!r} may use only weekday, day, month and year.")
    return file
