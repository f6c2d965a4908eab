"""The options that the commands share."""

import argparse
import os
import re
from collections.abc import Callable, Coroutine
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any, TypeAlias

from booking import BookingError, Bot
from booking.cli.opening import DEMO

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Run = Callable[[argparse.Namespace], Coroutine[Any, Any, None]]
DAY_HELP = "YYYY-MM-DD, today or tomorrow"


def add_bare_command(commands: Commands, run: Run) -> argparse.ArgumentParser:
    """Named and described by its function."""
    parser = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run)
    return parser


def add_command(commands: Commands, run: Run, *, business: bool = True) -> argparse.ArgumentParser:
    """With --db, --schema and --business."""
    parser = add_bare_command(commands, run)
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


def _database_url(given: str) -> str:
    is_url = re.match(r"[\w+.-]{2,}:/", given)  # one letter is a drive
    return given if is_url else f"sqlite:///{given}"


def add_formats(parser: argparse.ArgumentParser, *formats: str) -> None:
    group = parser.add_mutually_exclusive_group()
    for name in formats:
        group.add_argument(f"--{name}", dest="format", action="store_const", const=name)


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="NAME",
        default=os.environ.get("BOOKING_MODEL"),
        help="a language model that reads what the rules doubt (default: $BOOKING_MODEL)",
    )
    parser.add_argument(
        "--model-url",
        metavar="URL",
        default=os.environ.get("BOOKING_MODEL_URL"),
        help="its endpoint (default: $BOOKING_MODEL_URL). The key is $BOOKING_MODEL_KEY",
    )


def day_from(bot: Bot, text: str) -> date:
    offsets = {"today": 0, "hoy": 0, "tomorrow": 1, "mañana": 1}
    if text.lower() in offsets:
        return bot.clock().astimezone(bot.business.zone).date() + timedelta(offsets[text.lower()])
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BookingError(f"{text!r} is not a day. Write {DAY_HELP}.") from None


def moment_from(bot: Bot, day: str, clock: str) -> datetime:
    """Local and naive. "24:00" is the end of that day."""
    found = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)|(24):(00)", clock)
    if not found:
        raise BookingError(f"{clock!r} is not a time. Write HH:MM, as in 16:30.")
    hours, minutes = map(int, filter(None, found.groups()))
    midnight = datetime.combine(min(day_from(bot, day), date(9999, 1, 1)), time())
    return midnight + timedelta(hours=hours, minutes=minutes)
