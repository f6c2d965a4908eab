"""What a message holds besides its request: questions, courtesy, and words that found no use."""

from collections.abc import Callable, Sequence
from datetime import date

from msgspec.structs import replace

from booking.appointments.actions import Ask, OfferPerson, RunningLate, SeeYou, Topic
from booking.appointments.rules.table import Rule, Scene, Table, fits
from booking.engine.acts import Act, Courtesy, Mention, Say, Unread
from booking.reading.answers import agreement
from booking.reading.result import When

_MOST_ANSWERS = 5
_ABOUT_BOOKING = "book|appointment|trade|symptom|available|has_need"


def questions(scene: Scene) -> list[Act]:
    return answered(scene)[0]


def answered(scene: Scene) -> tuple[list[Act], Scene]:
    """The answers to its questions, and the scene with those clauses tagged "answered"."""
    answers = [[act for acts in given for act in acts] for given in QUESTIONS.by_clause(scene)]
    clauses = [
        replace(clause, tags=clause.tags | {"answered"}) if own else clause
        for clause, own in zip(scene.clauses, answers, strict=True)
    ]
    acts = dict.fromkeys(act for own in answers for act in own)
    return list(acts)[:_MOST_ANSWERS], replace(scene, clauses=clauses)


def the_rest(scene: Scene, acts: Sequence[Act]) -> list[Act]:
    """What was left unread or, if the message asks for nothing, its courtesy."""
    is_fruitful = any(act not in (Mention(), Courtesy("noted")) for act in acts)
    scene = scene.of(scene.clauses, "FRUITFUL") if is_fruitful else scene
    unread = (next(given, None) for given in UNREAD.by_clause(scene))
    found = list(dict.fromkeys(filter(None, unread)))
    return found if found or is_fruitful or scene.where("answered") else [COURTESY.first(scene)]


def _days(scene: Scene) -> tuple[date, ...]:
    when = next((each.when for each in [scene.clause, *scene.clauses] if each.when), When())
    is_the_last = when.period and scene.clause.has("until")  # "when are you open until on Friday?"
    return when.period[1:] if when.period and is_the_last else tuple(day.on for day in when.days)


def _hours(scene: Scene) -> list[Act]:
    """The business's, or those of the classes or the services that are named."""
    clause, having = scene.clause, scene.situation.having
    named = clause.services.wanted or clause.needs
    named = named or (scene.situation.in_view if clause.has("timetable") else ())
    services = having("timetable", "classes", among=named) if named else ()
    services = services or (having("classes") if clause.has("lesson") else ())
    is_known = services or clause.has("hours", "offer")
    return [Ask("hours", days=_days(scene), services=services)] if is_known else []


def _about(topic: Topic, fact: str) -> Callable[[Scene], list[Act]]:
    """A question about services, if the business file gives this fact of them."""

    def asked(scene: Scene) -> list[Act]:
        situation, naming = scene.situation, [scene.clause, *scene.where("-reason|recalled")]
        named = next(filter(None, (each.services.wanted or each.needs for each in naming)), ())
        named = named or (() if situation.slots else situation.in_view)
        if topic == "places":
            days = [day.on for each in scene.clauses for day in each.when.days]
            days = days or ([situation.day] if situation.day else [])
            classes = situation.having(fact, among=named or situation.in_view)
            return [Ask(topic, days=tuple(days), services=classes)]
        is_told = topic == "duration" or situation.having(fact, among=named)
        return [Ask(topic, services=named)] if is_told else []

    return asked


def _same_question(scene: Scene) -> list[Act]:
    last, clause = scene.situation.discussed or Ask("help"), scene.clause
    named = clause.services.wanted or clause.needs or last.services
    if clause.has("other_one"):
        named = tuple(each for each in scene.situation.services if each not in last.services)
    if last.topic in ("hours", "places"):
        facts = ("classes",) if last.topic == "places" else ("classes", "timetable")
        named = scene.situation.having(*facts, among=named) if named else ()
    days = _days(scene) or last.days
    return [Ask(last.topic, days=days, services=named)] if named or last.topic == "hours" else []


def _unknown_service(scene: Scene) -> Unread | None:
    clause = scene.clause
    is_the_answer = clause.has("ASKED_SERVICE") and not clause.has("asks", "has_values", "unknown3")
    is_the_answer = is_the_answer and not clause.has("FRUITFUL")  # it may have been their name
    is_all = clause.has("offer") or (is_the_answer and len(clause.text.split()) <= 4)
    named = clause.services.stranger or (" ".join(clause.unknown) if is_all else "")
    if not named and fits(clause, "ASKED_SERVICE -asks|plain|FRUITFUL / ASKED_SERVICE symptom"):
        return Unread("need")
    return Unread("service", named) if named else None


