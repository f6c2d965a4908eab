"""The options that the commands share."""

import argparse
import os
import re
from collections.abc import Callable, Coroutine
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from booking import BookingError, Bot, Business
from booking.appointments.business.model import DEMO_ID
from booking.appointments.edits import migrated
from booking.appointments.sql import edits

if TYPE_CHECKING:
    from booking.contrib.businesses import Switchboard

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Run = Callable[[argparse.Namespace], Coroutine[Any, Any, None]]
DEMO = Path(__file__).with_name("demo.toml")


def add_command(commands: Commands, run: Run, *, business: bool = True) -> argparse.ArgumentParser:
    """A command named and described by its function, with --db, --schema and --business."""
    parser = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=partial(_run_safely, run) if business else run)
    parser.add_argument(
        "--db",
        metavar="URL",
        type=_database_url,
        default=os.environ.get("BOOKING_DB") or "sqlite:///booking.db",
        help="a database URL or an SQLite file (default: $BOOKING_DB, or booking.db)",
    )
    parser.add_argument(
        "--schema",
        default=os.environ.get("BOOKING_SCHEMA"),
        help="a PostgreSQL schema (default: $BOOKING_SCHEMA)",
    )
    if business:
        parser.add_argument(
            "--business",
            metavar="PATH",
            type=Path,
            default=os.environ.get("BOOKING_BUSINESS") or DEMO,
            help="a business file, or a folder of them (default: $BOOKING_BUSINESS, or a demo)",
        )
    return parser


async def _run_safely(run: Run, options: argparse.Namespace) -> None:
    """With --business forgotten, a command would report success and have done nothing."""
    if options.business == DEMO and not is_new_file(options.db):
        async with migrated(options.db, options.schema) as database:
            others = await database.run(edits.ANOTHER, business=DEMO_ID)
        if others:
            raise BookingError(
                f"This database holds the business {others[0]['business']!r}. Name its file with "
                "--business, or give the demo a database of its own with --db demo.db."
            )
    await run(options)


def is_new_file(url: str) -> bool:
    return url.startswith("sqlite:///") and not Path(url.removeprefix("sqlite:///")).exists()


def _database_url(given: str) -> str:
    is_url = re.match(r"[\w+.-]{2,}:/", given)  # one letter is a drive
    return given if is_url else f"sqlite:///{given}"


def bot_or_switchboard(
    options: argparse.Namespace, fallbacks: Callable[[Business], list[Any]] = lambda _: []
) -> "Bot | Switchboard":
    if file := lone_file(options.business):
        business = Business.load(file)
        return Bot(options.db, business, fallbacks=fallbacks(business), schema=options.schema)
    from booking.contrib.businesses import Switchboard

    return Switchboard(options.db, options.business, fallbacks=fallbacks, schema=options.schema)


def lone_file(path: Path) -> Path | None:
    """--business names a file, one business's folder, or a folder of those."""
    if not path.is_dir():
        return path
    return path / "business.toml" if (path / "business.toml").is_file() else None


def bots_of(served: "Bot | Switchboard") -> list[Bot]:
    return [served] if isinstance(served, Bot) else list(served.bots.values())


def add_formats(parser: argparse.ArgumentParser, *formats: str) -> None:
    group = parser.add_mutually_exclusive_group()
    for name in formats:
        group.add_argument(f"--{name}", dest="format", action="store_const", const=name)


def printable(text: str) -> str:
    """Customers' text must not carry control codes to a terminal."""
    return "".join(c if c == "\n" or c.isprintable() else " " for c in text)
