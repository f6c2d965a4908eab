"""A language's `[words]`, compiled for look-up. Each key is a *role* that phrases can play."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import time
from functools import lru_cache
from itertools import product
from typing import Any

from booking.errors import BookingError
from booking.locales import Language
from booking.reading.phrases import Phrases
from booking.reading.roles import LISTS, PUNCTUATION, TABLES
from booking.reading.tokens import fold, tokenize

_STRETCHED, _DRAWN_OUT = re.compile(r"(.)\1+"), re.compile(r"(.)\1(\1|$)")
# A wrong guess at a verb costs a question. At a day it could cost more, so fewer slips count there.
_FREELY_CORRECTED_ROLES = {"book", "cancel", "reschedule", "appointment", "available"}
_CORRECTED_ROLES = {"weekday", "month", "relative_day", "yes", "polite", *_FREELY_CORRECTED_ROLES}
# Shorter words are one slip away from too many real ones.
_SHORTEST_CORRECTED = 7
_CONTRACTIONS = ("s", "ll", "d")


@dataclass(slots=True)
class Node:
    """A phrase: the roles that it plays, with its value in each, and the words that extend it."""

    roles: dict[str, Any] = field(default_factory=dict)
    longer: dict[str, "Node"] = field(default_factory=dict)


class Vocabulary:
    def __init__(self, language: Language) -> None:
        self.phrases = Node()
        self.gapped = Phrases()
        self.zones: dict[str, dict[str, tuple[str, ...]]] = {"zone": {}, "zone_code": {}}
        self._words: set[str] = set()
        self._typos: dict[str, str] = {}
        self._shortened: dict[str, str] = {}
        self._stems: set[str] = set()
        self._in_full: dict[str, str] = {}
        for role, value, phrase in (*_entries(PUNCTUATION), *_entries(_checked(language))):
            if role == "short_for":
                self._in_full[fold(phrase)] = fold(value)
            elif role in ("synonyms", "needs", "asking"):
                continue  # they count only beside a business's own words
            elif role in ("zone", "zone_code"):  # kept apart, so that Austin can be a name too
                self.zones[role][" ".join(_tokens_of(phrase))] = tuple(value.split())
            elif " ... " in phrase:
                self.gapped.add(phrase, role)
            else:
                for parts in product(*(part.split("|") for part in phrase.split(" "))):
                    self._add(role, value, " ".join(parts))
        for role, value, phrase in _compound_numbers(language.words):
            self._add(role, value, phrase)

    def spelling(self, word: str) -> str:
        """The known word that was probably meant: "yesss", "friday's", "wendesday"."""
        word = self._in_full.get(word, word)
        if word in self._words or len(word) > 30:
            return word
        stem, _, ending = word.rpartition("'")
        if stem in self._words and ending in _CONTRACTIONS:
            return stem
        if _DRAWN_OUT.search(word):
            for plain in (_STRETCHED.sub(r"\1", word), _STRETCHED.sub(r"\1\1", word)):
                if plain in self._words and len(word) > 3:
                    return plain
        stems = (f"{word[:size]}*" for size in range(len(word), 2, -1))
        if known := self._typos.get(word) or next((s for s in stems if s in self._stems), None):
            return known
        near = (self._shortened.get(part) for part in (word, *_without_a_letter(word)))
        return next(filter(None, near), word)

    def _add(self, role: str, value: Any, phrase: str) -> None:
        words = [word for part in phrase.split(" ") for word in _tokens_of(part)]
        self._stems.update(word for word in words if word.endswith("*"))
        bare = [word.replace("'", "") for word in words if word != "'"]
        for spelling in [words] if words[-1:] == ["'"] else [words, bare]:  # Liked "
            node = self.phrases
            for word in spelling:
                node = node.longer.setdefault(word, Node())
            node.roles[role] = value
            self._words.update(spelling)
        if role in _CORRECTED_ROLES and len(words) == 1:
            self._typos.update(dict.fromkeys(_slips(words[0]), words[0]))
        is_long = len(words) == 1 and len(words[0]) >= _SHORTEST_CORRECTED
        if role in _FREELY_CORRECTED_ROLES and is_long:
            self._shortened |= dict.fromkeys([words[0], *_without_a_letter(words[0])], words[0])


vocabulary_of = lru_cache(maxsize=64)(Vocabulary)


@lru_cache(maxsize=8192)
def _tokens_of(part: str) -> list[str]:
    is_stem = part.endswith("*") and part[:-1].isalpha()  # any word that begins so
    return [fold(part)] if is_stem else [token.text for token in tokenize(part)]


def _without_a_letter(word: str) -> list[str]:
    """Two words that share one of these are a slip apart. The first letter is seldom wrong."""
    return [word[:i] + word[i + 1 :] for i in range(1, len(word))]


def _slips(word: str) -> Iterator[str]:
    """One letter doubled, swapped, dropped or, if a vowel, mistaken."""
    for i in range(1, len(word) if len(word) > 5 else 0):
        head, letter, tail = word[:i], word[i], word[i + 1 :]
        yield head + letter * 2 + tail
        yield head + tail[:1] + letter + tail[1:] if tail else word
        if len(word) >= _SHORTEST_CORRECTED:
            yield head + tail
            if letter in "aeiou" and tail:
                yield from (head + vowel + tail for vowel in "aeiou")


def _checked(language: Language) -> dict[str, Any]:
    """A misspelt key would otherwise be a silent gap in what is understood."""
    for role, entry in language.words.items():
        where = f"[words] of language {language.code!r}: {role!r}"
        if role not in LISTS and role not in TABLES:
            raise BookingError(f"{where} is not a known key; see docs/language.md")
        if isinstance(entry, dict) != (role in TABLES):
            raise BookingError(f"{where} must be a {'table' if role in TABLES else 'list'}")
        for phrases in entry.values() if role in TABLES else [entry]:
            if not isinstance(phrases, list) or not all(isinstance(p, str) for p in phrases):
                raise BookingError(f"{where} must hold lists of strings")
    return language.words


def _entries(words: dict[str, Any]) -> Iterator[tuple[str, Any, str]]:
    for role, entry in words.items():
        if isinstance(entry, dict):
            for key, phrases in entry.items():
                value = _value(role, key)
                yield from ((role, value, phrase) for phrase in phrases)
        else:
            yield from ((role, True, phrase) for phrase in entry)


def _value(role: str, key: str) -> Any:
    if (allowed := TABLES[role]) == ():
        return key
    with suppress(ValueError):
        if allowed is None:
            first, last = map(time.fromisoformat, key.split("-"))
            return first, last
        if (value := int(key) if key[-1:].isdigit() else key) in allowed:
            return value
    raise BookingError(f"[words.{role}] cannot have the key {key!r}; see docs/language.md")


def _compound_numbers(words: dict[str, Any]) -> Iterator[tuple[str, int, str]]:
    """Tens joined to units: "twenty five", "twenty first", "treinta y uno"."""
    numbers = list(_entries({role: words.get(role, {}) for role in ("number", "ordinal")}))
    tens = [(n, word) for role, n, word in numbers if role == "number" and n in (20, 30, 40, 50)]
    units = [entry for entry in numbers if 0 < entry[1] < 10]
    joints = ["", *words.get("tens_joint", [])]
    for (ten, first), joint, (role, unit, second) in product(tens, joints, units):
        yield role, ten + unit, f"{first} {joint} {second}"
