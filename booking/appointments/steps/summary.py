"""The confirm step of a booking: the engine's, with a price that must still hold at the yes."""

from booking import IntentContext, Invalid
from booking.appointments import draft
from booking.appointments.business.entries import now_called
from booking.appointments.draft import Progress
from booking.engine import summary


def ask(ctx: IntentContext) -> str:
    lines = [ctx.summary()]
    if price := quote(ctx):
        lines.append(f"{ctx.wording.label('price')}: {price}")
    services, chosen = ctx.business.services, ctx.slots.get("service")
    # With one service left in the file, the flow has no step to refuse the one that was chosen.
    if chosen and len(services) == 1 and ctx.flow and "service" not in ctx.flow.steps:
        lines.insert(0, f"{ctx.wording.label('service')}: {services[0].name}")
        if not ctx.business.service(now_called(chosen, services)):
            ctx.say(ctx.message("NOT_OFFERED", choice=chosen))
    return ctx.flow_message("CONFIRM", summary="\n".join(lines))


def validate(ctx: IntentContext, value: object) -> bool:
    # A service that has left the file has no terms, and its own step refuses it.
    has_left = draft.has_built_in(ctx, "service") and None in draft.services(ctx)
    if value is True and not has_left and ctx.notes(Progress).terms not in (None, _terms(ctx)):
        minutes = sum(ctx.business.minutes_of(each) for each in draft.services(ctx))
        raise Invalid(ctx.message("TERMS_CHANGED", minutes=minutes), understood=True)
    return summary.validate(ctx, value)


def quote(ctx: IntentContext) -> str:
    """The price to show. Prices are text, so they are listed and never added up."""
    ctx.notes(Progress).terms, services = _terms(ctx), draft.services(ctx)
    prices = [(each.name, each.price) for each in services if each and each.price]
    if len(services) == 1:
        return prices[0][1] if prices else ""
    return ", ".join(f"{name} {price}" for name, price in prices)


def _terms(ctx: IntentContext) -> str:
    services = draft.services(ctx)
    return ";".join(f"{ctx.business.minutes_of(s)} {(s and s.price) or ''}" for s in services)
