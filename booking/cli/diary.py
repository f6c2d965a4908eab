"""The front desk's commands that change the diary."""

import argparse
from argparse import BooleanOptionalAction
from collections.abc import Awaitable
from typing import Any

from booking import Appointment, Bot
from booking.appointments.schedule.stranding import REASONS
from booking.cli.opening import desk_with, one_desk
from booking.cli.options import DAY_HELP, Commands, Run, add_command, add_formats, moment_from
from booking.cli.output import printable, row, show

_OPTIONS: dict[str, dict[str, Any]] = {  # each is the desk's argument of the same name
    "service": {},
    "staff": {"help": "who it is with, or whom a block is for"},
    "reason": {},
    "alone": {"action": "store_true", "help": "only this part of a visit"},
    "force": {"action": "store_true", "help": "also in the past, out of hours, or over busy time"},
    "displace": {"action": "store_true", "help": "reassign or cancel the bookings in it"},
    "request_id": {"metavar": "ID", "help": "a retry with the same id counts once"},
    "notify": {"action": BooleanOptionalAction, "default": True, "help": "tell the customer"},
}


def add_commands(commands: Commands) -> None:
    parser = _add_change(commands, add, "service", "staff", "force", "request_id")
    parser.add_argument("day", help=DAY_HELP)
    parser.add_argument("time", help="HH:MM")
    parser.add_argument("name")
    parser.add_argument("--customer", metavar="ID", help="lets them reach it by chat")

    parser = _add_change(commands, move, "staff", "alone", "force", "request_id")
    parser.add_argument("id", type=int)
    parser.add_argument("day", help=DAY_HELP)
    parser.add_argument("time", help="HH:MM")

    parser = _add_change(commands, block, "staff", "reason", "displace", "request_id")
    parser.add_argument("day", help=DAY_HELP)
    parser.add_argument("start", nargs="?", default="00:00", help="HH:MM (default: all day)")
    parser.add_argument("end", nargs="?", default="24:00", help="HH:MM")
    parser.add_argument("--until", metavar="DAY", help="the day on which it ends")

    _add_change(commands, cancel, "alone").add_argument("id", type=int)

    parser = add_command(commands, todo)
    parser.add_argument("--done", metavar="ID", nargs="+", default=[], help="tick these off first")
    add_formats(parser, "json", "csv")


def _add_change(commands: Commands, run: Run, *names: str) -> argparse.ArgumentParser:
    parser = add_command(commands, run)
    for name in *names, "notify":
        parser.add_argument(f"--{name.replace('_', '-')}", **_OPTIONS[name])
    return parser


async def add(options: argparse.Namespace) -> None:
    """add a booking that was made by phone"""
    async with one_desk(options) as bot:
        start = moment_from(bot, options.day, options.time)
        made = bot.desk.book(start, options.name, customer_id=options.customer, **_given(options))
        await _report(bot, "Booked", made)


async def move(options: argparse.Namespace) -> None:
    """move a booking with its visit, or give it to someone else"""
    async with desk_with(options, options.id) as bot:
        start = moment_from(bot, options.day, options.time)
        await _report(bot, "Moved", bot.desk.move(options.id, start, **_given(options)))


async def block(options: argparse.Namespace) -> None:
    """keep time free of bookings, for one person or for everyone"""
    async with one_desk(options) as bot:
        start = moment_from(bot, options.day, options.start)
        end = moment_from(bot, options.until or options.day, options.end)
        await _report(bot, "Blocked", bot.desk.block(start, end, **_given(options)))


async def cancel(options: argparse.Namespace) -> None:
    """cancel a booking with its visit, or lift a block"""
    async with desk_with(options, options.id) as bot:
        await _report(bot, "Cancelled", bot.desk.cancel(options.id, **_given(options)))


async def todo(options: argparse.Namespace) -> None:
    """list what the desk has still to do"""
    async with one_desk(options) as bot:
        for task_id in options.done:
            await bot.desk.tick_off(task_id)
        columns = "id", "kind", "at", "name", "customer_id", "appointment_id", "text", "reason"
        tasks, rows = await bot.desk.tasks(), []
        known = await bot.desk.contacts(task.customer_id for task in tasks if task.customer_id)
        for task in tasks:
            booked = await bot.desk.appointment(task.appointment_id or 0)
            who = booked or known.get(task.customer_id or "")
            reason = REASONS.get(task.text) if task.kind == "stranded" else task.reason
            rows.append(row(bot, task, columns, name=who and who.name, reason=reason))
    show(rows, columns, options.format, "Nothing to do.")


def _given(options: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name in _OPTIONS}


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
