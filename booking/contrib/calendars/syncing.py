"""One pass over a business's calendars, into its stored busy time."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta

from booking import Appointment, BookingError, Bot
from booking.contrib.calendars.feeds import SOURCE_PREFIX, Feed, feeds_of, read

AT_ONCE = 4
_LEAST_DAYS = 365  # the desk may book past a short horizon
_SPARE_DAYS = 31  # so that a last good copy still covers the horizon, and the recent past shows


@dataclass(frozen=True)
class Report:
    read: list[str]  # the calendars that are up to date, as "Calendar 1 of Jess"
    failed: dict[str, str]  # the others, each with the reason
    clashes: list[Appointment]


async def sync(bot: Bot) -> Report:
    """Read every calendar in the business file. One that fails keeps its last good copy."""
    business, now = bot.business, bot.clock()
    first = now - timedelta(_SPARE_DAYS)
    last = now + timedelta(max(business.horizon_days, _LEAST_DAYS) + _SPARE_DAYS)
    feeds, places = feeds_of(business), asyncio.Semaphore(AT_ONCE)
    problems: dict[Feed, str] = {}

    async def update(feed: Feed) -> None:
        try:
            async with places:
                await bot.desk.set_busy(feed.source, await read(feed, business, first, last))
        except BookingError as error:
            problems[feed] = str(error).rstrip(".")

    async with asyncio.TaskGroup() as tasks:
        for feed in feeds:
            tasks.create_task(update(feed))

    stored = await bot.desk.busy_sources()
    # A failing address may have replaced an older one, whose copy is then the last good one.
    kept = (*(feed.source for feed in feeds), *(feed.owner for feed in problems))
    for source in stored:
        if source.startswith(SOURCE_PREFIX) and not source.startswith(kept):
            await bot.desk.set_busy(source, [])

    today = now.astimezone(business.zone).date()
    clashes = await bot.desk.clashes(today, last.date()) if stored else []
    return Report(
        read=[feed.label for feed in feeds if feed not in problems],
        failed={feed.label: problems[feed] for feed in feeds if feed in problems},
        clashes=[each for each in clashes if each.ends_at > now],
    )


def failure_lines(report: Report) -> list[str]:
    return [
        f"{label} was not updated: {reason}. Its last good copy, if any, still counts."
        for label, reason in report.failed.items()
    ]


def clash_lines(bot: Bot, report: Report) -> list[str]:
    """Without the customers' names, since these also go into logs."""
    lines = []
    for each in report.clashes:
        start = each.starts_at.astimezone(bot.business.zone)
        whose = f" with {each.staff}" if each.staff else ""
        lines.append(f"Appointment {each.id} ({start:%a %F %R}{whose}) clashes with busy time.")
    return lines
