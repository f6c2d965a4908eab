"""From iCalendar text to busy periods. Each event is parsed alone, so an odd one costs no other."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from itertools import product
from typing import Any
from zoneinfo import ZoneInfo

import recurring_ical_events
from icalendar import Calendar, Component, Event

Period = tuple[datetime, datetime]
ODD, GUESSED, SKIPPED, BLOCKED = "odd", "guessed", "skipped", "blocked"  # the kinds of remark

_COMPONENT = re.compile(
    r"^BEGIN:(VEVENT|VTIMEZONE|VFREEBUSY)\n(.*?)^(?=END:\1|BEGIN:\1|END:VCALENDAR)",
    re.I | re.M | re.S,
)
_ALARM = re.compile(r"^BEGIN:VALARM\n.*?^END:VALARM\n", re.I | re.M | re.S)
_TIMING = "UID|DTSTART|DTEND|DURATION|RRULE|RDATE|EXDATE|RECURRENCE-ID|SEQUENCE"
_GUESTS = "ATTENDEE|ORGANIZER"
_NEEDED = f"{_TIMING}|{_GUESTS}|SUMMARY|STATUS|TRANSP|X-MICROSOFT-CDO-(?:BUSYSTATUS|ALLDAYEVENT)"
_STANDING = "X-BOOKING-STANDING"  # carried along to each repeat
_ADDRESS = re.compile(r"[\w.+'-]+@[\w.-]+\w")
_UNQUOTED_ZONE = re.compile(r'(?im)(?<=;TZID=)([^";\n]+)(?=(?:;.*)?:[ \d,TZ]+$)')
_RULE_PART = re.compile(r"(FREQ|UNTIL|WKST|BY[A-Z]+)=.+|(COUNT|INTERVAL)=[1-9]\d*")
_WITHIN_A_DAY = re.compile("SECOND|MINUTE|HOUR")
# Google Calendar and Outlook mark all-day events as free unless told otherwise, so titles decide.
_ABSENCE = re.compile(
    r"\b(off|away|closed?|holidays?|vacations?|leave|ooo|pto|out of|sick|training|libres?|fuera"
    r"|cerrad[oa]|cierre|vacaciones|festivo|feriado|descanso|baja|permiso|ausente|absent"
    r"|unavailable|(not?|non)\W(work\w*|in|available|trabaj\w+|disponible|vengo)|trip|viaje"
    r"|christmas|xmas|navidad|new year|año nuevo)\b",
    re.I,
)
_REMINDER = re.compile(
    r"birthday|\bb-?day|anniversar|\bcumple|aniversario|🎂|^(home|office|casa|oficina)$", re.I
)
_SAYS_FREE = re.compile(r"[(\[](free|disponible)[)\]]", re.I)


def components(text: str) -> Iterator[tuple[str, str]]:
    """The kind and the lines of each. Of an event, only those that bear on busy time."""
    for kind, lines in _COMPONENT.findall(text):
        if kind.upper() == "VEVENT":
            lines = "".join(_lines(_ALARM.sub("", lines), _NEEDED))
            lines = _UNQUOTED_ZONE.sub(r'"\1"', lines)  # Google writes TZID=GMT+05:30:2027...
        # Exchange writes "BYDAY=MO, TU", and others end a rule with a semicolon.
        yield (
            kind.upper(),
            re.sub(r"(?im)^RRULE.*", lambda m: m[0].replace(" ", "").strip(";"), lines),
        )


def owner_of(events: list[str], clues: str, names: list[str]) -> str | None:
    """The address of the calendar's owner, which only its invitations and its `clues` give away."""
    invitations = [guests for event in events if (guests := _guests(event))]
    counts = Counter(address for guests in invitations for address in guests)
    if stated := [each for each in _ADDRESS.findall(clues.lower()) if each in counts]:
        return str(stated[0])
    most = max(counts.values(), default=0)
    regulars = {each for each, count in counts.items() if count == most > len(invitations) / 2}
    spellings = [set(re.findall(r"\w+", name.lower())) for name in names if name.strip()]
    named = {
        address
        for guests in invitations
        for address, called in guests.items()
        if address in regulars and any(name <= called for name in spellings)
    }
    found = named or (regulars if most > 1 else set())
    return found.pop() if len(found) == 1 else None


def _guests(event: str) -> dict[str, set[str]]:
    """Each address, with the words of its name."""
    guests = {}
    for line in map(str.lower, _lines(event, _GUESTS)):
        if addresses := _ADDRESS.findall(line):
            called = re.findall(r";cn=([^;:]*)", line) + addresses[-1].split("@")[:1]
            guests[addresses[-1]] = set(re.findall(r"[^\W_]+", " ".join(called)))
    return guests


