"""Days and times. Relative words count from what is being discussed, and a bound only narrows."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from msgspec.structs import replace

from booking.appointments.actions import Narrow, RuleOut
from booking.appointments.found import Days, Extreme, Found, Times, as_time
from booking.appointments.rules.situation import Situation
from booking.appointments.rules.table import fits, where
from booking.appointments.visit import guests_in
from booking.engine.acts import Act, Browse
from booking.reading.days import DAY, FAR_OFF, WEEK, existing, week_of, weekday_from
from booking.reading.result import Clause, Day, When, Wish, Zone, together
from booking.reading.times import later

_LONG_AGO = 300 * DAY  # a date of birth, or of the last visit
_TAKES_THE_FIRST = "ASKED_TIME !has_day / to_book|has_name|propose !asks"  # others only look
_ONLY_A_PART = "rules_out_day part_of_day|same_day / rules_out_day +same_day"  # "not this morning"


def acts_for(clauses: Sequence[Clause], situation: Situation, found: Found) -> list[Act]:
    """What narrows or rules out. The values for the date and time steps are put into `found`."""
    when = _shifted(_wanted(clauses, situation), clauses, situation)
    when = _as_an_offered_hour(when, situation, bool(where(clauses, "ordinal|date")))
    when = _finishing_by(when, clauses, situation)
    is_earlier = bool(where(clauses, "advance"))
    days = [_nearest(day, situation, is_earlier) for day in when.days]
    days = days or _kept_day(clauses, when, situation)
    times = when.times or _hour_on_the_table(clauses, when, situation)
    if not when.conflict and not where(clauses, "or has_when"):  # their own is no rival
        own = [each.start for each in situation.chosen_parts or situation.booked]
        days = [day for day in days if all(day != at.date() for at in own)] or days
        hours = {each for at in own for each in (at.time(), later(at.time(), 12 * 60))}
        times = tuple(each for each in times if each not in hours) or times
    if days:
        found["date"] = Days(tuple(dict.fromkeys(days)), when.conflict)
    if times:
        is_counted = bool(when.shift or when.minute)  # from a time that is on the table
        is_said = any(each.zone and is_ours(each.zone, situation) for each in clauses)
        found["time"] = Times(times, is_ours=is_counted or is_said)
    acts: list[Act] = []
    if (when.period and not days) or (when.window and not times):
        acts.append(Narrow(None if days else when.period, None if times else when.window))
    if ruled_out := _ruled_out(clauses, when, situation):
        acts.append(ruled_out)
    return acts + _wished(clauses, when, situation, found, has_acts=bool(acts))


def is_ours(zone: Zone, situation: Situation) -> bool:
    """As in "your time", and "UK time" said to a business in London."""
    return zone.kind == "ours" or (zone.kind == "named" and situation.zone in zone.names)


def foremost(competing: Sequence[Clause]) -> list[Clause]:
    """Whose values count: a conclusion, or else a request, or else a remark. Never a reason."""
    stated = where(competing, "-reason|own_time") or where(competing, "-reason")
    # "I'm at the dentist on Wednesday", "it stalled this morning"
    told = where(
        stated, "occupied|bygone / has_need part_of_day unless time_off|therefore|proposing"
    )
    stated = [each for each in stated if each not in told] or stated
    # "Could we say Thursday, my wife needs the car tomorrow"
    if where(stated, "plain propose / plain asks want"):
        stated = where(stated, "plain|propose|therefore")
    concluded = where(stated, "therefore|instead -deadline|finishing|negation")
    return concluded or where(stated, "plain|asks|proposing") or stated


def _wanted(clauses: Sequence[Clause], situation: Situation) -> When:
    """Where clauses compete, those that ask outrank the reasons and remarks around them."""
    if not (dated := where(clauses, "has_when")):
        return When()
    about_days = where(dated, "has_day|has_period")
    # "I'm off on Friday, so that day, please"
    about_days = foremost(about_days) or (about_days if where(clauses, "same_day") else [])
    bounds = where(dated, "has_window -has_time unless part_of_day -negation")
    about_times = foremost(where(dated, "has_time|has_window|loose_hour")) or bounds
    whens = []
    for clause in dated:
        when = clause.when
        if clause not in about_days:  # its part of the day goes too: "it broke this morning"
            is_that_days = when.days and clause.has("part_of_day")
            when = replace(when, days=(), period=None, window=None if is_that_days else when.window)
        if when.days and situation.kind == "book" and clause.position in (0, -1):
            when = replace(when, wish="latest" if clause.position else "earliest")
        if clause not in about_times:
            when = replace(when, times=(), window=None, loose_hours=())
        if len(clauses) > 1:  # among other things, a past day is a birthday or the last visit
            first = situation.today - (_LONG_AGO if clause.is_plain else timedelta())
            last = date.max if clause.has("asks", "verb") else situation.today + FAR_OFF
            days = tuple(day for day in when.days if first <= day.on <= last)
            period = when.period if when.period and when.period[0] <= last else None
            when = replace(when, days=days, period=period)
        if when.period and _waits_until(clause, situation):
            when = replace(when, days=(Day(when.period[1]),), period=None)
        whens.append(replace(when, wish=None, shift=None) if clause.has("reason") else when)
    when = together(whens)
    if (when.times or when.window) and not when.days and where(clauses, _ONLY_A_PART):
        return replace(when, days=when.not_days, not_days=())
    return when


def _waits_until(clause: Clause, situation: Situation) -> bool:
    """As in "put it off until the 5th", and "hasta el lunes" as the whole answer to "when?"."""
    is_the_answer = fits(clause, "ASKED_DATE plain -having|whichever|propose|available|date")
    return fits(clause, "until -negation") and (situation.kind == "reschedule" or is_the_answer)


def _finishing_by(when: When, clauses: Sequence[Clause], situation: Situation) -> When:
    """A deadline is a latest end, so the latest start is the visit's length before it."""
    if not when.is_deadline or not when.window:
        return when
    named = [name for each in clauses for name in each.services.wanted or each.needs]
    drafted = [name for guest in guests_in(situation.slots) for name in guest.services]
    meant = dict.fromkeys(named) or [each.service for each in situation.chosen_parts] or drafted
    minutes = {s.name: s.duration_minutes or situation.minutes for s in situation.services.values()}
    shortest = min(minutes.values(), default=situation.minutes)
    length = timedelta(minutes=sum(minutes.get(name or "", shortest) for name in meant))
    end = datetime.combine(situation.today, when.window[1])
    last = max(end - length, datetime.combine(situation.today, when.window[0]))
    return replace(when, window=(when.window[0], last.time()))


