"""`Reader`: the bot's own reading of a message, for code that stands in front of several bots."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, Literal

from msgspec.structs import replace

from booking.appointments.actions import Remind, StopWaiting
from booking.appointments.business import Business
from booking.appointments.found import Among
from booking.appointments.glossary import add_business
from booking.appointments.rules import interpret
from booking.appointments.rules.situation import Booked, Situation
from booking.appointments.rules.table import where
from booking.appointments.rules.tags import scene_of
from booking.db.models import Appointment
from booking.engine.acts import Action, Courtesy, HandOff, Mention, Start
from booking.engine.flow import CONFIRM, Flow
from booking.engine.replies import Prompt
from booking.errors import BookingError
from booking.locales import Language, load_language
from booking.reading.clauses import read_clauses
from booking.reading.glossary import Glossary
from booking.reading.message import Message
from booking.reading.phrases import Phrases
from booking.reading.result import Clause, Utterance, together
from booking.text import words
from booking.toolkit.mentions import ALIAS, FULL_NAME, Manner, Mentions, Vocabulary, folded

Wish = Literal[
    "give_up", "start_over", "anyone", "anywhere", "late", "thanks", "goodbye", "person", "erase"
]
_BUILT_IN: tuple[str, ...] = ("book", "cancel", "reschedule", "list")
_MOST_OTHER_WORDS = 2  # "I think I have the wrong place"
_LONGEST_NO = 3  # words
_FOR_A_PERSON = "person", "someone", "talk", "call_me", "with", "padding", "pause"
_RESPONDING = (
    "verb -to_book / attend|late|instead|rather|thanks|stop_word|reminders|keep|asks"
    " / says_yes|says_ok|says_no|says_doubt"
)


@dataclass(frozen=True)
class Gist:
    """What a message is about. docs/reference.md explains each field."""

    claims: Mapping[str, Manner]
    services: Mapping[str, str]
    is_only_names: bool
    is_response: bool
    has_yes_or_no: bool
    option: int | None
    wish: Wish | None
    is_only_for_a_person: bool
    reminders: Sequence[Action]
    flow: str | None
    appointments: Sequence[Appointment] | None
    means_all: bool
    dates: Sequence[date]
    times: Sequence[time]


class Reader:
    """Reads in the businesses' languages, the first one's foremost, and in English and Spanish.

    The triggers of `flows` are known too, so that "cancel my order" is about no appointment.
    """

    def __init__(self, businesses: Iterable[Business], flows: Iterable[Flow] = ()) -> None:
        self._businesses = {each.id: each for each in businesses}
        if not self._businesses:
            raise BookingError("A Reader needs at least one business.")
        self._vocabularies = {id: _vocabulary(each) for id, each in self._businesses.items()}
        own = [flow for flow in flows if flow.name not in _BUILT_IN]
        self._kinds: dict[str, str | None] = {flow.name: flow.kind for flow in own}
        self._kinds |= {"waiting_list": None} | {kind: kind for kind in _BUILT_IN}
        languages: dict[tuple[str, str | None], Language] = {}
        for each in self._businesses.values():
            languages.setdefault((each.language.code, each.language_file), each.language)
        for code in "en", "es":
            languages.setdefault((code, None), load_language(code))
        self._lexicons = [_Lexicon(each, self._businesses, own) for each in languages.values()]

    def read(
        self,
        text: str,
        *,
        now: datetime,
        appointments: Sequence[Appointment] = (),
        flow: str | None = None,
        slots: Mapping[str, Any] | None = None,
        asked: str | None = None,
        is_free_text: bool = False,
        options: Sequence[str] = (),
        is_prompted: bool = False,
        has_no_reminders: bool = False,
    ) -> Gist:
        """Pure. The other arguments are the customer's bookings, their draft and its question."""
        if now.utcoffset() is None:
            raise BookingError("`now` must be an aware datetime.")
        lexicon, said = self._in_its_language(text, now, asked)
        message = Message(text, lexicon.language, now, None)
        clauses = scene_of(said, Situation(message.today)).clauses
        mentions = Mentions(
            message,
            clauses[: len(said.clauses)],
            lexicon.places,
            self._vocabularies,
            is_in_a_draft=bool(flow),
            is_free_text=is_free_text,
        )
        situation = Situation(
            now.date(),
            self._kinds,
            booked=[self._booked(each) for each in appointments],
            flow=flow if flow in self._kinds else None,
            slots=slots or {},
            asked=asked,
            free_text=[asked] if asked and is_free_text else [],
            was_summary=asked == CONFIRM,
        )
        about, among = _about_their_own(said, situation)
        has_a_reason = "passing" in mentions.manners.values()
        # However it is asked for, one business's list would pass for the whole.
        is_a_listing = about == "list" and said.has("appointment") and not has_a_reason
        if not (is_a_listing or _is_explicit(clauses, situation, has_a_reason=has_a_reason)):
            about, among = None, None
        is_only_names = mentions.are_all_of_it()
        when = together([each.when for each in said.clauses])
        prompt = Prompt("reminder", now.timestamp()) if is_prompted else None
        wish = lexicon.wish_in(message, said, is_free_text=is_free_text)
        return Gist(
            claims=mentions.manners,
            services=mentions.services,
            is_only_names=is_only_names,
            is_response=bool(where(clauses, _RESPONDING))
            or any(c.text.isdecimal() for c in clauses),
            has_yes_or_no=any(each.stance for each in said.clauses),
            option=_option(said, options, lexicon.language),
            wish=wish,
            is_only_for_a_person=wish == "person" and _is_made_of(message, _FOR_A_PERSON),
            reminders=_about_reminders(
                said, replace(situation, prompt=prompt, has_no_reminders=has_no_reminders)
            ),
            flow=about if among or not is_only_names else None,
            appointments=[each for each in appointments if each.id in among.ids] if among else None,
            means_all=bool(among and among.every),
            dates=list(dict.fromkeys(day.on for day in when.days)),
            times=when.times,
        )

    def _in_its_language(
        self, text: str, now: datetime, asked: str | None
    ) -> tuple["_Lexicon", Utterance]:
        """The first that knows the most of its words."""
        readings = []
        for lexicon in self._lexicons:
            said = read_clauses(text, lexicon.language, now, asked, lexicon.glossary)
            readings.append((lexicon, said))
            if not said.unknown:
                break
        return min(readings, key=lambda reading: len(reading[1].unknown))

    def _booked(self, own: Appointment) -> Booked:
        start = own.starts_at.astimezone(self._businesses[own.business].zone)
        return Booked(own.id, start, own.name, own.service, own.staff, own.visit)


