"""What a message means, rule by rule, with no database. The rows are model-labelled.

Today is Monday 28 December 2026. A row lists everything that its message does, in any order.
"""

from datetime import datetime

import pytest

from booking.appointments import actions
from booking.appointments.found import Among, Days, Times
from booking.appointments.rules import interpret
from booking.appointments.rules.situation import Booked, Situation
from booking.appointments.script import Appointments
from booking.engine import acts
from booking.engine.replies import Prompt
from booking.reading.clauses import read_clauses
from tests.support import START, business

SHOPS = {
    "en": business("hair"),
    "es": business("clinic", faq=[{"triggers": ["dirección"], "answer": "Calle Sol 4."}]),
}
SCRIPTS = {language: Appointments(shop, [], None) for language, shop in SHOPS.items()}


def booking(asked, **slots):
    is_summary = asked == "confirm"
    draft = {"flow": "book", "slots": slots, "changeable": list(slots)}
    return draft | {"asked": asked, "was_summary": is_summary}


IDLE = {}
BOOKED = {"booked": [Booked(1, datetime(2026, 12, 29, 16), "Robin Hale")]}
DAY = booking("date")
TIME = booking("time", date="2027-01-12")
NAME = booking("name", date="2027-01-12", time="10:00")
SUMMARY = booking("confirm", date="2027-01-12", time="10:00", name="Robin Hale")
REMINDED = SUMMARY | BOOKED | {"prompt": Prompt("reminder", 0, appointment=1)}

RULES = {
    "every clause counts": [
        ("en", SUMMARY, "Yes. What's your address?", "yes; ask faq"),
        ("es", SUMMARY, "Sí. ¿Cuál es su dirección?", "yes; ask faq"),
        ("en", NAME, "Robin Hale, and make it 4pm", "name Robin Hale; time 16:00"),
        ("es", TIME, "a las 5 de la tarde, me llamo Ana Ruiz", "time 17:00; name Ana Ruiz"),
    ],
    "courtesy is never a miss": [
        ("en", IDLE, "Thanks for your help", "courtesy"),
        ("en", IDLE, "that's all, bye", "courtesy"),
        ("es", IDLE, "muchas gracias por su ayuda", "courtesy"),
        ("es", IDLE, "eso es todo, adiós", "courtesy"),
    ],
    "the bot is there to book": [
        ("en", IDLE, "Tuesday 4pm", "start book; date 12-29; time 16:00"),
        ("en", IDLE, "When is Jess next free?", "start book; staff Jess; browse"),
        ("en", IDLE, "highlights please", "start book; service Highlights"),
        ("es", IDLE, "el martes a las 4 de la tarde", "start book; date 12-29; time 16:00"),
        ("es", IDLE, "necesito ver a un dentista", "start book"),
        ("es", IDLE, "una limpieza por favor", "start book; service Limpieza"),
    ],
    "unless it points at their own appointment": [
        ("en", BOOKED, "See you Tuesday at 4", "courtesy"),
        ("en", BOOKED, "Am I still in for tomorrow?", "start list"),
        ("en", BOOKED, "Running 10 minutes late", "courtesy"),
        ("es", BOOKED, "nos vemos el martes a las 4", "courtesy"),
        ("es", BOOKED, "¿sigue en pie mi cita de mañana?", "start list"),
        ("es", BOOKED, "voy a llegar 10 minutos tarde", "courtesy"),
    ],
    "the verb outranks the noun": [
        ("en", BOOKED, "I don't need the appointment any more", "start cancel"),
        ("es", BOOKED, "ya no necesito la cita", "start cancel"),
    ],
    "a denied or recalled verb asks for nothing": [
        ("en", BOOKED, "I was going to cancel, but I can come", "courtesy"),
        ("en", BOOKED, "please don't cancel my appointment", "courtesy"),
        ("es", BOOKED, "iba a cancelar, pero sí puedo ir", "courtesy"),
        ("es", BOOKED, "no quiero cancelar mi cita", "courtesy"),
    ],
    "the situation settles the rest": [
        ("en", BOOKED, "Can you book Thursday instead?", "start reschedule; date 12-31"),
        ("en", IDLE, "Can you book Thursday instead?", "start book; date 12-31"),
        ("en", BOOKED, "I can't make it, can we do Thursday?", "start reschedule; date 12-31"),
        ("en", BOOKED, "book another one on Thursday", "start book; date 12-31"),
        ("es", BOOKED, "mejor agéndame el jueves", "start reschedule; date 12-31"),
        ("es", IDLE, "mejor agéndame el jueves", "start book; date 12-31"),
        ("es", BOOKED, "quiero otra cita el jueves", "start book; date 12-31"),
    ],
    "a question sets nothing, unless it proposes": [
        ("en", TIME, "Does that include a blow dry?", "unread"),
        ("en", TIME, "Could we do 4pm?", "time 16:00"),
        ("es", TIME, "¿eso incluye la limpieza?", "unread"),
        ("es", TIME, "¿se puede a las 4 de la tarde?", "time 16:00"),
    ],
    "what is ruled out is never chosen": [
        ("en", DAY, "Thursday suits me better than Tuesday", "date 12-31; not 12-29"),
        ("en", DAY, "not Tuesday", "not 12-29"),
        ("es", DAY, "El jueves, no el martes", "date 12-31; not 12-29"),
        ("es", DAY, "el martes no puedo", "not 12-29"),
    ],
    "a bound only narrows": [
        ("en", TIME, "Any time after 4pm", "from 16:00; browse"),
        ("es", TIME, "después de las 4 de la tarde", "from 16:00"),
    ],
    "relative words count from what is being discussed": [
        ("en", TIME, "Wednesday is better", "date 01-13"),
        ("en", TIME, "the Monday after", "date 01-18"),
        ("en", NAME, "an hour later", "time 11:00"),
        ("es", TIME, "mejor el miércoles", "date 01-13"),
        ("es", NAME, "una hora más tarde", "time 11:00"),
    ],
    "a number that belongs to something else is no date or time": [
        ("en", NAME, "Robin Hale, date of birth 4 March 1985", "name Robin Hale"),
        ("en", NAME, "Robin Hale 07700 900123", "name Robin Hale"),
        ("en", TIME, "11am please, I have something else at 2", "time 11:00"),
        ("es", NAME, "Ana Ruiz, nací el 4 de marzo de 1985", "name Ana Ruiz"),
        ("es", TIME, "a las 11 de la mañana, mi teléfono es 55 1234 5678", "time 11:00"),
    ],
    "nothing is dropped in silence": [
        ("en", DAY, "every Tuesday", "say; date 12-29"),
        ("en", IDLE, "Do you do massages?", "ask services; unread"),
        ("en", SUMMARY, "can you make it wheelchair friendly", "unread"),
        ("es", DAY, "todos los martes", "say; date 12-29"),
        ("es", IDLE, "¿hacen masajes?", "ask services; unread"),
    ],
    "a yes answers the last thing sent": [
        ("en", SUMMARY, "ok", "yes"),
        ("en", REMINDED, "ok", "attend 1"),
        ("es", SUMMARY, "sí", "yes"),
        ("es", REMINDED, "sí", "attend 1"),
    ],
    "dropping a draft cancels no appointment": [
        ("en", TIME | BOOKED, "never mind", "drop"),
        ("en", TIME | BOOKED, "cancel my appointment tomorrow", "start cancel; appointment 1"),
        ("es", TIME | BOOKED, "olvídalo", "drop"),
        ("es", TIME | BOOKED, "cancela mi cita de mañana", "start cancel; appointment 1"),
    ],
}


