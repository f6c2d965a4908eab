"""The parent folder: a business in each subfolder, and an optional switchboard.toml."""

import re
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

import msgspec

from booking import BookingError, Business
from booking.toolkit import read_toml, words

ROUTES_SUFFIX = ":routes"
_LANGUAGES: dict[str, dict[str, str]] = tomllib.loads(
    files(__package__).joinpath("wording.toml").read_text("utf-8")
)
VARIABLE = re.compile(r"\{(\w*)\}")


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    """The keys of switchboard.toml."""

    id: str = "switchboard"
    name: str = ""
    locale: str = ""
    messages: dict[str, str] = {}


def load_settings(parent: Path) -> Settings:
    path = parent / "switchboard.toml"
    table = read_toml(path) if path.is_file() else {}
    try:
        return msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        raise BookingError(f"{path}: {error}.") from None


def load_businesses(parent: Path, front_id: str) -> dict[Path, Business]:
    """Reports every broken folder at once, so that they can be mended in one go."""
    try:
        folders = sorted(f for f in parent.iterdir() if f.is_dir() and f.name[0] not in "._")
    except OSError as error:
        raise BookingError(f"{parent}: cannot be read as a folder ({error.strerror}).") from None
    if not folders:
        raise BookingError(f"{parent}: no businesses. Give each a folder with a business.toml.")
    found, problems = {}, []
    owners = dict.fromkeys([front_id, front_id + ROUTES_SUFFIX], "the switchboard")
    for folder in folders:
        try:
            business = found[folder] = Business.load(folder / "business.toml")
        except BookingError as error:
            problems.append(str(error))
            continue
        if owner := owners.get(business.id):
            problems.append(
                f"{folder}: the id {business.id!r} is taken by {owner}. "
                "Give each business.toml an id of its own."
            )
        owners[business.id] = folder.name
    if problems:
        raise BookingError("\n".join(problems))
    return found


def front_business(settings: Settings, businesses: Sequence[Business]) -> Business:
    """The switchboard's own conversations are stored as those of one more business."""
    usual = Counter(each.locale for each in businesses).most_common(1)[0][0]
    locale = settings.locale or usual
    alike = next((each for each in businesses if each.locale == locale), None)
    try:
        return Business(
            id=settings.id,
            name=settings.name or ", ".join(each.name for each in businesses)[:200],
            locale=locale,
            language_file=alike.language_file if alike else None,
            timezone=(alike or businesses[0]).timezone,
            hours={"daily": "00:00-24:00"},  # required, though nothing is ever booked here
            draft_hours=max(max(each.draft_hours, each.handoff_hours) for each in businesses),
            messages={"EXPIRED": ""},  # each business says so for its own drafts
        )
    except BookingError as error:
        raise BookingError(f"switchboard.toml: {error}") from None


def wording(locale: str, own: Mapping[str, str]) -> dict[str, str]:
    """The switchboard's messages, with those of switchboard.toml in place of the built-in ones."""
    messages = dict(_LANGUAGES.get("".join(words(locale)[:1]), _LANGUAGES["en"]))
    for key, text in own.items():
        where = f"switchboard.toml: messages.{key}"
        if (built_in := messages.get(key.upper())) is None:
            raise BookingError(f"{where}: unknown. Use one of: {', '.join(messages)}.")
        if unknown := set(VARIABLE.findall(text)) - set(VARIABLE.findall(built_in)):
            raise BookingError(
                f"{where}: there is no {{{min(unknown)}}}. It replaces {built_in!r}."
            )
        messages[key.upper()] = text
    return messages
