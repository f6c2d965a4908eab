"""The commands for what is said to customers."""

import argparse
import sys

from booking.cli import output
from booking.cli.common import Commands, add_command, add_formats, bot_or_switchboard, bots_of
from booking.cli.desks import every_desk, one_desk


def add_commands(commands: Commands) -> None:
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
        rows = [
            {
                "at": output.local(bot.business, each.at),
                "text": each.text,
                "reply": each.reply and each.reply.text,
            }
            for each in await bot.desk.transcript(options.customer, options.limit)
        ]
    output.show(rows, ("at", "text", "reply"), options.format, "No messages.")


async def outbox(options: argparse.Namespace) -> None:
    """list the messages that are waiting to be delivered, or have failed"""
    async with bot_or_switchboard(options) as bot:
        desks, failed = {each.desk for each in (bot, *bots_of(bot))}, options.failed or None
        found = [each for desk in desks for each in await desk.outbox(failed=failed)]
    rows = [
        {
            "created_at": output.local(bot.business, each.created_at),
            "customer_id": each.customer_id,
            "kind": each.kind,
            "status": "failed" if each.failed_at else "pending",
            "reason": each.reason,
            "text": each.reply.text,
        }
        for each in sorted(found, key=lambda each: each.id)
    ]
    columns = "created_at", "customer_id", "kind", "status", "reason", "text"
    output.show(rows, columns, options.format, "Nothing is undelivered.")


async def waiting(options: argparse.Namespace) -> None:
    """list the waiting list, in its order"""
    async with every_desk(options) as bots:
        rows = [
            output.whose(bot, bots)
            | {
                "customer_id": each.customer_id,
                "day": each.wish.day.isoformat(),
                "between": f"{each.wish.earliest:%H:%M}-{each.wish.latest:%H:%M}",
                "service": each.wish.service,
                "staff": each.wish.staff,
                "told_at": output.local(bot.business, each.told_at),
            }
            for bot in bots
            for each in await bot.desk.waiting()
        ]
    columns = "customer_id", "day", "between", "service", "staff", "told_at"
    heading = *output.whose(bots[0], bots), *columns
    output.show(rows, heading, options.format, "Nobody is waiting.")