def acts_for(language, known, text):
    shop, script = SHOPS[language], SCRIPTS[language]
    now, order = (
        START.replace(tzinfo=shop.zone),
        list(script.flows[known["flow"]].steps if "flow" in known else ()),
    )
    said = read_clauses(text, shop.language, now, known.get("asked"), script.glossary)
    about_the_shop = {"has_services": True, "has_staff": True}
    return interpret(
        said,
        Situation(
            now.date(),
            {name: flow.kind for name, flow in script.flows.items()},
            order=order,
            **about_the_shop,
            **known,
        ),
    ).acts


def described(act):
    match act:
        case acts.Mention(found):
            return [f"{slot} {shown(value)}" for slot, value in found.items()]
        case acts.Confirm(is_yes):
            return ["yes" if is_yes else "no"]
        case acts.Courtesy():
            return ["courtesy"]
        case acts.Start(flow):
            return [f"start {flow}"]
        case actions.Ask(topic):
            return [f"ask {topic}"]
        case actions.Attend(appointment):
            return [f"attend {appointment}"]
        case actions.RuleOut(days, times):
            return [f"not {day.on:%m-%d}" for day in days] + [f"not {at:%H:%M}" for at in times]
        case actions.Narrow(None, (first, _)):
            return [f"from {first:%H:%M}"]
    return [type(act).__name__.lower()]


def shown(value):
    match value:
        case Days(options):
            return " or ".join(f"{day:%m-%d}" for day in options)
        case Times(options):
            return " or ".join(f"{at:%H:%M}" for at in options)
        case Among(ids):
            return " or ".join(map(str, ids))
    return " and ".join(getattr(value, "wanted", [str(value)]))


@pytest.mark.parametrize(
    ("language", "known", "text", "expected"),
    [pytest.param(*row, id=f"{rule}: {row[2]}") for rule, rows in RULES.items() for row in rows],
)
def test_a_message_means(language, known, text, expected):
    done = {part for act in acts_for(language, known, text) for part in described(act)}
    assert done == set(expected.split("; "))