def _as_an_offered_hour(when: When, situation: Situation, is_ordinal: bool) -> When:
    """As in "I'll take the 11", when that is one of the times on offer."""
    if len(when.days) != 1 or when.days[0].bare != "day" or when.times or is_ordinal:
        return when
    offered = (as_time(each.value[-5:]) for each in situation.options if each.slot == "time")
    number = when.days[0].on.day
    hours = [at for at in offered if at and not at.minute and at.hour % 12 == number % 12]
    is_an_hour = situation.asked == "time" and number <= 12
    return replace(when, days=(), times=tuple(hours)) if hours and is_an_hour else when


def _shifted(when: When, clauses: Sequence[Clause], situation: Situation) -> When:
    """As in "an hour later" and "the week after"."""
    shift, day, at = when.shift, situation.origin, situation.at
    if not shift:
        return when
    # "Not tomorrow, the day after", "I have a wedding on Friday, so the day before"
    told = where(clauses, "reason / -plain|suggests")
    spoken_of = [*when.not_days, *(each for c in told for each in c.when.days if not c.when.shift)]
    day = spoken_of[0].on if spoken_of and not situation.day else day
    if shift % DAY:
        days = () if when.times else when.days
        if at is None:
            wish: Wish = "later" if shift > timedelta() else "earlier"
            return replace(when, days=days, times=(), wish=wish)
        moved = datetime.combine(situation.today, at) + shift
        return replace(when, days=days, times=(moved.time(),), wish=None)
    is_moving = situation.kind == "reschedule"
    if day is None or (is_moving and not (situation.day or when.not_days)):
        return When(times=when.times) if is_moving else when
    # By itself, "a week later" is also read as a day that counts from today.
    when = replace(when, days=tuple(d for d in when.days if d != Day(situation.today + shift)))
    named = [each.on for each in when.days if each.bare == "weekday" or not when.period]
    if named and not shift % WEEK:  # "Tuesday the week after"
        day = weekday_from(week_of(day)[0], named[0].isoweekday())
    return replace(when, days=(Day(day + shift),), period=None, wish=None)


