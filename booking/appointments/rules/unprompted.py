"""Answers to what the business said unprompted: a reminder, a notice, or a person's message."""

import re

from msgspec.structs import replace

from booking.appointments import button_values
from booking.appointments.actions import Ask, Attend, PassOn, RuleOut, SeeYou, StopWaiting
from booking.appointments.button_values import COMING, LEAVE, PASS, TAKE
from booking.appointments.rules import asides, subscriptions, values, visits, whole
from booking.appointments.rules.situation import Situation
from booking.appointments.rules.table import Rule, Scene, Table
from booking.appointments.rules.tags import scene_of
from booking.appointments.visit import visit_with
from booking.engine import buttons
from booking.engine.acts import Act, Courtesy, Give, HandOff, Mention, Say, Start, Unread
from booking.engine.replies import Prompt
from booking.reading.answers import agreement
from booking.reading.result import Day, Utterance

_COMING = re.compile(rf"{COMING}(\d{{1,18}}):(\d{{1,12}})")
_OF_AN_ENTRY = re.compile(rf"({PASS}|{LEAVE}:)(\d{{1,18}})")
_TAPS: dict[str, Act] = {
    LEAVE: StopWaiting(),
    button_values.HOURS: Ask("hours"),
    buttons.PERSON: HandOff(),
}
_CHANGES = Start("cancel"), Start("reschedule")
_YES_OR_NO = "plain negation / says_yes|says_ok|says_no unless +verb|trigger|talk|call_me"
_ABOUT_ONE = "own_left / to_cancel|to_move|their_own own_time -towards"
_NAMES_THEIR_OWN = "verb mine an_appointment / to_cancel mine|appointment|own_service|other_one"


def acts_for(scene: Scene) -> list[Act]:
    return list(UNPROMPTED.first(scene) or whole.acts_for(scene))


def _tap(scene: Scene) -> list[Act]:
    """The options that the engine does not know."""
    text, situation = scene.said.text.strip(), scene.situation
    if act := _TAPS.get(text):
        return [act]
    if found := _COMING.fullmatch(text):
        return [Attend(int(found[1]), start=int(found[2]))]
    if found := _OF_AN_ENTRY.fullmatch(text):
        return [PassOn(int(found[2])) if found[1] == PASS else StopWaiting(entry=int(found[2]))]
    if text.startswith(TAKE):
        is_current = any(each.value == text for each in _prompt(situation).options)
        return [_taken(situation) if is_current else Say("OLD_OPTION")]
    match buttons.tapped(text, situation.flows):
        case (flow, buttons.START, own):  # an option of a notice, chosen by its number
            return [Start(flow, slots={"appointment": own} if own else None)]
        case (_, _, button_values.WAIT):
            return subscriptions.join_waiting_list(situation)
        case (_, _, button_values.OTHER_DAYS):
            return [RuleOut(days=(Day(situation.day),) if situation.day else ())]
    return []


def _prompt(situation: Situation) -> Prompt:
    return situation.prompt or Prompt("", 0)


def _taken(situation: Situation) -> Start:
    proposal = _prompt(situation).proposal
    return Start("reschedule" if "appointment" in proposal else "book", slots=proposal)


def _about_reminders(scene: Scene) -> list[Act]:
    """With whatever else the message asks for."""
    if not (acts := subscriptions.REMINDERS.first(scene)):
        return []
    others = scene.where("-reminders|opt_out|opt_in|stop_word|bare_denial")
    if len(others) == len(scene.clauses) or all(each.stance == "no" for each in others):
        return list(acts)
    if scene.where("-IDLE|PROMPTED unless SUMMARY +plain_yes +opt_in"):
        # A stray "no" or "thanks" must not answer the flow.
        return [*acts, *asides.questions(scene.of(others))]
    rest = tuple(scene.said.clauses[scene.clauses.index(each)] for each in others)
    said = Utterance(" ".join(each.text for each in rest), rest)
    besides = acts_for(scene_of(said, scene.situation, scene.fired))
    return [*acts, *(act for act in besides if not isinstance(act, Courtesy | Unread))]


def _option(scene: Scene) -> list[Act]:
    """One named by its label, or by its number on a channel without buttons."""
    options = _prompt(scene.situation).options
    typed = {str(n): each.value for n, each in enumerate(options, 1)}
    typed |= {each.label.casefold(): each.value for each in options}
    value = typed.get(scene.said.text.strip().casefold())
    return acts_for(scene_of(Utterance(value), scene.situation, scene.fired)) if value else []


