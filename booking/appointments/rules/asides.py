"""What a message holds besides its request: questions, courtesy, and words that found no use."""

from collections.abc import Collection, Sequence

from booking.appointments.actions import Ask, RunningLate, SeeYou
from booking.appointments.rules import verbs
from booking.appointments.rules.situation import Situation
from booking.engine.acts import Act, Courtesy, Say, Unread
from booking.engine.flow import CONFIRM
from booking.reading.answers import agreement
from booking.reading.result import Clause

_MOST_ANSWERS = 5
_ABOUT_BOOKING = ("book", "appointment", "trade", "symptom", "available")


def questions(clauses: Sequence[Clause], situation: Situation) -> list[Act]:
    """Those that the business file answers, and requests that the bot knows it cannot grant."""
    acts: list[Act] = [act for clause in clauses for act in _answers(clause, situation)]
    is_booking = situation.kind == "book" or any(
        clause.has(*_ABOUT_BOOKING, "want", "propose") or clause.has_values for clause in clauses
    )
    if is_booking and not any(verbs.verb_of(c) in ("cancel", "reschedule") for c in clauses):
        is_repeated = any(clause.has("recurring") and not clause.faq for clause in clauses)
        acts += [Say("NO_REPEATS")] if is_repeated and situation.kind != "cancel" else []
    return list(dict.fromkeys(acts))[:_MOST_ANSWERS]


def unread(clauses: Sequence[Clause], situation: Situation, *, is_idle: bool) -> list[Unread]:
    """The clauses that may matter. `is_idle`: nothing else in the message did anything."""
    found = []
    is_answered = any(clause.faq for clause in clauses)
    has_service = any(clause.services.wanted for clause in clauses)
    for clause in clauses:
        stranger = _unknown_service(clause, situation) if not has_service else None
        if clause.has("payment") and not is_answered and _asks_for_it(clause):
            found.append(Unread("payment"))
        elif stranger and not clause.faq:
            found.append(Unread("service", stranger))
        elif _answers(clause, situation) or (_is_used(clause) and not is_idle):
            continue
        elif _is_open_question(clause) and (clause.unknown or not is_answered):
            found.append(Unread("question"))
        elif situation.asked == CONFIRM and _is_a_further_wish(clause):
            found.append(Unread("request", clause.text))
    return list(dict.fromkeys(found))


def courtesy(clauses: Sequence[Clause], situation: Situation) -> Act:
    """What a message comes to that asks for nothing. Courtesy is never a miss."""

    def has(*roles: str) -> bool:
        return any(clause.has(*roles) for clause in clauses)

    is_plain = bool(clauses) and all(clause.is_plain for clause in clauses)
    if has("late"):
        return RunningLate()
    if any(c.has("wait") and not c.has("question") for c in clauses) or (
        situation.flow and any(clause.stance == "doubt" for clause in clauses)
    ):
        return Courtesy("wait")
    if has("thanks"):
        return Courtesy("thanks")
    if has("goodbye", "enough"):
        is_coming = not situation.flow and situation.booked and agreement(clauses)
        return SeeYou() if is_coming else Courtesy("goodbye")
    if has("greeting") and sum(len(c.unknown) for c in clauses if not c.has("greeting")) == 0:
        return Courtesy("greeting")
    if situation.flow:
        is_readable = (is_plain and has("yes", "ok", "no", "polite", "same")) or has(
            *_ABOUT_BOOKING
        )
        is_again = any(each.flow == situation.flow for c in clauses for each in c.triggers)
        is_said = is_readable or is_again or (is_plain and any(c.asks for c in clauses))
        return Courtesy("noted") if is_said else Unread("noise")
    if has("give_up") or any("stop" in clause.only for clause in clauses):
        return Courtesy("noted")
    if agreement(clauses):
        return Unread("answer", "yes")
    if any(clause.stance == "no" for clause in clauses) or (is_plain and has("negation", "doubt")):
        return Unread("answer", "no")
    return Unread("question" if any(clause.asks for clause in clauses) else "noise")


