"""The customer's own clock. The slots `date` and `time` always stay on the business's."""

from datetime import date, datetime, time, tzinfo

from booking import FollowUp, Invalid, Option, Reply, found_for
from booking.appointments import draft
from booking.appointments.business.wording import zone_called
from booking.appointments.context import IntentContext
from booking.appointments.draft import AddedStep, Wishes
from booking.engine import buttons
from booking.reading.result import Window, Zone

TIMEZONE = "timezone"


def locate(ctx: IntentContext, zone: Zone) -> None:
    """Take up a zone that a message names. Where it is unclear, the time waits for the answer."""
    ctx.has_named_zone = True
    if zone.kind == "ours" or (zone.kind == "theirs" and ctx.wording.zone):
        return
    if zone.kind != "whereabouts" and ctx.asked != TIMEZONE:
        _take_time_as_theirs(ctx)
    names = _distinct(ctx, zone.names)
    if len(names) == 1:
        settle(ctx, names[0])
        if not ctx.flow and names[0] == ctx.business.zone.key:
            ctx.say(ctx.message("CAPABILITIES"))
        elif not ctx.flow:
            ctx.say(ctx.message("ZONE_NOTED", zone=label(names[0])))
        return
    settle(ctx, None)
    asked = question(ctx, zone.typed, names)
    if draft.has_built_in(ctx, TIMEZONE):
        ctx.refusals[TIMEZONE] = FollowUp(asked.text, asked.options)
    else:
        ctx.say(asked.text)


def settle(ctx: IntentContext, name: str | None) -> None:
    """Make this the customer's zone, in the draft and for later. None forgets it."""
    ctx.wording.zone = zone_called(name)
    holders = [ctx.store]
    if draft.has_built_in(ctx, TIMEZONE):
        holders.append(ctx.slots)
    for holder in holders:
        if name:
            holder[TIMEZONE] = name
        else:
            holder.pop(TIMEZONE, None)


def question(ctx: IntentContext, typed: str, names: list[str]) -> Reply:
    if not names:
        unknown = ctx.message("UNKNOWN_ZONE", words=typed[:80]) if typed else ""
        return Reply(f"{unknown} {ctx.message('ASK_ZONE')}".strip())
    options = [Option(label(name), name) for name in names[: buttons.MAX_OPTIONS]]
    listed = ctx.language.either([each.label for each in options])
    return Reply(ctx.message("WHICH_ZONE", options=listed), options)


def label(name: str) -> str:
    return name.rpartition("/")[2].replace("_", " ")


def ours(ctx: IntentContext, day: date, at: time) -> datetime:
    """A day and time on the customer's clock, on the business's."""
    zone = ctx.business.zone
    return datetime.combine(day, at, ctx.wording.zone or zone).astimezone(zone)


def our_window(ctx: IntentContext, window: Window) -> Window:
    """The customer's window on the business's clock. If it spans midnight, its longer part."""
    if not ctx.wording.zone:
        return window
    day = draft.chosen_day(ctx) or ctx.calendar.today
    first, last = (ours(ctx, day, at).time() for at in window)
    if first <= last:
        return first, last
    if 24 - first.hour > last.hour:
        return first, time(23, 59)
    return time.min, last


def _take_time_as_theirs(ctx: IntentContext) -> None:
    """Have the draft's time converted again, as after "at 9" and then "that's New York time"."""
    day, at = draft.chosen_day(ctx), draft.chosen_time(ctx)
    if at is None or not draft.has_built_in(ctx, TIMEZONE):
        return
    there = ctx.wording.there(day or ctx.calendar.today, at)
    del ctx.slots["time"]
    ctx.notes(Wishes).hours = (there.time() if there else at,)
    ctx.notes(Wishes).hours_are_theirs = True


def _distinct(ctx: IntentContext, names: tuple[str, ...]) -> list[str]:
    """One for each clock. The business's own zone is the likeliest of any that it is among."""
    if (own := ctx.business.zone.key) in names:
        return [own]
    clocks: dict[object, str] = {}
    for name in names:
        if zone := zone_called(name):
            clocks.setdefault(_offsets(zone, ctx.now.year), name)
    return list(clocks.values())


def _offsets(zone: tzinfo, year: int) -> object:
    return zone.utcoffset(datetime(year, 1, 1)), zone.utcoffset(datetime(year, 7, 1))


def _step_timezone(ctx: IntentContext, value: object) -> str:
    if not zone_called(value):
        raise Invalid(question(ctx, str(value), []).text)
    settle(ctx, str(value))
    return str(value)


def _show(ctx: IntentContext, value: str) -> str:
    return "" if value == ctx.business.zone.key else label(value)


# Taken when mentioned, and asked about only when that was unclear.
STEP = AddedStep(_step_timezone, extract=found_for(TIMEZONE), recheck=True, show=_show)
