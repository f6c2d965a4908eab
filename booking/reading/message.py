"""A message as the rules see it: tokens, the roles that they can play, and a cursor."""

import unicodedata
from collections.abc import Collection, Iterable
from datetime import datetime
from functools import cached_property
from typing import Any

from booking.locales import Language
from booking.reading.phrases import Match, Phrases
from booking.reading.tokens import Token, tokenize
from booking.reading.vocabulary import vocabulary_of
from booking.text import words

LONGEST = 4096
# About what that much prose holds. It bounds the work on a message that is all punctuation.
_MOST_TOKENS = 1000
_MONTH_FIRST_REGIONS = {"US", "PH"}
# What can come after a number or a short word without changing its sense, as a noun would.
_NEUTRAL = frozenset(
    {"pause", "polite", "filler", "or", "and", "to", "at", "near", "on", "yes", "ok", "change"}
    | {"contrast", "ruled_out", "negation", "part_of_day", "relative_day", "weekday", "which"}
    | {"onwards", "at_latest", "after", "before", "between", "from", "question", "doubt"}
    | {"because", "conjunction", "opener", "move", "cancel", "same", "same_day", "free"}
)


class Message:
    """Phrases overlap ("la mañana", "mañana"), so all are kept and each rule picks its own."""

    def __init__(
        self, text: str, language: Language, now: datetime = datetime.min, asked: str | None = None
    ) -> None:
        self.text, self.now, self.today, self.asked = text, now, now.date(), asked
        self.month_first = language.region in _MONTH_FIRST_REGIONS
        self.knows_doubts = "doubt" in language.words
        self.tokens = tokenize(text[:LONGEST], _MOST_TOKENS)
        # Only so short a message is sure to have been read to its end.
        self.is_short = len(text) <= _MOST_TOKENS
        self.size = len(self.tokens)
        # A closing token saves every rule a bounds check.
        self.tokens.append(Token("", "mark", len(text), len(text)))
        # By token: the end and value of the longest phrase that starts there in each role...
        self.starting: list[dict[str, tuple[int, Any]]] = [{} for _ in self.tokens]
        # ...and the start of the longest that ends just before it.
        self.ending: list[dict[str, int]] = [{} for _ in self.tokens]
        self.starting[-1]["pause"] = (self.size, True)
        self.roles = {"pause"}
        self._find_phrases(language)
        self._find_numerals()
        for i, token in enumerate([] if text.isascii() else self.tokens[: self.size]):
            if not self.starting[i] and unicodedata.category(token.text[0]) == "So":
                self.add("polite", i, i + 1)  # an emoji with no meaning of its own is decoration

    def add(self, role: str, start: int, end: int, value: Any = True) -> None:
        self.starting[start][role] = (end, value)
        self.ending[end].setdefault(role, start)
        self.roles.add(role)

    def _find_phrases(self, language: Language) -> None:
        self.vocabulary = vocabulary = vocabulary_of(language)
        said = [token.text for token in self.tokens]
        for i, token in enumerate(self.tokens):
            signs = self.asked == "name", self.text[token.start : token.start + 1].isupper()
            if token.kind == "word" and not (all(signs) and self.is_capitalised(i)):  # Wen, "when"
                said[i] = vocabulary.spelling(token.text, may_be_a_name=any(signs))
        for start in range(self.size):
            node, end = vocabulary.phrases.longer.get(said[start]), start + 1
            while node:
                for role, value in node.roles.items():
                    self.add(role, start, end, value)
                node, end = node.longer.get(said[end]), end + 1
        for start, end, _, role in self.find(vocabulary.gapped) if self.size > 1 else ():
            if not any(self.has(i, "full_stop", "comma") for i in range(start, end)):
                self.add(role, start, end)

    def find(self, phrases: Phrases) -> list[Match]:
        """Matches by token. Punctuation does not count, and "4x4" is one word."""
        if not phrases:
            return []
        said, places = self._words
        return [
            Match(places[start].start, places[end - 1].stop, size, value)
            for start, end, size, value in phrases.find(said)
        ]

    @cached_property
    def _words(self) -> tuple[list[str], list[range]]:
        """The words, and the tokens that each was typed in."""
        runs: list[range] = []
        for i, token in enumerate(self.tokens):
            if token.kind != "mark":
                is_stuck = runs and runs[-1].stop == i and self.touches(i)
                runs.append(range(runs.pop().start if is_stuck else i, i + 1))
        said: list[str] = []
        places: list[range] = []
        for run in runs:
            for word in words(self.typed(run.start, run.stop)):
                said.append(word)
                places.append(run)
        return said, places

    def _find_numerals(self) -> None:
        for i, token in enumerate(self.tokens):
            if token.kind == "code":
                self.add("code", i, i + 1)
            elif token.kind == "digits" and self._is_in_code(i):
                token.kind = "code"
            if token.kind != "digits":
                continue
            self.add("digits", i, i + 1, token.text.replace(" ", ""))
            if len(token.text) <= 2:
                suffix = self.starting[i + 1].get("ordinal_suffix")
                if suffix and (self.touches(i + 1) or self.has(suffix[0], "of", "month")):
                    self.add("ordinal", i, suffix[0], int(token.text))
                else:
                    self.add("number", i, i + 1, int(token.text))

    def _is_in_code(self, i: int) -> bool:
        """Digits stuck to letters that mean nothing, as in "AB12" or "4x4"."""
        before, after = self.tokens[i - 1], self.tokens[i + 1]
        if before.kind == "word" and self.touches(i) and not self.ending[i]:
            return len(before.text) > 1 or not self.touches(i - 1)  # The T of ISO 8601.
        stuck = after.kind == "word" and self.touches(i + 1) and not self.starting[i + 1]
        return (stuck and after.text != "t") or len(self.tokens[i].text) > 10

    def touches(self, i: int) -> bool:
        """No space separates this token from the one before."""
        return i > 0 and self.tokens[i - 1].end == self.tokens[i].start

    def typed(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def has(self, i: int, *roles: str) -> bool:
        return not self.starting[i].keys().isdisjoint(roles)

    def holds(self, tokens: Iterable[int], *roles: str) -> bool:
        return any(self.has(i, *roles) for i in tokens)

    def end_of(self, i: int, *roles: str) -> int:
        """The end of the longest phrase that starts here in any of these roles, or 0."""
        here = self.starting[i]
        return max([here[role][0] for role in roles if role in here], default=0)

    def follows(self, i: int, roles: str, over: Collection[str] = ()) -> bool:
        """As `start_of` finds it. Several roles may be given, as in "after|before"."""
        present = self.roles.intersection(roles.split("|"))
        return any(self.start_of(i, role, over) is not None for role in present)

    def start_of(self, i: int, role: str, over: Collection[str] = ()) -> int | None:
        """Where a phrase in `role` starts, if only a few in `over` lie between it and `i`."""
        for _ in range(7 if role in self.roles else 0):
            ending = self.ending[i]
            if role in ending:
                return ending[role]
            starts = [ending[passed] for passed in over if passed in ending]
            if not starts:
                break
            i = max(starts)
        return None

    def is_capitalised(self, i: int) -> bool:
        typed = self.text[self.tokens[i].start : self.tokens[i].end]
        return typed[:1].isupper() and (len(typed) == 1 or not typed.isupper())

    def is_unknown(self, i: int) -> bool:
        """A word that the lexicon does not list by itself."""
        is_listed = any(end == i + 1 for end, _ in self.starting[i].values())
        return not is_listed and self.tokens[i].kind == "word"

    def is_counting(self, start: int, end: int) -> bool:
        """The number here is a price, a party size, a duration or part of an address."""
        if ":" in self.tokens[start].text or self.has(start, "fraction"):
            return False
        if "label" in self.ending[start] or self.has(end, "counted", "unit"):
            return True
        return "street" in self.roles and any(
            self.has(i, "street") and not any(self.has(j, *_NEUTRAL) for j in range(end, i))
            for i in range(end, min(end + 3, self.size))
        )

    def stands_free(self, start: int, end: int) -> bool:
        """Nothing next to these tokens suggests that they describe something else."""
        return not _NEUTRAL.isdisjoint(self.starting[end]) and not self.is_counting(start, end)

    def is_all(self, start: int, end: int) -> bool:
        """These tokens are the whole message, but for small talk."""
        small_talk = ("pause", "polite", "filler", "ok", "yes", "no", "change", "request")
        before = Cursor(self, 0).skip(*small_talk, until=start)
        return before.i >= start and Cursor(self, end).skip(*small_talk).i == self.size


class Cursor:
    """A place in a message. A rule that fails just drops its cursor."""

    def __init__(self, message: Message, i: int) -> None:
        self.message, self.start, self.i = message, i, i

    def fork(self) -> "Cursor":
        return Cursor(self.message, self.i)

    def sees(self, *roles: str) -> bool:
        return not self.message.starting[self.i].keys().isdisjoint(roles)

    def take(self, role: str) -> Any:
        """Step over a phrase in this role and give its value, or stay and give None."""
        self.i, value = self.message.starting[self.i].get(role) or (self.i, None)
        return value

    def take_value(self, role: str, value: str) -> bool:
        """As `take`, if the phrase has this value."""
        return self.fork().take(role) == value and bool(self.take(role))

    def take_after(self, role: str, *optional: str) -> Any:
        """As `take`, where phrases in the `optional` roles may come first."""
        start = self.i
        for _ in range(4):
            if (value := self.take(role)) is not None:
                return value
            if not any(self.take(passed) for passed in optional):
                break
        self.i = start
        return None

    def skip(self, *roles: str, until: int | None = None) -> "Cursor":
        message = self.message
        while self.i < (message.size if until is None else until):
            if (end := message.end_of(self.i, *roles)) <= self.i:
                break
            self.i = end
        return self
