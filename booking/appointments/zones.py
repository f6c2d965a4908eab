"""The customer's own clock. The slots `date` and `time` always stay on the business's."""

from datetime import date, datetime, time, tzinfo

from booking.appointments.business.wording import zone_called
from booking.appointments.rules.situation import as_day, as_time
from booking.engine import buttons
from booking.engine.replies import FollowUp, Option, Reply
from booking.engine.turn import Turn
from booking.reading.result import Window, Zone

TIMEZONE = "timezone"


def locate(turn: Turn, zone: Zone) -> None:
    """Take up a zone that a message names. Where it is unclear, the time waits for the answer."""
    turn.has_named_zone = True
    if zone.kind == "ours" or (zone.kind == "theirs" and turn.wording.zone):
        return
    if zone.kind != "whereabouts" and turn.asked != TIMEZONE:
        _take_time_as_theirs(turn)
    names = _distinct(turn, zone.names)
    if len(names) == 1:
        settle(turn, names[0])
        if not turn.flow and names[0] == turn.ctx.business.zone.key:
            turn.say(turn.message("CAPABILITIES"))
        elif not turn.flow:
            turn.say(turn.message("ZONE_NOTED", zone=label(names[0])))
        return
    settle(turn, None)
    asked = question(turn, zone.typed, names)
    if turn.has_built_in(TIMEZONE):
        turn.refusals[TIMEZONE] = FollowUp(asked.text, asked.options)
    else:
        turn.say(asked.text)


def settle(turn: Turn, name: str | None) -> None:
    """Make this the customer's zone, in the draft and for later. None forgets it."""
    turn.wording.zone = zone_called(name)
    holders = [turn.conversation.store]
    if turn.has_built_in(TIMEZONE):
        holders.append(turn.slots)
    for holder in holders:
        if name:
            holder[TIMEZONE] = name
        else:
            holder.pop(TIMEZONE, None)


def question(turn: Turn, typed: str, names: list[str]) -> Reply:
    if not names:
        unknown = turn.message("UNKNOWN_ZONE", words=typed[:80]) if typed else ""
        return Reply(f"{unknown} {turn.message('ASK_ZONE')}".strip())
    options = [Option(label(name), name) for name in names[: buttons.MAX_OPTIONS]]
    listed = turn.ctx.business.language.either([each.label for each in options])
    return Reply(turn.message("WHICH_ZONE", options=listed), options)


def label(name: str) -> str:
    return name.rpartition("/")[2].replace("_", " ")


def ours(turn: Turn, day: date, at: time) -> datetime:
    """A day and time on the customer's clock, on the business's."""
    zone = turn.ctx.business.zone
    return datetime.combine(day, at, turn.wording.zone or zone).astimezone(zone)


def our_window(turn: Turn, window: Window) -> Window:
    """The customer's window on the business's clock. If it spans midnight, its longer part."""
    if not turn.wording.zone:
        return window
    day = as_day(turn.slots.get("date")) or turn.calendar.today
    first, last = (ours(turn, day, at).time() for at in window)
    if first <= last:
        return first, last
    if 24 - first.hour > last.hour:
        return first, time(23, 59)
    return time.min, last


def _take_time_as_theirs(turn: Turn) -> None:
    """Have the draft's time converted again, as after "at 9" and then "that's New York time"."""
    day, at = as_day(turn.slots.get("date")), as_time(turn.slots.get("time"))
    if at is None or not turn.has_built_in(TIMEZONE):
        return
    there = turn.wording.there(day or turn.calendar.today, at)
    del turn.slots["time"]
    turn.draft.wishes.hours = (there.time() if there else at,)
    turn.draft.wishes.hours_are_theirs = True


def _distinct(turn: Turn, names: tuple[str, ...]) -> list[str]:
    """One for each clock. The business's own zone is the likeliest of any that it is among."""
    if (own := turn.ctx.business.zone.key) in names:
        return [own]
    clocks: dict[object, str] = {}
    for name in names:
        if zone := zone_called(name):
            clocks.setdefault(_offsets(zone, turn.ctx.now.year), name)
    return list(clocks.values())


def _offsets(zone: tzinfo, year: int) -> object:
    return zone.utcoffset(datetime(year, 1, 1)), zone.utcoffset(datetime(year, 7, 1))
