"""The bots and the model that a command's options name."""

import argparse
import json
import os
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from booking import BookingError, Bot, Business
from booking.appointments.business.model import DEMO_ID
from booking.appointments.edits import migrated
from booking.appointments.sql import edits
from booking.contrib.bots import AnyBot

if TYPE_CHECKING:
    from booking.contrib.llm import Model

DEMO = Path(__file__).with_name("demo.toml")


def bot_or_switchboard(options: argparse.Namespace, model: "Model | None" = None) -> AnyBot:
    def fallbacks(business: Business) -> list[Any]:
        if not model:
            return []
        from booking.contrib.llm import Assistant

        return [Assistant(model, business, messages={}).fallback]

    if file := _lone_file(options.business):
        business = Business.load(file)
        return Bot(options.db, business, fallbacks=fallbacks(business), schema=options.schema)
    from booking.contrib.businesses import Switchboard

    return Switchboard(options.db, options.business, fallbacks=fallbacks, schema=options.schema)


def model_if_named(options: argparse.Namespace) -> "AbstractAsyncContextManager[Model | None]":
    return model_of(options) if options.model or options.model_url else nullcontext()


def model_of(options: argparse.Namespace, **arguments: Any) -> "Model":
    from booking.contrib.llm import Model

    if not (options.model and options.model_url):
        raise BookingError("A model needs both BOOKING_MODEL and BOOKING_MODEL_URL.")
    try:
        arguments = {**json.loads(os.environ.get("BOOKING_MODEL_OPTIONS") or "{}"), **arguments}
        key = arguments.pop("api_key", None) or os.environ.get("BOOKING_MODEL_KEY")
        return Model(options.model_url, options.model, api_key=key, **arguments)
    except (ValueError, TypeError):
        raise BookingError('BOOKING_MODEL_OPTIONS must be like {"timeout": 30}.') from None


def business_files(options: argparse.Namespace) -> list[Path]:
    if file := _lone_file(parent := options.business):
        return [file]
    from booking.contrib.businesses import folders

    found = folders.load_businesses(parent, folders.load_settings(parent).id)
    return [folder / "business.toml" for folder in found]


def one_desk(options: argparse.Namespace) -> Bot:
    files = business_files(options)
    if len(files) > 1:
        folders = ", ".join(str(file.parent) for file in files)
        raise BookingError(f"This is for one business. Give --business one of: {folders}.")
    _warn_of_slips(options)
    return Bot(options.db, Business.load(files[0]), schema=options.schema)


@asynccontextmanager
async def every_desk(options: argparse.Namespace) -> AsyncIterator[list[Bot]]:
    """Without their plugins, which may need what only the host's own program gives them."""
    businesses = [Business.load(file) for file in business_files(options)]
    _warn_of_slips(options)
    async with AsyncExitStack() as opened:
        first = Bot(options.db, businesses[0], schema=options.schema)
        bots = [first, *(Bot(first, each) for each in businesses[1:])]
        yield [await opened.enter_async_context(bot) for bot in bots]


@asynccontextmanager
async def desk_with(options: argparse.Namespace, appointment_id: int) -> AsyncIterator[Bot]:
    """If none has that appointment, the first, which then says so."""
    async with every_desk(options) as bots:
        holders = [bot for bot in bots if await bot.desk.appointment(appointment_id)]
        yield (holders or bots)[0]


def _warn_of_slips(options: argparse.Namespace) -> None:
    """A mistyped file or a forgotten flag would otherwise look like an empty calendar."""
    if _is_new_file(options.db):
        file = options.db.removeprefix("sqlite:///")
        print(f"note: {file} is a new, empty database.", file=sys.stderr)
    if options.business == DEMO:
        print("note: this is the demo business. Name yours with --business.", file=sys.stderr)


async def keep_the_demo_apart(options: argparse.Namespace) -> None:
    """With --business forgotten, a command would report success and have done nothing."""
    if options.business == DEMO and not _is_new_file(options.db):
        async with migrated(options.db, options.schema) as database:
            others = await database.run(edits.ANOTHER, business=DEMO_ID)
        if others:
            raise BookingError(
                f"This database holds the business {others[0]['business']!r}. Name its file with "
                "--business, or give the demo a database of its own with --db demo.db."
            )


def _is_new_file(url: str) -> bool:
    return url.startswith("sqlite:///") and not Path(url.removeprefix("sqlite:///")).exists()


def _lone_file(path: Path) -> Path | None:
    """--business names a file, one business's folder, or a folder of those."""
    if not path.is_dir():
        return path
    return path / "business.toml" if (path / "business.toml").is_file() else None
