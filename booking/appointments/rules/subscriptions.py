"""Requests to hear more or less that is unprompted: reminders, and the waiting list."""

from collections.abc import Sequence

from msgspec.structs import replace

from booking.appointments.actions import Ask, Narrow, Remind, StopWaiting
from booking.appointments.rules import values, verbs
from booking.appointments.rules.situation import Situation
from booking.engine.acts import Act, Drop, Say, Start
from booking.reading.result import Clause, Utterance

WAITING_LIST = "waiting_list"  # its flow
_ENDING = ("stop", "cancel", "drop", "opt_out", "give_up", "leave")
_CHECKING = ("list", "check", "verify", "having")
_DENYING = ("no", "denial", "negation", "enough")


def opts_out(said: Utterance, *, is_idle: bool) -> bool:
    """Whether it asks for nothing more unprompted. Within a flow, a bare "stop" is about that."""
    if is_idle and said.is_only("stop_word"):
        return True
    return said.has("opt_out") and not said.has("waiting_list", "appointment")


def about_reminders(said: Utterance, situation: Situation) -> list[Act]:
    is_idle = not situation.flow or bool(situation.prompt and situation.prompt.is_last)
    if opts_out(said, is_idle=is_idle):
        return [Remind(is_wanted=False), StopWaiting(is_quiet=True)]
    if situation.has_no_reminders and is_idle and said.is_only("opt_in"):
        return [Remind(is_wanted=True)]
    about = [each for each in _with_denials(said.clauses) if each.has("reminders") and not each.faq]
    if not about:
        return []
    if any(verbs.names_an_appointment(each) and verbs.verb_of(each) for each in said.clauses):
        return []  # "got your reminder, please cancel my appointment"
    if any(each.has("recalled") or _only_enquires(each) for each in about):
        return []
    is_taken_back = situation.has_no_reminders and said.clauses[-1].has("opt_in")
    if any(map(_keeps_it, about)) or (is_taken_back and not said.has("negation")):
        return [Remind(is_wanted=True)]
    if any(map(_ends_it, about)):
        return [Remind(is_wanted=False)]
    is_asked_for = any(each.has("opt_in", "want", "keep", "resume", "back") for each in about)
    return [Remind(is_wanted=True)] if is_asked_for and not said.has("appointment") else []


def besides_reminders(said: Utterance) -> tuple[Clause, ...]:
    """The clauses that are about something else."""
    about = ("reminders", "opt_out", "opt_in", "stop_word")
    return tuple(each for each in _with_denials(said.clauses) if not each.has(*about))


def about_waiting(said: Utterance, situation: Situation) -> list[Act]:
    about = [each for each in said.clauses if each.has("waiting_list") and not each.faq]
    if not about:
        return []
    if WAITING_LIST not in situation.flows:
        return [Say("NO_WAITING_LIST")] if len(said.clauses) == 1 else []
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
    there = replace(situation.within(WAITING_LIST), slots=_wanted(situation))
    return [*join_waiting_list(situation), *values.acts_for(said.clauses, there)]


def join_waiting_list(situation: Situation) -> list[Act]:
    if WAITING_LIST not in situation.flows:
        return [Say("NO_WAITING_LIST")]
    if situation.flow == WAITING_LIST:
        return [Start(WAITING_LIST)]
    is_for_the_draft = situation.kind in ("book", "reschedule")
    window = [Narrow(window=situation.window)] if situation.window else []
    return [Start(WAITING_LIST, is_for_the_draft, _wanted(situation)), *window]


def _wanted(situation: Situation) -> dict[str, object]:
    """The draft's slots, with the day and the time that it could not have."""
    return {**situation.slots, **situation.missed} if situation.kind != "cancel" else {}


def _with_denials(clauses: Sequence[Clause]) -> list[Clause]:
    """Join a bare "don't" to the request after it, which the splitter has made its own clause."""
    joined: list[Clause] = []
    for clause in clauses:
        if joined and clause.has("opt_in") and _is_bare_denial(joined[-1]):
            clause = replace(clause, tags=clause.tags | joined.pop().tags)
        joined.append(clause)
    return joined


def _is_bare_denial(clause: Clause) -> bool:
    padding = {"polite", "filler", "propose", "question", "you"}  # "could you not"
    return clause.has("negation") and clause.tags <= {"negation", "denial", *padding}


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