class _Lexicon:
    """One language, with the names of all the businesses."""

    def __init__(
        self, language: Language, businesses: Mapping[str, Business], flows: Sequence[Flow]
    ) -> None:
        self.language, self.glossary = language, Glossary(language)
        for id, business in businesses.items():
            self.glossary.add("business", id, _spelt(business.name, *business.aliases))
            for service in business.services:
                self.glossary.add_service(service.name, [service.name, *service.aliases])
            for person in business.staff:
                self.glossary.add_person(person.name, person.aliases)
        for flow in flows:
            self.glossary.add("trigger", flow.name, flow.triggers)
        self.places = {key: Phrases(phrases) for key, phrases in language.places.items()}

    def wish_in(self, message: Message, said: Utterance, *, is_free_text: bool) -> Wish | None:
        for act in interpret(said, Situation(message.today)).acts:
            if isinstance(act, HandOff):
                return act.reason
        if message.find(self.places["who_is_free"]):
            return "anywhere" if message.find(self.places["anywhere"]) else "anyone"
        if any(self._starts_over(each, is_free_text) for each in said.clauses):
            return "start_over"
        if any(each.has("late") and not each.has("supposing") for each in said.clauses):
            return "late"
        if said.is_only("give_up", "stop", "others"):
            return "give_up"
        is_short = len(words(said.text)) <= _LONGEST_NO
        is_no = any(each.stance == "no" or each.has("negation") for each in said.clauses)
        is_bare = not any(each.has_values or each.has("named") for each in said.clauses)
        if is_short and is_no and is_bare:
            return "give_up"
        if said.is_only("goodbye"):
            return "goodbye"
        return "thanks" if said.is_only("thanks") else None

    def _starts_over(self, clause: Clause, is_free_text: bool) -> bool:
        """Not "is there another place to park?", nor "the screw is in the wrong place"."""
        if clause.triggers:  # a business's own flow, such as its "main menu"
            return False
        others = self.places["wrong_place"].others(words(clause.text))
        most = 0 if clause.asks or is_free_text else _MOST_OTHER_WORDS
        is_said = others is not None and len(others - self.language.padding) <= most
        return "start_over" in clause.only or is_said


