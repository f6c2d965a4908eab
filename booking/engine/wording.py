"""A bot's messages, with their variables filled in."""

import re
from collections.abc import Callable, Mapping
from datetime import date, datetime
from typing import Protocol
from zoneinfo import ZoneInfo

from booking.locales import Language, templates
from booking.text import words


class Settings(Protocol):
    """Who a bot is, and how it speaks."""

    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def zone(self) -> ZoneInfo: ...
    @property
    def language(self) -> Language: ...
    @property
    def draft_hours(self) -> float: ...
    @property
    def handoff_hours(self) -> float: ...
    @property
    def templates(self) -> Mapping[str, str]: ...
    @property
    def variables(self) -> Mapping[str, object]: ...


class Wording:
    def __init__(
        self, settings: Settings, now: datetime, nearer: Callable[[str], object] = lambda _: None
    ) -> None:
        """`nearer` resolves a variable ahead of the bot's own, or returns None."""
        self.settings, self.language, self._nearer = settings, settings.language, nearer
        self.today = now.astimezone(settings.zone).date()
        self.used: dict[str, str] = {}
        self.instead: dict[str, str] = {}  # keys of messages that do not suit this bot

    def message(self, key: str, **values: object) -> str:
        self.used[key] = self.render(self.settings.templates[self.instead.get(key, key)], values)
        return self.used[key]

    def render(self, template: str, values: Mapping[str, object] = {}) -> str:
        return templates.render(template, lambda name: str(self._value(name, values)))

    def label(self, name: str, *, as_in: object = None) -> str:
        """The language's, or the name itself with any accents that the text `as_in` gives it."""
        if label := self.language.labels.get(name):
            return label
        spelt = re.findall(r"\w+", as_in) if isinstance(as_in, str) else []
        accented = {"".join(words(each)): each for each in spelt}
        return " ".join(accented.get(part, part) for part in name.split("_")).capitalize()

    def plain(self, value: object) -> str:
        """A slot's value as a summary shows it, unless its step has a `show`."""
        if isinstance(value, bool):
            return self.label("yes" if value else "no")
        if isinstance(value, dict):
            return ", ".join(f"{key} {self.plain(item)}" for key, item in value.items())
        return ", ".join(map(self.plain, value)) if isinstance(value, list) else str(value)

    def day(self, day: date, *, short: bool = False) -> str:
        return self.language.day(day, self.today, short=short)

    def built_in(self, name: str) -> str:
        """A variable that nobody has defined."""
        return {"today": self.day(self.today), "business": self.settings.name}.get(name, "")

    def _value(self, name: str, values: Mapping[str, object]) -> object:
        if (given := values.get(name)) is not None:
            return given
        for found in self._nearer(name), self.settings.variables.get(name):
            if found is not None:
                return found
        return self.built_in(name)
