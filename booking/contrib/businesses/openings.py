"""A question for all, such as "who is free on Friday at 4?", put to each one's calendar."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time

from booking import IntentContext, read
from booking.contrib.businesses.members import Member
from booking.contrib.businesses.wording import request
from booking.text import words

_SHOWN = 3


@dataclass(frozen=True)
class Opening:
    member: Member
    times: list[time]
    is_as_asked: bool  # False: the time asked for is not free, and these are the nearest
    request: str  # the message that starts this booking


def day_and_times(
    ctx: IntentContext, members: Sequence[Member]
) -> tuple[date, Sequence[time]] | None:
    """As read in the switchboard's language or, failing that, in a business's. A time alone is
    today's."""
    now = ctx.sent_at.astimezone(ctx.business.zone)
    businesses = [ctx.business, *(member.business for member in members)]
    locales = dict.fromkeys(each.locale for each in businesses if not each.language_file)
    readings = [read(ctx.text, locale=locale, now=now) for locale in locales]
    best = max(readings, key=lambda each: (bool(each.dates), bool(each.times)), default=None)
    if not best or not (best.dates or best.times):
        return None
    return (*best.dates, now.date())[0], best.times


async def openings(
    text: str, members: Sequence[Member], day: date, wanted: Sequence[time]
) -> list[Opening]:
    """If a service is named, only among those that offer it. Exact matches come first."""
    services = {member: member.rater.service_in(words(text)) for member in members}
    found = []
    for member in [member for member in members if services[member]] or members:
        service = services[member]
        if not (free := await member.bot.desk.free_times(day, service=service)):
            continue
        exact = [at for at in wanted if at in free][:1]
        nearest = sorted(free, key=lambda at: min((_gap(at, w) for w in wanted), default=0))
        parts = [request(member.business.locale, "book"), service, day.isoformat()]
        message = " ".join(filter(None, [*parts, *(f"{at:%H:%M}" for at in exact)]))
        times = exact or sorted(nearest[:_SHOWN])
        found.append(Opening(member, times, bool(exact or not wanted), message))
    return sorted(found, key=lambda opening: not opening.is_as_asked)


def _gap(one: time, other: time) -> int:
    return abs((one.hour - other.hour) * 60 + one.minute - other.minute)
