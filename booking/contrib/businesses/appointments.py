"""Appointments are the customer's, wherever they are: listed, moved and cancelled across all."""

from collections.abc import Sequence
from datetime import timedelta

from booking import Appointment, Reply
from booking.contrib.businesses.call import Call, Choice
from booking.contrib.businesses.state import Errand, Route
from booking.toolkit import Gist

_CHANGES = ("cancel", "reschedule")
_SOON = timedelta(hours=3)  # "running late" is about an appointment this near


def pending_change(call: Call) -> str | None:
    """The flow for which the customer has been asked which appointment they mean."""
    flows = [errand.flow for errand in _errands(call)]
    return flows[0] if flows and flows[0] in _CHANGES else None


def on_offer(call: Call, own: Sequence[Appointment]) -> list[Appointment]:
    """Those of the question that still stand."""
    ids = [errand.slots.get("appointment") for errand in _errands(call)]
    return [each for each in own if each.id in ids]


def across(
    call: Call, gist: Gist, own: Sequence[Appointment], named: Sequence[str]
) -> Route | Reply | None:
    """None if the message is not about them, or if its usual route will do."""
    if len(named) == 1:
        return _at_the_named(call, gist, own, named)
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
        return _to_its_business(call, gist.flow, fitting, own)
    call.state.forget_question()
    call.hold()
    return ask_which(call, gist.flow, fitting, means_all=gist.means_all)


def answer_which(
    call: Call, flow: str, gist: Gist, offered: Sequence[Appointment], named: Sequence[str]
) -> Route | Reply | None:
    """None if the customer has turned to something else."""
    if gist.option is not None and 0 <= gist.option < len(call.state.choices):
        return call.chosen(*call.state.choices[gist.option])
    if gist.wish in ("give_up", "goodbye"):
        call.state.forget_question()
        return call.answer(call.wording.message("UNCHANGED"))
    fitting = [each for each in offered if not named or each.business in named]
    if gist.flow not in (None, flow) or not fitting:
        return None
    is_pointed_at = gist.appointments is not None or (named and gist.is_only_names)
    if not (is_pointed_at or gist.has_yes_or_no or gist.option is not None):
        return None
    means_all = gist.means_all or any(errand.is_one_of_all for errand in _errands(call))
    match _fitting(gist, fitting):
        case [one]:
            return call.chosen(one.business, Errand(flow, {"appointment": one.id}, means_all))
        case several:
            return ask_which(call, flow, several, means_all=means_all)


def ask_which(call: Call, flow: str, among: Sequence[Appointment], *, means_all: bool) -> Reply:
    if means_all:
        call.ctx.say(call.wording.message("ONE_AT_A_TIME"))
    return call.ask("WHICH_APPOINTMENT", [_choice(call, each, flow, means_all) for each in among])


def ask_for_the_next(call: Call, left: Sequence[Appointment]) -> Reply:
    return call.ask("CANCEL_NEXT", [_choice(call, each, "cancel", True) for each in left])


def _errands(call: Call) -> list[Errand]:
    return [request for _, request in call.state.choices if isinstance(request, Errand)]


def _at_the_named(
    call: Call, gist: Gist, own: Sequence[Appointment], named: Sequence[str]
) -> Route | None:
    """ "The dentist one", said while cancelling elsewhere, is to be cancelled too."""
    if gist.flow == "list":  # so that "cancel it" can follow
        return Route(business=named[0], is_prompted=True)
    if call.flow not in _CHANGES or named == [call.here]:
        return None
    if gist.flow != call.flow and not (gist.is_only_names and gist.is_response):
        return None
    there = [each for each in own if each.business in named]
    return _to_its_business(call, call.flow, _fitting(gist, there), own) if there else None


def _fitting(gist: Gist, own: Sequence[Appointment]) -> list[Appointment]:
    """Not one that is only the reason: "I have the dentist then, can we move it?"."""
    pointed_at = [each for each in own if each in (gist.appointments or ())] or list(own)
    meant = [each for each in pointed_at if gist.claims.get(each.business) != "passing"]
    return meant if meant and not gist.services else pointed_at


def _to_its_business(
    call: Call, flow: str, fitting: Sequence[Appointment], own: Sequence[Appointment]
) -> Route:
    """The words alone would do, unless they count on the others: "cancel the second one"."""
    business = fitting[0].business
    is_one_of_several = len(fitting) == 1 and sum(a.business == business for a in own) > 1
    if not is_one_of_several and call.flow not in _CHANGES:
        return Route(business=business)
    slots: dict[str, str | int] = {"appointment": fitting[0].id} if len(fitting) == 1 else {}
    return Route(business=business, errand=Errand(flow, slots))


def _choice(call: Call, appointment: Appointment, flow: str, means_all: bool = False) -> Choice:
    start = appointment.starts_at.astimezone(call.members[appointment.business].business.zone)
    day, at = call.shown(start.date()), call.shown(start.time())
    about = ", ".join(filter(None, [appointment.name, appointment.service, appointment.staff]))
    errand = Errand(flow, {"appointment": appointment.id}, means_all)
    return Choice(appointment.business, errand, f"{day}, {at} ({about})")
