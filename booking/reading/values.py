"""Mentions to the dates, times and limits of a clause."""

from collections.abc import Iterable
from datetime import date, time
from itertools import pairwise
from typing import Any

import msgspec

from booking.reading import days
from booking.reading.mention import GLUE, Mention, link
from booking.reading.message import Cursor, Message
from booking.reading.result import Day, Period, When, Window, hull, overlap, unique
from booking.reading.shifts import minute_of, shift_of
from booking.reading.times import later

_DAY_START, _DAY_END = time(0), time(23, 59)
_OPEN_ENDED = 366 * days.DAY
_FURTHEST_REFERENCE = 12  # tokens
_REFERRING = {"free", "therefore", "available", "time", "whichever", "attend", "deadline"}


class _Limits(msgspec.Struct):
    windows: list[Window] = []
    periods: list[Period] = []
    used: list[Mention] = []


def when_of(message: Message, span: range, mentions: list[Mention], loose: list[Mention]) -> When:
    """What the tokens in `span` say. `loose` are their numbers that nothing has explained."""
    shift, minute = shift_of(message, span), minute_of(message, span, mentions)
    hours = unique([at for number in loose for at in number.times])
    if not mentions:
        return When(shift=shift, minute=minute, loose_hours=() if shift else hours)
    limits = _Limits()
    _take_ranges(message, mentions, limits)
    _take_bounds(message, mentions, limits)
    rest = [mention for mention in mentions if mention not in limits.used]
    chosen = [mention for mention in rest if not mention.rejected]
    rejected = [mention for mention in rest if mention.rejected]
    times = unique([t for mention in chosen for t in mention.times])
    periods = [m.period for m in chosen if m.kind == "period" and m.period]
    period = overlap([*limits.periods, *hull(periods)])
    if period and period[0] < message.today <= period[1]:
        period = message.today, period[1]
    return When(
        days=unique([Day(d, _bareness(message, m)) for m in chosen for d in m.dates]),
        times=times,
        conflict=any(mention.conflict for mention in chosen),
        not_days=unique([Day(d, _bareness(message, m)) for m in rejected for d in _days_of(m)]),
        not_times=unique([t for mention in rejected for t in mention.times]),
        period=period,
        window=overlap([*limits.windows, *([] if times else _parts_of_day(rest))]),
        is_deadline=any(m.times and _is_a_deadline(message, m) for m in limits.used),
        wish=None if times else next((m.value for m in chosen if m.kind == "wish"), None),
        shift=shift,
        minute=minute,
        loose_hours=() if times or shift else hours,
    )


def _bareness(message: Message, mention: Mention) -> Any:
    if mention.kind != "date" or len(mention.dates) > 1:
        return None
    if mention.day:
        return "day"
    tokens = range(mention.start, mention.end)
    if mention.weekday and message.holds(tokens, "following"):
        return "after"
    lead_in = Cursor(message, mention.start).skip(*GLUE, until=mention.end - 1)
    if message.end_of(lead_in.i, "weekday") != mention.end:
        return None
    return _side_of_that(Cursor(message, mention.end)) or "weekday"


def _side_of_that(c: Cursor) -> str | None:
    """As in "after" and "before that", with nothing for them to govern."""
    side = "after" if c.take("shift_after") else "before" if c.take("shift_before") else None
    return side if c.skip("of", "closing").sees("pause", "polite", "at", "change") else None


def _take_ranges(message: Message, mentions: list[Mention], limits: _Limits) -> None:
    """As in "between 2 and 4", "2-4pm", "Monday to Wednesday"."""
    for first, second in pairwise(mentions):
        if first.kind != second.kind or first.rejected != second.rejected:
            continue
        joint = link(message, first, second)
        between = joint == "and" and message.follows(first.start, "between", GLUE)
        if not (between or joint in ("to", "dash")):
            continue
        if first.times and second.times:
            start = first.times[0]
            end = min((t for t in second.times if t > start), default=None)
            if end is None:
                start, end = min(first.times), second.times[0]
            if not first.rejected:
                limits.windows.append((start, end if end > start else _DAY_END))
            limits.used += [first, second]
        elif first.dates and second.dates:
            begin, last = first.dates[0], second.dates[0]
            last = days.weekday_from(begin, second.weekday) if second.weekday else last
            if first.rejected:
                first.kind, first.period = "period", (begin, last)
            elif begin <= last:
                limits.periods.append((begin, last))
                limits.used += [first, second]


