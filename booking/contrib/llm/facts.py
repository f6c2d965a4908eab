"""Checks on a model's prose: its dates, times, numbers and names must come from somewhere.

They compare words, not meaning. A sentence can pass and still be wrong.
"""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from booking import BOOK, IntentContext
from booking.toolkit import words

# An address, a figure such as 4:30 or $40, or a word.
_TOKEN = re.compile(
    r"[^\s(]*(?:\w@|://|\w\.(?=[a-z]{2}))\S*\w|[$£€]?\d+(?:[:.,/-]\d+)*%?|[^\W\d_]+"
)
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])[\W_]*$")
_QUOTED = re.compile(r'["“«][^"”»]+["”»]')
_OF_TIME = frozenset(
    words(
        "am pm noon midnight today tomorrow yesterday tonight morning afternoon evening "
        "hoy mañana ayer tarde noche mediodía"
    )
)
_CLAIMS = (
    *("booked", "confirmed", "cancelled", "canceled", "rescheduled", "reserved", "scheduled"),
    *("moved", "all set", "reservado", "reservada", "confirmado", "confirmada", "cancelado"),
    *("cancelada", "agendado", "agendada", "reprogramado", "reprogramada", "cambiada", "movida"),
)
_A_YEAR = [date(2001, 1, 1) + timedelta(29 * n) for n in range(13)]  # every weekday and month


class Facts:
    def __init__(self, ctx: IntentContext, names: Iterable[object]) -> None:
        business = ctx.business
        known = [business.name, *(s.name for s in business.services), *names]
        known += [person.name for person in business.staff]
        self._names = {name for name in known if isinstance(name, str) and words(name)}
        self._of_time = _OF_TIME | _calendar_words(ctx)

    def survive(self, static: str, new: str, sources: Iterable[str] = ()) -> bool:
        """All of the static text's facts, in order. Others only if the sources have them."""
        names = _found_in(static, self._names)
        exact = [*_QUOTED.findall(static), *(name for name in names if name in static)]
        if any(part not in new for part in exact) or ("?" in static) != ("?" in new):
            return False
        if claims_in(new) - claims_in(static):
            return False
        kept, found = self._in(static), self._in(new)
        if not (sources := list(sources)):
            return found == kept and self.are_from(new, [static])
        remaining = iter(found)
        return all(fact in remaining for fact in kept) and self.are_from(new, [static, *sources])

    def are_from(self, text: str, sources: Iterable[str]) -> bool:
        """No fact or name that the sources lack."""
        source = "\n".join(sources)
        known = {_folded(token) for token in _TOKEN.findall(source)}
        if _found_in(text, self._names) - _found_in(source, self._names):
            return False
        return known.issuperset(self._in(text))

    def _in(self, text: str) -> list[str]:
        found = []
        for token in _TOKEN.finditer(text):
            word, is_first = token[0], _SENTENCE_START.search(text[: token.start()][-8:])
            is_name = word[0].isupper() and len(word) > 1 and not is_first
            if is_name or not word.isalpha() or _folded(word) in self._of_time:
                found.append(_folded(word))
        return found


def claims_in(text: str) -> set[str]:
    """The words that could tell a customer that their appointment is made, moved or cancelled."""
    return _found_in(text, _CLAIMS)


def _found_in(text: str, phrases: Iterable[str]) -> set[str]:
    """As whole words, whatever their case and accents."""
    said = f" {' '.join(words(text))} "
    return {phrase for phrase in phrases if f" {' '.join(words(phrase))} " in said}


def _folded(token: str) -> str:
    return "".join(words(token)) if token.isalpha() else token


def _calendar_words(ctx: IntentContext) -> set[str]:
    """The weekdays and months of the business's language, as its summaries write them."""
    show = BOOK.steps["date"].show
    days = [set(words(show(ctx, day.isoformat()))) for day in _A_YEAR] if show else [set()]
    return set.union(*days) - set.intersection(*days)
