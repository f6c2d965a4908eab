"""The front desk's commands that change the diary."""

import argparse

from booking import Appointment, Bot
from booking.cli.common import (
    Commands,
    add_command,
    printable,
)
from booking.cli.desks import desk_with, one_desk
from booking.cli.moments import DAY_HELP, moment_from

_FORCE = "also in the past, outside working hours, or over outside busy time"
_NOTIFY = "tell the customer"
_REQUEST = "a retry with the same id counts once"


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, add)
    parser.add_argument("day", help=DAY_HELP)
    parser.add_argument("time", help="HH:MM")
    parser.add_argument("name")
    parser.add_argument("--customer", metavar="ID", help="lets them reach it by chat")
    parser.add_argument("--service")
    parser.add_argument("--staff")
    parser.add_argument("--force", action="store_true", help=_FORCE)
    parser.add_argument("--request-id", metavar="ID", help=_REQUEST)

    parser = add_command(commands, move)
    parser.add_argument("id", type=int)
    parser.add_argument("day", help=DAY_HELP)
    parser.add_argument("time", help="HH:MM")
    parser.add_argument("--staff")
    parser.add_argument("--force", action="store_true", help=_FORCE)
    parser.add_argument("--request-id", metavar="ID", help=_REQUEST)
    parser.add_argument("--notify", action="store_true", help=_NOTIFY)

    parser = add_command(commands, block)
    parser.add_argument("day", help=DAY_HELP)
    parser.add_argument("start", nargs="?", default="00:00", help="HH:MM (default: all day)")
    parser.add_argument("end", nargs="?", default="24:00", help="HH:MM")
    parser.add_argument("--until", metavar="DAY", help="the day on which it ends")
    parser.add_argument("--staff", help="default: everyone")
    parser.add_argument("--reason")
    parser.add_argument(
        "--displace", action="store_true", help="reassign or cancel the bookings in it, and say so"
    )
    parser.add_argument("--request-id", metavar="ID", help=_REQUEST)

    parser = add_command(commands, cancel)
    parser.add_argument("id", type=int)
    parser.add_argument("--notify", action="store_true", help=_NOTIFY)


async def add(options: argparse.Namespace) -> None:
    """add a booking that was made by phone"""
    async with one_desk(options) as bot:
        made = await bot.desk.book(
            moment_from(bot, options.day, options.time),
            options.name,
            customer_id=options.customer,
            service=options.service,
            staff=options.staff,
            force=options.force,
            request_id=options.request_id,
        )
    _report(bot, "Booked", made)


async def move(options: argparse.Namespace) -> None:
    """move a booking, or give it to someone else"""
    async with desk_with(options, options.id) as bot:
        start = moment_from(bot, options.day, options.time)
        moved = await bot.desk.move(
            options.id,
            start,
            staff=options.staff,
            force=options.force,
            notify=options.notify,
            request_id=options.request_id,
        )
    _report(bot, "Moved", moved, was_to_be_told=options.notify)


async def block(options: argparse.Namespace) -> None:
    """keep time free of bookings"""
    async with one_desk(options) as bot:
        start = moment_from(bot, options.day, options.start)
        end = moment_from(bot, options.until or options.day, options.end)
        before = await bot.desk.in_the_way(start, end, staff=options.staff)
        made = await bot.desk.block(
            start,
            end,
            staff=options.staff,
            reason=options.reason,
            displace=options.displace,
            request_id=options.request_id,
        )
        standing = {each.id: each for each in await bot.desk.in_the_way(start, end)}
    _report(bot, "Blocked", made)
    for old in before:
        if not (new := standing.get(old.id)):
            _report(bot, "Cancelled", old, was_to_be_told=True)
        elif new.staff != old.staff:
            _report(bot, "Reassigned", new, was_to_be_told=True)


async def cancel(options: argparse.Namespace) -> None:
    """cancel a booking or lift a block"""
    async with desk_with(options, options.id) as bot:
        cancelled = await bot.desk.cancel(options.id, notify=options.notify)
    _report(bot, "Cancelled", cancelled, was_to_be_told=options.notify)


def _report(bot: Bot, verb: str, appointment: Appointment, *, was_to_be_told: bool = False) -> None:
    start = appointment.starts_at.astimezone(bot.business.zone)
    end = appointment.ends_at.astimezone(bot.business.zone)
    until = f"{end:%H:%M}" if end.date() == start.date() else f"{end:%a %Y-%m-%d %H:%M}"
    when = f"{start:%a %Y-%m-%d %H:%M} to {until}"
    about = [when, appointment.name, appointment.service, appointment.staff, bot.business.name]
    print(printable(f"{verb} {appointment.id}: {', '.join(filter(None, about))}"))
    if was_to_be_told and not appointment.customer_id:
        print(f"{appointment.id} has no customer id, so nobody was told.")
