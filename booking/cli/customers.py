"""The front desk's commands about customers and their data."""

import argparse

from booking import BookingError, Bot
from booking.cli.common import Commands, add_command, bot_or_switchboard
from booking.cli.desks import desk_with, every_desk


def add_commands(commands: Commands) -> None:
    add_command(commands, release).add_argument("customer")
    whom = add_command(commands, forget).add_mutually_exclusive_group(required=True)
    whom.add_argument("customer", nargs="?")
    whom.add_argument("--booking", type=int, metavar="ID", help="one that has no customer id")
    add_command(commands, prune).add_argument(
        "--days", type=int, default=30, help="keep messages this long (default: 30)"
    )


async def release(options: argparse.Namespace) -> None:
    """let the bot answer a customer who was handed to a person"""
    async with every_desk(options) as bots:
        was_held = any([await bot.desk.release(options.customer) for bot in bots])
    print("Released." if was_held else "That customer is not with a person.")


async def forget(options: argparse.Namespace) -> None:
    """erase a customer's data, and cancel their upcoming bookings"""
    if options.booking is None:
        await _forget_customer(options)
    else:
        async with desk_with(options, options.booking) as bot:
            if not await bot.desk.forget_booking(options.booking):
                raise BookingError(f"There is no booking {options.booking}.")
    print("Erased.")


async def _forget_customer(options: argparse.Namespace) -> None:
    async with bot_or_switchboard(options) as served:
        records = served.desk if isinstance(served, Bot) else served
        if not await records.forget(options.customer):
            raise BookingError(
                f"{served.business.name} has nothing stored for that customer. "
                "Check the id and --business. For a booking made by phone, use --booking ID."
            )


async def prune(options: argparse.Namespace) -> None:
    """remove old transcripts and expired drafts"""
    async with bot_or_switchboard(options) as served:
        records = served.desk if isinstance(served, Bot) else served
        removed = await records.prune(options.days)
    print(f"Removed {removed['messages']} messages and {removed['drafts']} drafts.")
