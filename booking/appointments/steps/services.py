"""`service` and `staff`: two more slots, for a business that has them."""

from collections.abc import Sequence

from booking.appointments.asides import MOST_NAMES
from booking.appointments.schedule.need import does
from booking.appointments.steps import needs
from booking.engine import buttons
from booking.engine.context import IntentContext, turn_of
from booking.engine.flow import Step
from booking.engine.replies import FollowUp, Invalid, Option, Reply
from booking.engine.turn import Mentioned, Turn
from booking.reading.result import Named

_ON_A_PAGE = buttons.MAX_OPTIONS - 1


def _ask_service(ctx: IntentContext) -> Reply:
    turn, services = turn_of(ctx), ctx.business.services
    staff = ctx.business.person(ctx.slots.get("staff"))
    names = [each.name for each in services if does(staff, each)] or [s.name for s in services]
    if len(names) <= buttons.MAX_OPTIONS:
        return _choices(turn, "ASK_SERVICE", names)
    page = _choices(turn, "ASK_SERVICE", _page_of(turn, names))
    more = Option(turn.wording.label("more"), buttons.MORE)
    return Reply(f"{page.text} {turn.message('OTHER_SERVICES')}", [*page.options, more])


def _page_of(turn: Turn, names: list[str]) -> list[str]:
    """The first page or, after "more", the next. The last leads round to the first."""
    seen = needs.on_offer(turn, "service") if needs.browsing(turn, "service") else []
    start = 0
    if seen and seen[-1] in names[:-1]:
        start = names.index(seen[-1]) + 1
    return names[start : start + _ON_A_PAGE]


def _step_service(ctx: IntentContext, value: object) -> str:
    turn = turn_of(ctx)
    if not ctx.business.service(value):
        value = needs.as_if_typed(turn, "service", value)
    name = _one_of(turn, "ASK_SERVICE", value.wanted) if isinstance(value, Named) else value
    if not (service := ctx.business.service(name)):
        raise Invalid(turn.message("NOT_OFFERED", choice=name), understood=True)
    return service.name


async def _step_staff(ctx: IntentContext, value: object) -> str | None:
    turn, business = turn_of(ctx), ctx.business
    need, wishes = await needs.need_of(turn), turn.draft.wishes
    parts = [each and business.service(each.name) for each in need.parts]
    able = [person.name for person in business.staff if any(does(person, each) for each in parts)]
    if not business.person(value):
        value = needs.as_if_typed(turn, "staff", value)
    if value == Named():  # anyone
        ctx.slots.pop("staff", None)
        return None
    if isinstance(value, Named):
        value = _person_meant(turn, value, able)
    if not business.person(value):
        raise Invalid(_choices(turn, "NO_SUCH_STAFF", able, choice=value).text, understood=True)
    if value not in able:
        service = parts[0] and parts[0].name
        reason = turn.message("STAFF_LACKS_SERVICE", staff=value, service=service)
        raise Invalid(reason, understood=True)
    wishes.not_staff = tuple(name for name in wishes.not_staff if name != value)
    return str(value)


def _person_meant(turn: Turn, named: Named, able: list[str]) -> str | None:
    """One name, perhaps a stranger's. "Not with Vega" is a choice among the others."""
    if not named:
        return named.stranger
    wishes = turn.draft.wishes
    candidates = named.wanted or [name for name in able if name not in wishes.not_staff]
    if not candidates:
        wishes.not_staff = ()
        raise Invalid(_choices(turn, "ONLY_STAFF", able).text, understood=True)
    return _one_of(turn, "WHICH_STAFF", candidates)


def _one_of(turn: Turn, message: str, names: Sequence[str]) -> str:
    if len(names) == 1:
        return names[0]
    question = _choices(turn, message, names)
    raise FollowUp(question.text, question.options)


def _choices(turn: Turn, message: str, names: Sequence[str], **values: object) -> Reply:
    named = turn.ctx.business.language.either(list(names[:MOST_NAMES]))
    options = [Option(name, name) for name in names[: buttons.MAX_OPTIONS]]
    return Reply(turn.message(message, options=named, **values), options)


SERVICE = Step(_step_service, ask=_ask_service, extract=Mentioned("service"), recheck=True)
STAFF = Step(_step_staff, extract=Mentioned("staff"), recheck=True)
