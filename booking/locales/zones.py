"""Time zones as owners name them."""

import re
from collections.abc import Iterator
from datetime import datetime
from difflib import get_close_matches
from zoneinfo import ZoneInfo, available_timezones

from booking.errors import BookingError
from booking.phones import countries
from booking.text import words

# Suggested, never assumed: most abbreviations belong to several places.
_OTHER_NAMES = {
    "Europe/London": "gmt|bst|uk|greenwich( mean)?|british|england|united kingdom|londres",
    "Europe/Madrid": "cest|central european|spain|espana|barcelona|valencia|sevilla|peninsula",
    "Atlantic/Canary": "canarias|canary islands",
    "America/New_York": "e[sd]?t|eastern|nyc|nueva york|boston|miami|washington|atlanta",
    "America/Chicago": "c[sd]?t|central|texas|houston|dallas",
    "America/Denver": "m[sd]?t|mountain",
    "America/Phoenix": "mst|arizona",
    "America/Los_Angeles": "p[sd]?t|pacific|la|california|san francisco|seattle",
    "America/Mexico_City": "cdmx|df|cst|central|(ciudad de )?mexico( df)?|guadalajara|centro",
    "America/Argentina/Buenos_Aires": "art|argentina|caba",
    "America/Bogota": "cot|colombia|medellin",
    "America/Lima": "pet|peru",
    "America/Santiago": "clt|chile",
    "Asia/Kolkata": "ist|india|delhi|mumbai",
    "Australia/Sydney": "ae[sd]?t",
}
_KEEPS_ONE_OFFSET = re.compile(r"(Etc/)?(GMT([+-]?\d+)?|Greenwich)|EST|MST")
# People say these all year round, though the zones of these names never leave winter time.
_WINTER_NAMES = {"GMT": "Europe/London", "Greenwich": "Europe/London", "EST": "America/New_York"}


def zone_named(name: str, region: str = "") -> ZoneInfo:
    """`region` is the locale's. In one that has no summer time, "GMT" means just that."""
    zone = zone_as_typed(name)
    if zone.key not in _WINTER_NAMES:
        return zone
    local = [ZoneInfo(each) for each, country in countries().items() if country == region]
    july = datetime(2026, 7, 1)
    if local and all(each.utcoffset(july) == zone.utcoffset(july) for each in local):
        return zone
    return ZoneInfo(_WINTER_NAMES[zone.key])


def locale_in(zone: ZoneInfo, locale: str) -> str:
    """English with no region is American in the United States, where 1/6 is in January."""
    return "en-US" if words(locale) == ["en"] and _is_in_the_us(zone) else locale


def zone_as_typed(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        zones = sorted(available_timezones())
    for zone in zones:
        if zone.lower() == re.sub(r"\s*[/\\]\s*", "/", name.lower()).replace(" ", "_"):
            return ZoneInfo(zone)
    cities = {_place(zone): zone for zone in countries()}
    if _place(name) in cities:
        return ZoneInfo(cities[_place(name)])
    close = [cities[city] for city in get_close_matches(_place(name), cities, 1, 0.75)]
    raise BookingError(f"timezone: unknown zone {name!r}. {_advice(_meant_by(name) or close)}")


def doubts_about_zone(name: str, zone: ZoneInfo, locale: str) -> Iterator[str]:
    if words(name) != words(zone.key):
        yield f"timezone: {name!r} is read as {zone.key!r}. Write that, or the zone that you mean."
    if _KEEPS_ONE_OFFSET.fullmatch(zone.key):
        sign = ", and its sign is the reverse of UTC's" if re.search("[1-9]", zone.key) else ""
        yield f"timezone: {name!r} has no summer time{sign}. {_advice(_meant_by(name))}"
    if _is_in_the_us(zone) and len(words(locale)) == 1:
        order = "June 1" if locale_in(zone, locale) != locale else "6 January"
        yield f'locale: it names no region, and 6/1 is read as {order}. Add one, as in "en-US".'


def _is_in_the_us(zone: ZoneInfo) -> bool:
    return zone.key.startswith("US/") or countries().get(zone.key) == "US"


def _place(name: str) -> str:
    return " ".join(words(name.rpartition("/")[2]))


def _meant_by(name: str) -> list[str]:
    place = re.sub(r"( standard| daylight| summer)? time.*|^hora del? ", "", _place(name))
    return [zone for zone, names in _OTHER_NAMES.items() if re.fullmatch(names, place)]


def _advice(zones: list[str]) -> str:
    examples = " or ".join(map(repr, zones or ["Europe/Madrid", "America/Mexico_City"]))
    return f"Use the IANA name of a city that keeps your time, such as {examples}."
