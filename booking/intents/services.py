"""`service` and `staff`: two more slots, for a business that has them."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from itertools import pairwise

from booking.business import Business
from booking.context import IntentContext
from booking.flow import Flow
from booking.intents.needs import need_of
from booking.mentions import Mentions, mentions
from booking.questions import numbered
from booking.replies import FollowUp, Invalid, Option, Reply
from booking.schedule.availability import does
from booking.steps import Step
from booking.text import words

_TYPED_WORD = re.compile(r"[^\W_][\w'’-]*|[,;!?\n]")
_TYPO = 0.86  # "limpiesa" is Limpieza, but "exodoncia" is not Endodoncia


def add_slots(flows: Mapping[str, Flow], business: Business) -> None:
    """Put them in front of the bot's own copies, unless a flow has placed them itself."""
    wanted = [("book", "staff"), ("reschedule", "staff")] if business.staff else []
    wanted += [("book", "service")] if len(business.services) > 1 else []
    for name, slot in wanted:
        flow = flows[name]
        flow.steps.setdefault(slot, STEPS[slot])
        if slot not in flow.order:
            flow.order.insert(1 if flow.order[:1] == ["appointment"] else 0, slot)


def services_in(ctx: IntentContext) -> list[str]:
    """To ask what one costs is not to choose it."""
    if not ctx.business.services or (ctx.reading.question and _only_enquires(ctx)):
        return []
    named = {s.name: [s.name, f"{s.name}s", *s.aliases] for s in ctx.business.services}
    return mentions(_without_own_name(ctx), named, ctx.language).wanted


def staff_in(ctx: IntentContext) -> Mentions:
    """Any part of a name is enough, unless it is likelier a word, a date or another's surname."""
    typed = [(token, "".join(words(token))) for token in _TYPED_WORD.findall(ctx.text)]
    language = ctx.language
    explained = {*words(" ".join(s.name for s in ctx.business.services)), *language.calendar_words}
    introduced, doubtful = set(), set()
    for (token, before), (_, word) in pairwise(typed):
        if language.phrases["doctor"].score([before]) or language.phrases["with"].score([before]):
            introduced.add(word)
        elif token.istitle() and not (language.is_common(before) or before in explained):
            doubtful.add(word)
    doubtful |= language.calendar_words if ctx.reading.dates or ctx.reading.period else set()
    named = {}
    for person in ctx.business.staff:
        parts = [
            w for w in words(person.name) if w[1:] and not language.phrases["titles"].score([w])
        ]
        alone = [
            w for w in parts if w in introduced or not (w in doubtful or language.is_common(w))
        ]
        whole = [person.name, " ".join(parts)] if len(parts) > 1 else []
        named[person.name] = [*whole, *person.aliases, *(parts if ctx.direct else alone)]
    return mentions(_without_own_name(ctx), named, language)


def _only_enquires(ctx: IntentContext) -> bool:
    return ctx.mentions("price") and not ctx.language.triggers["book"].score(ctx.words)


def _without_own_name(ctx: IntentContext) -> str:
    return ctx.text.replace(ctx.reading.name, ",") if ctx.reading.name else ctx.text


def _choices(ctx: IntentContext, message: str, names: list[str], **values: object) -> Reply:
    text = ctx.message(message, options=ctx.language.either(names), **values)
    return Reply(text, [Option(name, name) for name in names])


def _one_of(ctx: IntentContext, message: str, value: object) -> object:
    if isinstance(value, list) and len(value) > 1:
        question = _choices(ctx, message, value)
        raise FollowUp(question.text, question.options)
    return value[0] if isinstance(value, list) and value else value


def _ask_service(ctx: IntentContext) -> Reply:
    staff = ctx.business.person(ctx.slots.get("staff"))
    offered = [s.name for s in ctx.business.services if does(staff, s)]
    return _choices(ctx, "ASK_SERVICE", offered or [s.name for s in ctx.business.services])


def _service_in(ctx: IntentContext) -> object:
    if ctx.direct and ctx.business.service(ctx.text):
        return ctx.text
    if (found := services_in(ctx)) or ctx.asked != "service" or ctx.reading.question:
        return found or None
    # In answer to the question, a part of a name will do: "beard" for "Beard trim".
    parts = {
        service.name: [w for w in words(service.name) if w[2:] and not ctx.language.is_common(w)]
        for service in ctx.business.services
    }
    for own in parts.values():
        own += [typed for typed in ctx.words[:20] if get_close_matches(typed, own, 1, _TYPO)]
    return numbered(ctx, "service") or mentions(ctx.text, parts, ctx.language).wanted or None


def _step_service(ctx: IntentContext, value: object) -> str:
    name = _one_of(ctx, "ASK_SERVICE", value)
    if not (service := ctx.business.service(name)):
        raise Invalid(ctx.message("NOT_OFFERED", choice=name), understood=True)
    return service.name


def _staff_in(ctx: IntentContext) -> object:
    if ctx.direct and ctx.business.person(ctx.text):
        return ctx.text
    if any(found := staff_in(ctx)):
        return found
    if ctx.mentions("anyone") and not (ctx.asked in ("date", "time") and ctx.is_only("whichever")):
        return Mentions([], [])
    for title, name in pairwise(_TYPED_WORD.findall(_without_own_name(ctx))):
        is_a_name = name.istitle() and ctx.language.calendar_words.isdisjoint(words(name))
        if is_a_name and ctx.language.phrases["doctor"].score(words(title)):
            return name  # someone who does not work here
    return None


async def _step_staff(ctx: IntentContext, value: object) -> str | None:
    wanted = (await need_of(ctx)).service
    service = wanted and ctx.business.service(wanted.name)
    able = [person.name for person in ctx.business.staff if does(person, service)]
    if isinstance(value, Mentions):
        if not any(value):  # anyone
            ctx.slots.pop("staff", None)
            return None
        # "Not with Vega" is a choice among the others, or Vega could still be assigned.
        value = value.wanted or [name for name in able if name not in value.ruled_out]
        if not value:
            raise Invalid(_choices(ctx, "ONLY_STAFF", able).text, understood=True)
    name = _one_of(ctx, "WHICH_STAFF", value)
    if not ctx.business.person(name):
        raise Invalid(_choices(ctx, "NO_SUCH_STAFF", able, choice=name).text, understood=True)
    if name not in able:
        reason = ctx.message("STAFF_LACKS_SERVICE", staff=name, service=service and service.name)
        raise Invalid(reason, understood=True)
    return str(name)


STEPS = {
    "service": Step(_step_service, ask=_ask_service, extract=_service_in, recheck=True),
    "staff": Step(_step_staff, extract=_staff_in, recheck=True),
}
