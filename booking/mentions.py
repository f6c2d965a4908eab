"""Which of several named things a message asks for, and which it rules out."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from booking.locales import Language
from booking.phrases import phrases
from booking.text import words

_CLAUSE_END = re.compile(r"[,;:!?¿\n]|\.(?=\s+[a-z]|$)")
_NEGATION_REACH = 4  # "not with the dentist Soto"


class Mentions(NamedTuple):
    wanted: list[str]
    ruled_out: list[str]


def mentions(text: str, named: Mapping[str, Iterable[str]], language: Language) -> Mentions:
    """A match inside a longer one ("Cut" in "Cut and colour") does not count."""
    verdicts: dict[str, bool] = {}
    patterns = {
        name: phrases(*(_without_and(each, language) for each in texts))
        for name, texts in named.items()
    }
    for said in map(words, _CLAUSE_END.split(text)):
        said = [word for word in said if not language.phrases["and"].score([word])]
        found = [
            (match[0], match[-1] + 1, name)
            for name, pattern in patterns.items()
            for match in pattern.matches(said)
        ]
        spans = {(start, end) for start, end, _ in found}
        since = 0
        for start, end in sorted(spans):
            if any(a <= start and end <= b and (a, b) != (start, end) for a, b in spans):
                continue
            is_wanted = not _is_negated(said[since:start], said[end:], language)
            verdicts |= {name: is_wanted for a, b, name in found if (a, b) == (start, end)}
            since = end
    return Mentions(
        [name for name in named if verdicts.get(name) is True],
        [name for name in named if verdicts.get(name) is False],
    )


def _without_and(phrase: str, language: Language) -> str:
    """So that "cut & colour" and "cut and colour" are one name."""
    return " ".join(p for p in phrase.split() if not language.phrases["and"].score(words(p)))


def _is_negated(before: list[str], after: list[str], language: Language) -> bool:
    known = language.phrases
    near = [word for word in before if not known["titles"].score([word])][-_NEGATION_REACH:]
    if len(after) == 1 and known["negation"].score(after):  # "con Vega no"
        return True
    ends = [match[-1] for match in known["negation"].matches(near)]
    return bool(ends) and not known["preferring"].score(near[max(ends) + 1 :])
