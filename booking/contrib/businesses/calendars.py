"""What is asked of all the businesses: the customer's appointments, and who is free."""

from collections.abc import Sequence
from datetime import time, timedelta

from booking import Appointment, IntentResult, Reply
from booking.contrib.businesses.caller import Caller, Choice, has_cancelled
from booking.contrib.businesses.state import Errand, Route
from booking.toolkit import Gist

_CHANGES = ("cancel", "reschedule")
_SOON = timedelta(hours=3)  # "running late" is about an appointment this near
_SHOWN = 3


def called(gist: Gist) -> list[str]:
    return [id for id, claim in gist.claims.items() if claim == "name"]


async def across(caller: Caller, gist: Gist, named: Sequence[str]) -> Route | Reply | None:
    """None if the message is about no calendar, or if its usual route will do."""
    if _asks_who_is_free(caller, gist):
        return await _who_is_free(caller, gist)
    own = caller.own
    if len(named) == 1:
        return _at_the_named(caller, gist, named)
    if not gist.flow:
        is_late = gist.wish == "late" and own and own[0].starts_at < caller.ctx.now + _SOON
        return Route(business=own[0].business) if is_late else None
    own = [each for each in own if not named or each.business in named]
    if all(each.business == caller.here for each in own):
        is_for_nobody = not (caller.here or named)
        return Reply(caller.message("NO_APPOINTMENTS")) if is_for_nobody else None
    if gist.flow == "list":
        caller.state.is_prompted = False
        listed = caller.listed([_choice(caller, each, gist.flow) for each in own])
        return caller.answer(caller.message("APPOINTMENTS", appointments=listed))
    fitting = _fitting(gist, own)
    is_the_subject = caller.state.is_prompted or caller.flow in _CHANGES
    if is_the_subject and not gist.means_all and any(a.business == caller.here for a in fitting):
        return None
    if len({each.business for each in fitting}) == 1:
        return _to_its_business(caller, gist.flow, fitting)
    caller.forget_question()
    caller.hold()
    return ask_which(caller, gist.flow, fitting, means_all=gist.means_all)


def answer_which(caller: Caller) -> Route | Reply | None:
    """None unless the message says which appointment was meant, when that has been asked."""
    errands = [request for _, request in caller.state.choices if isinstance(request, Errand)]
    if not errands or (flow := errands[0].flow) not in _CHANGES:
        return None
    ids = [errand.slots.get("appointment") for errand in errands]
    offered = [each for each in caller.own if each.id in ids]
    gist = caller.read(offered, which_to=flow)
    if gist.option is not None and 0 <= gist.option < len(caller.state.choices):
        return caller.chosen(*caller.state.choices[gist.option])
    if gist.wish in ("give_up", "goodbye"):
        caller.forget_question()
        return caller.answer(caller.message("UNCHANGED"))
    named = called(gist)
    fitting = [each for each in offered if not named or each.business in named]
    is_pointed_at = gist.appointments is not None or (named and gist.is_only_names)
    is_an_answer = is_pointed_at or gist.has_yes_or_no or gist.option is not None
    if gist.flow not in (None, flow) or not fitting or not is_an_answer:
        caller.forget_question()
        return None
    means_all = gist.means_all or any(errand.is_one_of_all for errand in errands)
    match _fitting(gist, fitting):
        case [one]:
            return caller.chosen(one.business, Errand(flow, {"appointment": one.id}, means_all))
        case several:
            return ask_which(caller, flow, several, means_all=means_all)


def ask_which(caller: Caller, flow: str, among: Sequence[Appointment], *, means_all: bool) -> Reply:
    if means_all:
        caller.ctx.say(caller.message("ONE_AT_A_TIME"))
    choices = [_choice(caller, each, flow, means_all) for each in among]
    return caller.ask("WHICH_APPOINTMENT", choices)


async def ask_for_the_next(caller: Caller, result: IntentResult) -> Reply | None:
    """After one appointment of "cancel everything", those that are left."""
    if not (caller.state.cancels_all and has_cancelled(result)):
        return None
    caller.state.cancels_all = False
    left = await caller.ctx.desk.appointments_at(caller.members, caller.customer_id)
    choices = [_choice(caller, each, "cancel", True) for each in left]
    return caller.ask("CANCEL_NEXT", choices) if left else None


