"""The front desk's commands that change the diary."""

import argparse
from collections.abc import Awaitable
from dataclasses import asdict
from typing import Any

from booking import Appointment, Bot
from booking.cli.common import Commands, Run, add_command, add_formats, printable
from booking.cli.desks import DAY_HELP, desk_with, moment_from, one_desk
from booking.cli.output import local, show

_FORCE = "also in the past, outside working hours, or over outside busy time"
_ALONE = "only this part of a visit"
_REQUEST = "a retry with the same id counts once"


def add_commands(commands: Commands) -> None:
    parser = _add_change(commands, add)
    parser.add_argument("day", help=DAY_HELP)
    parser.add_argument("time", help="HH:MM")
    parser.add_argument("name")
    parser.add_argument("--customer", metavar="ID", help="lets them reach it by chat")
    parser.add_argument("--service")
    parser.add_argument("--staff")
    parser.add_argument("--force", action="store_true", help=_FORCE)
    parser.add_argument("--request-id", metavar="ID", help=_REQUEST)

    parser = _add_change(commands, move)
    parser.add_argument("id", type=int)
    parser.add_argument("day", help=DAY_HELP)
    parser.add_argument("time", help="HH:MM")
    parser.add_argument("--staff")
    parser.add_argument("--force", action="store_true", help=_FORCE)
    parser.add_argument("--request-id", metavar="ID", help=_REQUEST)
    parser.add_argument("--alone", action="store_true", help=_ALONE)

    parser = _add_change(commands, block)
    parser.add_argument("day", help=DAY_HELP)
    parser.add_argument("start", nargs="?", default="00:00", help="HH:MM (default: all day)")
    parser.add_argument("end", nargs="?", default="24:00", help="HH:MM")
    parser.add_argument("--until", metavar="DAY", help="the day on which it ends")
    parser.add_argument("--staff", help="default: everyone")
    parser.add_argument("--reason")
    parser.add_argument(
        "--displace", action="store_true", help="reassign or cancel the bookings in it"
    )
    parser.add_argument("--request-id", metavar="ID", help=_REQUEST)

    parser = _add_change(commands, cancel)
    parser.add_argument("id", type=int)
    parser.add_argument("--alone", action="store_true", help=_ALONE)

    parser = add_command(commands, todo)
    parser.add_argument("--done", metavar="ID", nargs="+", default=[], help="tick these off first")
    add_formats(parser, "json", "csv")


def _add_change(commands: Commands, run: Run) -> argparse.ArgumentParser:
    parser = add_command(commands, run)
    parser.add_argument(
        "--notify", action=argparse.BooleanOptionalAction, default=True, help="tell the customer"
    )
    return parser


async def add(options: argparse.Namespace) -> None:
    """add a booking that was made by phone"""
    async with one_desk(options) as bot:
        booking = bot.desk.book(
            moment_from(bot, options.day, options.time),
            options.name,
            customer_id=options.customer,
            **_given(options, "service", "staff", "force", "notify", "request_id"),
        )
        await _report(bot, "Booked", booking)


async def move(options: argparse.Namespace) -> None:
    """move a booking with its visit, or give it to someone else"""
    async with desk_with(options, options.id) as bot:
        start = moment_from(bot, options.day, options.time)
        given = _given(options, "staff", "alone", "force", "notify", "request_id")
        await _report(bot, "Moved", bot.desk.move(options.id, start, **given))


async def block(options: argparse.Namespace) -> None:
    """keep time free of bookings"""
    async with one_desk(options) as bot:
        start = moment_from(bot, options.day, options.start)
        end = moment_from(bot, options.until or options.day, options.end)
        given = _given(options, "staff", "reason", "displace", "notify", "request_id")
        await _report(bot, "Blocked", bot.desk.block(start, end, **given))


async def cancel(options: argparse.Namespace) -> None:
    """cancel a booking with its visit, or lift a block"""
    async with desk_with(options, options.id) as bot:
        given = _given(options, "alone", "notify")
        await _report(bot, "Cancelled", bot.desk.cancel(options.id, **given))


async def todo(options: argparse.Namespace) -> None:
    """list what the desk has still to do"""
    async with one_desk(options) as bot:
        for task_id in options.done:
            await bot.desk.tick_off(task_id)
        rows = [asdict(t) | {"at": local(bot.business, t.at)} for t in await bot.desk.tasks()]
    columns = "id", "kind", "at", "customer_id", "appointment_id", "text", "reason"
    show(rows, columns, options.format, "Nothing to do.")


def _given(options: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names}


async def _report(bot: Bot, verb: str, change: Awaitable[Appointment]) -> None:
    """Make the change, and print it with the bookings that it took along."""
    cursor = await bot.desk.last_cursor()
    first = await change
    along = [each for each in await bot.desk.changes(cursor) if each.kind != "booked"]
    changed = {first.id: first} | {each.appointment.id: each.appointment for each in along}
    to_ring = {task.appointment_id for task in await bot.desk.tasks() if task.kind == "ring"}
    for each in changed.values():
        fate = "Cancelled" if each.status == "cancelled" else "Reassigned"
        _print(bot, fate if verb == "Blocked" and each.id != first.id else verb, each)
        if each.id in to_ring:
            print(f"{each.id} has no customer id, so ring them. `booking todo` lists whom.")


def _print(bot: Bot, verb: str, appointment: Appointment) -> None:
    start = appointment.starts_at.astimezone(bot.business.zone)
    end = appointment.ends_at.astimezone(bot.business.zone)
    until = f"{end:%H:%M}" if end.date() == start.date() else f"{end:%a %Y-%m-%d %H:%M}"
    when = f"{start:%a %Y-%m-%d %H:%M} to {until}"
    about = [when, appointment.name, appointment.service, appointment.staff, bot.business.name]
    print(printable(f"{verb} {appointment.id}: {', '.join(filter(None, about))}"))
