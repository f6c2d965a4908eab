"""The channels' own few words. The bot's are in booking/locales/."""

import tomllib
from importlib.resources import files

from booking import Business
from booking.toolkit import words

_LANGUAGES: dict[str, dict[str, str]] = tomllib.loads(
    files(__package__).joinpath("wording.toml").read_text("utf-8")
)


def wording(business: Business) -> dict[str, str]:
    """In the business's language, or else in English."""
    return _LANGUAGES.get("".join(words(business.locale)[:1]), _LANGUAGES["en"])
