"""A message, read once: names, then days and times, then clauses and what each one holds."""

from booking.reading import answers, names, naming, places
from booking.reading.context import GLUE, loose_numbers, resolve
from booking.reading.glossary import Found, Glossary
from booking.reading.meanings import Meaning, meanings_in
from booking.reading.mention import Mention
from booking.reading.message import Cursor, Message
from booking.reading.party import Party
from booking.reading.questions import question_opener
from booking.reading.rejection import mark_rejected
from booking.reading.result import Clause, Named, Trigger, Utterance
from booking.reading.roles import MARKERS
from booking.reading.scan import scan
from booking.reading.splitting import split
from booking.reading.values import when_of

_NOBODY = Named()
_OF_VALUES = {"value", "named", "ordinal", "part_of_day", "filler", "pause", "polite", "towards"}


class Reader:
    """The findings about one message, from which its clauses are made."""

    def __init__(self, message: Message, glossary: Glossary | None) -> None:
        self._message = message
        terms = glossary.find(message) if glossary else []
        staff = [each.tokens for each in terms if each.term.kind == "staff"]
        others = [each.tokens for each in terms if each.term.kind != "staff"]
        self._zone, self._zone_words = places.zone_in(message)
        self._party = party = Party(message, terms)
        guests = [each.name for each in party.people]
        self._name = names.find_name(message, others, staff)
        apart = [*guests, *self._zone_words]
        if any(
            self._name.start in each or each.start in self._name for each in filter(None, apart)
        ):
            self._name = names.NO_NAME
        self._terms = [each for each in terms if each.tokens.start not in self._name]
        proper = [each.tokens for each in self._terms if _is_proper_name(each)]
        self._names = [*filter(None, dict.fromkeys([self._name, *proper, *apart, party.count_at]))]
        hidden = {i for name in self._names for i in name}
        self._known = hidden | {i for each in self._terms for i in each.tokens}

        scanned = _without_birthdays(message, scan(message, hidden))
        self._mentions = resolve(message, scanned)
        self._numbers = loose_numbers(message, scanned)
        mark_rejected(message, self._mentions)
        self._meanings = meanings_in(message, hidden, self._mentions)
        self._pieces = answers.pieces_of(message, self._mentions, self._names)

    def utterance(self) -> Utterance:
        message = self._message
        whole = [range(each.start, each.end) for each in self._meanings]
        whole += [range(each.start, each.end) for each in self._pieces]
        whole += [each.tokens for each in self._terms]
        if people := self._party.people:
            whole.append(range(people[0].tokens.start, people[-1].tokens.stop))
        return Utterance(
            message.text,
            tuple(map(self._clause, split(message, self._mentions, whole))),
            refuses=answers.refuses(message, self._pieces),
            restated=self._restated(),
        )

    def _clause(self, span: range) -> Clause:
        message = self._message
        mentions = [each for each in self._mentions if each.start in span]
        numbers = [each for each in self._numbers if each.start in span]
        meanings = [each for each in self._meanings if each.start in span]
        pieces = [each for each in self._pieces if each.start in span]
        terms = [each for each in self._terms if each.tokens.start in span]

        denied = frozenset(each.role for each in meanings if each.is_denied)
        tags = {each.role for each in meanings if not each.is_denied}
        tags |= {piece.role for piece in pieces if piece.role != "move"}
        tags |= self._markers(span, meanings)
        if message.has(span.start, "and"):
            tags.add("and")
        if mentions and message.follows(mentions[0].start, "to", GLUE):
            tags.add("towards")
        if tags.isdisjoint({"yes", "amend"}) and any(message.has(i, "enough") for i in span):
            tags.add("enough")
        if any(question_opener(message, i) for i in span if i not in self._name):
            tags.add("question")
        asks = "question" in tags or "query" in tags

        explained = self._known.union(*(range(each.start, each.end) for each in meanings))
        explained.update(*(range(each.start, each.end) for each in numbers))
        explained.update(*(each.tokens for each in self._party.people))
        idle = [p.start for p in pieces if p.role in ("unknown", "figure")]
        idle = [i for i in idle if i not in explained and not _is_grammar(message, i)]
        unknown = [i for i in idle if message.is_unknown(i) or message.has(i, "given_name")]
        if unknown and not message.knows_doubts:
            tags.add("obscure")  # for all that the lexicon can tell, it is a condition
        party, services = self._party, self._named("service", span, terms, bool(unknown))
        is_zoned = self._zone and self._zone_words[0].start in span
        has_other_names = terms or is_zoned or party.count or party.people
        return Clause(
            message.typed(span.start, span.stop),
            tags=frozenset(tags),
            denied=denied,
            only=self._whole_roles(span, terms),
            stance=answers.stance_of(message, pieces, asks),
            asks=asks,
            unknown=tuple(message.tokens[i].text for i in unknown),
            is_plain=not idle,
            is_only_values=tags <= _OF_VALUES and not (idle or denied or has_other_names),
            when=when_of(message, span, mentions, numbers),
            position=next((m.value for m in mentions if m.kind == "position"), None),
            services=services,
            staff=self._named("staff", span, terms, bool(unknown)),
            listed=party.listed(span) if services or party.people else (),
            count=party.count if party.count_at.start in span else 0,
            zone=self._zone if is_zoned else None,
            name=self._typed(self._name if self._name and self._name.start in span else None),
            loose_name=self._typed(names.loose_name(message, span) if unknown else None),
            not_name=self._typed(names.denied_name(message, span) if unknown else None),
            triggers=tuple(
                Trigger(term.key, size, term.kind == "hint")
                for term, _, size in terms
                if term.kind in ("trigger", "hint")
            ),
            flows=_keys(terms, "flow"),
            slots=_keys(terms, "slot"),
            faq=tuple(map(int, _keys(terms, "faq"))),
        )

    def _markers(self, span: range, meanings: list[Meaning]) -> frozenset[str]:
        starting = self._message.starting
        found = MARKERS.intersection(role for i in span for role in starting[i])
        # In "una consulta, ¿hay parking?" the noun is no appointment.
        harmless = {i for m in meanings if m.role == "harmless" for i in range(m.start, m.end)}
        if harmless and all(i in harmless for i in span if "appointment" in starting[i]):
            return found - {"appointment"}
        return found

    def _named(self, kind: str, span: range, terms: list[Found], has_unknown: bool) -> Named:
        found = [each for each in terms if each.term.kind == kind]
        if not found and not has_unknown:
            return _NOBODY
        unknown = naming.unknown_service if kind == "service" else naming.unknown_person
        return naming.named(self._message, found, unknown(self._message, span, self._known))

    def _whole_roles(self, span: range, terms: list[Found]) -> frozenset[str]:
        """The roles whose phrases leave nothing of the clause but padding."""
        message, content = self._message, set()
        i = span.start
        while i < span.stop:
            end = message.end_of(i, "padding", "polite", "pause", "conjunction")
            if not end and message.tokens[i].kind != "mark":
                content.add(i)
            i = max(end, i + 1)
        covered: dict[str, set[int]] = {"padding": set()}
        for each in self._meanings:
            if each.start in span and not each.is_denied:
                covered.setdefault(each.role, set()).update(range(each.start, each.end))
        for term, tokens, _ in terms:
            covered.setdefault(term.kind, set()).update(tokens)
        return frozenset(role for role, tokens in covered.items() if content <= tokens)

    def _restated(self) -> tuple[str, str] | None:
        """As in "actually the plate is AB 12"."""
        message = self._message
        for term, tokens, _ in self._terms:
            if term.kind != "slot" or "query" in message.roles:
                continue
            lead_in = Cursor(message, 0).skip(
                "pause", "padding", "change", "mine", until=tokens.start
            )
            value = message.end_of(tokens.stop, "is")
            if lead_in.i >= tokens.start and 0 < value < message.size:
                is_value = not message.has(value, "amend", "no", "denial")
                return (term.key, message.text[message.tokens[value].start :]) if is_value else None
        return None

    def _typed(self, tokens: range | None) -> str | None:
        return self._message.typed(tokens.start, tokens.stop) if tokens else None


def _is_proper_name(found: Found) -> bool:
    return found.term.kind in ("service", "staff", "business")


def _is_grammar(message: Message, i: int) -> bool:
    """A small word, a mark or part of a shift ("an hour later"), which says nothing by itself."""
    roles = ("conjunction", "padding", "opener", "unit", "fraction", "past", "with", "is", "than")
    is_shift = message.has(i, "shift_after", "shift_before", "following", "which", "or")
    is_count = message.has(i, "number") and message.has(i + 1, "unit")
    is_mark = message.tokens[i].kind == "mark"
    return is_mark or is_shift or is_count or message.has(i, *roles, *GLUE, "title", "from", "free")


def _without_birthdays(message: Message, mentions: list[Mention]) -> list[Mention]:
    if "birth" not in message.roles:
        return mentions
    over = (*GLUE, "is", "pause", "filler")
    return [each for each in mentions if not message.follows(each.start, "birth", over)]


def _keys(terms: list[Found], kind: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.term.key for each in terms if each.term.kind == kind))
