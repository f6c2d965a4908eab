"""Answers to what the business said unprompted: a reminder, a notice, or a person's message."""

import re

from msgspec.structs import replace

from booking.appointments.actions import Attend, Remind, RunningLate, SeeYou, StopWaiting
from booking.appointments.rules import asides, subscriptions, values, visits, whole
from booking.appointments.rules.situation import Situation
from booking.appointments.rules.table import Rule, Scene, Table
from booking.appointments.rules.tags import scene_of
from booking.appointments.visit import visit_with
from booking.engine.acts import Act, Courtesy, Give, Mention, Say, Start, Unread
from booking.engine.buttons import WAIT, tapped
from booking.engine.replies import COMING, LEAVE, TAKE, Prompt
from booking.reading.answers import agreement
from booking.reading.result import Utterance

_COMING = re.compile(rf"{COMING}(\d{{1,18}}):(\d{{1,12}})")
_YES_OR_NO = "plain negation / says_yes|says_ok|says_no unless +verb|trigger"
_ABOUT_ONE = "own_left / to_cancel|to_move|their_own own_time -towards"


def acts_for(scene: Scene) -> list[Act]:
    text, situation = scene.said.text.strip(), scene.situation
    if acts := _button(text, situation):
        return acts
    is_free = not situation.is_only_flow and not tapped(text, situation.flows)
    return list((is_free and UNPROMPTED.first(scene)) or whole.acts_for(scene))


def _button(text: str, situation: Situation) -> list[Act]:
    prompt = situation.prompt
    if found := _COMING.fullmatch(text):
        return [Attend(int(found[1]), start=int(found[2]))]
    if text == LEAVE:
        return [StopWaiting()]
    if text.startswith(TAKE):
        is_current = prompt and any(each.value == text for each in prompt.options)
        return [_taken(situation) if is_current else Say("OLD_OPTION")]
    button = tapped(text, situation.flows)
    is_waiting = button and (button.flow, button.value) == (situation.flow, WAIT)
    return subscriptions.join_waiting_list(situation) if is_waiting else []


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
    if scene.where("-IDLE|PROMPTED"):  # a stray "no" or "thanks" must not answer the flow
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
    if not _prompt(situation).is_last:
        return []
    if agreement(scene.clauses) or scene.where("others|other_days|whichever|anyone|same -denial"):
        return [*asides.questions(scene), taken]
    if not scene.where(_YES_OR_NO) and not scene.said.is_only("cancel"):
        return []
    is_an_opening = _prompt(situation).kind == "opening"
    return [*asides.questions(scene), Say("STILL_WAITING") if is_an_opening else Courtesy("noted")]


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
    if RunningLate() in acts:
        return acts
    if any(map(_is_a_change, acts)) or visits.added_to(idle.clauses, visit):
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


def _is_a_change(act: Act) -> bool:
    return isinstance(act, Start) and act.flow in ("cancel", "reschedule")


def _pointed_at(number: int, acts: list[Act]) -> list[Act]:
    """The same acts, with any cancellation or move directed at this appointment."""
    pointed: list[Act] = []
    for act in acts:
        pointed += [act, Give("appointment", f"id{number}")] if _is_a_change(act) else [act]
    return [act for act in pointed if act != Mention()]


def _to_a_person(scene: Scene) -> list[Act]:
    prompt = _prompt(scene.situation)
    is_of_one = any(each.id == prompt.appointment for each in scene.situation.booked)
    if not prompt.is_last or prompt.kind == "unsent" or prompt.proposal or is_of_one:
        return []
    return [*asides.questions(scene), Courtesy("answered")]


UNPROMPTED = Table(
    Rule(
        "wrong number",
        "wrong_number PROMPTED !verb|code / wrong_number IDLE BOOKED !verb|code|mine|apology",
        [Remind(is_wanted=False), StopWaiting(is_quiet=True)],
        ["reminded: wrong number, I don't know any Robin", "es reminded: número equivocado"],
    ),
    Rule(
        "reminders",
        "reminders|stop_word|opt_out|opt_in !erase",
        _about_reminders,
        ["booked: no more reminders, and when do you close?"],
    ),
    Rule("waiting", "waiting_list", subscriptions.WAITING.first, ["classes: waiting list please"]),
    Rule("an option of a notice", "JUST_PROMPTED", _option, ["reminded: 1"]),
    Rule("to an offer", "PROMPTED !another", _about_a_proposal, ["offered: yes please"]),
    Rule(
        "to a reminder",
        "PROMPTED BOOKED !another|other_one|all_of_them",
        _about_their_own,
        ["reminded: ok", "es reminded: sí"],
    ),
    Rule(
        "to a person's message",
        _YES_OR_NO,
        lambda s: s.situation.prompt and _to_a_person(s),
        ["written: yes"],
    ),
)