def _take_bounds(message: Message, mentions: list[Mention], limits: _Limits) -> None:
    """As in "after 4", "before Friday", and their opposites when negated."""
    timed = [mention for mention in mentions if mention.kind == "time"]
    for mention in mentions:
        side = _side(message, mention)
        if side is None and mention is (timed or mentions)[-1]:
            side = _side_referred_to(message, mention)
            mention.rejected &= not side
        if side is None or mention in limits.used:
            continue
        if _is_a_deadline(message, mention):
            mention.rejected = False  # "I must be away by 12"
        elif side == "until" and _is_denied(message, mention):
            side, mention.rejected = "from", False
        if mention.kind == "time":
            limits.windows.append(_window_beside(mention, side))
        elif span := (mention.dates[0],) * 2 if mention.dates else mention.period:
            limits.periods.append(_period_beside(span, side, mention.rejected, message.today))
        else:
            continue
        limits.used.append(mention)


def _is_a_deadline(message: Message, mention: Mention) -> bool:
    return message.follows(mention.start, "deadline", (*GLUE, "to", "before", "name_for"))


def _side(message: Message, mention: Mention) -> str | None:
    """As in "after" and "before" leave the value itself out; "from" and "until" keep it."""
    is_before = mention.dates and message.follows(mention.start, "before", GLUE)
    if _is_a_deadline(message, mention) and not is_before:
        return "until"
    if mention.kind == "time" and message.follows(mention.start, "finishing", (*GLUE, "to")):
        return "from"
    for role, side in ("onwards", "from"), ("at_latest", "until"):
        if message.has(mention.end, role) or message.follows(mention.start, role, GLUE):
            return side
    is_exact = message.follows(mention.start, "at") and not message.follows(mention.start, "near")
    if is_exact or message.follows(mention.start, "want", GLUE):
        return None  # "the day after at 3", "I'm after Saturday"
    return next((r for r in ("after", "before") if message.follows(mention.start, r, GLUE)), None)


def _side_referred_to(message: Message, mention: Mention) -> str | None:
    """As in "I have a class at 2, so any time after that"."""
    for i in range(mention.end + 1, min(mention.end + _FURTHEST_REFERENCE, message.size)):
        if message.has(i, "and", "as_well", "digits", "number", "weekday"):
            break
        if message.ending[i].keys() & _REFERRING and (side := _side_of_that(Cursor(message, i))):
            return side
    return None


def _is_denied(message: Message, mention: Mention) -> bool:
    """As in "I can't get there until 4" and "I'm in court until 4", but not "I have until 4"."""
    for i in reversed(range(max(mention.start - 7, 0), mention.start)):
        if message.has(i, "pause", "contrast", "and"):
            return False
        doing = message.end_of(i, "occupied")
        is_free = message.holds(range(i, mention.start), "free", "time_off", "time")
        is_free |= message.has(i, "having") and message.has(doing, "until")
        if (doing and not is_free) or message.has(i, "denial", "negation"):
            return message.follows(mention.start, "to", GLUE)
    return False


def _window_beside(mention: Mention, side: str) -> Window:
    edge = mention.times[0]
    if (side in ("after", "from")) != mention.rejected:
        return edge, _DAY_END
    return _DAY_START, later(edge, -1) if side == "before" else edge


def _period_beside(span: Period, side: str, negated: bool, today: date) -> Period:
    if negated:
        side = {"after": "until", "before": "from", "from": "before", "until": "from"}[side]
    if side in ("after", "from"):
        first = span[1] + days.DAY if side == "after" else span[0]
        return first, first + _OPEN_ENDED
    last = span[0] - days.DAY if side == "before" else span[1]
    return min(today, last), last


def _parts_of_day(mentions: list[Mention]) -> list[Window]:
    wanted = [m.window for m in mentions if m.window and not m.rejected]
    if wanted or any(m.rejected and m.kind != "window" for m in mentions):
        return hull(wanted)
    return [_opposite(m.window) for m in mentions if m.window]


def _opposite(window: Window) -> Window:
    first, last = window
    return (later(last, 1), _DAY_END) if last < time(15) else (_DAY_START, later(first, -1))


def _days_of(mention: Mention) -> Iterable[date]:
    if mention.kind != "period" or mention.period is None:
        return mention.dates
    first, last = mention.period
    return (first + n * days.DAY for n in range(min((last - first).days + 1, 31)))
