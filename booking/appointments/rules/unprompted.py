"""Answers to what the business said unprompted: a reminder, a notice, or a person's message."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from booking.appointments.actions import Attend, RunningLate, SeeYou, StopWaiting
from booking.appointments.rules import appointments, asides, subscriptions, values, verbs, visits
from booking.appointments.rules.situation import Booked, Situation
from booking.appointments.visit import visit_with
from booking.engine.acts import Act, Courtesy, Give, Mention, Say, Start, Unread
from booking.engine.buttons import WAIT, Button, tapped
from booking.engine.replies import COMING, LEAVE, TAKE, Prompt
from booking.reading.answers import agreement
from booking.reading.result import Clause, Utterance

Interpreter = Callable[[Utterance, Situation], list[Act]]
_OTHER_OFFERS = ("others", "other_days", "whichever", "anyone", "same")
_COMING = re.compile(rf"{COMING}(\d{{1,18}}):(\d{{1,12}})")


def acts_for(said: Utterance, situation: Situation, usual: Interpreter) -> list[Act]:
    """No acts if the message means what it would have meant anyway, which is what `usual` says."""
    text, prompt = said.text.strip(), situation.prompt
    if acts := _button(text, situation):
        return acts
    if situation.is_only_flow or tapped(text, situation.flows):
        return []
    if acts := subscriptions.about_reminders(said, situation):
        return [*acts, *_besides_reminders(said, situation, usual)]
    if acts := subscriptions.about_waiting(said, situation):
        return acts
    if not prompt:
        return []
    if value := _option_chosen(said, prompt):
        return _button(value, situation) or usual(Utterance(value), situation)
    if prompt.proposal:
        return _about_a_proposal(said, situation, prompt, usual)
    if own := next((each for each in situation.booked if each.id == prompt.appointment), None):
        return _about_their_own(said, situation, own, usual)
    if prompt.kind != "unsent" and prompt.is_last and _is_yes_or_no(said):
        return [*asides.questions(said.clauses, situation), Courtesy("answered")]
    return []


def _button(text: str, situation: Situation) -> list[Act]:
    prompt = situation.prompt
    if found := _COMING.fullmatch(text):
        return [Attend(int(found[1]), start=int(found[2]))]
    if text == LEAVE:
        return [StopWaiting()]
    if text.startswith(TAKE):
        if prompt and any(each.value == text for each in prompt.options):
            return [_taken(prompt)]
        return [Say("OLD_OPTION")]
    match tapped(text, situation.flows):
        case Button(flow, _, value) if value == WAIT and flow == situation.flow:
            return subscriptions.join_waiting_list(situation)
    return []


def _option_chosen(said: Utterance, prompt: Prompt) -> str | None:
    """The option named by its label, or by its number on a channel without buttons."""
    if not prompt.is_last:
        return None
    typed = {str(n): each.value for n, each in enumerate(prompt.options, 1)}
    typed |= {each.label.casefold(): each.value for each in prompt.options}
    return typed.get(said.text.strip().casefold())


def _besides_reminders(said: Utterance, situation: Situation, usual: Interpreter) -> list[Act]:
    """What else a message asks for, besides turning reminders on or off."""
    rest = subscriptions.besides_reminders(said)
    if not rest or rest == said.clauses or all(each.stance == "no" for each in rest):
        return []
    remainder = Utterance(" ".join(each.text for each in rest), rest)
    if situation.flow and not situation.prompt:  # a stray "no" or "thanks" must not answer it
        return asides.questions(rest, situation)
    acts = acts_for(remainder, situation, usual) or usual(remainder, situation)
    return [act for act in acts if not isinstance(act, Courtesy | Unread)]


def _about_a_proposal(
    said: Utterance, situation: Situation, prompt: Prompt, usual: Interpreter
) -> list[Act]:
    """The answer to an offer of a time. Any wish for a time takes it up, if not for another."""
    clauses = said.clauses
    if said.has("another") or any(_is_about(each, situation.booked) for each in clauses):
        return []
    acts = usual(said, replace(situation.within(""), booked=()))
    for index, act in enumerate(acts):
        if isinstance(act, Start) and act.flow in ("book", "reschedule"):
            return [*acts[:index], _taken(prompt), *acts[index + 1 :]]
    if not prompt.is_last:
        return []
    if any(verbs.sets_values(each) and each.when.loose_hours for each in clauses):  # "can I do 11?"
        there = replace(situation.within("book", is_new=True), slots=prompt.proposal, asked="time")
        return [_taken(prompt), *values.acts_for(clauses, there)]
    if any(c.has(*_OTHER_OFFERS) and not c.has("denial") for c in clauses):  # "what else is there?"
        return [*asides.questions(clauses, situation), _taken(prompt)]
    if not _is_yes_or_no(said) and not said.is_only("cancel"):
        return []
    answers = asides.questions(clauses, situation)
    if agreement(clauses):
        return [*answers, _taken(prompt)]
    if prompt.kind == "opening":
        return [*answers, Say("STILL_WAITING")]
    return [*answers, Courtesy("noted")]


def _about_their_own(
    said: Utterance, situation: Situation, own: Booked, usual: Interpreter
) -> list[Act]:
    """After a reminder, "it" is that appointment, and another day is in its place."""
    clauses, prompt = said.clauses, situation.prompt
    visit = visit_with(situation.booked, own.id)
    others = [each for each in situation.booked if each not in visit]
    if not prompt or said.has("another", "other_one", "all_of_them"):
        return []
    if any(_is_about(each, others) and not _is_about(each, [own]) for each in clauses):
        return []
    idle = replace(situation.within(""), booked=visit)
    acts, answers = usual(said, idle), asides.questions(clauses, situation)
    started = {act.flow for act in acts if isinstance(act, Start)}
    is_asked = prompt.is_last and prompt.kind != "declined"
    if RunningLate() in acts:
        return acts
    if started & {"cancel", "reschedule"} or visits.added_to(clauses, visit):
        return _pointed_at(own, acts)
    if appointments.wants_another_time(clauses, [own]):
        is_for_the_draft = situation.flow and is_asked and not said.refuses
        if is_for_the_draft or any(verbs.verb_of(each) == "book" for each in clauses):
            return []
        there = idle.within("reschedule").with_slot("appointment", own.id)
        return _pointed_at(own, [*answers, Start("reschedule"), *values.acts_for(clauses, there)])
    if SeeYou() in acts or (is_asked and _agrees(said)):
        return [*answers, Attend(own.id)]
    if not prompt.is_last or not _is_yes_or_no(said):
        return []
    if is_asked or agreement(clauses):  # a yes to "move it or cancel it?" does not say which
        return [*answers, Attend(own.id, is_coming=False)]
    return [*answers, Say("CANCEL_GAVE_UP")]


def _pointed_at(own: Booked, acts: list[Act]) -> list[Act]:
    """The same acts, with any cancellation or move directed at this appointment."""
    pointed: list[Act] = []
    for act in acts:
        pointed.append(act)
        if isinstance(act, Start) and act.flow in ("cancel", "reschedule"):
            pointed.append(Give("appointment", f"id{own.id}"))
    return [act for act in pointed if act != Mention()]


def _taken(prompt: Prompt) -> Start:
    flow = "reschedule" if "appointment" in prompt.proposal else "book"
    return Start(flow, slots=prompt.proposal)


def _is_about(clause: Clause, booked: Sequence[Booked]) -> bool:
    is_named = verbs.verb_of(clause) in ("cancel", "reschedule") or verbs.names_their_own(clause)
    is_placed = appointments.is_at_own_time(clause, booked) and not clause.has("towards")
    return bool(appointments.left_behind(clause, booked)) or (is_named and is_placed)


def _agrees(said: Utterance) -> bool:
    is_confirmed = any(c.has("check") and c.is_plain and not c.asks for c in said.clauses)
    return bool(agreement(said.clauses)) or (is_confirmed and not said.refuses)


def _is_yes_or_no(said: Utterance) -> bool:
    if any(verbs.verb_of(each) or each.triggers for each in said.clauses):
        return False
    is_denial = any(each.is_plain and each.has("negation") for each in said.clauses)
    return is_denial or any(each.stance in ("yes", "ok", "no") for each in said.clauses)
