"""Appointments are the customer's, wherever they are: listed, moved and cancelled across all."""

from collections.abc import Sequence
from datetime import timedelta

from booking import Appointment, IntentResult, Reply
from booking.contrib.businesses.call import Call, Choice, has_cancelled
from booking.contrib.businesses.state import Errand, Route
from booking.toolkit import Gist

_CHANGES = ("cancel", "reschedule")
_SOON = timedelta(hours=3)  # "running late" is about an appointment this near


def called(gist: Gist) -> list[str]:
    return [id for id, claim in gist.claims.items() if claim == "name"]


def across(call: Call, gist: Gist, named: Sequence[str]) -> Route | Reply | None:
    """None if the message is not about them, or if its usual route will do."""
    own = call.own
    if len(named) == 1:
        return _at_the_named(call, gist, named)
    if not gist.flow:
        is_late = gist.wish == "late" and own and own[0].starts_at < call.ctx.now + _SOON
        return Route(business=own[0].business) if is_late else None
    own = [each for each in own if not named or each.business in named]
    if all(each.business == call.here for each in own):
        is_for_nobody = not (call.here or named)
        return Reply(call.wording.message("NO_APPOINTMENTS")) if is_for_nobody else None
    if gist.flow == "list":
        call.state.is_prompted = False
        listed = call.listed([_choice(call, each, gist.flow) for each in own])
        return call.answer(call.wording.message("APPOINTMENTS", appointments=listed))
    fitting = _fitting(gist, own)
    is_the_subject = call.state.is_prompted or call.flow in _CHANGES
    if is_the_subject and not gist.means_all and any(a.business == call.here for a in fitting):
        return None
    if len({each.business for each in fitting}) == 1:
        return _to_its_business(call, gist.flow, fitting)
    call.forget_question()
    call.hold()
    return ask_which(call, gist.flow, fitting, means_all=gist.means_all)


def answer_which(call: Call) -> Route | Reply | None:
    """None unless the message says which appointment was meant, when that has been asked."""
    errands = [request for _, request in call.state.choices if isinstance(request, Errand)]
    if not errands or (flow := errands[0].flow) not in _CHANGES:
        return None
    ids = [errand.slots.get("appointment") for errand in errands]
    offered = [each for each in call.own if each.id in ids]
    gist = call.read(offered, which_to=flow)
    if gist.option is not None and 0 <= gist.option < len(call.state.choices):
        return call.chosen(*call.state.choices[gist.option])
    if gist.wish in ("give_up", "goodbye"):
        call.forget_question()
        return call.answer(call.wording.message("UNCHANGED"))
    named = called(gist)
    fitting = [each for each in offered if not named or each.business in named]
    is_pointed_at = gist.appointments is not None or (named and gist.is_only_names)
    is_an_answer = is_pointed_at or gist.has_yes_or_no or gist.option is not None
    if gist.flow not in (None, flow) or not fitting or not is_an_answer:
        call.forget_question()
        return None
    means_all = gist.means_all or any(errand.is_one_of_all for errand in errands)
    match _fitting(gist, fitting):
        case [one]:
            return call.chosen(one.business, Errand(flow, {"appointment": one.id}, means_all))
        case several:
            return ask_which(call, flow, several, means_all=means_all)


def ask_which(call: Call, flow: str, among: Sequence[Appointment], *, means_all: bool) -> Reply:
    if means_all:
        call.ctx.say(call.wording.message("ONE_AT_A_TIME"))
    return call.ask("WHICH_APPOINTMENT", [_choice(call, each, flow, means_all) for each in among])


async def ask_for_the_next(call: Call, result: IntentResult) -> Reply | None:
    """After one appointment of "cancel everything", those that are left."""
    if not (call.state.cancels_all and has_cancelled(result)):
        return None
    call.state.cancels_all = False
    left = await call.ctx.desk.appointments_at(call.members, call.customer_id)
    choices = [_choice(call, each, "cancel", True) for each in left]
    return call.ask("CANCEL_NEXT", choices) if left else None


def _at_the_named(call: Call, gist: Gist, named: Sequence[str]) -> Route | None:
    """ "The dentist one", said while cancelling elsewhere, is to be cancelled too."""
    if gist.flow == "list":  # so that "cancel it" can follow
        return Route(business=named[0], is_prompted=True)
    if call.flow not in _CHANGES or named == [call.here]:
        return None
    if gist.flow != call.flow and not (gist.is_only_names and gist.is_response):
        return None
    there = [each for each in call.own if each.business in named]
    return _to_its_business(call, call.flow, _fitting(gist, there)) if there else None


def _fitting(gist: Gist, own: Sequence[Appointment]) -> list[Appointment]:
    """Not one that is only the reason: "I have the dentist then, can we move it?"."""
    pointed_at = [each for each in own if each in (gist.appointments or ())] or list(own)
    meant = [each for each in pointed_at if gist.claims.get(each.business) != "passing"]
    return meant if meant and not gist.services else pointed_at


def _to_its_business(call: Call, flow: str, fitting: Sequence[Appointment]) -> Route:
    """The words alone would do, unless they count on the others: "cancel the second one"."""
    business = fitting[0].business
    is_one_of_several = len(fitting) == 1 and sum(a.business == business for a in call.own) > 1
    if not is_one_of_several and call.flow not in _CHANGES:
        return Route(business=business)
    slots: dict[str, str | int] = {"appointment": fitting[0].id} if len(fitting) == 1 else {}
    return Route(business=business, errand=Errand(flow, slots))


def _choice(call: Call, appointment: Appointment, flow: str, means_all: bool = False) -> Choice:
    start = appointment.starts_at.astimezone(call.members[appointment.business].business.zone)
    day, at = call.ctx.wording.day(start.date()), call.ctx.language.clock(start.time())
    about = ", ".join(filter(None, [appointment.name, appointment.service, appointment.staff]))
    errand = Errand(flow, {"appointment": appointment.id}, means_all)
    return Choice(appointment.business, errand, f"{day}, {at} ({about})")
