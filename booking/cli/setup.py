"""`booking init` and `booking migrate`."""

import argparse
import secrets
from pathlib import Path

from booking import BookingError
from booking.appointments.edits import migrated
from booking.cli.common import DEMO, Commands, add_command


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("init", help=init.__doc__, description=init.__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=Path("business.toml"))
    parser.set_defaults(run=init)
    add_command(commands, migrate, business=False)


async def init(options: argparse.Namespace) -> None:
    """write a commented business file (default: business.toml)"""
    unique_id = f'"shop-{secrets.token_hex(6)}"'  # calendar UIDs are built from it
    text = DEMO.read_text("utf-8").replace('"demo"'.ljust(len(unique_id)), unique_id)
    text = text.replace("Demo Barber", "My business")
    try:
        with options.file.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise BookingError(f"{options.file}: {error.strerror}. Name another file.") from None
    print(f"Wrote {options.file}. Edit it, then try: booking chat --business {options.file}")


async def migrate(options: argparse.Namespace) -> None:
    """create or upgrade the tables"""
    async with migrated(options.db, options.schema):
        print("The tables are up to date.")