def _about_a_proposal(scene: Scene) -> list[Act]:
    """The answer to an offer of a time. Any wish for a time takes it up, if not for another."""
    situation, taken = scene.situation, _taken(scene.situation)
    if not taken.slots or scene.where(_ABOUT_ONE):
        return []
    afresh = replace(situation.within(""), booked=())
    acts = whole.acts_for(scene_of(scene.said, afresh, scene.fired))
    for index, act in enumerate(acts):
        if isinstance(act, Start) and act.flow in ("book", "reschedule"):
            return [*acts[:index], taken, *acts[index + 1 :]]
    if scene.where("JUST_PROMPTED sets_values loose_hour"):  # "can I do 11?"
        there = replace(situation.within("book", is_new=True), slots=taken.slots, asked="time")
        return [taken, *values.acts_for(scene.clauses, there)]
    # A question that came between does not close the offer, but a mere "ok" may be to its answer.
    agreed, prompt = agreement(scene.clauses), _prompt(situation)
    wants_others = scene.where("JUST_PROMPTED others|other_days|whichever|anyone|same -denial")
    if agreed == "yes" or (agreed and prompt.is_last) or wants_others:
        return [*asides.questions(scene), taken]
    is_no = scene.where(_YES_OR_NO) and (prompt.is_last or scene.where("says_no"))
    lets_it_go = scene.where("JUST_PROMPTED to_miss|to_cancel -all_of_them")
    if not is_no and (not lets_it_go or scene.where(_NAMES_THEIR_OWN)):
        return []
    return [*asides.questions(scene), PassOn() if prompt.kind == "opening" else Courtesy("noted")]


def _about_their_own(scene: Scene) -> list[Act]:
    """After a reminder, "it" is that appointment, and another day is in its place."""
    said, situation, prompt = scene.said, scene.situation, _prompt(scene.situation)
    if not (number := prompt.appointment) or not (visit := visit_with(situation.booked, number)):
        return []
    idle = scene_of(said, replace(situation.within(""), booked=visit), scene.fired)
    if len(scene.where(_ABOUT_ONE)) > len(idle.where(_ABOUT_ONE)):
        return []  # it is about another of theirs
    acts, answers = whole.acts_for(idle), asides.questions(scene)
    is_asked = prompt.is_last and prompt.kind != "declined"
    if any(act in _CHANGES for act in acts) or visits.added_to(idle.clauses, visit):
        return _pointed_at(number, acts)
    if idle.where("other_time"):
        if idle.where("to_book") or (situation.flow and is_asked and not said.refuses):
            return []
        there = idle.situation.within("reschedule").with_slot("appointment", number)
        moving = [*answers, Start("reschedule"), *values.acts_for(idle.clauses, there)]
        return _pointed_at(number, moving)
    is_agreed = agreement(said.clauses) or (scene.where("check plain -asks") and not said.refuses)
    if SeeYou() in acts or (is_asked and is_agreed):
        return [*answers, Attend(number)]
    if not prompt.is_last or not scene.where(_YES_OR_NO):
        return []
    is_open = is_asked or is_agreed  # a yes to "move it or cancel it?" does not say which
    return [*answers, Attend(number, is_coming=False) if is_open else Say("CANCEL_GAVE_UP")]


def _pointed_at(number: int, acts: list[Act]) -> list[Act]:
    """The same acts, with any cancellation or move directed at this appointment."""
    which: Act = Give("appointment", f"id{number}")
    pointed = ([act, which] if act in _CHANGES else [act] for act in acts if act != Mention())
    return [act for each in pointed for act in each]


def _to_a_person(scene: Scene) -> list[Act]:
    prompt = _prompt(scene.situation)
    is_of_one = any(each.id == prompt.appointment for each in scene.situation.booked)
    if not prompt.is_last or prompt.kind == "unsent" or prompt.proposal or is_of_one:
        return []
    if prompt.kind == "person":  # the bot's own "would you like to talk to a person?"
        return [HandOff() if agreement(scene.clauses) else Courtesy("noted")]
    return [*asides.questions(scene), Courtesy("answered")]


UNPROMPTED = Table(
    a_tap=Rule("", _tap, ["offered: :pass:1"]),
    the_host_has_chosen=Rule("HOSTED", None, ["hosted: stop the reminders"]),
    wrong_number=Rule(
        "wrong_number PROMPTED !verb|code / wrong_number IDLE BOOKED !verb|code|mine|apology",
        subscriptions.SILENCE,
        ["reminded: wrong number, I don't know any Robin", "es reminded: número equivocado"],
    ),
    reminders=Rule(
        "reminders|stop_word|opt_out|opt_in !erase",
        _about_reminders,
        ["booked: no more reminders, and when do you close?"],
    ),
    waiting=Rule(
        "waiting_list|COULD_WAIT unless to_cancel +own_time +to_miss"
        " / to_cancel -own_service +own_service",
        subscriptions.WAITING.first,
        ["classes: waiting list please"],
    ),
    an_option_of_a_notice=Rule("JUST_PROMPTED", _option, ["reminded: 1"]),
    to_an_offer=Rule("PROMPTED !another", _about_a_proposal, ["offered: yes please"]),
    to_a_reminder=Rule(
        "PROMPTED BOOKED !another|other_one|all_of_them unless +late !verb|other_time",
        _about_their_own,
        ["reminded: ok", "es reminded: sí"],
    ),
    to_a_persons_message=Rule(f"{_YES_OR_NO} / -JUST_PROMPTED", _to_a_person, ["written: yes"]),
)
