"""Triggers and names: whole words, whatever their case and accents.

In a phrase, `a|b` is either word and `...` stands for up to four other words. All phrases are
looked for in one pass, so the cost follows the message's length and not their number.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from booking.text import words

MAX_GAP = 4


class Match(NamedTuple):
    start: int
    end: int
    size: int  # how many words the phrase has, gaps aside
    value: Any


_Step = tuple[int, frozenset[str]]  # how many other words may come first, and then any of these


@dataclass(eq=False, slots=True)
class _Node:
    size: int = 0
    gap: int = 0  # the one that may come before this node's word
    widest_gap: int = 0  # among those of the nodes that follow
    values: list[Any] = field(default_factory=list)
    by_step: dict[_Step, "_Node"] = field(default_factory=dict)
    by_word: dict[str, list["_Node"]] = field(default_factory=dict)

    def extended(self, step: _Step) -> "_Node":
        if step not in self.by_step:
            gap, either = step
            self.by_step[step] = _Node(self.size + 1, gap)
            self.widest_gap = max(self.widest_gap, gap)
            for word in either:
                self.by_word.setdefault(word, []).append(self.by_step[step])
        return self.by_step[step]


class Phrases:
    def __init__(self, phrases: Iterable[str] = ()) -> None:
        self._root = _Node()
        for phrase in phrases:
            self.add(phrase)

    def __bool__(self) -> bool:
        return bool(self._root.by_step)

    def add(self, phrase: str, value: object = None) -> None:
        node = self._root
        for step in _steps(phrase):
            node = node.extended(step)
        if value not in node.values:
            node.values.append(value)

    def find(self, said: Sequence[str]) -> Iterator[Match]:
        """Every match, by its last word."""
        # For each phrase under way: where it began, and where its latest word ended.
        under_way: dict[_Node, tuple[int, int]] = {}
        for at, word in enumerate(said):
            reached = dict.fromkeys(self._root.by_word.get(word, ()), at)
            for node, (start, end) in list(under_way.items()):
                for following in node.by_word.get(word, ()):
                    if at - end <= following.gap:
                        reached[following] = start
                if at - end >= node.widest_gap:
                    del under_way[node]
            for node, start in reached.items():
                under_way[node] = start, at + 1
                for value in node.values:
                    yield Match(start, at + 1, node.size, value)

    def others(self, said: Sequence[str]) -> set[str] | None:
        """The words that are in no match, or None if nothing matches."""
        matched = {at for match in self.find(said) for at in range(match.start, match.end)}
        return {word for at, word in enumerate(said) if at not in matched} if matched else None


def _steps(phrase: str) -> list[_Step]:
    steps: list[_Step] = []
    gap = 0
    for part in phrase.split():
        if part == "...":
            gap += MAX_GAP if steps else 0
            continue
        for either in [words(part)] if "|" in part else [[word] for word in words(part)]:
            steps.append((gap, frozenset(either)))
            gap = 0
    return steps