def _vocabulary(business: Business) -> Vocabulary:
    glossary = Glossary(business.language)
    add_business(glossary, business, ())
    glossary.add("business", FULL_NAME, _spelt(business.name))
    glossary.add("business", ALIAS, _spelt(*business.aliases))
    spellings = [s for each in business.services for s in (each.name, *each.aliases)]
    for person in business.staff:
        spellings += [person.name, *person.aliases, " ".join(words(person.name)[-2:])]
    return Vocabulary(glossary, frozenset(map(folded, spellings)))


def _spelt(*names: str) -> list[str]:
    """Also as in "at the barber's"."""
    return [*names, *(f"{name}'s" for name in names)]


def _about_their_own(said: Utterance, situation: Situation) -> tuple[str | None, Among | None]:
    """The flow, if the message lists, moves or cancels; and the appointments that it points at."""
    flow, among, is_started = situation.kind, None, False
    for act in interpret(said, situation).acts:
        if isinstance(act, Start) and not among:
            flow, is_started = situation.flows[act.flow], True
        elif isinstance(act, Mention) and isinstance(found := act.found.get("appointment"), Among):
            among = found
    return (flow, among) if flow != "book" and (among or is_started) else (None, None)


def _is_made_of(message: Message, roles: Sequence[str]) -> bool:
    """Whether each word is part of a phrase that plays one of these roles."""
    places = range(message.size)
    covered = {at for start in places for at in range(start, message.end_of(start, *roles))}
    return covered.issuperset(places)


def _about_reminders(said: Utterance, situation: Situation) -> list[Action]:
    """The acts that turn them off or on, if the message asks for nothing else."""
    if not said.has("reminders", "stop_word", "opt_out", "opt_in", "wrong_number"):
        return []
    acts = [act for act in interpret(said, situation).acts if type(act) is not Courtesy]
    own: list[Action] = [act for act in acts if isinstance(act, Remind | StopWaiting)]
    return own if own == acts and any(isinstance(act, Remind) for act in own) else []


def _is_explicit(clauses: Sequence[Clause], situation: Situation, *, has_a_reason: bool) -> bool:
    """ "Can I come at 5?" may be a move, but is no reason to look at another business."""
    explicit = "verb / their_own asks" if has_a_reason else "verb|their_own"
    return situation.kind in ("cancel", "reschedule") or bool(where(clauses, explicit))


def _option(said: Utterance, options: Sequence[str], language: Language) -> int | None:
    """By its number or position, or by words that only its label has."""
    meant = [word for word in words(said.text) if word not in language.padding]
    if not options:
        return None
    if len(meant) == 1 and meant[0].isdecimal() and len(meant[0]) < 4:
        return int(meant[0]) - 1
    for clause in said.clauses:
        if clause.position is not None and clause.is_plain and not clause.has("negation"):
            return clause.position + len(options) if clause.position < 0 else clause.position
    fitting = [n for n, label in enumerate(options) if meant and set(meant) <= set(words(label))]
    return fitting[0] if len(fitting) == 1 else None
