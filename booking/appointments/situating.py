"""Reading a turn's message, and gathering the `Situation` in which the rules interpret it."""

import logging
from typing import cast

from msgspec.structs import replace

from booking.appointments import draft
from booking.appointments.actions import Ask, Topic
from booking.appointments.context import IntentContext
from booking.appointments.draft import Discussed, Progress, Wishes
from booking.appointments.found import as_day
from booking.appointments.rules import interpret, needs_appointments, value_for
from booking.appointments.rules.situation import Booked, Situation
from booking.appointments.visit import COMPANION
from booking.engine import passing
from booking.engine.acts import Mention, Start, Understanding, Unread
from booking.engine.flow import awaited
from booking.engine.rules import only_enquires
from booking.reading.clauses import read_clauses
from booking.reading.result import Utterance

log = logging.getLogger("booking.rules")


async def understand(ctx: IntentContext, only: str | None, *, is_new: bool) -> Understanding:
    """`only` is the flow that the host has chosen, and `is_new` that it has yet to begin."""
    said = read(ctx, ctx.text, None if is_new else ctx.asked)
    situation = await _situation_of(ctx, said, is_only_flow=bool(only), with_appointments=is_new)
    if only and is_new:
        situation = replace(situation.within(only, is_new=True), is_only_flow=True)
    reading = interpret(said, situation)
    if await _asks_of_a_value(ctx, said) and Start not in map(type, reading.acts):
        acts = [act for act in reading.acts if act != Unread("question")]
        if all(map(only_enquires, said.clauses)):  # "is Dr Soto a woman?" chooses nobody
            acts = [act for act in acts if not isinstance(act, Mention)] or [Unread("question")]
        reading = Understanding(acts, reading.is_sure, reading.rules, reading.left)
    # The customer's words stay out of the text, and so out of log files.
    log.debug("Read by %s", reading.rules, extra={"reading": reading})
    return reading


def read(ctx: IntentContext, text: str, asked: str | None) -> Utterance:
    sent, asked = ctx.sent_at.astimezone(ctx.business.zone), "name" if asked == COMPANION else asked
    return read_clauses(text, ctx.language, sent, asked, ctx.glossary)


def as_if_typed(ctx: IntentContext, slot: str, given: object) -> object:
    """What a text that was given for one slot ("9pm", "Vega") holds for it, or else the text."""
    if not isinstance(given, str):
        return given
    return value_for(read(ctx, given, slot), Situation(ctx.calendar.today, asked=slot))


async def _situation_of(
    ctx: IntentContext, said: Utterance, *, is_only_flow: bool, with_appointments: bool
) -> Situation:
    """The customer's appointments cost a query, so they are read only if they may matter."""
    business, flow, prompt = ctx.business, ctx.flow, ctx.prompt
    wishes, progress, name = ctx.notes(Wishes), ctx.notes(Progress), ctx.store.get("name")
    if prompt and flow and not prompt.is_last:  # the flow has spoken since
        prompt = None
    if prompt or ctx.kind in ("cancel", "reschedule") or needs_appointments(said, flow):
        with_appointments = True
    own = await ctx.calendar.upcoming() if with_appointments else []
    offered = [] if progress.counts_from_today else draft.on_offer(ctx, "date")
    return Situation(
        today=ctx.sent_at.astimezone(business.zone).date(),
        flows={name: each.kind for name, each in ctx.flows.items()},
        services={each.name: each for each in business.services},
        minutes=business.duration_minutes,
        has_staff=bool(business.staff),
        discussed=_discussed(ctx),
        zone=business.zone.key,
        booked=[
            Booked(a.id, a.starts_at.astimezone(business.zone), a.name, a.service, a.staff, a.visit)
            for a in own
        ],
        paused=ctx.paused,
        known_name=name if isinstance(name, str) else None,
        has_no_reminders=ctx.store.get("no_reminders") is True,
        flow=ctx.conversation.intent,
        is_only_flow=is_only_flow,
        order=list(flow.steps) if flow else [],
        slots=ctx.slots,
        changeable=ctx.changeable,
        free_text=await _free_text_slots(ctx, said),
        period=wishes.period,
        window=wishes.window,
        missed=progress.missed,
        refused_day=progress.refused_day,
        asked=ctx.asked,
        options=ctx.offered,
        days_in_view=[day for value in offered if (day := as_day(value))],
        was_summary=ctx.awaits_yes,
        prompt=prompt,
    )


async def _asks_of_a_value(ctx: IntentContext, said: Utterance) -> bool:
    """For one of a host's steps, as in "can we see Alvarez instead?"."""
    asking = [each for each in said.clauses if each.asks]
    return bool(asking) and all([await passing.holds_a_value(ctx, each.text) for each in asking])


def _discussed(ctx: IntentContext) -> Ask | None:
    last = ctx.notes(Discussed, across_drafts=True)
    if not last.messages_left:
        return None
    last.messages_left -= 1
    return Ask(cast(Topic, last.topic), days=last.days, services=last.services)


async def _free_text_slots(ctx: IntentContext, said: Utterance) -> list[str]:
    """The slots that would take this whole message as their answer."""
    steps = ctx.flow.steps if ctx.flow else {}
    slots = [slot for slot, step in steps.items() if not step.extract]
    if not ctx.asked or not (asked := steps.get(ctx.asked)):
        return slots
    if asked.free_text and asked.extract and await awaited(asked.extract(ctx)) is not None:
        slots.append(ctx.asked)
    whens = [clause.when for clause in said.clauses if clause.when]
    if ctx.kind and whens and passing.can_find(ctx, asked):
        is_only_when = not said.unknown and any(when.days or when.times for when in whens)
        if is_only_when or await passing.value_for(ctx, ctx.asked) is not None:
            slots.remove(ctx.asked)  # "Tuesday at 4", or "Dr Vega, on Tuesday at 4"
    return slots