# Every rule that applies to a clause gives its answer. The owner's own comes first.
QUESTIONS = Table(
    faq=Rule("faq", lambda s: [Ask("faq", n) for n in s.clause.faq], ["idle: where are you?"]),
    hours=Rule(
        "timetable / hours -nudged|late|duration"
        " / offer has_day|has_period -has_service|has_time|unknown1|trade",
        _hours,
        ["idle: when do you close?", "idle: do you do Saturdays", "classes: what classes are on?"],
    ),
    places=Rule("counts_places", _about("places", "classes"), ["classes: is spin full?"]),
    price=Rule(
        "cost has_service|has_need / cost -unknown2|stranger|faq"
        " unless duration|cancel|reschedule|late|remark|bygone / move an_appointment / move -you"
        " / +cancel -has_service",
        _about("price", "price"),
        ["classes: how much is spin?"],
    ),
    how_late_to_cancel=Rule(
        "notice / supposing cancel|move|reschedule asks -price|cost|payment unless faq",
        [Ask("notice")],
        ["booked: what if I have to cancel?"],
    ),
    description=Rule(
        "describe / verify asks plain has_service -has_when|hours|cost|timetable|places_left"
        " unless faq|duration|notice",
        _about("description", "description"),
        ["garage: what does a full service include?"],
    ),
    duration=Rule(
        "duration -unknown3|faq|notice|deadline / duration deadline asks -faq",
        _about("duration", "duration_minutes"),
        ["idle: how long do highlights take?"],
    ),
    the_same_question=Rule("follow_up -faq", _same_question, ["priced: and diagnostics?"]),
    which_services=Rule(
        "HAS_SERVICES which_services|offer -available|faq|notice|hours"
        " unless offer has_day|has_period -unknown1",
        [Ask("services")],
        ["idle: what services do you have?"],
    ),
    which_staff=Rule(
        "HAS_STAFF which_staff -has_when|faq",
        lambda scene: [Ask("staff", services=scene.clause.services.wanted)],
        ["idle: who works"],
    ),
    a_bot=Rule("bot -faq", [Ask("bot")], ["idle: are you a robot?"]),
    repeating=Rule(
        f"recurring IN_BOOK / recurring +{_ABOUT_BOOKING}|want|propose|has_values"
        " unless faq|IN_CANCEL / +to_cancel|to_move",
        [Say("NO_REPEATS")],
        ["day: every Tuesday", "es day: todos los martes"],
    ),
    urgent_with_a_request=Rule(
        "emergency remark !to_cancel|to_move|to_miss|own_left|late|IN_CANCEL|IN_RESCHEDULE",
        [OfferPerson("EMERGENCY", is_all=False)],
        ["idle: my scalp is burning, can I come in tomorrow"],
    ),
    a_complaint_with_a_request=Rule(
        "complaint remark", [OfferPerson("COMPLAINT", is_all=False)], ["booked: rude. Cancel"]
    ),
)

# The first rule that applies to a clause says what is to be said of it.
UNREAD = Table(
    a_payment=Rule(
        "payment asks|want|request|propose|myself -cost !faq",
        Unread("payment"),
        ["idle: can I pay"],
    ),
    a_service_that_is_not_offered=Rule(
        "HAS_SERVICES IDLE|IN_BOOK -faq|call_me|to_cancel|to_move|to_miss|to_list"
        " !has_service|has_need",
        _unknown_service,
        ["idle: do you do teeth whitening?", "es idle: ¿hacen masajes?"],
    ),
    a_clause_was_used=Rule(
        "answered / FRUITFUL verb|trigger|their_own|has_zone|call_me|who_with"
        f" / FRUITFUL sets_values has_values|{_ABOUT_BOOKING}",
        None,
        ["idle: could you squeeze in a quick trim on Tuesday?"],
    ),
    an_open_question=Rule(
        "price|cost / describe|offer|which_services|supposing asks / topic want|request -FRUITFUL"
        " / topic want|request myself|contact"
        " / asks -plain unless greeting|thanks|goodbye|wait|enough -topic / +faq -unknown1"
        " / +answered short -unknown1|topic",
        Unread("question"),
        ["time: do you sell gift cards?"],
    ),
    a_further_wish=Rule(
        "ASKED_CONFIRM want|and -plain|thanks_for",
        lambda scene: Unread("request", scene.clause.text),
        ["summary: and I want it somewhere quiet"],
    ),
)


def _only_noted(scene: Scene) -> Act | None:
    is_again = any(t.flow == scene.situation.flow for c in scene.clauses for t in c.triggers)
    is_said = scene.where("yes|ok|no|polite|same|asks") and not scene.where("-plain")
    return Courtesy("noted") if is_again or is_said or scene.where(_ABOUT_BOOKING) else None


# What a message comes to that asks for nothing. Courtesy is never a miss.
COURTESY = Table(
    late_in_a_flow=Rule("late", RunningLate(), ["time: running 10 minutes late"]),
    wait=Rule("wait -question / says_doubt -IDLE", Courtesy("wait"), ["time: let me check"]),
    thanks=Rule("thanks", Courtesy("thanks"), ["es idle: muchas gracias por su ayuda"]),
    ok_bye=Rule(
        "goodbye|enough IDLE BOOKED",
        lambda s: agreement(s.clauses) and SeeYou(),
        ["booked: ok bye"],
    ),
    goodbye=Rule("goodbye|enough", Courtesy("goodbye"), ["idle: that's all, bye"]),
    a_greeting=Rule("greeting !strange", Courtesy("greeting"), ["idle: hello"]),
    nothing_new=Rule("-IDLE", _only_noted, ["time: ok"]),
    no_answer=Rule("-IDLE", Unread("noise"), ["name: no, that is silly"]),
    nothing_to_give_up=Rule("give_up|only_stop", Courtesy("noted"), ["idle: never mind"]),
    a_yes_to_nothing=Rule(
        "", lambda s: agreement(s.clauses) and Unread("answer", "yes"), ["idle: ok"]
    ),
    a_no_to_nothing=Rule(
        "says_no !vague / negation|doubt plain !unknown1", Unread("answer", "no"), ["idle: no"]
    ),
    a_question_or_a_sentence=Rule(  # which may be a complaint, so its answer offers a person
        "asks / -short|plain",
        Unread("question"),
        ["idle: why?", "idle: one side sticks out oddly"],
    ),
    noise=Rule("", Unread("noise"), ["idle: blorp"]),
)
