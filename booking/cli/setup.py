"""The commands that set a business up, try it, and settle an edit of its file."""

import argparse
import secrets
import sys
from pathlib import Path

from booking import BookingError, Bot, Business
from booking.appointments.edits import ANSWERS, accept_edit, migrated
from booking.appointments.schedule.stranding import REASONS
from booking.cli.opening import DEMO, bot_or_switchboard, business_files, every_desk, model_if_named
from booking.cli.options import Commands, add_bare_command, add_command, add_model_options
from booking.cli.output import printable
from booking.contrib.bots import by_business


def add_commands(commands: Commands) -> None:
    parser = add_bare_command(commands, init)
    parser.add_argument("file", nargs="?", type=Path, default=Path("business.toml"))
    add_command(commands, migrate, business=False)

    add_model_options(add_command(commands, check))
    add_command(commands, sync)

    which = add_command(commands, keep).add_mutually_exclusive_group(required=True)
    which.add_argument("ids", nargs="*", type=int, default=[], metavar="ID")
    which.add_argument("--all", action="store_true", help="every one that `booking check` lists")

    parser = add_command(commands, accept)
    for answer, meaning in ANSWERS.items():
        parser.add_argument(
            f"--{answer}", dest="answers", action="append_const", const=answer, help=meaning
        )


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


async def check(options: argparse.Namespace) -> None:
    """try the business file, the database, the calendars, the channels and the model"""
    from booking.contrib import channels

    async with model_if_named(options) as model, bot_or_switchboard(options, model) as served:
        await served.desk.release("booking check")  # which writes, as a turn does
        checked = (
            "the demo; name yours with --business" if options.business == DEMO else options.business
        )
        print(f"The business file is valid ({checked}), and the database can be written to.")
        problems = await channels.check(served)
        if model and (problem := await model.check()):
            problems.append(f"The model: {problem}")
        for bot in by_business(served).values():
            news, failures = await _synced(bot) if bot.business.has_calendars else ([], [])
            print(*news, sep="\n", end="\n" if news else "")
            problems += failures + await stranded_lines(bot)
    if problems:
        print(*map(printable, problems), sep="\n")
        raise BookingError("Mend what is listed above, and check again.")
    print("Every check passed.")


async def sync(options: argparse.Namespace) -> None:
    """read the outside calendars, and list the bookings that clash with them"""
    failed = 0
    async with bot_or_switchboard(options) as served:
        for bot in by_business(served).values():
            news, failures = await _synced(bot)
            for line in news:
                print(line)
            for line in failures:
                print(line, file=sys.stderr)
            failed += len(failures)
    if failed:
        raise BookingError(f"{failed} of the calendars could not be updated.")


async def _synced(bot: Bot) -> tuple[list[str], list[str]]:
    """Read the calendars. Returns lines on what was found, and lines on what failed."""
    from booking.contrib.calendars import syncing

    report = await syncing.sync(bot)
    news = [f"{label} is up to date." for label in report.read]
    if not bot.business.has_calendars:
        news.append("The business file lists no calendars.")
    news += syncing.finding_lines(bot, report)
    name = bot.business.name
    return (
        [printable(f"{name}: {line}") for line in news],
        [printable(f"{name}: {line}") for line in syncing.failure_lines(report)],
    )


async def stranded_lines(bot: Bot) -> list[str]:
    """What to print about the bookings that the business file no longer allows, if any."""
    lines = [
        f"  {each.id}  {each.starts_at.astimezone(bot.business.zone):%a %F %R}  "
        f"{each.name or 'A block'}: {REASONS.get(str(each.stranded), each.stranded)}"
        for each in await bot.desk.stranded()
    ]
    heading = (
        f"{bot.business.name}: these no longer fit the business file, and get no reminder. "
        "Settle each on the desk page, or with `booking move`, `cancel` or `keep`."
    )
    return [printable(line).replace("\n", " ") for line in [heading, *lines]] if lines else []


async def keep(options: argparse.Namespace) -> None:
    """let bookings stand that no longer fit the business file"""
    async with every_desk(options) as bots:
        holders = {each.id: bot for bot in bots for each in await bot.desk.stranded()}
        for id in options.ids or holders:
            await holders.get(id, bots[0]).desk.keep(id)
            print(f"Kept {id}.")


async def accept(options: argparse.Namespace) -> None:
    """say what an edit of the business file means, when the bot will not open without that"""
    if not options.answers:
        raise BookingError("Add the flag that `booking check` names.")
    for file in business_files(options):
        await accept_edit(options.db, Business.load(file), *options.answers, schema=options.schema)
    print("Accepted. `booking check` lists any bookings that no longer fit.")
