"""Rules as rows: a name, the tags that it looks for, what it gives, and its own examples.

A pattern is about one clause. In `cancel|drop mine -asks +late !another` the clause has "cancel" or
"drop", has "mine", and lacks "asks"; some clause has "late"; and none has "another". A slash
separates alternatives, and after `unless` come those that veto them all.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from booking.appointments.rules.situation import Situation
from booking.reading.result import Clause, Utterance

Tags = frozenset[str]
_REMEMBERED = 4096  # sets of tags. Most messages are tagged just as an earlier one was.


class Rule(NamedTuple):
    sees: str
    gives: Any  # as it stands, or a function of the scene. If that gives nothing, the rule passes.
    examples: Sequence[str]  # each after the situation in which it is said
    name: str = ""  # which its table gives it


class Scene(msgspec.Struct, frozen=True):
    """A message, or a part of one, as the rules see it."""

    said: Utterance
    situation: Situation
    clauses: Sequence[Clause]  # with all their tags
    fired: list[str]  # the names of the rules that have applied
    clause: Clause = Clause("")  # the one that fits the rule being tried

    def where(self, pattern: str) -> list[Clause]:
        return where(self.clauses, pattern)

    def of(self, clauses: Sequence[Clause], *tags: str) -> "Scene":
        return replace(self, clauses=[replace(c, tags=c.tags.union(tags)) for c in clauses])


class Table:
    """Rules, in their order of precedence."""

    def __init__(self, **rules: Rule) -> None:
        self.rules = [rule._replace(name=name) for name, rule in rules.items()]

    def first(self, scene: Scene) -> Any:
        """What the first rule that applies gives, or None."""
        return next(self._given(scene), None)

    def by_clause(self, scene: Scene) -> Iterator[Iterator[Any]]:
        """For each clause, what every rule that applies to it gives."""
        return (self._given(scene, index) for index in range(len(scene.clauses)))

    def _given(self, scene: Scene, only: int | None = None) -> Iterator[Any]:
        message = tuple(clause.tags for clause in scene.clauses)
        for rule in self.rules:
            if not (fitting := _places(rule.sees, message)) or only not in (None, *fitting):
                continue
            given, place = rule.gives, len(scene.fired)
            if callable(given):
                given = given(replace(scene, clause=scene.clauses[only or fitting[0]]))
            if given or not callable(rule.gives):
                scene.fired.insert(place, rule.name)
                yield given
            else:
                del scene.fired[place:]


def where(clauses: Sequence[Clause], pattern: str) -> list[Clause]:
    return [clauses[i] for i in _places(pattern, tuple([clause.tags for clause in clauses]))]


def fits(clause: Clause, pattern: str) -> bool:
    return bool(_places(pattern, (clause.tags,)))


def defining(definitions: Mapping[str, str]) -> Callable[[Tags], Tags]:
    """Adds each of these tags whose pattern a clause fits. A later one may use an earlier."""

    @lru_cache(_REMEMBERED)
    def with_definitions(tags: Tags) -> Tags:
        found = set(tags)
        for name, pattern in definitions.items():
            if _is_met(pattern, found, found):
                found.add(name)
        return frozenset(found)

    return with_definitions


@lru_cache(_REMEMBERED * 16)  # for as many patterns
def _places(pattern: str, message: tuple[Tags, ...]) -> list[int]:
    anywhere = frozenset[str]().union(*message)
    return [i for i, tags in enumerate(message) if _is_met(pattern, tags, anywhere)]


def _is_met(pattern: str, here: Tags | set[str], anywhere: Tags | set[str]) -> bool:
    for terms, verdict in _compiled(pattern):
        if all(tags.isdisjoint(anywhere if wide else here) == no for tags, wide, no in terms):
            return verdict
    return False


@cache
def _compiled(pattern: str) -> list[tuple[list[tuple[Tags, bool, bool]], bool]]:
    """Each alternative's terms, and whether to meet them is to fit. The vetoes come first."""
    wanted, _, vetoes = pattern.partition(" unless ")
    alternatives = [(each, False) for each in vetoes.split("/") if each]
    alternatives += [(each, True) for each in wanted.split("/")]
    return [([_term(term) for term in each.split()], verdict) for each, verdict in alternatives]


def _term(term: str) -> tuple[Tags, bool, bool]:
    return frozenset(term.lstrip("+-!").split("|")), term[0] in "+!", term[0] in "-!"
