"""Answers to what the business said unprompted, and requests to hear more or less of that."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import msgspec

from booking.dialogue.acts import (
    Act,
    Ask,
    Attend,
    Courtesy,
    Decline,
    Drop,
    Give,
    Mention,
    Narrow,
    Propose,
    Remind,
    Start,
    StopWaiting,
    Unread,
)
from booking.dialogue.buttons import WAIT, Button, tapped
from booking.dialogue.interpret import appointments, asides, values, verbs, visits
from booking.dialogue.situation import Booked, Situation
from booking.dialogue.visit import visit_with
from booking.reading.answers import agreement
from booking.reading.result import Clause, Utterance
from booking.replies import COMING, LEAVE, TAKE, Prompt

WAITING_LIST = "waiting_list"  # its flow
Interpreter = Callable[[Utterance, Situation], list[Act]]
_COMING = re.compile(rf"{COMING}(\d{{1,18}}):(\d{{1,12}})")
_ENDING = ("stop", "cancel", "drop", "opt_out", "give_up", "leave")
_CHECKING = ("list", "check", "verify", "having")
_DENYING = ("no", "denial", "negation", "enough")


def acts_for(said: Utterance, situation: Situation, usual: Interpreter) -> list[Act]:
    """Nothing, if the message means what it would have meant anyway."""
    text, prompt = said.text.strip(), situation.prompt
    if acts := _button(text, situation):
        return acts
    if situation.is_only_flow or tapped(text, situation.flows):
        return []
    if acts := _about_reminders(said, situation):
        return [*acts, *_besides_reminders(said, situation, usual)]
    if acts := _about_waiting(said, situation):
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
        is_current = prompt and any(each.value == text for each in prompt.options)
        return [_taken(prompt)] if prompt and is_current else [Decline("OLD_OPTION")]
    match tapped(text, situation.flows):
        case Button(flow, _, value) if value == WAIT and flow == situation.flow:
            return _joining(situation)
    return []


def _option_chosen(said: Utterance, prompt: Prompt) -> str | None:
    """By its label, or by its number, as a channel without buttons may list them."""
    values = {str(n): each.value for n, each in enumerate(prompt.options, 1)}
    values |= {each.label.casefold(): each.value for each in prompt.options}
    return values.get(said.text.strip().casefold()) if prompt.is_last else None


def _besides_reminders(said: Utterance, situation: Situation, usual: Interpreter) -> list[Act]:
    about = ("reminders", "opt_out", "opt_in", "stop_word")
    rest = tuple(each for each in _with_denials(said.clauses) if not each.has(*about))
    if not rest or rest == said.clauses or all(each.stance == "no" for each in rest):
        return []
    remainder = Utterance(" ".join(each.text for each in rest), rest)
    if situation.flow and not situation.prompt:  # a stray "no" or "thanks" must not answer it
        return asides.questions(rest, situation)
    acts = acts_for(remainder, situation, usual) or usual(remainder, situation)
    return [act for act in acts if not isinstance(act, Courtesy | Unread)]


def opts_out(said: Utterance, *, is_idle: bool) -> bool:
    """Of all that is unprompted. In the middle of a flow, a bare "stop" is about the flow."""
    if is_idle and said.is_only("stop_word"):
        return True
    return said.has("opt_out") and not said.has("waiting_list", "appointment")


def _about_reminders(said: Utterance, situation: Situation) -> list[Act]:
    is_idle = not situation.flow or bool(situation.prompt and situation.prompt.is_last)
    if opts_out(said, is_idle=is_idle):
        return [Remind(is_wanted=False), StopWaiting(is_quiet=True)]
    if situation.has_no_reminders and is_idle and said.is_only("opt_in"):
        return [Remind(is_wanted=True)]
    about = [each for each in _with_denials(said.clauses) if each.has("reminders") and not each.faq]
    if not about or any(verbs.names_an_appointment(c) and verbs.verb_of(c) for c in said.clauses):
        return []
    if any(each.has("recalled") or _only_enquires(each) for each in about):
        return []
    if any(map(_keeps_it, about)):
        return [Remind(is_wanted=True)]
    if any(map(_ends_it, about)):
        return [Remind(is_wanted=False)]
    is_asked_for = any(each.has("opt_in", "want", "resume", "back") for each in about)
    return [Remind(is_wanted=True)] if is_asked_for and not said.has("appointment") else []


def _about_waiting(said: Utterance, situation: Situation) -> list[Act]:
    about = [each for each in said.clauses if each.has("waiting_list") and not each.faq]
    if not about:
        return []
    if WAITING_LIST not in situation.flows:
        return [Decline("NO_WAITING_LIST")] if len(said.clauses) == 1 else []
    if any(map(_keeps_it, about)):
        return [Ask("waiting")]
    if any(map(_ends_it, about)):
        days = tuple(day for each in about for day in each.when.days)
        if situation.flow == WAITING_LIST:
            return [StopWaiting(days, is_quiet=True), Drop()]
        if situation.missed or any(verbs.verb_of(c) == "book" for c in said.clauses):
            return []  # it declines the offer to wait
        return [StopWaiting(days)]
    if any(each.has(*_CHECKING) and each.asks and not each.when for each in about):
        return [Ask("waiting")]
    joining = _joining(situation)
    there = replace(situation.within(WAITING_LIST), slots=_wanted(situation))
    return [*joining, *values.acts_for(said.clauses, there)]


def _joining(situation: Situation) -> list[Act]:
    if WAITING_LIST not in situation.flows:
        return [Decline("NO_WAITING_LIST")]
    if situation.flow == WAITING_LIST:
        return [Start(WAITING_LIST)]
    is_for_the_draft = situation.kind in ("book", "reschedule")
    window = [Narrow(window=situation.window)] if situation.window else []
    return [Propose(WAITING_LIST, _wanted(situation), replaces=is_for_the_draft), *window]


def _wanted(situation: Situation) -> dict[str, object]:
    return {**situation.slots, **situation.missed} if situation.kind != "cancel" else {}


def _about_a_proposal(
    said: Utterance, situation: Situation, prompt: Prompt, usual: Interpreter
) -> list[Act]:
    """Any wish for a time takes it up, unless that is for another booking."""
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
    if not _is_yes_or_no(said) and not said.is_only("cancel"):
        return []
    answers = asides.questions(clauses, situation)
    if agreement(clauses):
        return [*answers, _taken(prompt)]
    return [*answers, Decline("STILL_WAITING") if prompt.kind == "opening" else Courtesy("noted")]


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
    if Courtesy("late") in acts:
        return acts
    if started & {"cancel", "reschedule"} or visits.added_to(clauses, visit):
        return _pointed_at(own, acts)
    if appointments.wants_another_time(clauses, [own]):
        is_for_the_draft = situation.flow and is_asked and not said.refuses
        if is_for_the_draft or any(verbs.verb_of(each) == "book" for each in clauses):
            return []
        there = idle.within("reschedule").with_slot("appointment", own.id)
        return _pointed_at(own, [*answers, Start("reschedule"), *values.acts_for(clauses, there)])
    if Courtesy("coming") in acts or (is_asked and _agrees(said)):
        return [*answers, Attend(own.id)]
    if not prompt.is_last or not _is_yes_or_no(said):
        return []
    if is_asked or agreement(clauses):  # a yes to "move it or cancel it?" does not say which
        return [*answers, Attend(own.id, is_coming=False)]
    return [*answers, Decline("CANCEL_GAVE_UP")]


def _pointed_at(own: Booked, acts: list[Act]) -> list[Act]:
    pointed: list[Act] = []
    for act in acts:
        pointed.append(act)
        if isinstance(act, Start) and act.flow in ("cancel", "reschedule"):
            pointed.append(Give("appointment", f"id{own.id}"))
    return [act for act in pointed if act != Mention()]


def _taken(prompt: Prompt) -> Propose:
    return Propose("reschedule" if "appointment" in prompt.proposal else "book", prompt.proposal)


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


def _with_denials(clauses: Sequence[Clause]) -> list[Clause]:
    """A request starts a clause of its own, which leaves the "don't" of "don't send me" behind."""
    joined: list[Clause] = []
    for clause in clauses:
        if joined and clause.has("opt_in") and _is_bare_denial(joined[-1]):
            clause = msgspec.structs.replace(clause, tags=clause.tags | joined.pop().tags)
        joined.append(clause)
    return joined


def _is_bare_denial(clause: Clause) -> bool:
    return clause.has("negation") and clause.tags <= {"negation", "denial", "polite", "filler"}


def _keeps_it(clause: Clause) -> bool:
    """As in "don't stop the reminders" and "don't take me off the waiting list"."""
    if not clause.denied.isdisjoint(_ENDING):
        return True
    return clause.has("negation") and clause.has("stop_word") and not clause.denied


def _ends_it(clause: Clause) -> bool:
    """As in "no reminders", but not "I never got a reminder"."""
    is_denied = clause.has(*_DENYING) and (clause.is_plain or clause.has("opt_in", "anymore"))
    return clause.has(*_ENDING) or bool(clause.denied) or is_denied


def _only_enquires(clause: Clause) -> bool:
    """As in "do you send reminders?", but not "can you stop the reminders?"."""
    return clause.asks and not clause.has("propose", "want", "opt_in", *_ENDING)
