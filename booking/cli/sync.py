"""`booking sync`: outside calendars into stored busy time."""

import argparse
import sys

from booking import BookingError, Bot
from booking.cli.common import Commands, add_command, bot_or_switchboard, bots_of, printable


def add_commands(commands: Commands) -> None:
    add_command(commands, sync)


async def sync(options: argparse.Namespace) -> None:
    """read the outside calendars, and list the bookings that clash with them"""
    failed = 0
    async with bot_or_switchboard(options) as served:
        for bot in bots_of(served):
            news, failures = await synced(bot)
            for line in news:
                print(line)
            for line in failures:
                print(line, file=sys.stderr)
            failed += len(failures)
    if failed:
        raise BookingError(f"{failed} of the calendars could not be updated.")


async def synced(bot: Bot) -> tuple[list[str], list[str]]:
    """Read the calendars. Returns lines on what was found, and lines on what failed."""
    from booking.contrib.calendars import syncing

    report = await syncing.sync(bot)
    news = [f"{label} is up to date." for label in report.read]
    if not bot.business.has_calendars:
        news.append("The business file lists no calendars.")
    news += report.remarks + syncing.clash_lines(bot, report)
    name = bot.business.name
    return (
        [printable(f"{name}: {line}") for line in news],
        [printable(f"{name}: {line}") for line in syncing.failure_lines(report)],
    )
