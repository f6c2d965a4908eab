"""`service` and `staff`: two more slots, for a business that has them."""

from collections.abc import Sequence
from dataclasses import replace

from booking import UNCHANGED, FollowUp, IntentContext, Invalid, Option, Reply
from booking.appointments import draft, situating
from booking.appointments.answers import MOST_NAMES
from booking.appointments.business import does
from booking.appointments.business.entries import now_called
from booking.appointments.draft import AddedStep, Wishes
from booking.appointments.visit import chosen_among
from booking.engine import buttons
from booking.reading.result import Named

_ON_A_PAGE = buttons.MAX_OPTIONS - 1


def _ask_service(ctx: IntentContext) -> Reply:
    services = ctx.business.services
    staff = ctx.business.person(ctx.slots.get("staff"))
    names = [each.name for each in services if does(staff, each)] or [s.name for s in services]
    if len(names) <= buttons.MAX_OPTIONS:
        return _choices(ctx, "ASK_SERVICE", names)
    page = _choices(ctx, "ASK_SERVICE", _page_of(ctx, names))
    more = Option(ctx.wording.label("more"), buttons.MORE)
    return Reply(f"{page.text} {ctx.message('OTHER_SERVICES')}", [*page.options, more])


def _page_of(ctx: IntentContext, names: list[str]) -> list[str]:
    """The first page or, after "more", the next. The last leads round to the first."""
    seen = draft.on_offer(ctx, "service") if draft.browsing(ctx, "service") else []
    start = 0
    if seen and seen[-1] in names[:-1]:
        start = names.index(seen[-1]) + 1
    return names[start : start + _ON_A_PAGE]


def _service_meant(ctx: IntentContext) -> object:
    if not ctx.business.service(found := ctx.found.get("service")):
        found = situating.as_if_typed(ctx, "service", found)
    return _one_of(ctx, "ASK_SERVICE", found.wanted) if isinstance(found, Named) else found


def checked(ctx: IntentContext, value: object) -> str:
    if not (service := ctx.business.service(now_called(value, ctx.business.services))):
        raise Invalid(ctx.message("NOT_OFFERED", choice=value), understood=True)
    return service.name


async def _step_other_service(ctx: IntentContext, value: object) -> str | None:
    """In a move, the service that is to take the place of the appointment's own."""
    name, old = checked(ctx, value), await draft.to_move(ctx)
    if any(each.service == name for each in old):  # it only said which appointment
        ctx.slots.pop("service", None)
        return None
    if old[1:]:
        raise Invalid(ctx.message("NO_SERVICE_CHANGE"), understood=True)
    return name


async def _of_what_would_move(ctx: IntentContext) -> str | None:
    """Someone who waits for a time to move to is not asked for the service again."""
    moving = ctx.slots.get("appointment")
    own = chosen_among(await ctx.calendar.upcoming(), moving) if moving else []
    return own[0].service if own else None


async def _staff_meant(ctx: IntentContext) -> object:
    if not ctx.business.person(found := ctx.found.get("staff")):
        found = situating.as_if_typed(ctx, "staff", found)
    if found == Named():  # anyone
        ctx.slots.pop("staff", None)
        return UNCHANGED
    return _person_meant(ctx, found, await _able(ctx)) if isinstance(found, Named) else found


async def _step_staff(ctx: IntentContext, value: object) -> str:
    able, wishes = await _able(ctx), ctx.notes(Wishes)
    if not ctx.business.person(value := now_called(value, ctx.business.staff)):
        raise Invalid(_choices(ctx, "NO_SUCH_STAFF", able, choice=value).text, understood=True)
    if value not in able:
        service = (await draft.request(ctx)).service
        reason = ctx.message("STAFF_LACKS_SERVICE", staff=value, service=service and service.name)
        others = f" {_choices(ctx, 'ONLY_STAFF', able).text}" if able else ""
        raise Invalid(reason + others, understood=True)
    wishes.not_staff = tuple(name for name in wishes.not_staff if name != value)
    return str(value)


async def _able(ctx: IntentContext) -> list[str]:
    """Those who do any part of the visit."""
    business = ctx.business
    parts = [each and business.service(each.name) for each in (await draft.request(ctx)).parts]
    return [person.name for person in business.staff if any(does(person, each) for each in parts)]


def _person_meant(ctx: IntentContext, named: Named, able: list[str]) -> str | None:
    """One name, perhaps a stranger's. "Not with Vega" is a choice among the others."""
    if not named:
        return named.stranger
    wishes = ctx.notes(Wishes)
    candidates = named.wanted or [name for name in able if name not in wishes.not_staff]
    if not candidates:
        wishes.not_staff = ()
        raise Invalid(_choices(ctx, "ONLY_STAFF", able).text, understood=True)
    return _one_of(ctx, "WHICH_STAFF", candidates)


def _one_of(ctx: IntentContext, message: str, names: Sequence[str]) -> str:
    if len(names) == 1:
        return names[0]
    question = _choices(ctx, message, names)
    raise FollowUp(question.text, question.options)


def _choices(ctx: IntentContext, message: str, names: Sequence[str], **values: object) -> Reply:
    named = ctx.language.either(list(names[:MOST_NAMES]))
    options = [Option(name, name) for name in names[: buttons.MAX_OPTIONS]]
    return Reply(ctx.message(message, options=named, **values), options)


SERVICE = AddedStep(checked, ask=_ask_service, extract=_service_meant, recheck=True)
AWAITED_SERVICE = replace(SERVICE, compute=_of_what_would_move)
OTHER_SERVICE = AddedStep(_step_other_service, extract=_service_meant, recheck=True)
STAFF = AddedStep(_step_staff, extract=_staff_meant, recheck=True)
