"""The switchboard's messages, in one language, and the phrases that it listens for, in all."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

from booking import BookingError
from booking.reading.phrases import Phrases
from booking.text import words

_LANGUAGES: dict[str, Any] = tomllib.loads(
    files(__package__).joinpath("wording.toml").read_text("utf-8")
)
_VARIABLE = re.compile(r"\{(\w*)\}")


def _in_any_language(name: str) -> list[str]:
    return [phrase for language in _LANGUAGES.values() for phrase in language["phrases"][name]]


PHRASES = {name: Phrases(_in_any_language(name)) for name in _LANGUAGES["en"]["phrases"]}
FILLER = frozenset(words(" ".join(_in_any_language("filler"))))


class Wording:
    def __init__(self, locale: str, own: Mapping[str, str]) -> None:
        self._messages: dict[str, str] = dict(_language(locale)["messages"])
        for key, text in own.items():
            where = f"switchboard.toml: messages.{key}"
            if (built_in := self._messages.get(key.upper())) is None:
                raise BookingError(f"{where}: unknown. Use one of: {', '.join(self._messages)}.")
            for name in set(_VARIABLE.findall(text)) - set(_VARIABLE.findall(built_in)):
                raise BookingError(f"{where}: there is no {{{name}}}. It replaces {built_in!r}.")
            self._messages[key.upper()] = text

    def message(self, key: str, **values: str) -> str:
        return _VARIABLE.sub(lambda found: values[found[1]], self._messages[key])


def request(locale: str, name: str) -> str:
    return str(_language(locale)["requests"][name])


def position_in(said: Sequence[str]) -> int | None:
    """The index that "2" or "the second one" stands for, if that is the whole message."""
    match [word for word in said if word not in FILLER]:
        case [word] if word.isdecimal() and len(word) < 4:
            return int(word) - 1
        case [word]:
            for language in _LANGUAGES.values():
                for index, names in enumerate(language["phrases"]["positions"]):
                    if word in words(names):
                        return index
    return None


def _language(locale: str) -> Any:
    return _LANGUAGES.get("".join(words(locale)[:1]), _LANGUAGES["en"])
