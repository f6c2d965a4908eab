"""The front desk's commands that list something."""

import argparse
import sys

from booking import Appointment, BookingError, Bot, TryAgain
from booking.cli.opening import bot_or_switchboard, every_desk, one_desk
from booking.cli.options import DAY_HELP, Commands, add_command, add_formats, day_from
from booking.cli.output import Row, row, show, whose
from booking.contrib.bots import by_business

_APPOINTMENT = (
    *("id", "starts_at", "ends_at", "status", "name", "service", "staff"),
    *("customer_id", "details", "confirmed_at", "late_note"),
)
_CONVERSATION = "customer_id", "intent", "step", "updated_at", "handed_off_until", "slots_filled"


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, agenda)
    parser.add_argument("first", nargs="?", default="today", help=DAY_HELP)
    parser.add_argument("last", nargs="?", help="the last day of a range")
    parser.add_argument("--cancelled", action="store_true", help="include cancelled ones")
    add_formats(parser, "json", "csv", "ical")

    parser = add_command(commands, free)
    parser.add_argument("day", nargs="?", default="today", help=DAY_HELP)
    parser.add_argument("--service")
    parser.add_argument("--staff")

    add_formats(add_command(commands, conversations), "json", "csv")

    parser = add_command(commands, changes)
    parser.add_argument("--after", type=int, default=0, metavar="CURSOR")
    add_formats(parser, "json", "csv")


async def agenda(options: argparse.Namespace) -> None:
    """list the bookings and blocks of a day or a range"""
    if options.format == "ical":
        from booking.contrib.ical import to_ical

        async with one_desk(options) as bot:
            sys.stdout.buffer.write(to_ical(bot.business, await _agenda_of(bot, options)))
        return
    async with every_desk(options) as bots:
        found = [(bot, each) for bot in bots for each in await _agenda_of(bot, options)]
    found.sort(key=lambda pair: pair[1].starts_at)
    columns = (*whose(bots), *_APPOINTMENT)
    rows = [row(bot, each, columns) for bot, each in found]
    names = ", ".join(bot.business.name for bot in bots)
    show(rows, columns, options.format, f"Nothing for {names}.")


async def _agenda_of(bot: Bot, options: argparse.Namespace) -> list[Appointment]:
    first, last = day_from(bot, options.first), day_from(bot, options.last or options.first)
    return await bot.desk.agenda(first, last, cancelled=options.cancelled)


async def free(options: argparse.Namespace) -> None:
    """list a day's free times"""
    lines, refusals = [], []
    async with every_desk(options) as bots:
        for bot in bots:
            day, lead = day_from(bot, options.day), [bot.id] if whose(bots) else []
            try:
                found = await bot.desk.free_times(day, service=options.service, staff=options.staff)
                lines += [" ".join([*lead, f"{at:%H:%M}"]) for at in found]
            except TryAgain:
                raise
            except BookingError as error:  # the service or the person may be another's
                refusals.append(": ".join([*lead, str(error)]))
    if len(refusals) == len(bots):
        raise BookingError("\n".join(refusals))
    print("\n".join(lines) or f"Nothing is free on {day}.")


async def conversations(options: argparse.Namespace) -> None:
    """list open conversations and the step that each has reached"""
    # Only a switchboard loads the plugins, which know the steps of their own flows.
    async with bot_or_switchboard(options) as served:
        bots = by_business(served).values()
        rows = [
            row(bot, each, (*whose(bots), *_CONVERSATION), step=bot.desk.step_of(each))
            for bot in bots
            for each in await bot.desk.conversations()
        ]
    show(rows, rows[0] if rows else (), options.format, "No open conversations.")


async def changes(options: argparse.Namespace) -> None:
    """list what was booked, moved or cancelled since a cursor"""
    rows: list[Row] = []
    columns = "cursor", "kind", *_APPOINTMENT
    async with one_desk(options) as bot:
        while found := await bot.desk.changes(rows[-1]["cursor"] if rows else options.after):
            rows += [row(bot, c.appointment, columns, cursor=c.cursor, kind=c.kind) for c in found]
    show(rows, columns, options.format, "No changes.")
