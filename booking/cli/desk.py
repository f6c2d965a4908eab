"""The front desk's commands."""

import argparse
import re
import sys
from datetime import date, datetime, time, timedelta

from booking import Appointment, BookingError, Bot, TryAgain
from booking.cli import output
from booking.cli.common import (
    Commands,
    add_command,
    add_formats,
    bot_or_switchboard,
    printable,
)
from booking.cli.desks import business_files, desk_with, every_desk, one_desk

_DAY = "YYYY-MM-DD, today or tomorrow"
_FORCE = "also in the past, outside working hours, or over outside busy time"
_NOTIFY = "tell the customer"
_REQUEST = "a retry with the same id counts once"


def add_commands(commands: Commands) -> None:
    _add_listings(commands)
    _add_changes(commands)
    add_command(commands, release).add_argument("customer")
    add_command(commands, forget).add_argument("customer")
    add_command(commands, prune).add_argument(
        "--days", type=int, default=30, help="keep messages this long (default: 30)"
    )


def _add_listings(commands: Commands) -> None:
    parser = add_command(commands, agenda)
    parser.add_argument("first", nargs="?", default="today", help=_DAY)
    parser.add_argument("last", nargs="?", help="the last day of a range")
    parser.add_argument("--cancelled", action="store_true", help="include cancelled ones")
    add_formats(parser, "json", "csv", "ical")

    parser = add_command(commands, free)
    parser.add_argument("day", nargs="?", default="today", help=_DAY)
    parser.add_argument("--service")
    parser.add_argument("--staff")

    add_formats(add_command(commands, conversations), "json", "csv")

    parser = add_command(commands, changes)
    parser.add_argument("--after", type=int, default=0, metavar="CURSOR")
    add_formats(parser, "json", "csv")

    parser = add_command(commands, reminders)
    parser.add_argument("--ack", nargs="+", metavar="TOKEN", help="mark these as sent instead")
    add_formats(parser, "json", "csv")


def _add_changes(commands: Commands) -> None:
    parser = add_command(commands, add)
    parser.add_argument("day", help=_DAY)
    parser.add_argument("time", help="HH:MM")
    parser.add_argument("name")
    parser.add_argument("--customer", metavar="ID", help="lets them reach it by chat")
    parser.add_argument("--service")
    parser.add_argument("--staff")
    parser.add_argument("--force", action="store_true", help=_FORCE)
    parser.add_argument("--request-id", metavar="ID", help=_REQUEST)

    parser = add_command(commands, move)
    parser.add_argument("id", type=int)
    parser.add_argument("day", help=_DAY)
    parser.add_argument("time", help="HH:MM")
    parser.add_argument("--staff")
    parser.add_argument("--force", action="store_true", help=_FORCE)
    parser.add_argument("--request-id", metavar="ID", help=_REQUEST)
    parser.add_argument("--notify", action="store_true", help=_NOTIFY)

    parser = add_command(commands, block)
    parser.add_argument("day", help=_DAY)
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
    first, last = _day(bot, options.first), _day(bot, options.last or options.first)
    return await bot.desk.agenda(first, last, cancelled=options.cancelled)


async def free(options: argparse.Namespace) -> None:
    """list a day's free times"""
    lines, refusals = [], []
    async with every_desk(options) as bots:
        for bot in bots:
            day, lead = _day(bot, options.day), output.whose(bot, bots).values()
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
    is_several = len(business_files(options)) > 1  # their plugins know the steps of their flows
    async with bot_or_switchboard(options) if is_several else one_desk(options) as served:
        bots = [served] if isinstance(served, Bot) else list(served.bots.values())
        rows = [
            output.whose(bot, bots)
            | {
                "customer_id": each.customer_id,
                "intent": each.intent,
                "step": bot.desk.step_of(each),
                "updated_at": output.local(bot.business, each.updated_at),
                "handed_off_until": output.local(bot.business, each.handed_off_until),
                "slots_filled": each.slots_filled,
            }
            for bot in bots
            for each in await bot.desk.conversations()
        ]
    output.show(rows, rows[0] if rows else (), options.format, "No open conversations.")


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


