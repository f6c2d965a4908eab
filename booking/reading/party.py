"""Who a visit is for and what it holds: lists of people and of services, and how many."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from booking.reading.glossary import Found
from booking.reading.mention import LARGEST_PARTY
from booking.reading.message import Cursor, Message
from booking.reading.result import Listed

_JOINTS = ("and", "followed_by")
_SECOND_THOUGHTS = ("or", "change", "contrast", "denial", "no", "except", "than")
_BETWEEN_PEOPLE = (*_JOINTS, "comma", "name_for", "to", "one", "number", "as_well", "trade", "want")
_ASKING_FOR_THEM = ("want", "both", "book", "attend", "trade", "weekday", "relative_day")
_COUNTING = ("countable", "party_of", "book", "name_for", "want", "relatives")
_FURTHEST = 80  # tokens into the message
_MOST_NAME_WORDS = 3


class Person(NamedTuple):
    tokens: range
    name: range  # empty for "me" and "my son"


class Party:
    """`terms` are where the business's own words stand, which are nobody's name."""

    def __init__(self, message: Message, terms: Sequence[Found]) -> None:
        self._message = message
        self._services = [each for each in terms if each.term.kind == "service"]
        self._in_services = {i for each in self._services for i in each.tokens}
        self._taken = {i for each in terms if each.term.kind == "staff" for i in each.tokens}
        self._taken |= self._in_services
        self.count, self.count_at = self._count()
        self.people = self._people() if not message.roles.isdisjoint(_JOINTS) else []

    def listed(self, span: range) -> tuple[Listed, ...]:
        """The people and services within one clause, in the order named."""
        message, found = self._message, []
        for person in self.people:
            name = (message.typed(person.name.start, person.name.stop),) if person.name else ()
            found.append((person.tokens.start, Listed("person", name)))
        ordered = sorted(self._services, key=lambda each: each.tokens.start)
        previous = None
        for tokens, alike in groupby(ordered, key=lambda each: each.tokens):
            names = tuple(dict.fromkeys(each.term.key for each in alike))
            is_added = previous is not None and self._adds(range(previous, tokens.start))
            found.append((tokens.start, Listed("service", names, is_added)))
            previous = tokens.stop
        return tuple(each for start, each in sorted(found, key=lambda f: f[0]) if start in span)

    def _adds(self, gap: range) -> bool:
        """As in "a cut and a colour", but not "a cut or a colour"."""
        message = self._message
        if message.holds(gap, *_SECOND_THOUGHTS):
            return False
        if message.holds(gap, *_JOINTS, "as_well"):
            return True
        is_comma = 0 < len(gap) <= 2 and message.has(gap.start, "comma", "slash")
        return is_comma and (len(self._services) > 2 or message.has(gap.start, "slash"))

    def _count(self) -> tuple[int, range]:
        message = self._message
        is_counted = self._services or not message.roles.isdisjoint(_COUNTING)
        if not is_counted or message.roles.isdisjoint(("number", "both", "relatives")):
            return 0, range(0)
        for i in range(min(message.size, _FURTHEST)):
            end, number = message.starting[i].get("number", (message.end_of(i, "both"), 2))
            if end and number > 1 and self._counts_places(i, end):
                joint = message.start_of(i, "and", ["mine"])  # "me and my two sons" are three
                me = message.start_of(joint, "myself") if joint else None
                after = Cursor(message, end)  # and so are "my two sons and me"
                is_more = message.follows(i, "mine") and all(map(after.take, ("countable", "and")))
                if is_more and (i < 2 or not after.sees("opener")) and after.take("myself"):
                    return number + 1, range(i, after.i)
                return (number, range(i, end)) if me is None else (number + 1, range(me, end))
        for i in range(min(message.size, _FURTHEST)):
            end = message.end_of(i, "relatives")  # "my sons haircut" only lacks an apostrophe
            owns = message.has(end, "trade", "appointment") or end in self._in_services
            if end and not owns and (message.follows(i, "name_for|book") or self._asks_next(end)):
                return 2, range(i, end)
        return 0, range(0)

    def _counts_places(self, start: int, end: int) -> bool:
        """As in "two cuts" and "three of us", but not "at 2 cut and colour"."""
        message = self._message
        if message.follows(start, "at|near|month|to|after|before"):
            return False
        if message.has(start, "both") and message.follows(start, "cancel|drop|move|reschedule"):
            return False  # appointments, and not people
        if message.has(end, "countable"):
            return True
        if end in self._in_services:
            return message.tokens[end].text.endswith("s") or self._is_timed_elsewhere(start)
        if message.has(end, "meridiem", "oclock", "number", "unit", "month", "of", "dash"):
            return False
        if message.follows(start, "party_of"):
            return True
        is_proposed = message.follows(start, "propose")  # "let's go for 5"
        is_ordered = message.follows(start, "book|name_for|want") and not is_proposed
        is_for_a_class = message.has(end, "name_for", "within") and end + 1 in self._in_services
        if start - 2 in self._in_services and not message.has(start, "digits"):  # "spin for two"
            return is_ordered
        is_ordered = is_ordered or (is_for_a_class and not start and not message.asked)
        is_small = (Cursor(message, start).take("number") or 0) <= LARGEST_PARTY
        return is_ordered and (is_for_a_class or (is_small and self._is_timed_elsewhere(start)))

    def _is_timed_elsewhere(self, number: int) -> bool:
        """Then "for two" is not the hour."""
        message = self._message
        others = (i for i in range(message.size) if message.has(i, "digits", "number"))
        others = (i for i in others if i != number)
        return any(message.follows(i, "at") or message.has(i + 1, "meridiem") for i in others)

    def _people(self) -> list[Person]:
        """Two or more in one list: "Leo and Mia", "one for me and one for my son"."""
        chain: list[Person] = []
        for person in self._mentioned():
            if chain and not self._links(range(chain[-1].tokens.stop, person.tokens.start)):
                if self._is_a_party(chain):
                    break
                chain = []
            chain.append(person)
        return chain if self._is_a_party(chain) else []

    def _mentioned(self) -> Iterator[Person]:
        message, i = self._message, 0
        while i < min(message.size, _FURTHEST):
            if end := message.end_of(i, "relative"):
                name = self._name_at(end + message.has(end, "comma"))
                person = Person(range(i, name.stop if name else end), name)
            elif (end := message.end_of(i, "myself")) and not message.follows(i, "one"):
                person = Person(range(i, end), range(0))
            else:
                person = Person(self._name_at(i), self._name_at(i))
            if person.tokens:
                yield person
            i = max(i + 1, person.tokens.stop)

    def _name_at(self, start: int) -> range:
        message, end = self._message, start
        # In "Anna, Di and Tom", Tom is not the stylist.
        is_listed = message.follows(start, "and") and message.is_capitalised(start - 2)
        taken = self._in_services if is_listed and start - 2 not in self._taken else self._taken
        while end < start + _MOST_NAME_WORDS and end not in taken:
            is_part = message.has(end, "name_part") and message.is_capitalised(end)
            is_part = is_part and (end > start or message.follows(end, "comma"))
            if not (message.is_unknown(end) or message.has(end, "given_name") or is_part):
                break
            if end > start and message.is_capitalised(end) != message.is_capitalised(start):
                break
            end += 1
        return range(start, end)

    def _links(self, gap: range) -> bool:
        message, i = self._message, gap.start
        while i < gap.stop:
            end = message.end_of(i, *_BETWEEN_PEOPLE, "article", "appointment")
            if not end and i not in self._in_services:
                return False
            i = max(i + 1, end)
        return message.holds(gap, *_JOINTS, "comma")

    def _is_a_party(self, chain: list[Person]) -> bool:
        message = self._message
        gaps = [range(a.tokens.stop, b.tokens.start) for a, b in pairwise(chain)]
        if not gaps or not message.holds(gaps[-1], *_JOINTS):
            return False
        if all(message.has(p.tokens.start, "myself") and len(p.tokens) == 1 for p in chain):
            return False  # "it suits me and I want it"
        start, end = chain[0].tokens.start, chain[-1].tokens.stop
        names = [each.name for each in chain if each.name]
        if len(chain) == 2 and names and message.has(chain[1].tokens.start, "opener"):
            is_both = message.holds(range(end, min(end + 3, message.size)), "both")
            return bool(self.count) or is_both  # not "I'm Robin and I want a trim"
        if message.asked == "name":
            is_one_name = [*map(len, names)] == [2, 1] and message.has(gaps[0].start, "name_part")
            is_alike = len({message.is_capitalised(name.start) for name in names}) < 2
            return is_alike and not is_one_name and message.has(end, "pause", "polite")
        is_for_them = self.count or self._is_ordered_for(start)
        if all(message.is_capitalised(name.start) for name in names):
            return bool(is_for_them) or self._asks_next(end) or self._asks_next(gaps[0].start)
        # Without capitals, unknown words are names only where they cannot be the service.
        return bool(is_for_them and (self.count or self._services or "trade" in message.roles))

    def _is_ordered_for(self, i: int) -> bool:
        """As in "book Leo and Mia", "fit me and my son in" and "atender a Leo y a Eva"."""
        message = self._message
        is_led = message.follows(i, "name_for|book|name_intro|just")
        is_inside_a_verb = i > 0 and message.end_of(i - 1, "book", "attend") > i
        return is_led or is_inside_a_verb or message.follows(i, "attend", ["to"])

    def _asks_next(self, i: int) -> bool:
        """As in "my son and I would both like a cut"."""
        message = self._message
        ahead = range(i, min(Cursor(message, i).skip("filler", until=i + 2).i + 1, message.size))
        return any(message.has(j, *_ASKING_FOR_THEM) or j in self._in_services for j in ahead)
