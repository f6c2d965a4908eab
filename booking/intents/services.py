"""`service` and `staff`: two more slots, for a business that has them."""

from collections.abc import Iterable, Mapping

from booking.availability import does
from booking.business import Business, Service, Staff
from booking.context import IntentContext
from booking.flow import Flow
from booking.intents.needs import need_of
from booking.phrases import phrases
from booking.replies import FollowUp, Invalid, Option, Reply
from booking.steps import Step
from booking.text import words

_NEGATION_REACH = 3  # "not with Dr. Soto"


def add_slots(flows: Mapping[str, Flow], business: Business) -> None:
    """Put them in front of the bot's own copies, unless a flow has placed them itself."""
    wanted = [("book", "staff"), ("reschedule", "staff")] if business.staff else []
    wanted += [("book", "service")] if len(business.services) > 1 else []
    for name, slot in wanted:
        flow = flows[name]
        flow.steps.setdefault(slot, STEPS[slot])
        if slot not in flow.order:
            flow.order.insert(1 if flow.order[:1] == ["appointment"] else 0, slot)


def services_in(ctx: IntentContext) -> list[Service]:
    named = {s.name: [*_with_plural(s.name), *s.aliases] for s in ctx.business.services}
    found = _best_matches(ctx, named)
    return [service for service in ctx.business.services if service.name in found]


def staff_in(ctx: IntentContext) -> list[Staff]:
    """Any part of a name is enough, unless it is a title or could be a date ("April")."""
    titles, is_dated = ctx.language.phrases["titles"], bool(ctx.reading.dates or ctx.reading.period)
    formats = ctx.language.formats
    dated = words(" ".join([*formats.months, *formats.weekdays])) if is_dated else []
    said, is_common, named = ctx.words, ctx.language.is_common, {}
    introduced = {
        w for m in ctx.language.phrases["with"].matches(said) for w in said[m[-1] + 1 :][:1]
    }
    for person in ctx.business.staff:
        parts = [w for w in words(person.name) if len(w) > 1 and not titles.score([w])]
        alone = [w for w in parts if w in introduced or not (w in dated or is_common(w))]
        whole = [person.name, " ".join(parts)] if len(words(person.name)) > 1 else []
        named[person.name] = [*whole, *alone, *person.aliases, *(parts if ctx.direct else ())]
    found = _best_matches(ctx, named)
    return [person for person in ctx.business.staff if person.name in found]


def _with_plural(name: str) -> list[str]:
    return [name, f"{name}s"]


def _best_matches(ctx: IntentContext, named: Mapping[str, Iterable[str]]) -> set[str]:
    """Not within a longer match ("Cut" in "Cut and colour"), negated, or the customer's name."""
    own_name = words(ctx.reading.name or "")
    said, negation = list(ctx.words), ctx.language.phrases["negation"]
    for match in phrases(" ".join(own_name)).matches(ctx.words) if own_name else ():
        said[match[0] : match[-1] + 1] = [""] * len(own_name)
    found = [(name, set(m)) for name, texts in named.items() for m in phrases(*texts).matches(said)]
    found = [(name, at) for name, at in found if not any(at < other for _, other in found)]
    kept, since = set(), 0
    for name, at in sorted(found, key=lambda pair: min(pair[1])):
        if not negation.score(said[max(since, min(at) - _NEGATION_REACH) : min(at)]):
            kept.add(name)
        since = max(at) + 1
    return kept


def _choices(ctx: IntentContext, message: str, names: list[str]) -> Reply:
    text = ctx.message(message, options=ctx.language.either(names))
    return Reply(text, [Option(name, name) for name in names])


def _one_of(ctx: IntentContext, message: str, value: object) -> object:
    if isinstance(value, list) and len(value) > 1:
        question = _choices(ctx, message, [each.name for each in value])
        raise FollowUp(question.text, question.options)
    return value[0].name if isinstance(value, list) and value else value


def _ask_service(ctx: IntentContext) -> Reply:
    staff = ctx.business.person(ctx.slots.get("staff"))
    offered = [s.name for s in ctx.business.services if does(staff, s)]
    return _choices(ctx, "ASK_SERVICE", offered or [s.name for s in ctx.business.services])


def _service_in(ctx: IntentContext) -> object:
    if ctx.direct and ctx.business.service(ctx.text):
        return ctx.text
    offered = ctx.notes.get("options", []) if ctx.asked == "service" else []
    by_number = {str(number): value for number, (*_, value) in enumerate(offered, 1)}
    return services_in(ctx) or by_number.get(" ".join(ctx.words))


def _step_service(ctx: IntentContext, value: object) -> str:
    name = _one_of(ctx, "ASK_SERVICE", value)
    if not (service := ctx.business.service(name)):
        raise Invalid(ctx.message("NO_LONGER_OFFERED", choice=name), understood=True)
    return service.name


def _staff_in(ctx: IntentContext) -> object:
    if ctx.direct and ctx.business.person(ctx.text):
        return ctx.text
    return staff_in(ctx) or (True if ctx.mentions("anyone") else None)


async def _step_staff(ctx: IntentContext, value: object) -> str | None:
    if value is True:  # anyone
        ctx.slots.pop("staff", None)
        return None
    name = _one_of(ctx, "WHICH_STAFF", value)
    if not (person := ctx.business.person(name)):
        raise Invalid(ctx.message("NO_LONGER_OFFERED", choice=name), understood=True)
    wanted = (await need_of(ctx)).service
    if not does(person, service := wanted and ctx.business.service(wanted.name)):
        reason = ctx.message("STAFF_LACKS_SERVICE", staff=name, service=service and service.name)
        raise Invalid(reason, understood=True)
    return person.name


STEPS = {
    "service": Step(_step_service, ask=_ask_service, extract=_service_in, recheck=True),
    "staff": Step(_step_staff, extract=_staff_in, recheck=True),
}