class Reading:
    """Days, and times without a zone, are in `zone`. `heading` is the calendar's own lines."""

    def __init__(self, heading: str, zone: ZoneInfo, window: Period, owner: str | None) -> None:
        self._zone, self._window, self._owner = zone, window, owner
        self._calendar = Calendar()
        self._floating = zone
        with suppress(KeyError, ValueError, OSError):
            self._floating = ZoneInfo(value(heading, "X-WR-TIMEZONE"))
            self._calendar["X-WR-TIMEZONE"] = self._floating.key
        self.periods: list[Period] = []
        self.remarks: set[tuple[str, str]] = set()  # the kind, and the day: titles are private

    def add(self, found: list[tuple[str, str]]) -> None:
        series = defaultdict(list)
        for number, (kind, lines) in enumerate(sorted(found, key=lambda each: each[0] == "VEVENT")):
            if kind == "VEVENT":
                series[value(lines, "UID") or number].append(lines)
            elif kind == "VTIMEZONE":
                with suppress(Exception):  # its events are then in an unknown zone
                    Calendar.from_ical(_wrapped("VCALENDAR", _wrapped(kind, lines)))
            else:
                self._add_listing(lines)
        for events in (each for same_uid in series.values() for each in _apart(same_uid)):
            if not all(map(self._is_past, events)):
                self._add_series([f"{each}{_STANDING}:{self._standing(each)}\n" for each in events])

    def _add_listing(self, lines: str) -> None:
        for line in _lines(lines, "FREEBUSY"):
            try:
                listing = Component.from_ical(_wrapped("VFREEBUSY", line))
                self.periods += [
                    (self._instant(each.start), self._instant(each.end))
                    for each in _all(listing, "FREEBUSY")
                    if each.params.get("FBTYPE", "").upper() != "FREE"
                ]
            except (ValueError, AttributeError):
                self.remarks.add((ODD, ""))

    def _is_past(self, event: str) -> bool:
        """Most of a long calendar is, and need not be parsed."""
        end, before = value(event, "DTEND"), f"{self._window[0] - timedelta(2):%Y%m%d}"
        is_over = re.match(r"\d{8}", end) and max(end, value(event, "DTSTART")) < before
        return bool(is_over) and not _lines(event, "RRULE|RDATE|RECURRENCE-ID")

    def _standing(self, event: str) -> str:
        """Busy, free, or an all-day event that its title makes BLOCKED or SKIPPED."""
        answers = [
            each.upper() for each in _lines(event, "ATTENDEE") if self._owner in _guests(each)
        ]
        if value(event, "STATUS").upper() == "CANCELLED" or "PARTSTAT=DECLINED" in str(answers):
            return "free"
        marks = {value(event, name).upper() for name in ("TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS")}
        is_marked_free = bool(marks & {"TRANSPARENT", "FREE"})
        is_all_day = len(value(event, "DTSTART")) == 8
        if not is_all_day and value(event, "X-MICROSOFT-CDO-ALLDAYEVENT").upper() != "TRUE":
            return "free" if is_marked_free else "busy"
        title = value(event, "SUMMARY")
        if _SAYS_FREE.search(title) or "WORKINGELSEWHERE" in marks:
            return SKIPPED
        if any(marks) and not is_marked_free:
            return "busy"
        if _REMINDER.search(title) or (is_marked_free and _lines(event, "RRULE|RECURRENCE-ID")):
            return BLOCKED if _ABSENCE.search(title) else SKIPPED
        return BLOCKED if is_marked_free else "busy"

    def _add_series(self, events: list[str]) -> None:
        """One event, with its repeats and their exceptions."""
        if all(value(each, _STANDING) == "free" for each in events) or self._try(events):
            return
        for event in events:
            if value(event, _STANDING) in ("free", SKIPPED):
                continue
            if not any(self._try([guess], GUESSED) for guess in _guesses(event)):
                self.remarks.add((ODD, "-".join(_day_of(event, "DTSTART"))))

    def _try(self, events: list[str], remark: str = "") -> bool:
        try:
            found = [(each, self._period(each)) for each in self._occurrences(events)]
            is_zone_unknown = any(map(_is_in_an_unknown_zone, events))
        except Exception:  # the libraries raise many kinds
            return False
        first, last = self._window
        for event, (start, end) in found:
            standing = str(event[_STANDING])
            if standing == "free" or end <= first or start >= last:
                continue
            start, end = max(start, first), min(end, last)
            if is_zone_unknown and start < end:
                last_day = (end - timedelta(seconds=1)).date()
                start, end = self._instant(start.date()), self._instant(last_day + timedelta(1))
            if standing != SKIPPED:
                self.periods.append((start, end))
            if kind := standing.removeprefix("busy") or remark or (is_zone_unknown and GUESSED):
                self.remarks.add((kind, f"{start.astimezone(self._zone):%F}"))
        return True

    def _occurrences(self, events: list[str]) -> list[Any]:
        parsed: list[Any] = [Event.from_ical(_wrapped("VEVENT", each)) for each in events]
        if any(name for each in parsed for name, _ in each.errors if re.match(_TIMING, name or "")):
            raise ValueError
        if not _lines("".join(events), "RRULE|RDATE"):
            return parsed  # which takes a fraction of the time
        for event in parsed:
            _mend_or_refuse_rules(event)
        alone = Calendar(self._calendar)
        alone.subcomponents = parsed
        return list(recurring_ical_events.of(alone).between(*self._window))

    def _period(self, event: Any) -> Period:
        start = end = event["DTSTART"].dt
        if "DTEND" in event or "DURATION" in event:
            end = event["DTEND"].dt if "DTEND" in event else start + event["DURATION"].dt
        if start == end and not isinstance(start, datetime):
            end += timedelta(days=1)
        start, end = sorted([self._instant(start), self._instant(end)])
        return start, end

    def _instant(self, moment: date) -> datetime:
        if not isinstance(moment, datetime):
            return datetime.combine(moment, time(), self._zone)
        return moment if moment.tzinfo else moment.replace(tzinfo=self._floating)


