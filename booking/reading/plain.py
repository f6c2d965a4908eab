"""A message's clauses and their tags, with no days, times, names or places: see `clauses`."""

from collections.abc import Mapping, Sequence
from typing import Any

from booking.locales import Language
from booking.reading import answers, choices
from booking.reading.glossary import Found, Glossary, named, unknown_person, unknown_service
from booking.reading.meanings import Piece, meanings_in
from booking.reading.mention import GLUE, Mention, scan
from booking.reading.message import Cursor, Message
from booking.reading.result import Clause, Named, Trigger, Utterance
from booking.reading.roles import MARKERS
from booking.reading.splitting import question_opener, split

# Small words, and those of a shift ("an hour later"), which say nothing by themselves.
_GRAMMAR = (
    *("conjunction", "padding", "opener", "unit", "fraction", "past", "with", "is", "than", "or"),
    *("shift_after", "shift_before", "following", "which", "title", "from", "free", *GLUE),
)
_OF_TERMS = {"flows": "flow", "slots": "slot", "needs": "need"}


def read_plain(
    text: str, language: Language, glossary: Glossary | None = None, asked: str | None = None
) -> Utterance:
    return PlainReader(Message(text, language, asked=asked), glossary).utterance()


def read_choice(text: str, language: Language, spellings: Mapping[str, Sequence[str]]) -> list[str]:
    """Those of the choices that the text asks for. They are read just as services are."""
    glossary = Glossary(language)
    for value, names in spellings.items():
        glossary.add_service(value, names)
    said = read_plain(text, language, glossary, "service")
    return list(dict.fromkeys(name for each in said.clauses for name in each.services.wanted))