async def reminders(options: argparse.Namespace) -> None:
    """claim the reminders that are due; they come back in 10 minutes unless acknowledged"""
    async with every_desk(options) as bots:
        for token in options.ack or ():
            is_taken = any([await bot.desk.acknowledge(token) for bot in bots])
            print(token, "acknowledged" if is_taken else "is out of date")
        if options.ack:
            return
        rows = [
            output.whose(bot, bots)
            | {"token": each.token, "text": each.text}
            | output.appointment_row(bot.business, each.appointment)
            for bot in bots
            for each in await bot.desk.claim_reminders()
        ]
    details = ["text", *output.APPOINTMENT] if options.format else ["customer_id", "text"]
    columns = [*output.whose(bots[0], bots), "token", *details]
    output.show(rows, columns, options.format, "No reminders are due.")


async def add(options: argparse.Namespace) -> None:
    """add a booking that was made by phone"""
    async with one_desk(options) as bot:
        made = await bot.desk.book(
            _moment(bot, options.day, options.time),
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
        start = _moment(bot, options.day, options.time)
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
        start = _moment(bot, options.day, options.start)
        end = _moment(bot, options.until or options.day, options.end)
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


async def release(options: argparse.Namespace) -> None:
    """let the bot answer a customer who was handed to a person"""
    async with every_desk(options) as bots:
        was_held = any([await bot.desk.release(options.customer) for bot in bots])
    print("Released." if was_held else "That customer is not with a person.")


async def forget(options: argparse.Namespace) -> None:
    """erase a customer's data, and cancel their upcoming bookings"""
    async with bot_or_switchboard(options) as bot:
        if not await (bot.desk if isinstance(bot, Bot) else bot).forget(options.customer):
            raise BookingError(
                f"{bot.business.name} has nothing stored for that customer. "
                "Check the id and --business."
            )
    print("Erased.")


async def prune(options: argparse.Namespace) -> None:
    """remove old transcripts and expired drafts"""
    async with bot_or_switchboard(options) as bot:
        removed = await (bot.desk if isinstance(bot, Bot) else bot).prune(options.days)
    print(f"Removed {removed['messages']} messages and {removed['drafts']} drafts.")


def _report(bot: Bot, verb: str, appointment: Appointment, *, was_to_be_told: bool = False) -> None:
    start, end = (
        t.astimezone(bot.business.zone) for t in (appointment.starts_at, appointment.ends_at)
    )
    until = f"{end:%H:%M}" if end.date() == start.date() else f"{end:%a %Y-%m-%d %H:%M}"
    about = filter(
        None, [appointment.name, appointment.service, appointment.staff, bot.business.name]
    )
    print(
        printable(
            ", ".join([f"{verb} {appointment.id}: {start:%a %Y-%m-%d %H:%M} to {until}", *about])
        )
    )
    if was_to_be_told and not appointment.customer_id:
        print(f"{appointment.id} has no customer id, so nobody was told.")


def _day(bot: Bot, text: str) -> date:
    offsets = {"today": 0, "hoy": 0, "tomorrow": 1, "mañana": 1}
    if text.lower() in offsets:
        return bot.clock().astimezone(bot.business.zone).date() + timedelta(offsets[text.lower()])
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BookingError(f"{text!r} is not a day. Write {_DAY}.") from None


def _moment(bot: Bot, day: str, clock: str) -> datetime:
    found = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)|(24):(00)", clock)
    if not found:
        raise BookingError(f"{clock!r} is not a time. Write HH:MM, as in 16:30.")
    hours, minutes = map(int, filter(None, found.groups()))
    midnight = datetime.combine(min(_day(bot, day), date(9999, 1, 1)), time())
    return midnight + timedelta(hours=hours, minutes=minutes)
