"""Who may be waiting for this message. Where that is two businesses, neither gets it unasked."""

from booking import IntentContext
from booking.contrib.businesses.caller import Caller
from booking.contrib.businesses.state import stored
from booking.toolkit import Gist

_CLOCK_SKEW = 5  # between a channel and a sender, in seconds
_BUILT_IN = ("service", "staff", "date", "time", "name", "appointment", "confirm")


async def waiting(caller: Caller) -> tuple[dict[str, str], list[str]]:
    """What each has sent since the customer last wrote, in order; and where a person waits."""
    ctx, sent = caller.ctx, caller.ctx.sent_at.timestamp()
    found = await ctx.desk.unanswered_at(caller.members, caller.customer_id, hand_offs=True)
    said = [each for each in found if each.kind != "hand_off" and each.at <= sent + _CLOCK_SKEW]
    said, passed = sorted(said, key=lambda each: each.at), _passed(ctx)
    news = {each.business: each.kind for each in said if passed.get(each.business) != each.at}
    if news:
        ctx.store["passed"] = {each.business: each.at for each in said}
    lately = sent - ctx.business.draft_hours * 3600
    people = [each.business for each in said if each.kind == "message" and each.at > lately]
    return news, people + [each.business for each in found if each.kind == "hand_off"]


def note_contact(ctx: IntentContext, business: str) -> None:
    """What it says next is news, even within the same second."""
    if business in (passed := _passed(ctx)):
        ctx.store["passed"] = {id: at for id, at in passed.items() if id != business}


def meant(caller: Caller, gist: Gist, news: dict[str, str], people: list[str]) -> list[str]:
    """Those for whom the message could be, given that `caller` is with the current business."""
    here, others = caller.here, list(dict.fromkeys([*people, *news]))
    if not here or here in news or here in people:
        return others
    asked, is_free_text = caller.question
    has_value = bool(gist.dates or gist.times or gist.services)
    if not news:
        fits = is_free_text or has_value or gist.has_yes_or_no or caller.ctx.text.isdecimal()
        return [here] if caller.state.is_greeted or (caller.flow and fits) else [here, *others]
    if people:
        return [here, *others] if caller.flow or caller.state.is_prompted else others
    if caller.flow and not gist.is_response and set(news.values()) == {"reminder"}:
        return [here]  # a reminder does not take the "4pm" that a draft has asked for
    if caller.flow:  # "no, none" may answer a reminder, or "do you take any medication?"
        return others if gist.is_response and asked in _BUILT_IN else [here, *others]
    return others if gist.is_response or has_value or gist.flow else [here, *others]


def _passed(ctx: IntentContext) -> dict[str, float]:
    return stored(ctx.store.get("passed"), dict[str, float]) or {}
