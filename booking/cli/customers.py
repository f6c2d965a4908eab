"""The front desk's commands about customers: what is said to them, and their data."""

import argparse
import sys

from booking import BookingError
from booking.cli.opening import bot_or_switchboard, desk_with, every_desk, one_desk
from booking.cli.options import Commands, add_command, add_formats
from booking.cli.output import row, show, whose
from booking.contrib.bots import desks_of, records_of


def add_commands(commands: Commands) -> None:
    add_command(commands, release).add_argument("customer")
    whom = add_command(commands, forget).add_mutually_exclusive_group(required=True)
    whom.add_argument("customer", nargs="?")
    whom.add_argument("--booking", type=int, metavar="ID", help="one that has no customer id")
    add_command(commands, prune).add_argument(
        "--days", type=int, default=30, help="keep messages this long (default: 30)"
    )

    parser = add_command(commands, send)
    parser.add_argument("customer")
    parser.add_argument("text")

    parser = add_command(commands, transcript)
    parser.add_argument("customer")
    parser.add_argument("--limit", type=int, default=50, help="how many messages (default: 50)")
    add_formats(parser, "json", "csv")

    parser = add_command(commands, outbox)
    parser.add_argument("--failed", action="store_true", help="only those that were given up")
    add_formats(parser, "json", "csv")

    add_formats(add_command(commands, waiting), "json", "csv")


async def release(options: argparse.Namespace) -> None:
    """let the bot answer a customer who was handed to a person"""
    async with every_desk(options) as bots:
        was_held = any([await bot.desk.release(options.customer) for bot in bots])
    print("Released." if was_held else "That customer is not with a person.")


async def forget(options: argparse.Namespace) -> None:
    """erase a customer's data, and cancel their upcoming bookings"""
    if options.booking is None:
        async with bot_or_switchboard(options) as served:
            if not await records_of(served).forget(options.customer):
                raise BookingError(
                    f"{served.business.name} has nothing stored for that customer. "
                    "Check the id and --business. For a booking made by phone, use --booking ID."
                )
    else:
        async with desk_with(options, options.booking) as bot:
            if not await bot.desk.forget_booking(options.booking):
                raise BookingError(f"There is no booking {options.booking}.")
    print("Erased.")


async def prune(options: argparse.Namespace) -> None:
    """remove old transcripts and expired drafts"""
    async with bot_or_switchboard(options) as served:
        removed = await records_of(served).prune(options.days)
    print(f"Removed {removed['messages']} messages and {removed['drafts']} drafts.")


async def send(options: argparse.Namespace) -> None:
    """queue a person's message to a customer"""
    async with one_desk(options) as bot:
        await bot.desk.send(options.customer, options.text)
        desk, who = bot.desk, options.customer
        if not (await desk.conversation(who) or await desk.appointments_of(who)):
            print("note: this business has no record of that customer id.", file=sys.stderr)
    print("Queued. `booking outbox` lists it until it is delivered.")


async def transcript(options: argparse.Namespace) -> None:
    """show a customer's latest messages, and what they were sent"""
    async with bot_or_switchboard(options) as bot:
        said = await bot.desk.transcript(options.customer, options.limit)
    columns = "at", "text", "reply"
    rows = [row(bot, each, columns, reply=each.reply and each.reply.text) for each in said]
    show(rows, columns, options.format, "No messages.")


async def outbox(options: argparse.Namespace) -> None:
    """list the messages that are waiting to be delivered, or have failed"""
    async with bot_or_switchboard(options) as bot:
        failed = options.failed or None
        found = [each for desk in desks_of(bot) for each in await desk.outbox(failed=failed)]
    columns = "created_at", "customer_id", "kind", "status", "reason", "text"
    rows = []
    for each in sorted(found, key=lambda each: each.id):
        status = "failed" if each.failed_at else "pending"
        rows.append(row(bot, each, columns, status=status, text=each.reply.text))
    show(rows, columns, options.format, "Nothing is undelivered.")


async def waiting(options: argparse.Namespace) -> None:
    """list the waiting list, in its order"""
    async with every_desk(options) as bots:
        found = [(bot, each) for bot in bots for each in await bot.desk.waiting()]
    columns = *whose(bots), "customer_id", "day", "between", "service", "staff", "told_at"
    rows = []
    for bot, entry in found:
        wish = entry.wish
        when = {"day": str(wish.day), "between": f"{wish.earliest:%H:%M}-{wish.latest:%H:%M}"}
        what = {"business": bot.id, "service": wish.service, "staff": wish.staff}
        rows.append(row(bot, entry, columns, **when, **what))
    show(rows, columns, options.format, "Nobody is waiting.")
