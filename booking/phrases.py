"""Triggers: whole words, whatever their case and accents.

In a phrase, `a|b` is either word and `...` stands for up to four other words.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from booking.text import words

GAP: frozenset[str] = frozenset()
MAX_GAP = 4
Pattern = tuple[frozenset[str], ...]


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[Pattern]] = {}
        for pattern in filter(None, map(_pattern, phrases)):
            for word in pattern[0]:
                self._by_first_word.setdefault(word, []).append(pattern)
        self._first_words = frozenset(self._by_first_word)

    def score(self, said: Sequence[str]) -> int:
        """How many words the most specific phrase in the message has; 0 if there is none."""
        if self._first_words.isdisjoint(said):
            return 0
        return max(map(len, self.matches(said)), default=0)

    def is_whole(self, said: Sequence[str], filler: frozenset[str]) -> bool:
        """Whether the message is these phrases and nothing else, apart from filler words."""
        if self._first_words.isdisjoint(said):
            return False
        matched = {i for match in self.matches(said) for i in range(match[0], match[-1] + 1)}
        return bool(matched) and all(i in matched or w in filler for i, w in enumerate(said))

    def matches(self, said: Sequence[str]) -> Iterator[list[int]]:
        """For each phrase found, the positions of its words."""
        for start, word in enumerate(said):
            for pattern in self._by_first_word.get(word, ()):
                if (found := _match(pattern, said, start)) is not None:
                    yield found


@lru_cache(maxsize=4096)
def phrases(*texts: str) -> Phrases:
    return Phrases(texts)


def _pattern(phrase: str) -> Pattern:
    parts: list[frozenset[str]] = []
    for token in phrase.split():
        if token == "...":
            parts += [GAP] if parts else []
        elif "|" in token:
            parts.append(frozenset(words(token)))
        else:
            parts += [frozenset([word]) for word in words(token)]
    return tuple(parts)


def _match(pattern: Pattern, said: Sequence[str], at: int) -> list[int] | None:
    if not pattern:
        return []
    if pattern[0] is GAP:
        tries = (_match(pattern[1:], said, at + skipped) for skipped in range(MAX_GAP + 1))
        return next((found for found in tries if found is not None), None)
    if at >= len(said) or said[at] not in pattern[0]:
        return None
    rest = _match(pattern[1:], said, at + 1)
    return None if rest is None else [at, *rest]