def _apart(events: list[str]) -> list[list[str]]:
    """Some feeds give one UID to several events, of which the library would keep only one."""
    exceptions = [each for each in events if value(each, "RECURRENCE-ID")]
    versions = defaultdict(list)
    for each in events:
        if not value(each, "RECURRENCE-ID"):
            versions[value(each, "SEQUENCE").zfill(9)].append([each, *exceptions])
    return versions[max(versions)] if versions else [exceptions]


def _mend_or_refuse_rules(event: Any) -> None:
    for rule in _all(event, "RRULE"):
        is_rapid = rule["FREQ"][0] in ("SECONDLY", "MINUTELY") or len(rule.get("BYSECOND", ())) > 1
        is_endless = is_rapid and not 0 < rule.get("COUNT", [0])[0] < 10_000
        if is_endless or rule.get("INTERVAL", [1])[0] < 1:  # the library would never finish
            raise ValueError
        start = event["DTSTART"].dt
        for until in rule.get("UNTIL", ()):
            # The library would stop at that day's midnight, before its repeat.
            if isinstance(start, datetime) and not isinstance(until, datetime):
                last = datetime.combine(until, time(23, 59, 59), start.tzinfo)
                rule["UNTIL"] = [last.astimezone(UTC) if start.tzinfo else last]


def _guesses(event: str) -> Iterator[str]:
    """Ever rougher forms of an event that cannot be read, each covering all that it might mean."""
    once = "".join(_lines(event, f"DTSTART|DTEND|DURATION|{_STANDING}"))
    rule, dates = value(event, "RRULE").upper(), "".join(_lines(event, "RDATE"))
    standard, widest = ";".join(filter(_RULE_PART.fullmatch, rule.split(";"))), _widest(rule)
    for guess, extra in product([standard, widest], [dates, ""]):
        rough = once + extra + (f"RRULE:{guess}\n" if rule else "")
        if guess == standard or not _WITHIN_A_DAY.search(rule):
            yield rough
        yield _as_whole_days(rough)


def _widest(rule: str) -> str:
    """One that cannot be misread, and leaves out no day of the rule's."""
    stated = re.search(r"FREQ=(WEEKLY|MONTHLY|YEARLY)\b", rule)
    parts = [stated[0] if stated and "BY" not in rule else "FREQ=DAILY"]
    if weekdays := re.findall("MO|TU|WE|TH|FR|SA|SU", "".join(re.findall("BYDAY=[^;]*", rule))):
        parts.append(f"BYDAY={','.join(weekdays)}")
    return ";".join(parts + re.findall(r"UNTIL=\d{8}", rule))


def _as_whole_days(event: str) -> str:
    days = []
    for name in "DTSTART", "DTEND":
        with suppress(ValueError, TypeError):
            days.append(date(*map(int, _day_of(event, name))))
    if not days:
        return event
    length = (max(days) - min(days)).days + 1
    rest = "".join(_lines(event, f"RRULE|RDATE|{_STANDING}"))
    return f"DTSTART;VALUE=DATE:{min(days):%Y%m%d}\nDURATION:P{length}D\n{rest}"


def _is_in_an_unknown_zone(event: str) -> bool:
    """The library reads such a time as one without a zone, which may be hours out."""
    zoned = "".join(each for each in _lines(event, "DTSTART|DTEND") if "TZID=" in each.upper())
    moments = (
        [each.dt for each in Event.from_ical(_wrapped("VEVENT", zoned)).values()] if zoned else []
    )
    return any(isinstance(each, datetime) and not each.tzinfo for each in moments)


def _day_of(event: str, name: str) -> tuple[str, ...]:
    found = re.match(r"(\d{4})-?(\d\d)-?(\d\d)", value(event, name))
    return found.groups() if found else ()


def value(lines: str, name: str) -> str:
    """The first such property's, as it is written."""
    found = re.search(rf'(?im)^{name}(?:;(?:"[^"\n]*"|[^":\n])*)?:(.*)', lines)
    return found[1].strip() if found else ""


def _lines(text: str, names: str) -> list[str]:
    return re.findall(rf"(?im)^(?:{names})[;:].*\n", text)


def _wrapped(kind: str, lines: str) -> str:
    return f"BEGIN:{kind}\n{lines}END:{kind}\n"


def _all(component: Any, name: str) -> list[Any]:
    found = component.get(name, [])
    return found if isinstance(found, list) else [found]
