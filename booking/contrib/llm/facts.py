"""Checks on a model's prose: its dates, times, numbers and names must come from somewhere.

They compare words, not meaning. A sentence can pass and still be wrong.
"""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from booking import Context
from booking.toolkit import words

# An address, a figure such as 4:30 or $40, or a word.
_TOKEN = re.compile(
    r"[^\s(]*(?:\w@|://|\w\.(?=[a-z]{2}))\S*\w|[$£€]?\d+(?:[:.,/-]\d+)*%?|[^\W\d_]+"
)
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])[\W_]*$")
_QUOTED = re.compile(r'["“«][^"”»]+["”»]')
_OF_TIME_OR_MONEY = frozenset(
    words(
        "am pm noon midnight today tomorrow yesterday tonight morning afternoon evening "
        "hoy mañana ayer tarde noche mediodía "
        "free discount half percent pounds quid dollars euros gratis descuento mitad pesos dólares"
    )
)
_PROMISES = (
    *("booked", "confirmed", "cancelled", "canceled", "rescheduled", "reserved", "scheduled"),
    *("moved", "all set", "reservado", "reservada", "confirmado", "confirmada", "cancelado"),
    *("cancelada", "agendado", "agendada", "reprogramado", "reprogramada", "cambiada", "movida"),
)
_A_QUOTE = 8  # words
_A_YEAR = [date(2001, 1, 1) + timedelta(29 * n) for n in range(13)]  # every weekday and month


class Facts:
    def __init__(self, ctx: Context, names: Iterable[object]) -> None:
        business = ctx.bot.business
        listed = [*business.services, *business.staff] if business else []
        known = [*(each.name for each in listed), *names]
        self._names = {name for name in known if isinstance(name, str) and words(name)}
        self._own_name = ctx.bot.name
        # The weekdays and months of the bot's language, as its summaries write them.
        days = [set(words(ctx.wording.day(day))) for day in _A_YEAR]
        self._telling = _OF_TIME_OR_MONEY | set.union(*days) - set.intersection(*days)

    def survive(self, static: str, new: str, sources: Iterable[str] = ()) -> bool:
        """All of the static text's facts, in order. Others only if the sources have them."""
        names = _found_in(static, self._names)
        exact = [*_QUOTED.findall(static), *(name for name in names if name in static)]
        if any(part not in new for part in exact) or ("?" in static) != ("?" in new):
            return False
        if promises_in(new) - promises_in(static):
            return False
        kept, found = self._in(static), self._in(new)
        if not (sources := list(sources)):
            return found == kept and self.are_from(new, [static])
        remaining = iter(found)
        return all(fact in remaining for fact in kept) and self.are_from(new, [static, *sources])

    def are_from(self, text: str, sources: Iterable[str]) -> bool:
        """No fact or name that the sources lack."""
        source = "\n".join([self._own_name, *sources])
        known = {_folded(token) for token in _TOKEN.findall(source)}
        if _found_in(text, self._names) - _found_in(source, self._names):
            return False
        return known.issuperset(self._in(text))

    def _in(self, text: str) -> list[str]:
        found = []
        for token in _TOKEN.finditer(text):
            word, is_first = token[0], _SENTENCE_START.search(text[: token.start()][-8:])
            is_name = word[0].isupper() and len(word) > 1 and not is_first
            if is_name or not word.isalpha() or _folded(word) in self._telling:
                found.append(_folded(word))
        return found


def promises_in(text: str) -> set[str]:
    """The words that could tell a customer that their appointment is made, moved or cancelled."""
    return _found_in(text, _PROMISES)


def quotes(text: str, source: str) -> bool:
    """Whether a long run of the text's words stands in the source."""
    own = words(text)
    runs = [" ".join(own[at : at + _A_QUOTE]) for at in range(len(own) - _A_QUOTE + 1)]
    return bool(_found_in(source, runs))


def _found_in(text: str, phrases: Iterable[str]) -> set[str]:
    """As whole words, whatever their case and accents."""
    said = f" {' '.join(words(text))} "
    return {phrase for phrase in phrases if f" {' '.join(words(phrase))} " in said}


def _folded(token: str) -> str:
    return "".join(words(token)) if token.isalpha() else token
