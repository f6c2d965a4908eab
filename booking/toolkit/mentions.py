"""Whether a message asks for a business, or only mentions it: "I have the dentist on Friday"."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from booking.reading.glossary import Found, Glossary, named
from booking.reading.message import Message
from booking.reading.phrases import Phrases
from booking.reading.result import Clause, Named
from booking.text import words

Manner = Literal["name", "staff", "service", "passing", "refused"]
FULL_NAME, ALIAS = "name", "alias"  # the keys of a business's own terms in its glossary
_BY_STRENGTH: tuple[Manner, ...] = ("name", "staff", "service", "refused", "passing")
_EXCUSING = ("having", "because", "recalled", "supposing")
_TURNING = ("book", "appointment", "instead", "rather", "change", "talk")
_IDLE = (
    *("padding", "polite", "pause", "article", "greeting", "thanks", "apology", "want"),
    *("talk", "instead", "rather", "with", "to", "at", "name_for", "option", "or", "and"),
)


class Vocabulary(NamedTuple):
    """One business's words."""

    glossary: Glossary
    spellings: frozenset[str]  # of its services and staff, as `folded` gives them


def folded(text: str) -> str:
    return " ".join(words(text)).removesuffix("s")


class Mentions:
    """How one message mentions each business. Its clauses have the rules' tags too."""

    def __init__(
        self,
        message: Message,
        clauses: Sequence[Clause],
        places: Mapping[str, Phrases],
        businesses: Mapping[str, Vocabulary],
        *,
        is_in_a_draft: bool,
        is_free_text: bool,
    ) -> None:
        self._message, self._clauses = message, clauses
        self._is_in_a_draft, self._is_free_text = is_in_a_draft, is_free_text
        self._after_a_cue = {match.end for match in message.find(places["in_passing"])}
        self._turning = [range(m.start, m.end) for m in message.find(places["turning_to"])]
        self._starts = list(_starts(message.text, clauses))
        found = {id: each.glossary.find(message) for id, each in businesses.items()}
        self._names = {
            f.tokens for terms in found.values() for f in terms if f.term.kind == "business"
        }
        self.manners: dict[str, Manner] = {}  # the strongest, for each business that has one
        self.services: dict[str, str] = {}
        for id, terms in found.items():
            if terms := [each for each in terms if self._counts(each)]:
                manners = [self._manner(each, terms, businesses[id]) for each in terms]
                self.manners[id] = min(manners, key=_BY_STRENGTH.index)
                if services := self._named("service", terms).wanted:
                    self.services[id] = services[0]

    def are_all_of_it(self) -> bool:
        """Whether the businesses' names are the whole message: "back to the barber, please"."""
        known = {i for tokens in (*self._names, *self._turning) for i in tokens}
        i = 0
        while i < self._message.size:
            i = i + 1 if i in known else self._message.end_of(i, *_IDLE)
            if not i:
                return False
        return bool(self._names) and not any(each.has("book") for each in self._clauses)

    def _counts(self, found: Found) -> bool:
        """ "Juniper North" does not also name Juniper, and the customer's name is nobody else's."""
        if found.term.kind not in ("business", "staff", "service"):
            return False
        if any(set(found.tokens) < set(longer) for longer in self._names):
            return False
        own_name = self._clause_of(found).name or ""
        return self._typed(found) not in own_name

    def _manner(self, found: Found, beside: list[Found], vocabulary: Vocabulary) -> Manner:
        kind = found.term.kind
        is_ruled_out = found.term.key in self._named(kind, beside).ruled_out
        if is_ruled_out and not self._clause_of(found).has("to_miss", "anymore"):
            return "refused" if kind == "business" else "passing"
        if self._is_incidental(found):
            return "passing"
        if kind == "business":
            is_turning = self._turning or any(each.has(*_TURNING) for each in self._clauses)
            is_an_answer = self._is_free_text and found.term.key == ALIAS and not is_turning
            return "passing" if is_an_answer else "name"
        if self._is_free_text:  # "Ana Vega" is an answer, even if Dra. Vega works next door
            return "passing"
        # A part of a name, a synonym or a likely typo could be anyone's.
        is_exact = folded(self._typed(found)) in vocabulary.spellings
        if kind == "service":
            return "service" if is_exact else "passing"
        return "staff" if is_exact or self._is_introduced(found) else "passing"

    def _is_incidental(self, found: Found) -> bool:
        if found.tokens.start in self._after_a_cue:  # "after the dentist"
            return True
        clause = self._clause_of(found)
        if clause.has("verb", "available", "talk", "resume") or self.are_all_of_it():
            return False
        if self._message.follows(found.tokens.start, "mine") and not clause.has("appointment"):
            return True  # "my dentist says"
        others = [each for each in self._clauses if each is not clause]
        is_beside_a_day = any(each.when.days or each.when.not_days for each in others)
        if clause.has(*_EXCUSING) and (clause.when or is_beside_a_day or self._is_in_a_draft):
            return True
        if clause.asks or clause.has("want", "instead", "rather"):
            return False
        if clause.when.not_days or any(each.when.not_days for each in others):
            return True  # "can't do Wednesday, dentist"
        if clause.when.days and is_beside_a_day:
            return True  # "dentist on Wednesday, can we do Thursday?"
        # It takes more than a remark to leave a draft: "I work at the garage".
        is_valued = clause.is_plain and (clause.when or found.term.kind != "business")
        is_bare = found.term.kind in clause.only or is_valued
        return self._is_in_a_draft and not (is_bare or found.term.key == FULL_NAME)

    def _is_introduced(self, found: Found) -> bool:
        cues = ("with", "title", "doctor", "attend")
        return any(self._message.follows(found.tokens.start, cue, ["dot"]) for cue in cues)

    def _named(self, kind: str, terms: list[Found]) -> Named:
        return named(self._message, [each for each in terms if each.term.kind == kind])

    def _clause_of(self, found: Found) -> Clause:
        at = self._message.tokens[found.tokens.start].start
        begun = [c for c, start in zip(self._clauses, self._starts, strict=True) if start <= at]
        return begun[-1] if begun else Clause("")

    def _typed(self, found: Found) -> str:
        return self._message.typed(found.tokens.start, found.tokens.stop)


def _starts(text: str, clauses: Sequence[Clause]) -> Iterator[int]:
    end = 0
    for clause in clauses:
        start = text.find(clause.text, end)
        end = start + len(clause.text)
        yield start
