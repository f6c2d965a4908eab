"""The message of one turn, and what it says. `IntentContext` adds the conversation to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from booking.business import Business
from booking.reading import Reading, read
from booking.text import words


@dataclass(eq=False, repr=False, kw_only=True)
class Incoming:
    text: str
    message_id: str
    payload: dict[str, Any] | None
    now: datetime
    sent_at: datetime
    business: Business

    # From here on, not part of the public API.
    is_too_long: bool = False
    is_first: bool = False  # the customer has not written before
    is_late: bool = False  # sent before a message that has been applied
    direct: bool = False  # `text` is an option's value, or the host's, for one slot alone
    asked: str | None = None  # the question that this message answers

    def __post_init__(self) -> None:
        self.language = self.business.language
        self._readings: dict[tuple[str, str | None], Reading] = {}
        self._words: tuple[str, list[str]] = ("", [])

    @property
    def words(self) -> list[str]:
        if self._words[0] != self.text:
            self._words = self.text, words(self.text)
        return self._words[1]

    @property
    def reading(self) -> Reading:
        key = self.text, self.asked
        if key not in self._readings:
            now = self.sent_at.astimezone(self.business.zone)
            self._readings[key] = read(self.text, locale=self.language, now=now, asked=self.asked)
        return self._readings[key]

    def is_only(self, phrases: str, *, filler: bool = True) -> bool:
        """Whether the whole message is one of the language's phrases of that name."""
        allowed = self.language.filler if filler else frozenset()
        return self.language.phrases[phrases].is_whole(self.words, allowed)

    def mentions(self, phrases: str) -> bool:
        return bool(self.language.phrases[phrases].score(self.words))

    @contextmanager
    def as_answer(self, slot: str | None, text: str, *, direct: bool = True) -> Iterator[None]:
        before = self.asked, self.text, self.direct
        self.asked, self.text, self.direct = slot, text, direct
        try:
            yield
        finally:
            self.asked, self.text, self.direct = before
