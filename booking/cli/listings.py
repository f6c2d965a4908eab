"""The front desk's commands that list something."""

import argparse
import sys

from booking import Appointment, BookingError, Bot, Conversation, TryAgain
from booking.cli import output
from booking.cli.common import Commands, add_command, add_formats, bot_or_switchboard, bots_of
from booking.cli.desks import DAY_HELP, day_from, every_desk, one_desk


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
    rows = [output.whose(bot, bots) | output.appointment_row(bot.business, a) for bot, a in found]
    columns = (*output.whose(bots[0], bots), *output.APPOINTMENT)
    names = ", ".join(bot.business.name for bot in bots)
    output.show(rows, columns, options.format, f"Nothing for {names}.")


async def _agenda_of(bot: Bot, options: argparse.Namespace) -> list[Appointment]:
    first, last = day_from(bot, options.first), day_from(bot, options.last or options.first)
    return await bot.desk.agenda(first, last, cancelled=options.cancelled)


async def free(options: argparse.Namespace) -> None:
    """list a day's free times"""
    lines, refusals = [], []
    async with every_desk(options) as bots:
        for bot in bots:
            day, lead = day_from(bot, options.day), output.whose(bot, bots).values()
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
        bots = bots_of(served)
        rows = [
            output.whose(bot, bots) | _conversation_row(bot, each)
            for bot in bots
            for each in await bot.desk.conversations()
        ]
    output.show(rows, rows[0] if rows else (), options.format, "No open conversations.")


def _conversation_row(bot: Bot, conversation: Conversation) -> output.Row:
    return {
        "customer_id": conversation.customer_id,
        "intent": conversation.intent,
        "step": bot.desk.step_of(conversation),
        "updated_at": output.local(bot.business, conversation.updated_at),
        "handed_off_until": output.local(bot.business, conversation.handed_off_until),
        "slots_filled": conversation.slots_filled,
    }


async def changes(options: argparse.Namespace) -> None:
    """list what was booked, moved or cancelled since a cursor"""
    rows: list[output.Row] = []
    async with one_desk(options) as bot:
        while found := await bot.desk.changes(rows[-1]["cursor"] if rows else options.after):
            rows += [
                {"cursor": each.cursor, "kind": each.kind}
                | output.appointment_row(bot.business, each.appointment)
                for each in found
            ]
    output.show(rows, ("cursor", "kind", *output.APPOINTMENT), options.format, "No changes.")
