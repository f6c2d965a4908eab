"""The switchboard's own messages."""

import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files

from booking import BookingError
from booking.toolkit import words

_LANGUAGES: dict[str, dict[str, str]] = tomllib.loads(
    files(__package__).joinpath("wording.toml").read_text("utf-8")
)
_VARIABLE = re.compile(r"\{(\w*)\}")


class Wording:
    def __init__(self, locale: str, own: Mapping[str, str]) -> None:
        self._messages = dict(_LANGUAGES.get("".join(words(locale)[:1]), _LANGUAGES["en"]))
        for key, text in own.items():
            where = f"switchboard.toml: messages.{key}"
            if (built_in := self._messages.get(key.upper())) is None:
                raise BookingError(f"{where}: unknown. Use one of: {', '.join(self._messages)}.")
            if unknown := set(_VARIABLE.findall(text)) - set(_VARIABLE.findall(built_in)):
                name = min(unknown)
                raise BookingError(f"{where}: there is no {{{name}}}. It replaces {built_in!r}.")
            self._messages[key.upper()] = text

    def message(self, key: str, **values: str) -> str:
        return _VARIABLE.sub(lambda found: values[found[1]], self._messages[key])
