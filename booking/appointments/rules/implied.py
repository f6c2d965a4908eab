"""A message with no verb and no flow open. The bot is there to book, unless the message points at
an appointment that the customer has."""

from collections.abc import Sequence

from booking.appointments.actions import RunningLate, SeeYou
from booking.appointments.rules import appointments, verbs
from booking.appointments.rules.situation import Booked, Situation
from booking.engine.acts import Courtesy
from booking.reading.result import Clause


def meaning(clauses: Sequence[Clause], situation: Situation) -> str | Courtesy | None:
    """The flow to start, or what else the message comes to."""
    live = [each for each in clauses if not each.has("supposing", "recalled")]
    is_another = any(each.has("another") for each in live)
    if not is_another and (about_their_own := _about_their_own(live, situation.booked)):
        return about_their_own
    if situation.booked and any(map(_asks_when, live)) and not any(map(_asks_to_come, live)):
        return "list"
    is_leaving = any(each.has("goodbye", "enough") for each in live) and not any(
        map(proposes, live)
    )
    wishes = [c for c in live if _asks_to_come(c) and _is_for_a_new_one(c, situation.booked)]
    if any(not is_leaving or each.when.days or each.services for each in wishes):
        return "book"
    if situation.booked and any(
        c.staff or c.when or c.has("appointment") for c in live if _asks_to_come(c)
    ):
        return None if is_leaving else "list"
    hints = [trigger for clause in clauses for trigger in clause.triggers]
    return max(hints, key=lambda hint: hint.size).flow if hints else None


def proposes(clause: Clause) -> bool:
    return clause.asks or clause.has("propose", "instead", "rather", "available", "want")


def replaces_their_own(clauses: Sequence[Clause], booked: Sequence[Booked]) -> bool:
    """Whether the day, time or person that is asked for is in place of an appointment's."""
    if not booked or any(clause.has("another") for clause in clauses):
        return False
    if any(c.has("instead") or appointments.left_behind(c, booked) for c in clauses):
        return True
    # "Work has put me on Wednesday, could you book Saturday at the same time?"
    is_excused = any(appointments.is_at_own_time(c, booked) and not c.is_plain for c in clauses)
    is_theirs = not any(clause.has("relative") for clause in clauses)
    return is_excused and is_theirs and any(clause.has("same") for clause in clauses)


def _about_their_own(clauses: Sequence[Clause], booked: Sequence[Booked]) -> str | Courtesy | None:
    is_late = any(clause.has("late") for clause in clauses)
    if is_late and not booked and any(c.when.days and _asks_to_come(c) for c in clauses):
        return None
    is_named = any(map(verbs.names_their_own, clauses))
    is_parting = any(
        c.has("goodbye") and c.has("attend") and c.when for c in clauses
    )  # "see you Tuesday"
    is_closing = is_late or any(clause.has("enough") for clause in clauses)  # "that's all, later!"
    asking = [clause for clause in clauses if proposes(clause) or not is_closing]
    if _asks_to_move(asking, booked, is_named):
        return "reschedule"
    if is_late:
        return RunningLate()
    if is_parting:
        return SeeYou()
    if any(appointments.left_behind(clause, booked) for clause in clauses):
        return "cancel"
    if any(clause.has("drop") and _points_at(clause, booked) for clause in clauses):
        return "cancel"
    if _bodes_ill(clauses, booked, is_named):
        return "cancel"
    if any(clause.has("keep") or clause.denied & {"cancel", "move"} for clause in clauses):
        return SeeYou()
    if any(
        clause.has("available") or clause.has("want") > clause.has("check") for clause in clauses
    ):
        return "list" if is_named and booked and not any(c.when for c in clauses) else None
    is_recalled = any(
        c.has("appointment", "check", "having", "verify", "particulars") for c in clauses
    )
    if is_named and (booked or is_recalled):
        is_checked = any(c.has("mine", "having") or c.asks for c in clauses)
        is_answered = any(c.faq or c.has(*verbs.TOPICS) for c in clauses)
        return "list" if (booked or is_checked) and not is_answered else None
    dated = [clause for clause in clauses if clause.when and verbs.sets_values(clause)]
    if dated and all(appointments.is_at_own_time(clause, booked) for clause in dated):
        is_clear = all(clause.is_plain and not clause.asks for clause in dated)
        return SeeYou() if is_clear else "list"
    is_coming = any(c.has("attend") and c.is_plain and not c.when and not c.asks for c in clauses)
    return SeeYou() if booked and is_coming else None


def _points_at(clause: Clause, booked: Sequence[Booked]) -> bool:
    """Whether it names all of these, or the service, day or time of one."""
    is_their_service = any(each.service in clause.services.wanted for each in booked)
    if is_their_service or (booked and clause.has("all_of_them")):
        return True
    return appointments.is_at_own_time(clause, booked) and not clause.has("time_off")


