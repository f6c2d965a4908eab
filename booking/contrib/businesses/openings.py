"""A question for all, such as "who is free on Friday at 4?", put to each one's calendar."""

from collections.abc import Sequence
from datetime import time

from booking import Reply
from booking.contrib.businesses.call import Call, Choice
from booking.contrib.businesses.state import Errand, Route
from booking.toolkit import Gist

_SHOWN = 3


def is_for_all(call: Call, gist: Gist) -> bool:
    """In the middle of a booking with several staff, "who is free?" means among them."""
    if not (gist.dates or gist.times) or {"name", "staff"} & set(gist.claims.values()):
        return False
    has_staff = call.here and call.flow and len(call.members[call.here].business.staff) > 1
    return gist.wish == "anywhere" or (gist.wish == "anyone" and not has_staff)


async def who_is_free(call: Call, gist: Gist) -> Route | Reply:
    """If a service is named, only among those that offer it. A time alone is today's."""
    day = gist.dates[0] if gist.dates else call.ctx.sent_at.astimezone(call.ctx.now.tzinfo).date()
    as_asked: list[Choice] = []
    nearby: list[Choice] = []
    for id in gist.services or call.members:
        service = gist.services.get(id)
        if not (free := await call.members[id].bot.desk.free_times(day, service=service)):
            continue
        slots: dict[str, str | int] = {"service": service} if service else {}
        slots["date"] = day.isoformat()
        if exact := [at for at in gist.times if at in free][:1]:
            slots["time"] = f"{exact[0]:%H:%M}"
        note = ", ".join(map(call.ctx.language.clock, exact or _nearest(free, gist.times)))
        if exact or not gist.times:
            as_asked.append(Choice(id, Errand("book", slots), note))
        else:
            note = call.wording.message("NEAREST", times=note)
            nearby.append(Choice(id, Errand("book", slots), note))
    if not (as_asked or nearby):
        return call.answer(call.wording.message("NOBODY_FREE", day=call.ctx.wording.day(day)))
    call.state.business = call.state.message = None
    return call.ask("FREE_ON", [*as_asked, *nearby], day=call.ctx.wording.day(day))


def _nearest(free: Sequence[time], wanted: Sequence[time]) -> list[time]:
    def gap(at: time) -> int:
        gaps = (abs((at.hour - w.hour) * 60 + at.minute - w.minute) for w in wanted)
        return min(gaps, default=0)

    return sorted(sorted(free, key=gap)[:_SHOWN])
