"""Reading calendars into stored busy time: once, or for as long as a server runs."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from weakref import WeakKeyDictionary

from booking import Appointment, BookingError, Bot
from booking.contrib.bots import AnyBot, by_business, with_our_calendar
from booking.contrib.calendars.feeds import SOURCE_PREFIX, Copy, Feed, feeds_of, read

AT_ONCE = 4
TRUSTED_HOURS = 24  # how long a copy stands in for a calendar that cannot be read
_LEAST_DAYS = 365  # the desk may book past a short horizon
_SPARE_DAYS = 31  # so that a last good copy still covers the horizon, and the recent past shows
_DAYS_LISTED = 5
_REMARKS = {
    "blocked": "all-day events that are marked free, and count as days off",
    "skipped": "all-day events that look like reminders, and block nothing",
    "guessed": "events that cannot be read exactly, and block more time to be safe",
    "odd": "events with no readable date, which block nothing",
}
_copies: WeakKeyDictionary[Bot, dict[Feed, Copy]] = WeakKeyDictionary()
log = logging.getLogger("booking")


@dataclass(frozen=True)
class Report:
    read: list[str]  # the calendars that are up to date, as "Calendar 1 of Jess"
    failed: dict[str, str]  # the others, each with the reason
    clashes: list[Appointment]
    remarks: list[str]  # on events that the owner may have meant otherwise


async def sync(bot: Bot) -> Report:
    """Read every calendar in the business file. One that fails keeps its last good copy."""
    feeds, places = _feeds_of(bot), asyncio.Semaphore(AT_ONCE)
    business, desk, now = bot.business, bot.desk, bot.clock()
    today = now.astimezone(business.zone).date()
    midnight = datetime.combine(today, time(), business.zone)
    first = midnight - timedelta(_SPARE_DAYS)
    last = midnight + timedelta(max(business.horizon_days, _LEAST_DAYS) + _SPARE_DAYS + 1)
    copies, trusted = _copies.setdefault(bot, {}), await desk.trusted_sources()
    stored, until = await desk.busy_sources(), now + timedelta(hours=TRUSTED_HOURS)
    problems: dict[Feed, str] = {}

    async def update(feed: Feed) -> None:
        try:
            async with places:
                copies[feed] = await read(feed, business, first, last, copies.get(feed))
                await desk.set_busy(feed.source, copies[feed].periods)
            await desk.trust(feed.source, until, staff=feed.staff)
        except BookingError as error:
            problems[feed] = str(error).rstrip(".")

    async with asyncio.TaskGroup() as tasks:
        for feed in feeds:
            tasks.create_task(update(feed))

    for feed in problems:
        if feed.source not in trusted:  # it has never loaded
            await desk.trust(feed.source, now, staff=feed.staff)
    # A failing address may have replaced an older one, whose copy is then the last good one.
    kept = (*(feed.source for feed in feeds), *(feed.owner for feed in problems))
    for source in {*stored, *trusted}:
        if source.startswith(SOURCE_PREFIX) and not source.startswith(kept):
            await desk.set_busy(source, [])
            await desk.trust(source, None)
    failed = {feed.label: problems[feed] for feed in feeds if feed in problems}
    await _tell_the_desk(bot, failed)

    working = [feed for feed in feeds if feed not in problems]
    clashes = await desk.clashes(today, last.date()) if stored or feeds else []
    return Report(
        read=[feed.label for feed in working],
        failed=failed,
        clashes=[each for each in clashes if each.ends_at > now],
        remarks=[line for feed in working for line in _remarks(feed, copies[feed], str(today))],
    )


def _feeds_of(bot: Bot) -> list[Feed]:
    if not with_our_calendar(bot):
        raise BookingError("Outside calendars need a bot with a business on our calendar.")
    return feeds_of(bot.business)


async def _tell_the_desk(bot: Bot, failed: dict[str, str]) -> None:
    for task in await bot.desk.tasks():
        if task.kind == "failing" and task.text.startswith("Calendar ") and task.text not in failed:
            await bot.desk.report_working(task.text)
    for label, reason in failed.items():
        await bot.desk.report_failing(label, reason)


def _remarks(feed: Feed, copy: Copy, today: str) -> list[str]:
    days = defaultdict(list)
    for kind, day in copy.remarks:
        if not day or day >= today:
            days[kind].append(day or "undated")
    lines = []
    for kind, listed in days.items():
        more = f", and {len(listed) - _DAYS_LISTED} more" if listed[_DAYS_LISTED:] else ""
        lines.append(
            f"{feed.label} has {_REMARKS[kind]}: {', '.join(listed[:_DAYS_LISTED])}{more}."
        )
    return lines


def failure_lines(report: Report) -> list[str]:
    return [
        f"{label} was not updated: {reason}. With no good copy from the last {TRUSTED_HOURS} "
        "hours, the chat offers none of the time that it covers."
        for label, reason in report.failed.items()
    ]


def finding_lines(bot: Bot, report: Report) -> list[str]:
    """The remarks and the clashes. Without customers' names, since these also go into logs."""
    lines = list(report.remarks)
    for each in report.clashes:
        start = each.starts_at.astimezone(bot.business.zone)
        whose = f" with {each.staff}" if each.staff else ""
        lines.append(f"Appointment {each.id} ({start:%a %F %R}{whose}) clashes with busy time.")
    return lines


@asynccontextmanager
async def keep_synced(
    served: AnyBot, *, every: timedelta = timedelta(minutes=5)
) -> AsyncIterator[None]:
    """Sync now, without waiting for it, and again `every` so often until the block ends."""
    if every <= timedelta():
        raise BookingError("every must be longer than nothing.")
    bots = list(by_business(served).values())
    for bot in bots:
        _feeds_of(bot)  # a mistake or a missing extra stops the start, where someone will see it
    task = asyncio.create_task(_repeat(bots, every))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def _repeat(bots: list[Bot], every: timedelta) -> None:
    logged: dict[Bot, list[str]] = {}
    while True:
        for bot in bots:
            try:
                report = await sync(bot)
            except Exception:  # or one bad moment would end all syncing
                log.exception("%s: the calendars could not be synced.", bot.business.name)
                continue
            found = finding_lines(bot, report)
            news = [line for line in found if line not in logged.get(bot, ())]
            for line in failure_lines(report) + news:
                log.warning("%s: %s", bot.business.name, line)
            logged[bot] = found
        await asyncio.sleep(every.total_seconds())
