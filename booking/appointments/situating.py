"""Gathering the `Situation` in which a turn's message is interpreted."""

from booking.appointments.rules import needs_appointments
from booking.appointments.rules.situation import Booked, Situation
from booking.engine import validate
from booking.engine.turn import Turn
from booking.reading.result import Utterance


async def situation_of(
    turn: Turn, said: Utterance, *, is_only_flow: bool, with_appointments: bool = False
) -> Situation:
    """The customer's appointments cost a query, so they are read only if they may matter."""
    ctx, draft, zone = turn.ctx, turn.draft, turn.ctx.business.zone
    name = turn.conversation.store.get("name")
    prompt = turn.prompt
    if prompt and turn.flow and not prompt.is_last:  # the flow has spoken since
        prompt = None
    if prompt or turn.kind in ("cancel", "reschedule") or needs_appointments(said, turn.flow):
        with_appointments = True
    own = await turn.upcoming() if with_appointments else []
    return Situation(
        today=ctx.sent_at.astimezone(zone).date(),
        flows=turn.script.kinds,
        has_services=bool(ctx.business.services),
        has_staff=bool(ctx.business.staff),
        priced=turn.script.priced,
        described=turn.script.described,
        timetabled=turn.script.timetabled,
        zone=zone.key,
        booked=[
            Booked(a.id, a.starts_at.astimezone(zone), a.name, a.service, a.staff, a.visit)
            for a in own
        ],
        paused={each["intent"]: each["slots"] for each in turn.conversation.paused},
        known_name=name if isinstance(name, str) else None,
        has_no_reminders=turn.conversation.store.get("no_reminders") is True,
        flow=turn.conversation.intent,
        is_only_flow=is_only_flow,
        order=list(turn.steps),
        slots=turn.slots,
        changeable=turn.changeable,
        free_text=await _free_text_slots(turn),
        period=draft.wishes.period,
        window=draft.wishes.window,
        missed=draft.missed,
        asked=turn.asked,
        options=draft.question.options if draft.question else (),
        days_in_view=draft.question.days if draft.question else (),
        was_summary=bool(draft.summary),
        prompt=prompt,
    )


async def _free_text_slots(turn: Turn) -> list[str]:
    """The slots that would take this whole message as their answer."""
    slots = [slot for slot, step in turn.steps.items() if not step.extract]
    asked = turn.steps.get(turn.asked or "")
    if turn.asked and asked and asked.free_text and asked.extract:
        with validate.stoppable(turn):
            if await turn.call(asked.extract) is not None:
                slots.append(turn.asked)
    return slots
