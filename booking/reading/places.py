"""The time zone that a customer names: "9am EST", "Madrid time", "my time, I'm in Lima"."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from booking.reading.message import Message
from booking.reading.result import Zone
from booking.text import words

_TIMES = {"meridiem", "oclock", "digits", "named_hour"}
_ENDINGS = (
    *("pause", "polite", "and", "or", "yes", "ok", "is"),
    *("on", "weekday", "relative_day", "name_for"),
)
_LEADS = {"within", "is", "demonstrative", "comma", "number"}
_LEADS |= {"part_of_day", "weekday", "relative_day"}
_FURTHEST = 200  # tokens into the message
_MOST_WORDS = 3
_MOST_HOURS = 14


def zone_in(message: Message) -> tuple[Zone | None, list[range]]:
    """The zone, and the tokens that name it."""
    is_asked = message.asked == "timezone"
    own = _phrase(message, "my_time")
    if found := list(_zones_named(message, is_expected=is_asked or bool(own))):
        # "I'm in Toronto, 4pm UK time": the clock that they name outranks where they are.
        zone, tokens = min(found, key=lambda each: each[0].kind == "whereabouts")
        return zone, [tokens, own]
    if ours := _phrase(message, "your_time"):
        return Zone(message.typed(ours.start, ours.stop), kind="ours"), [ours]
    if is_asked and all(map(message.is_unknown, range(message.size))) and message.size:
        return Zone(message.text.strip()), [range(message.size)]
    return (Zone("", kind="theirs"), [own]) if own else (None, [])


def _zones_named(message: Message, *, is_expected: bool) -> Iterator[tuple[Zone, range]]:
    end = 0
    for i in range(min(message.size, _FURTHEST)):
        if i < end or message.tokens[i].kind != "word":
            continue
        matches = (rule(message, i, is_expected) for rule in (_offset, _code, _place))
        if found := next(filter(None, matches), None):
            yield found
            end, is_expected = found[1].stop, False


def _phrase(message: Message, role: str) -> range:
    """As in "at 9 my time", but not "thanks for your time" or "mi hora de comida"."""
    for i in range(message.size if role in message.roles else 0):
        end = message.end_of(i, role)
        is_led = _is_after_a_time(message, i) or message.ending[i].keys() & _LEADS
        if end and is_led and message.has(end, *_ENDINGS, "opener", "located", "conjunction"):
            return range(i, end)
    return range(0)


def _offset(message: Message, i: int, is_expected: bool) -> tuple[Zone, range] | None:
    """As in "UTC+2" and "GMT -5:30"."""
    if message.tokens[i].text not in ("utc", "gmt") or i + 2 >= message.size:
        return None
    sign, figure = message.tokens[i + 1].text.replace("−", "-"), message.tokens[i + 2].text
    if sign not in "+-" or not figure[:1].isdecimal():
        return None
    hours, _, minutes = figure.replace(".", ":").partition(":")
    if len(hours) > 2:
        hours, minutes = hours[:-2], hours[-2:]
    is_real = hours.isdecimal() and int(hours) <= _MOST_HOURS and minutes in ("", "00", "30", "45")
    names = (f"UTC{sign}{int(hours):02}:{minutes or '00'}",) if is_real else ()
    return Zone(message.typed(i, i + 3), names), range(i, i + 3)


def _code(message: Message, i: int, is_expected: bool) -> tuple[Zone, range] | None:
    """An abbreviation. Some are everyday words too, so it needs capitals, a time or a cue."""
    typed, names = message.typed(i, i + 1), message.vocabulary.zones["zone_code"]
    is_shouted = typed.isupper() and not message.text.isupper()
    end = message.end_of(i + 1, "zone_after") or i + 1
    if found := names.get(message.tokens[i].text):
        is_cued = end > i + 1 or message.follows(i, "zone_before")
        is_cued |= len(typed) < 5 and bool(message.ending[i].keys() & {"located", "within"})
        is_plain = _is_after_a_time(message, i) or (is_shouted and len(typed) > 2)
        return (Zone(typed, found), range(i, end)) if is_cued or is_plain or is_expected else None
    looks_like_one = is_shouted and 2 < len(typed) < 6 and typed.endswith("T")
    if looks_like_one and message.is_unknown(i) and _is_after_a_time(message, i):
        return Zone(typed), range(i, end)
    return None


def _place(message: Message, i: int, is_expected: bool) -> tuple[Zone, range] | None:
    before = message.start_of(i, "zone_before", ["article"])
    located = message.start_of(i, "located", ["article"])
    is_timed = _is_after_a_time(message, i)
    is_cued = before is not None or located is not None or is_timed or is_expected
    if not is_cued and "zone_after" not in message.roles:
        return None
    end, names = _known_place(message, i)
    while not names and end < i + _MOST_WORDS and message.is_unknown(end):
        end += 1
    if end == i:
        return None
    typed, stop = message.typed(i, end), message.end_of(end, "zone_after") or end
    tokens = range(min(each for each in (i, before, located) if each is not None), stop)
    is_called_one = stop > end or before is not None
    is_timed = is_timed or _is_after_a_time(message, tokens.start)
    is_written_as_one = i > 0 and message.text[message.tokens[i].start].isupper()
    if not names:  # "Gotham time", but not "snack time"
        is_one = is_called_one and (is_written_as_one or (is_timed and stop > end))
        return (Zone(typed), tokens) if is_one or (is_expected and located is not None) else None
    if not any(map(message.is_unknown, range(i, end))) and not is_written_as_one:
        is_called_one &= is_timed  # "give us time", "a la hora de la comida"
        is_whole = is_called_one and message.has(stop, *_ENDINGS)
        return (Zone(typed, names), tokens) if is_whole else None
    if is_called_one or is_expected or (is_timed and message.has(end, *_ENDINGS)):
        return Zone(typed, names), tokens
    if located is None or "travelling" in message.roles:
        return None
    return Zone(typed, names, kind="whereabouts"), tokens


def _is_after_a_time(message: Message, i: int) -> bool:
    if i > 0 and message.has(i - 1, "one") and not message.touches(i - 1):
        return False  # the "a" of "a handy time" is not that of "9a"
    is_in_brackets = i > 0 and message.tokens[i - 1].text == "("
    return not _TIMES.isdisjoint(message.ending[i - 1 if is_in_brackets else i])


def _known_place(message: Message, start: int) -> tuple[int, tuple[str, ...]]:
    """The lexicon's places come before those of the time zone database."""
    listed = message.vocabulary.zones["zone"]
    for stop in range(min(start + _MOST_WORDS, message.size), start, -1):
        said = " ".join(token.text for token in message.tokens[start:stop])
        is_new = any(map(message.is_unknown, range(start, stop)))
        if names := listed.get(said) or (_database().get(said) if is_new else None):
            return stop, tuple(names)
    return start, ()


@cache
def _database() -> dict[str, list[str]]:
    """Zones by the English name of their city, and of their country."""
    countries = dict(_rows("iso3166.tab"))
    zones = defaultdict(list)
    for country, _, zone, *_ in _rows("zone.tab"):
        for name in {zone.rpartition("/")[2], countries[country].partition(" (")[0]}:
            zones[" ".join(words(name.replace("_", " ")))].append(zone)
    return dict(zones)


def _rows(table: str) -> list[list[str]]:
    lines = files("tzdata.zoneinfo").joinpath(table).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]
