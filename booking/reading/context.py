"""What mentions tell each other: "Tuesday ... next week", "8 ... in the evening", "4 or 5pm"."""

from itertools import pairwise

from booking.reading import days
from booking.reading.mention import GLUE, LARGEST_PARTY, PAIRING, Mention, link
from booking.reading.message import Cursor, Message
from booking.reading.times import nearest

_DAWN, _BESIDE = 6, 3  # only a part of the day within so many words puts an hour before dawn
_OF_A_REASON = ("occupied", "because", "negation", "having")
_DAYS = ("relative_day", "weekday", "which", "on")
_POINTING = "article|mine|demonstrative"


def resolve(message: Message, mentions: list[Mention]) -> list[Mention]:
    mentions = _settle_numbers(message, mentions)
    if len(mentions) > 1:
        mentions = _join_weekdays(message, _place_in_periods(message, mentions))
        _share_months(message, mentions)
        _settle_halves(message, mentions)
    return mentions


def _settle_numbers(message: Message, mentions: list[Mention]) -> list[Mention]:
    """A bare number is what its neighbour makes it, or else what was asked for."""
    pronouns = [n for each, n in pairwise(mentions) if _is_a_pronoun(message, each, n)]
    mentions = [each for each in mentions if each not in pronouns] if pronouns else mentions
    # A part of the day has one hour: in "for 2 at evening 6", it is not the 2.
    has_hour = [p for p, n in pairwise(mentions) if p.window and n.times and p.end == n.start]
    for first, second in pairwise(mentions):
        if "number" in (first.kind, second.kind) and not any(second is p for p in has_hour):
            _settle_pair(message, first, second)
    stated = {mention.kind for mention in mentions}
    for mention in [each for each in mentions if each.kind == "number"]:
        is_alone = message.stands_free(mention.start, mention.end)
        is_alone = is_alone or message.has(mention.end, "except")
        is_bound = message.follows(mention.start, "after|before|onwards|at_latest", GLUE)
        if is_bound or (is_alone and _is_an_hour(message, mention, mentions)):
            _make(message, mention, "time")
        elif is_alone and message.asked not in stated and _answers(message, mention):
            _make(message, mention, message.asked)
    return [mention for mention in mentions if mention.kind != "number"]


def _is_an_hour(message: Message, number: Mention, mentions: list[Mention]) -> bool:
    """As in "4 instead of 3", "not 3, 4" and "move Friday to 4", unless a day was asked for."""
    if message.asked == "date":
        return "same_day" in message.roles
    numbers = [each for each in mentions if each.kind == "number"]
    against = "except|negation" if message.asked else "except"
    if any(message.follows(each.start, against) for each in numbers):
        return True
    is_moved = message.roles & {"move", "reschedule"} and mentions[0].kind in ("date", "time")
    if is_moved and message.follows(number.start, "to"):
        return _answers(message, number)
    # In "Robin Hale, and make it 5", the hour is the answer that came before the name.
    is_cued = message.follows(number.start, "change|no", ("comma", "wait"))
    is_late = message.asked == "name" and (is_cued or message.has(number.end, "change"))
    is_another = is_cued and any(each.kind == "time" for each in mentions)  # "at 4, no, 3"
    return (is_late or is_another) and _answers(message, number)


def loose_numbers(message: Message, resolved: list[Mention]) -> list[Mention]:
    """The numbers that `resolve` left as they were, and that could still be an hour."""
    return [
        number
        for number in resolved
        if number.kind == "number"
        and message.stands_free(number.start, number.end)
        and _answers(message, number)
        and not message.has(number.start, "ambiguous")
        and not _is_a_party(message, number)
        and not Cursor(message, number.end).take_after("ruled_out", "is")  # "2 is too early"
    ]


def _is_a_party(message: Message, number: Mention) -> bool:
    """As in "for 2", but not "for 2 tomorrow" or "let's go for 2"."""
    if message.has(number.end, *_DAYS) or message.follows(number.start, "propose"):
        return False
    return message.follows(number.start, "name_for") and (number.day or 0) <= LARGEST_PARTY


def _answers(message: Message, number: Mention) -> bool:
    doubtful = message.has(number.start, "ambiguous") and number.day  # "one", "una"
    return not doubtful or message.is_all(number.start, number.end)


def _settle_pair(message: Message, first: Mention, second: Mention) -> None:
    joint = link(message, first, second)
    number, other = (first, second) if first.kind == "number" else (second, first)
    if joint in PAIRING:
        if other.kind == "number" and message.follows(first.start, "between|from|negation"):
            _make(message, first, "time")  # "I work 9 to 5"
            _make(message, second, "time")
        elif other.kind == "time" or _is_calendar_date(message, other):
            _make(message, number, other.kind)
    elif joint == "" and other is first and other.weekday and number.day:
        coming = days.next_day_of_month(message.today, number.day)
        fits = any(day.isoweekday() == other.weekday for day in coming)
        # "Weds 6" is the coming one at six, and "el miércoles 6" the one after.
        is_clipped = len(message.tokens[other.start].text) < 5 and message.asked != "date"
        fits = fits and not (is_clipped and coming != other.dates)
        _make(message, number, "time" if number.times and not fits else "date")
    elif joint == "" and other is first and other.kind in ("date", "window"):
        if other.window or message.stands_free(number.start, number.end):
            _make(message, number, "time")
    elif joint == "" and other.window and (number.day or other.kind == "window"):
        _make(message, number, "time")