def _answers(clause: Clause, situation: Situation) -> list[Act]:
    acts: list[Act] = [Ask("faq", entry) for entry in clause.faq]
    services, days = clause.services.wanted, tuple(day.on for day in clause.when.days)
    timetabled = tuple(each for each in services if each in situation.timetabled)
    if clause.has("hours") and not (clause.when.shift or clause.has("late", "duration")):
        acts.append(Ask("hours", days=days, services=timetabled))
    elif timetabled and clause.asks and clause.has("which_days"):
        acts.append(Ask("hours", services=timetabled))
    if _asks_the_price(clause) and _is_told(services, situation.priced):
        acts += [Ask("price", services=services)] if services or not clause.faq else []
    if clause.faq:  # the owner's own answer comes first
        return acts
    if _asks_how_late(clause):
        return [Ask("notice")]
    is_what = clause.has("verify") and clause.asks and clause.is_plain and not clause.when
    is_about_it = clause.has("describe") or (is_what and services and not acts)
    if is_about_it and not clause.has("duration") and _is_told(services, situation.described):
        acts.append(Ask("description", services=services))
    if clause.has("duration") and len(clause.unknown) < 3:
        acts.append(Ask("duration", services=clause.services.wanted))
    if (
        clause.has("which_services", "offer")
        and situation.has_services
        and not clause.has("available")
    ):
        acts.append(Ask("services"))
    if clause.has("which_staff") and situation.has_staff and not clause.when:
        acts.append(Ask("staff"))
    if clause.has("bot"):
        acts.append(Ask("bot"))
    return acts


def _is_a_further_wish(clause: Clause) -> bool:
    return clause.has("want", "and") and not clause.is_plain and not clause.has("thanks_for")


def _asks_how_late(clause: Clause) -> bool:
    """As in "how much notice do you need?" and "what if I have to cancel?". A fee is not known."""
    is_about_a_change = clause.has("supposing") and clause.has("cancel", "move", "reschedule")
    is_about_money = clause.has("price", "cost", "payment")
    return clause.has("notice") or (is_about_a_change and clause.asks and not is_about_money)


def _asks_the_price(clause: Clause) -> bool:
    """Of a service, and not of parking or of cancelling."""
    if not clause.has("cost") or clause.has("duration", "cancel", "move", "reschedule", "late"):
        return False
    return bool(clause.services.wanted) or (
        len(clause.unknown) < 2 and not clause.services.stranger
    )


def _is_told(named: Sequence[str], told: Collection[str]) -> bool:
    return any(each in told for each in named) if named else bool(told)


def _asks_for_it(clause: Clause) -> bool:
    return not clause.has("cost") and (
        clause.asks or clause.has("want", "request", "propose", "myself")
    )


def _unknown_service(clause: Clause, situation: Situation) -> str | None:
    if not situation.has_services or situation.kind not in (None, "book"):
        return None
    if verbs.verb_of(clause) not in (None, "book") or (situation.flow and not situation.kind):
        return None
    is_answer = situation.asked == "service" and not clause.asks and not clause.has_values
    if is_answer and 0 < len(clause.unknown) <= 2 and len(clause.text.split()) <= 4:
        return clause.services.stranger or " ".join(clause.unknown)
    return clause.services.stranger


def _is_used(clause: Clause) -> bool:
    if verbs.verb_of(clause) or clause.triggers or verbs.names_their_own(clause):
        return True
    if clause.zone:
        return True
    return verbs.sets_values(clause) and (clause.has_values or clause.has(*_ABOUT_BOOKING))


def _is_open_question(clause: Clause) -> bool:
    if clause.has("greeting", "thanks", "goodbye", "wait", "enough") and not clause.has("topic"):
        return False
    if clause.has("price", "cost", "describe", "offer", "which_services", "supposing"):
        return clause.asks or clause.has("price", "cost")
    is_request = clause.has("topic") and clause.has("want", "request")
    return is_request or (clause.asks and not clause.is_plain)
