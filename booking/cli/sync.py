"""`booking sync`: outside calendars into stored busy time."""

import argparse
import sys

from booking import BookingError
from booking.cli.common import Commands, add_command, bot_or_switchboard, bots_of, printable


def add_commands(commands: Commands) -> None:
    add_command(commands, sync)


async def sync(options: argparse.Namespace) -> None:
    """read the outside calendars, and list the bookings that clash with them"""
    from booking.contrib.calendars import syncing

    failed = 0
    async with bot_or_switchboard(options) as served:
        for bot in bots_of(served):
            report, name = await syncing.sync(bot), bot.business.name
            lines = [f"{label} is up to date." for label in report.read]
            if not report.read and not report.failed:
                lines.append("The business file lists no calendars.")
            for line in lines + syncing.clash_lines(bot, report):
                print(printable(f"{name}: {line}"))
            for line in syncing.failure_lines(report):
                print(printable(f"{name}: {line}"), file=sys.stderr)
            failed += len(report.failed)
    if failed:
        raise BookingError(f"{failed} of the calendars could not be updated.")
