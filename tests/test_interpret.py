"""What a message comes to, all rules together. The rows are model-labelled.

Today is Monday 28 December 2026. A row lists everything that its message does, in any order.
"""

import pytest

from booking import BOOK, Flow, Step
from booking.appointments import actions
from booking.appointments.found import Among, Days, Times
from booking.engine import acts
from booking.testing import Chat
from booking.validators import choice, number
from tests.diary.support import BookOnly, chat_on
from tests.situations import understood
from tests.support import START

RULES = {
    "every clause counts": [
        ("summary: Yes. What's your address?", "yes; ask faq"),
        ("es summary: Sí. ¿Cuál es su dirección?", "yes; ask faq"),
        ("name: Robin Hale, and make it 4pm", "name Robin Hale; time 16:00"),
        ("es time: a las 5 de la tarde, me llamo Ana Ruiz", "time 17:00; name Ana Ruiz"),
    ],
    "courtesy is never a miss": [
        ("idle: Thanks for your help", "courtesy"),
        ("idle: that's all, bye", "courtesy"),
        ("es idle: muchas gracias por su ayuda", "courtesy"),
        ("es idle: eso es todo, adiós", "courtesy"),
    ],
    "the bot is there to book": [
        ("idle: Tuesday 4pm", "start book; date 12-29; time 16:00"),
        ("idle: When is Jess next free?", "start book; staff Jess"),
        ("idle: highlights please", "start book; service Highlights"),
        ("es idle: el martes a las 4 de la tarde", "start book; date 12-29; time 16:00"),
        ("es idle: necesito ver a un dentista", "start book"),
        ("es idle: una limpieza por favor", "start book; service Limpieza"),
    ],
    "unless it points at their own appointment": [
        ("booked: See you Tuesday at 4", "courtesy"),
        ("booked: Am I still in for tomorrow?", "start list"),
        ("booked: Running 10 minutes late", "courtesy"),
        ("es booked: nos vemos el martes a las 4", "courtesy"),
        ("es booked: ¿sigue en pie mi cita de mañana?", "start list"),
        ("es booked: voy a llegar 10 minutos tarde", "courtesy"),
    ],
    "the verb outranks the noun": [
        ("booked: I don't need the appointment any more", "start cancel"),
        ("es booked: ya no necesito la cita", "start cancel"),
    ],
    "a denied or recalled verb asks for nothing": [
        ("booked: I was going to cancel, but I can come", "courtesy"),
        ("booked: please don't cancel my appointment", "courtesy"),
        ("es booked: iba a cancelar, pero sí puedo ir", "courtesy"),
        ("es booked: no quiero cancelar mi cita", "courtesy"),
    ],
    "the situation settles the rest": [
        ("booked: Can you book Thursday instead?", "start reschedule; date 12-31"),
        ("idle: Can you book Thursday instead?", "start book; date 12-31"),
        ("booked: I can't make it, can we do Thursday?", "start reschedule; date 12-31"),
        ("booked: book another one on Thursday", "start book; date 12-31"),
        ("es booked: mejor agéndame el jueves", "start reschedule; date 12-31"),
        ("es idle: mejor agéndame el jueves", "start book; date 12-31"),
        ("es booked: quiero otra cita el jueves", "start book; date 12-31"),
    ],
    "a question sets nothing, unless it proposes": [
        ("time: Does that include a blow dry?", "unread"),
        ("time: Could we do 4pm?", "time 16:00"),
        ("es time: ¿eso incluye la limpieza?", "unread"),
        ("es time: ¿se puede a las 4 de la tarde?", "time 16:00"),
    ],
    "what is ruled out is never chosen": [
        ("day: Thursday suits me better than Tuesday", "date 12-31; not 12-29"),
        ("day: not Tuesday", "not 12-29"),
        ("es day: El jueves, no el martes", "date 12-31; not 12-29"),
        ("es day: el martes no puedo", "not 12-29"),
    ],
    "a bound only narrows": [
        ("time: Any time after 4pm", "from 16:00; browse"),
        ("es time: después de las 4 de la tarde", "from 16:00"),
    ],
    "relative words count from what is being discussed": [
        ("time: Wednesday is better", "date 01-13"),
        ("time: the Monday after", "date 01-18"),
        ("name: an hour later", "time 11:00"),
        ("es time: mejor el miércoles", "date 01-13"),
        ("es name: una hora más tarde", "time 11:00"),
    ],
    "a number that belongs to something else is no date or time": [
        ("name: Robin Hale, date of birth 4 March 1985", "name Robin Hale"),
        ("name: Robin Hale 07700 900123", "name Robin Hale"),
        ("time: 11am please, I have something else at 2", "time 11:00"),
        ("es name: Ana Ruiz, nací el 4 de marzo de 1985", "name Ana Ruiz"),
        ("es time: a las 11 de la mañana, mi teléfono es 55 1234 5678", "time 11:00"),
    ],
    "nothing is dropped in silence": [
        ("day: every Tuesday", "say; date 12-29"),
        ("idle: Do you do massages?", "ask services; unread"),
        ("summary: can you make it wheelchair friendly", "unread"),
        ("es day: todos los martes", "say; date 12-29"),
        ("es idle: ¿hacen masajes?", "ask services; unread"),
    ],
    "a yes answers the last thing sent": [
        ("summary: ok", "yes"),
        ("summary reminded: ok", "attend 1"),
        ("es summary: sí", "yes"),
        ("es summary reminded: sí", "attend 1"),
    ],
    "a value belongs to its own words": [
        ("idle: the day before New Year's Eve at 3pm", "start book; date 12-30; time 15:00"),
        ("idle: the Saturday before at 11am", "start book; date 01-02; time 11:00"),
        (
            "idle: hi this is Ann Lee I was hoping for Tuesday",
            "start book; name Ann Lee; date 12-29",
        ),
        ("idle: cuts for Ann, Di and Tom", "start book; visit; service Cut; name Ann"),
        (
            "garage: it stalled this morning, any chance Thursday?",
            "start book; date 12-31; service Diagnostics",
        ),
        ("garage: done 14k, can I come on Tuesday", "start book; date 12-29"),
        ("idle: had a cut 6 weeks ago, Thursday?", "start book; service Cut; date 12-31"),
        ("idle: I work 9 to 5 so Saturday please", "start book; date 01-02"),
        ("classes: spin for two on Thursday", "start book; visit; service Spin; date 12-31"),
        ("time: the last slot on Saturday", "date 01-16; browse"),
        ("name: Dan Price", "name Dan Price"),
        ("summary: it's for my son Leo", "name Leo"),
        ("es name: apellido Ruiz nombre Ana", "name Ana Ruiz"),
        ("es time: mejor otro día", "not 01-12"),
    ],
    "a commitment is a limit": [
        ("time: I have a class at 2, so any time after that", "from 14:00; browse"),
        ("es time: tengo que salir a las 12", "from 00:00"),
        ("time: I start work at 11", "from 00:00"),
    ],
    "a correction counts from what it corrects": [
        ("name: day after that?", "date 01-13"),
        ("name: sorry, I meant at night", "time 22:00"),
        ("es name: el día anterior", "date 01-11"),
        ("booked: book another for the week after", "start book; date 01-05"),
        ("booked: cancel it, wait no don't", "courtesy"),
        ("cancelling: yes, I'll rebook later", "yes; appointment 1"),
    ],
    "a question or a remark starts no booking": [
        ("idle: what days are you open", "ask hours"),
        ("classes: what classes are there on Wednesday", "ask hours"),
        ("booked: has my time changed", "start list"),
        ("es idle: qué horario manejan?", "ask hours"),
        ("garage: prices for the MOT, service and diagnostics", "ask price"),
        ("idle: my colour on Saturday was a disaster, I can't go out", "offerperson"),
        ("es idle: le cuesta respirar y tiene dolor de muela", "offerperson"),
        ("es idle: quería agradecerle al doctor, ya mejoré desde la cita del martes", "say"),
    ],
    "dropping a draft cancels no appointment": [
        ("time booked: never mind", "drop"),
        ("time booked: cancel my appointment tomorrow", "start cancel; appointment 1"),
        ("es time booked: olvídalo", "drop"),
        ("es time booked: cancela mi cita de mañana", "start cancel; appointment 1"),
    ],
}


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
    ("example", "expected"),
    [pytest.param(*row, id=f"{rule}: {row[0]}") for rule, rows in RULES.items() for row in rows],
)
def test_a_message_means(example, expected):
    done = {part for act in understood(example).acts for part in described(act)}
    assert done == set(expected.split("; "))


async def test_a_question_that_proposes_nothing_fills_no_number(sqlite_url):
    steps = {"party": Step(number(1, 20), ask="How many people?")}
    flow = Flow("table", ["party", "confirm"], steps, triggers=["table"])
    talk = Chat(now=START, url=sqlite_url, flows=[flow], timezone="Europe/London", locale="en-GB")
    await talk.say("table")
    await talk.say("do children under 5 count?", says=["can't answer", "How many people?"])
    await talk.say("is 6 ok?", slots={"party": 6})


async def test_a_question_about_a_hosts_choice_does_not_choose_it(sqlite_url):
    book = BOOK.copy()
    book.order.insert(0, "doctor")
    book.steps["doctor"] = Step(choice("Dr Vega", "Dr Soto"), ask="Which doctor?")
    talk = chat_on(sqlite_url, BookOnly(), flows=[book])
    for message in "Tuesday at 4", "Vega", "Robin Hale":
        await talk.say(message)
    await talk.say("is Dr Soto a woman?", says="Doctor: Dr Vega")
    await talk.say("can we see Dr Soto instead?", says="Doctor: Dr Soto")