def _nearest(day: Day, situation: Situation, is_earlier: bool) -> date:
    """A bare "Wednesday" or "the 5th" is one of the days in view, or near the one on the table."""
    anchor, today = situation.day, situation.today
    if day.bare in ("after", "before") and (origin := situation.origin):
        first = origin + DAY if day.bare == "after" else origin - WEEK
        return weekday_from(first, day.on.isoweekday())
    if day.bare not in ("weekday", "day"):
        return day.on
    in_view = list(situation.days_in_view)
    if is_earlier and anchor:  # "bring it forward to the 31st"
        in_view = [anchor - n * DAY for n in range(32)]
    elif situation.period and "date" not in situation.slots:
        first, last = situation.period
        in_view += [first + n * DAY for n in range(min((last - first).days + 1, 31))]
    elif anchor and day.bare == "weekday":
        in_view.append(weekday_from(week_of(anchor)[0], day.on.isoweekday()))
    elif anchor:
        in_view += [anchor + n * DAY for n in range(-7, 8)]
        in_view += existing(anchor.year, anchor.month, day.on.day)
    # Only "this Monday" can be today, unless today is what is being discussed.
    first = today if day.bare == "day" or anchor == today == day.on - WEEK else today + DAY
    return next((each for each in in_view if each >= first and day.fits(each)), day.on)


def _kept_day(clauses: Sequence[Clause], when: When, situation: Situation) -> list[date]:
    """As in "same day", and "same time next week", which keeps the weekday."""
    if not (day := situation.day):  # "are you open on Saturday?", and then "ok, at 10"
        is_wanted = situation.discussed and where(clauses, "has_time|to_book|go_ahead !has_period")
        return list(situation.discussed.days) if situation.discussed and is_wanted else []
    if when.not_days and where(clauses, "next_one"):
        return [when.not_days[0].on + WEEK]  # "not this Wednesday, the next one"
    if not when.period:
        return [day] if where(clauses, "same_day") else []
    is_same = when.period == week_of(when.period[0]) and where(clauses, "same|same_day")
    return [when.period[0] + day.weekday() * DAY] if is_same else []


def _hour_on_the_table(
    said: Sequence[Clause], when: When, situation: Situation
) -> tuple[time, ...]:
    """As in "make it half past", "make it 5" and "I meant pm"."""
    at = situation.at
    is_put_right = where(said, "instead amend / change -part_of_day unless negation|has_day")
    if at and when.window and is_put_right:
        other = later(at, 12 * 60)
        return (other,) if when.window[0] <= other <= when.window[1] else ()
    if at and when.minute:
        hour = at.hour + 1 if when.minute < 0 and at.minute > 0 else at.hour
        return (later(time(hour % 24), when.minute),)
    is_in_question = at or situation.day or when.days or situation.kind == "reschedule"
    hours = when.loose_hours if is_in_question and situation.asked != "appointment" else ()
    first, last = when.window or (time.min, time.max)
    return tuple(each for each in hours if first <= each <= last) or hours


def _ruled_out(clauses: Sequence[Clause], when: When, situation: Situation) -> RuleOut | None:
    days, times = when.not_days, when.not_times
    if days and times:  # "not Tuesday at 4" is against the pair, and the other half may stay
        days, times = (days, ()) if when.days else ((), times)
    if situation.kind == "reschedule" and situation.chosen:
        own = situation.chosen.start.date()
        days = tuple(Day(own) if each.fits(own) else each for each in days)
    for reason in where(clauses, "reason"):  # "I have a class at 2"
        times += reason.when.times if situation.asked == "time" and not when.times else ()
        days += reason.when.days if situation.asked == "date" and not when.days else ()
    if situation.day and not when.days and where(clauses, "other_days -ASKED_DATE"):
        days += (Day(situation.day),)
    return RuleOut(days, times) if days or times else None


def _wished(
    clauses: Sequence[Clause], when: When, situation: Situation, found: Found, *, has_acts: bool
) -> list[Act]:
    """As in "the earliest", "anything later?", "you choose" and "none of those"."""
    asked, has_day = situation.asked, "date" in found or "date" in situation.slots
    is_moving = situation.kind == "reschedule"
    slot = "time" if has_day or (is_moving and asked != "date" and not when.period) else "date"
    if slot in found or "time" in found:
        return []
    if when.wish in ("earlier", "later"):
        return [] if when.window or when.period else [Browse(slot, when.wish)]
    if when.wish:
        if not has_day and when.wish == "earliest":
            found["date"] = Extreme()
        elif has_day and not when.window and where(clauses, _TAKES_THE_FIRST):
            found["time"] = Extreme(is_last=when.wish == "latest")
        else:
            return [Browse(slot, when.wish if has_day and not when.window else "earliest")]
        return []
    if asked not in ("date", "time") or has_acts or found:
        return []
    if where(clauses, "whichever plain -with|denial"):
        offered = [each.value for each in situation.options if each.slot == asked]
        found[asked] = offered[0] if offered else Extreme()
        return []
    wants_others = where(clauses, "says_no|others|other_days / negation plain")
    return [Browse(asked, "later")] if wants_others else []
