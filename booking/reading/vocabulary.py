"""A language's `[words]`, compiled for look-up. Each key is a *role* that phrases can play."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import time
from functools import lru_cache
from itertools import product
from string import ascii_lowercase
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
        self.words: set[str] = set()
        self._typos: dict[str, str] = {}
        self._in_full: dict[str, str] = {}
        self._sounds = {".": "."}  # which ends a word
        for role, value, phrase in (*_entries(PUNCTUATION), *_entries(_checked(language))):
            if role == "short_for":
                self._in_full[fold(phrase)] = fold(value)
            elif role == "sounds":
                self._sounds[phrase] = value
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
        longest_first = sorted(self._sounds, key=len, reverse=True)
        self._letters = re.compile("|".join(map(re.escape, longest_first)))
        self._by_sound = {self.sound(word): word for word in sorted(self.words)}

    def sound(self, word: str) -> str:
        """What "cansel" has in common with "cancel", and "vien" with "bien"."""
        return _STRETCHED.sub(r"\1", self._letters.sub(lambda m: self._sounds[m[0]], f"{word}."))

    def spelling(self, word: str, *, may_be_a_name: bool) -> str:
        """The known word that was probably meant: "yesss", "friday's", "wendesday"."""
        word = self._in_full.get(word, word)
        if word in self.words or len(word) > 30:
            return word
        stem, _, ending = word.rpartition("'")
        if stem in self.words and ending in _CONTRACTIONS:
            return stem
        plain = _STRETCHED.sub(r"\1", word), _STRETCHED.sub(r"\1\1", word)
        likely = [*plain] if len(word) > 3 and _DRAWN_OUT.search(word) else []
        likely += [self._typos.get(word, ""), *(f"{word[:n]}*" for n in range(len(word), 2, -1))]
        if not may_be_a_name and len(sound := self.sound(word)) > 4:
            likely.append(self._by_sound.get(sound, ""))
        return next((each for each in likely if each in self.words), word)

    def _add(self, role: str, value: Any, phrase: str) -> None:
        words = [word for part in phrase.split(" ") for word in _tokens_of(part)]
        bare = [word.replace("'", "") for word in words if word != "'"]
        for spelling in [words] if words[-1:] == ["'"] else [words, bare]:  # Liked "
            node = self.phrases
            for word in spelling:
                node = node.longer.setdefault(word, Node())
            node.roles[role] = value
            self.words.update(spelling)
        if role in _CORRECTED_ROLES and len(words) == 1:
            self._typos.update(dict.fromkeys(_slips(words[0], role), words[0]))


vocabulary_of = lru_cache(maxsize=64)(Vocabulary)


@lru_cache(maxsize=8192)
def _tokens_of(part: str) -> list[str]:
    is_stem = part.endswith("*") and part[:-1].isalpha()  # any word that begins so
    return [fold(part)] if is_stem else [token.text for token in tokenize(part)]


def _slips(word: str, role: str) -> Iterator[str]:
    """One letter doubled, swapped, dropped, mistaken or added."""
    for i in range(1, len(word) if len(word) > 5 else 0):
        head, letter, tail = word[:i], word[i], word[i + 1 :]
        yield head + letter * 2 + tail
        yield head + tail[:1] + letter + tail[1:] if tail else word
        if len(word) >= _SHORTEST_CORRECTED:
            yield head + tail
            if role in _FREELY_CORRECTED_ROLES:
                yield from (head + c + rest for c in ascii_lowercase for rest in (tail, word[i:]))
            elif letter in "aeiou" and tail:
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