class PlainReader:
    """The findings about one message, from which its clauses are made."""

    def __init__(self, message: Message, glossary: Glossary | None) -> None:
        self.message = message
        self.terms = glossary.find(message) if glossary else []
        self.names: list[range] = []  # tokens that are read as nothing else
        self.lists: list[range] = []  # and those that no clause may end among
        self.explained: set[int] = set()
        self.mentions = self.find_values()
        hidden = {i for name in self.names for i in name}
        self._known = hidden.union(*(each.tokens for each in self.terms))
        self._meanings = meanings_in(message, hidden, self.mentions)
        self._pieces = answers.pieces_of(message, self.mentions, self.names)
        self.explained.update(self._known, *(range(m.start, m.end) for m in self._meanings))

    def find_values(self) -> list[Mention]:
        """With no reader of dates, a day is still something that a yes did not agree to."""
        message = self.message
        self.names = [each.tokens for each in self.terms if each.term.kind == "service"]
        return scan(message, {i for name in self.names for i in name}, choices.RULES | choices.DAYS)

    def values_in(self, span: range, clause: dict[str, Any]) -> dict[str, Any]:
        """The fields that a fuller reader adds to those of this clause."""
        return {}

    def utterance(self) -> Utterance:
        message = self.message
        spans = [range(message.size)]
        if message.size != 1:
            whole = [range(each.start, each.end) for each in self._meanings]
            whole += [range(each.start, each.end) for each in self._pieces]
            whole += [each.tokens for each in self.terms] + self.lists
            spans = split(message, self.mentions, whole)
        refuses = answers.refuses(message, self._pieces)
        return Utterance(message.text, tuple(map(self._clause, spans)), refuses, self._restated())

    def _clause(self, span: range) -> Clause:
        message = self.message
        meanings = [each for each in self._meanings if each.start in span]
        pieces = [each for each in self._pieces if each.start in span]
        tags = self._tags(span, meanings, pieces)
        asks = "question" in tags or "query" in tags
        left = [p.start for p in pieces if p.role in ("unknown", "figure")]
        left = [i for i in left if i not in self.explained and not _is_grammar(message, i)]
        unknown = [i for i in left if message.is_unknown(i) or message.has(i, "given_name")]
        if unknown and not message.knows_doubts:
            tags.add("obscure")  # for all that the lexicon can tell, it is a condition
        terms = [each for each in self.terms if each.tokens.start in span]
        places = (m.value for m in self.mentions if m.kind == "position" and m.start in span)
        fields: dict[str, Any] = {
            "tags": frozenset(tags),
            "denied": frozenset(each.role for each in meanings if each.is_denied),
            "only": self._whole_roles(span, meanings, terms),
            "stance": answers.stance_of(message, pieces, asks),
            "asks": asks,
            "left": tuple(message.typed(i, i + 1) for i in left),
            "unknown": tuple(message.tokens[i].text for i in unknown),
            "position": next(places, None),
        }
        if terms or unknown:
            fields |= self._own_words(span, terms)
        return Clause(message.typed(span.start, span.stop), **fields | self.values_in(span, fields))

    def _tags(self, span: range, meanings: list[Piece], pieces: list[Piece]) -> set[str]:
        message = self.message
        roles = set[str]().union(*message.starting[span.start : span.stop])
        tags = roles & MARKERS
        # In "una consulta, ¿hay parking?" the noun is no appointment.
        harmless = {i for m in meanings if m.role == "harmless" for i in range(m.start, m.end)}
        if harmless and all(i in harmless for i in span if message.has(i, "appointment")):
            tags.discard("appointment")
        tags.update(each.role for each in meanings if not each.is_denied)
        tags.update(piece.role for piece in pieces if piece.role != "move")
        if message.has(span.start, "and"):
            tags.add("and")
        first = next((each.start for each in self.mentions if each.start in span), None)
        if first and message.follows(first, "to", GLUE):
            tags.add("towards")
        if "enough" in roles and tags.isdisjoint({"yes", "amend"}):
            tags.add("enough")
        if not roles.isdisjoint(("question", "question_start")):
            outside = set(span).difference(*self.names)
            tags.update("question" for i in outside if question_opener(message, i))
        return tags

    def _own_words(self, span: range, terms: list[Found]) -> dict[str, Any]:
        """What the clause holds of the bot's glossary."""
        starts = [(term, size) for term, _, size in terms if term.kind in ("trigger", "hint")]
        return {field: _keys(terms, kind) for field, kind in _OF_TERMS.items()} | {
            "services": self._named("service", span, terms),
            "staff": self._named("staff", span, terms),
            "triggers": tuple(Trigger(term.key, n, term.kind == "hint") for term, n in starts),
            "faq": tuple(map(int, _keys(terms, "faq"))),
        }

    def _named(self, kind: str, span: range, terms: list[Found]) -> Named:
        if found := [each for each in terms if each.term.kind == kind]:
            return named(self.message, found)
        unknown = unknown_service if kind == "service" else unknown_person
        return Named(stranger=unknown(self.message, span, self._known))

    def _whole_roles(
        self, span: range, meanings: list[Piece], terms: list[Found]
    ) -> frozenset[str]:
        """The roles whose phrases leave nothing of the clause but padding."""
        message, content, i = self.message, set(), span.start
        while i < span.stop:
            end = message.end_of(i, "padding", "polite", "pause", "conjunction")
            if not end and message.tokens[i].kind != "mark":
                content.add(i)
            i = max(end, i + 1)
        covered: dict[str, set[int]] = {"padding": set()}
        for each in meanings:
            if not each.is_denied:
                covered.setdefault(each.role, set()).update(range(each.start, each.end))
        for term, tokens, _ in terms:
            covered.setdefault(term.kind, set()).update(tokens)
        return frozenset(role for role, tokens in covered.items() if content <= tokens)

    def _restated(self) -> tuple[str, str] | None:
        """As in "actually the plate is AB 12" and "change the address to 22 High Street"."""
        message, lead_ins = self.message, ("pause", "padding", "change", "mine", "move", "article")
        for term, tokens, _ in self.terms:
            if term.kind != "slot" or "query" in message.roles:
                continue
            is_first = Cursor(message, 0).skip(*lead_ins, until=tokens.start).i >= tokens.start
            if is_first and 0 < (value := message.end_of(tokens.stop, "is", "to")) < message.size:
                is_value = not message.has(value, "amend", "no", "denial")
                return (term.key, message.text[message.tokens[value].start :]) if is_value else None
        return None


def _is_grammar(message: Message, i: int) -> bool:
    is_count = message.has(i, "number") and message.has(i + 1, "unit")
    return message.tokens[i].kind == "mark" or is_count or message.has(i, *_GRAMMAR)


def _keys(terms: list[Found], kind: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.term.key for each in terms if each.term.kind == kind))