def _at_the_named(caller: Caller, gist: Gist, named: Sequence[str]) -> Route | None:
    """ "The dentist one", said while cancelling elsewhere, is to be cancelled too."""
    if gist.flow == "list":  # so that "cancel it" can follow
        return Route(business=named[0], is_prompted=True)
    if caller.flow not in _CHANGES or named == [caller.here]:
        return None
    if gist.flow != caller.flow and not (gist.is_only_names and gist.is_response):
        return None
    there = [each for each in caller.own if each.business in named]
    return _to_its_business(caller, caller.flow, _fitting(gist, there)) if there else None


def _fitting(gist: Gist, own: Sequence[Appointment]) -> list[Appointment]:
    """Not one that is only the reason: "I have the dentist then, can we move it?"."""
    pointed_at = [each for each in own if each in (gist.appointments or ())] or list(own)
    meant = [each for each in pointed_at if gist.claims.get(each.business) != "passing"]
    return meant if meant and not gist.services else pointed_at


def _to_its_business(caller: Caller, flow: str, fitting: Sequence[Appointment]) -> Route:
    """The words alone would do, unless they count on the others: "cancel the second one"."""
    business = fitting[0].business
    is_one_of_several = len(fitting) == 1 and sum(a.business == business for a in caller.own) > 1
    if not is_one_of_several and caller.flow not in _CHANGES:
        return Route(business=business)
    slots: dict[str, str | int] = {"appointment": fitting[0].id} if len(fitting) == 1 else {}
    return Route(business=business, errand=Errand(flow, slots))


def _choice(caller: Caller, appointment: Appointment, flow: str, means_all: bool = False) -> Choice:
    start = appointment.starts_at.astimezone(caller.members[appointment.business].business.zone)
    day, at = caller.ctx.wording.day(start.date()), caller.ctx.language.clock(start.time())
    about = ", ".join(filter(None, [appointment.name, appointment.service, appointment.staff]))
    errand = Errand(flow, {"appointment": appointment.id}, means_all)
    return Choice(appointment.business, errand, f"{day}, {at} ({about})")


def _asks_who_is_free(caller: Caller, gist: Gist) -> bool:
    """In the middle of a booking with several staff, "who is free?" means among them."""
    if not (gist.dates or gist.times) or {"name", "staff"} & set(gist.claims.values()):
        return False
    has_staff = caller.here and caller.flow and len(caller.members[caller.here].business.staff) > 1
    return gist.wish == "anywhere" or (gist.wish == "anyone" and not has_staff)


async def _who_is_free(caller: Caller, gist: Gist) -> Route | Reply:
    """If a service is named, only among those that offer it. A time alone is today's."""
    day = (
        gist.dates[0] if gist.dates else caller.ctx.sent_at.astimezone(caller.ctx.now.tzinfo).date()
    )
    as_asked: list[Choice] = []
    nearby: list[Choice] = []
    for id in gist.services or caller.members:
        service = gist.services.get(id)
        if not (free := await caller.members[id].bot.desk.free_times(day, service=service)):
            continue
        slots: dict[str, str | int] = {"service": service} if service else {}
        slots["date"] = day.isoformat()
        if exact := [at for at in gist.times if at in free][:1]:
            slots["time"] = f"{exact[0]:%H:%M}"
        note = ", ".join(map(caller.ctx.language.clock, exact or _nearest(free, gist.times)))
        if exact or not gist.times:
            as_asked.append(Choice(id, Errand("book", slots), note))
        else:
            note = caller.message("NEAREST", times=note)
            nearby.append(Choice(id, Errand("book", slots), note))
    if not (as_asked or nearby):
        return caller.answer(caller.message("NOBODY_FREE", day=caller.ctx.wording.day(day)))
    caller.state.business = caller.state.message = None
    return caller.ask("FREE_ON", [*as_asked, *nearby], day=caller.ctx.wording.day(day))


def _nearest(free: Sequence[time], wanted: Sequence[time]) -> list[time]:
    def gap(at: time) -> int:
        gaps = (abs((at.hour - w.hour) * 60 + at.minute - w.minute) for w in wanted)
        return min(gaps, default=0)

    return sorted(sorted(free, key=gap)[:_SHOWN])