def _bodes_ill(clauses: Sequence[Clause], booked: Sequence[Booked], is_named: bool) -> bool:
    """Their appointment, spoken of with a "not" or a "sorry". The summary asks before it acts."""
    is_about_it = is_named or any(appointments.is_at_own_time(each, booked) for each in clauses)
    if not booked or not is_about_it:
        return False
    for clause in clauses:
        is_reassuring = clause.has("keep", "check", "wait", "attend") or clause.stance in (
            "yes",
            "ok",
        )
        is_other = clause.asks or clause.faq or clause.has("topic", *verbs.TOPICS)
        if is_reassuring or is_other or clause.denied & {"cancel", "move", "reschedule", "late"}:
            return False
    return any(clause.has("denial", "negation", "regret") or clause.denied for clause in clauses)


def _is_for_a_new_one(clause: Clause, booked: Sequence[Booked]) -> bool:
    """Someone with an appointment is likelier to be talking of it: "can I eat before the cut?"."""
    if not booked or clause.has("available", "another", "usual", "relative", "symptom"):
        return True
    if clause.when.is_wanted and not appointments.is_at_own_time(clause, booked):
        return True
    if clause.has("mine", "beforehand") or clause.when:
        return False
    return clause.has("want") or (clause.is_plain and (not clause.asks or clause.has("propose")))


def _asks_when(clause: Clause) -> bool:
    """As in "what time did we say?", from someone who has an appointment."""
    if not clause.has("particulars") or clause.faq or clause.has("available", *verbs.TOPICS):
        return False
    is_proposed = clause.has("propose", "book", "attend") and not clause.has("request", "bygone")
    return not (
        is_proposed or clause.staff or clause.services or clause.unknown or clause.when.days
    )


def _asks_to_move(clauses: Sequence[Clause], booked: Sequence[Booked], is_named: bool) -> bool:
    if not booked or not appointments.wants_another_time(clauses, booked):
        return False
    if replaces_their_own(clauses, booked):
        return True
    own = [each for each in clauses if appointments.is_at_own_time(each, booked)]
    if own and any(proposes(each) and each.when.is_wanted for each in clauses if each not in own):
        return True  # "Thursday has gone wrong, is Saturday free?"
    for clause in clauses:
        when = clause.when
        if not verbs.sets_values(clause) or len(clause.unknown) > 1 or clause.has("check"):
            continue
        if clause.has("rather", "other_days", "others") or when.shift or when.minute:
            return True
        if when.wish in ("earlier", "later"):
            return True
        is_elsewhere = proposes(clause) or (clause.has("towards") and not clause.has("appointment"))
        is_checked = clause.has("having", "verify") or not clause.has(
            "propose", "want", "towards", "available"
        )
        is_asked = is_named and is_elsewhere and not is_checked
        if is_asked and appointments.wants_another_time([clause], booked):
            return True
    # "Can I come at 5?" takes its day from the appointment.
    is_timed = not is_named and any(c.when.times and c.is_plain and proposes(c) for c in clauses)
    return is_timed and not any(c.when.days or c.when.period or c.services for c in clauses)


def _asks_to_come(clause: Clause) -> bool:
    if clause.has("symptom") and not clause.faq and not clause.has("price"):
        return not clause.has("verify")
    if not verbs.sets_values(clause) or clause.has("goodbye") or clause.denied:
        return False
    if clause.has("topic") and clause.asks and not (clause.has_values or clause.has("appointment")):
        return False
    if clause.has("bygone") and not clause.has("want", "propose", "available", "therefore", "you"):
        return False
    if clause.services.wanted or (clause.has("usual") and len(clause.unknown) < 2):
        return True
    if (clause.count or clause.listed) and clause.has("want", "trade", "attend"):
        return True
    strange, is_wanted = len(clause.unknown), clause.has("want", "propose")
    if clause.has("another") and clause.has("want") and clause.is_plain:
        return True
    if clause.has("appointment"):
        return is_wanted or (strange < 3 and (clause.has_values or not clause.has("thanks")))
    if clause.has("trade"):
        is_sought = clause.has("want") or (is_wanted and strange < 3)
        return is_sought or (strange < 2 and not clause.has("verify", "thanks"))
    if clause.has("available"):
        return strange == 0 or (strange == 1 and clause.has_values)
    if clause.has("attend") and (clause.is_plain or clause.has("want")):
        return is_wanted or clause.asks or clause.when.is_wanted
    if clause.staff.wanted:
        return clause.is_plain and not clause.has("greeting", "thanks")
    when = clause.when
    if when.days and when.times and strange < 2 and not clause.has("topic"):
        return True
    is_dated = bool(when.days or when.times or when.period or when.window or when.wish)
    is_put_to_us = clause.has("you", "therefore") or (clause.asks and not strange)
    is_open = strange < 2 and not clause.has("topic", "verify", "thanks", "greeting", "bygone")
    if (when.days or when.period) and is_open and (is_put_to_us or clause.has("want")):
        return True
    return is_dated and (
        clause.is_plain or (is_wanted and strange == 0 and not clause.has("topic"))
    )
