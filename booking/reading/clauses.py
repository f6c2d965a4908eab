"""A message, read in full: names, then days and times, then clauses and what each one holds."""

from datetime import datetime
from itertools import pairwise
from typing import Any

from booking.locales import Language
from booking.reading import choices, dates, names, places, spans, times
from booking.reading.context import loose_numbers, resolve
from booking.reading.fallback import borrow_date_words
from booking.reading.glossary import Glossary
from booking.reading.mention import GLUE, Mention, Rules, scan
from booking.reading.message import Message
from booking.reading.party import Party
from booking.reading.plain import PlainReader
from booking.reading.rejection import mark_rejected
from booking.reading.result import Utterance
from booking.reading.values import when_of

_RULES: Rules = choices.RULES | {
    dates.relative_day: {"relative_day"},
    dates.holiday: {"holiday"},
    dates.weekday: {"weekday", "which"},
    spans.counted_in_month: {"ordinal", "last"},
    dates.day_then_month: {"number", "ordinal"},
    dates.month_then_day: {"month"},
    dates.numeric_date: {"digits"},
    spans.offset: {"digits", "number", "one", "article", "unit"},
    spans.coming_days: {"coming"},
    spans.counted_weekday: {"number"},
    dates.day_of_month: {"number", "ordinal"},
    spans.period: {"stretch", "month", "relative_week", "relative_weekend", "relative_month"},
    times.minutes_then_hour: {"number", "fraction", "half_past"},
    times.written_time: {"digits"},
    times.hour_then_minutes: {"number", "named_hour"},
    times.part_of_day: {"part_of_day", "meridiem"},
}


def read_clauses(
    text: str,
    language: Language,
    now: datetime,
    asked: str | None = None,
    glossary: Glossary | None = None,
) -> Utterance:
    message = Message(text, language, now, asked)
    if "month" not in language.words or "weekday" not in language.words:
        borrow_date_words(message, language.code)
    return _Reader(message, glossary).utterance()


def _is_history(message: Message, mention: Mention) -> bool:
    """As in "born on 4 March" and "it has hurt since Saturday", but not "puedo desde el lunes"."""
    if (since := message.start_of(mention.start, "since", GLUE)) is not None:
        is_ailing = not message.roles.isdisjoint(("symptom", "emergency", "complaint"))
        return is_ailing or not message.has(since, "onwards", "opener")
    return message.follows(mention.start, "birth", (*GLUE, "is", "pause", "filler"))


class _Reader(PlainReader):
    def find_values(self) -> list[Mention]:
        message = self.message
        self._zone, self._zone_words = places.zone_in(message)
        self._party = party = Party(message, self.terms)
        apart = list(filter(None, [*(each.name for each in party.people), *self._zone_words]))
        self._name = name = names.find_name(message, self.terms, apart)
        for i in name:  # Dan Price asks for no price
            message.starting[i].clear()
        taken = {*name, *(i for each in party.people for i in each.name)}
        self.terms = [each for each in self.terms if each.tokens.start not in taken]
        proper = [t.tokens for t in self.terms if t.term.kind in ("service", "staff", "business")]
        self.names = [*filter(None, dict.fromkeys([name, *proper, *apart, party.count_at]))]
        services = [each.tokens for each in self.terms if each.term.kind == "service"]
        if services[2:] and all(b.start - a.stop <= 2 for a, b in pairwise(services)):
            self.lists.append(range(services[0].start, services[-1].stop))
        if people := party.people:
            self.lists.append(range(people[0].tokens.start, people[-1].tokens.stop))
            self.explained.update(*(each.tokens for each in people))

        scanned = scan(message, {i for each in self.names for i in each}, _RULES)
        scanned = [each for each in scanned if not _is_history(message, each)]
        mentions = resolve(message, scanned) if scanned else []
        self._numbers = loose_numbers(message, scanned)
        self.explained.update(*(range(each.start, each.end) for each in self._numbers))
        mark_rejected(message, mentions)
        return mentions

    def values_in(self, span: range, clause: dict[str, Any]) -> dict[str, Any]:
        message, party = self.message, self._party
        mentions = [each for each in self.mentions if each.start in span]
        numbers = [each for each in self._numbers if each.start in span]
        values: dict[str, Any] = {"when": when_of(message, span, mentions, numbers)}
        if clause.get("services") or party.people:
            values["listed"] = party.listed(span)
        if party.count_at.start in span:
            values["count"] = party.count
        if self._zone and self._zone_words[0].start in span:
            values["zone"] = self._zone
        found = {"name": self._name} if self._name.start in span else {}
        if clause["unknown"]:
            found["loose_name"] = names.loose_name(message, span)
            found["not_name"] = names.denied_name(message, span)
        return values | {key: message.typed(at.start, at.stop) for key, at in found.items() if at}