def _is_a_pronoun(message: Message, described: Mention, number: Mention) -> bool:
    """The "one" of "the Saturday one" is no hour."""
    is_one = number.kind == "number" and message.has(number.start, "stand_in")
    over = ("weekday", "relative_day", "month", "ordinal", "digits")  # "the Friday morning one"
    is_next = is_one and described.end == number.start
    is_owned = described.dates and message.tokens[number.start - 1].text.endswith("s")  # "Friday's"
    return is_next and bool(is_owned or message.follows(described.start, _POINTING, over))


def _make(message: Message, number: Mention, kind: str | None) -> None:
    if kind == "time" and number.times:
        number.kind, number.day = "time", None
    elif kind == "date" and number.day:
        number.dates = days.next_day_of_month(message.today, number.day)
        if number.dates:
            number.kind, number.times = "date", ()


def _place_in_periods(message: Message, mentions: list[Mention]) -> list[Mention]:
    """As in "Tuesday next week", "the 5th of next month", "Friday in two weeks"."""
    frames = [m for m in mentions if m.period and not message.follows(m.start, "negation", GLUE)]
    # "The January one" and "la de enero" are appointments.
    frames = [f for f in frames if not message.has(f.end, "stand_in")]
    frames = [f for f in frames if not message.follows(f.start, "stand_in")]
    used = []
    for mention in mentions:
        if not frames or not (mention.weekday or mention.day):
            continue
        frame = min(frames, key=lambda frame: abs(frame.start - mention.start))
        pair = sorted((frame, mention), key=lambda m: m.start)
        if frame.period is None or link(message, *pair) in ("or", "to"):
            continue
        first, last = frame.period
        is_gone = last < message.today or first - message.today > days.FAR_OFF
        is_apart = link(message, *pair) is None and pair[1].start - pair[0].end > 1
        is_gone |= bool(is_apart and mention.day and frame is pair[1])  # "See you in April"
        if is_gone and (is_apart or message.has(pair[0].end, "comma")):
            continue  # "I last came in November. Could you do Tuesday?"
        if mention.weekday:
            first = first if last - first < days.WEEK else max(first, message.today)
            mention.dates = (days.weekday_from(first, mention.weekday),)
        elif mention.day and last - first >= days.WEEK:
            mention.dates, mention.day = days.existing(first.year, first.month, mention.day), None
        else:
            continue
        is_denied = message.follows(mention.start, "negation|except", GLUE)
        if is_denied and frame.start < mention.start:  # "next week, not Tuesday"
            continue
        used.append(frame)
        if not is_apart:
            mention.start, mention.end = pair[0].start, pair[1].end
    return [mention for mention in mentions if mention not in used]


def _join_weekdays(message: Message, mentions: list[Mention]) -> list[Mention]:
    """A weekday beside a date describes it, or contradicts it."""
    absorbed = []
    for first, second in pairwise(m for m in mentions if m.kind == "date" and m.dates):
        named, dated = (first, second) if first.weekday else (second, first)
        if not named.weekday or dated.weekday or first in absorbed:
            continue
        joint = link(message, first, second)
        if joint in ("or", "and", "to"):
            continue
        day = dated.dates[0]
        if day.isoweekday() != named.weekday:
            if joint is None or (joint == "comma" and not _is_calendar_date(message, second)):
                continue
            closest = days.weekday_from(max(day - 3 * days.DAY, message.today), named.weekday)
            dated.dates, dated.conflict = (day, closest), True
        elif joint is not None:
            dated.day = None  # "Thursday the 31st" is that day, and no other month's
        absorbed.append(named)
        if joint is not None:
            dated.start, dated.end = first.start, second.end
    return [mention for mention in mentions if mention not in absorbed]


def _is_calendar_date(message: Message, mention: Mention) -> bool:
    return message.has(mention.start, "digits", "number", "ordinal", "month")


def _share_months(message: Message, mentions: list[Mention]) -> None:
    """As in "5 or 6 March", "March 5th or 6th"."""
    for first, second in pairwise(mentions):
        bare, full = (first, second) if first.day else (second, first)
        if not bare.day or full.day or not full.dates or not _is_calendar_date(message, full):
            continue
        in_order = (bare.day < full.dates[0].day) == (bare is first)
        if in_order and link(message, first, second) in PAIRING:
            bare.dates = days.existing(full.dates[0].year, full.dates[0].month, bare.day)


def _settle_halves(message: Message, mentions: list[Mention]) -> None:
    """A part of the day says whether an hour is am or pm, as does the other half of a pair."""
    parts = [m for m in mentions if m.window and not message.follows(m.start, "negation", GLUE)]
    parts = [part for part in parts if not message.has(part.end, "ruled_out")]
    if sum(mention.kind == "date" for mention in mentions) > 1:
        parts = [part for part in parts if part.kind != "date"]  # "this morning" is today's alone.
    clocks = [mention for mention in mentions if mention.kind == "time"]
    for clock in clocks:
        # In "after 3, I'm at work all morning", the morning is part of a reason.
        own = [p for p in parts if not message.holds(range(clock.end, p.start), *_OF_A_REASON)]
        if own and not clock.settled:
            part = min(own, key=lambda p: max(p.start - clock.end, clock.start - p.end + 0.5))
            at = nearest(clock.times[0], part.window) if part.window else None
            if at is not None and (at.hour >= _DAWN or clock.start - part.end <= _BESIDE):
                clock.times, clock.settled, part.settled = (at,), True, True
    for first, second in pairwise(clocks):
        if first.settled != second.settled and link(message, first, second) in PAIRING:
            known, unknown = (first, second) if first.settled else (second, first)
            if len(unknown.times) > 1 and not message.follows(first.start, "from", GLUE):
                unknown.times = (nearest(unknown.times[0], (known.times[0], known.times[0])),)
