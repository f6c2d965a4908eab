"""`booking chat`: be the customer, in the terminal."""

import argparse
import json
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import suppress

from booking.cli.opening import bot_or_switchboard, model_if_named
from booking.cli.options import Commands, add_command, add_model_options
from booking.cli.output import printable
from booking.contrib.bots import AnyBot, by_business


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, chat)
    add_model_options(parser)
    parser.add_argument("--customer", metavar="ID", default="terminal", help="who is writing")
    parser.add_argument("--slots", action="store_true", help="print slots_filled after each turn")
    parser.add_argument("--why", action="store_true", help="print the rules that read each message")


async def chat(options: argparse.Namespace) -> None:
    """talk to the bot as a customer"""
    if options.why:
        log = logging.getLogger("booking.rules")
        log.setLevel(logging.DEBUG)
        log.addFilter(_print_reading)
    async with model_if_named(options) as model, bot_or_switchboard(options, model) as bot:
        if sys.stdin.isatty():
            print(f'{bot.business.name}. Say "hi" to start; Ctrl-D leaves.')
            draft = await bot.desk.conversation(options.customer)
            for last in await bot.desk.transcript(options.customer, 1):
                if draft and draft.intent and last.reply:
                    print(printable(last.reply.text))
        for line in _lines():
            result = await bot.handle(options.customer, line)
            print(printable(result.reply.text) if result.reply else "(no reply)", flush=True)
            if options.slots:
                await _print_slots(bot, options.customer)


def _print_reading(record: logging.LogRecord) -> bool:
    """A filter, which keeps the record from the log."""
    reading = vars(record)["reading"]
    print(f"rules ({'sure' if reading.is_sure else 'in doubt'}):", "; ".join(reading.rules))
    if reading.left:
        print("left:", printable(" ".join(reading.left)))
    return False


async def _print_slots(served: AnyBot, customer_id: str) -> None:
    """Behind a switchboard, a customer may have a draft with each business."""
    bots = by_business(served).values()
    conversations = [await bot.desk.conversation(customer_id) for bot in bots]
    drafts = [each.slots_filled for each in conversations if each and each.intent]
    for slots in drafts or [{}]:
        print("slots_filled:", json.dumps(slots, ensure_ascii=False), flush=True)


def _lines() -> Iterator[str]:
    """Blocks the event loop, which has nothing to do between two turns."""
    is_terminal = sys.stdin.isatty()
    if is_terminal:
        with suppress(ImportError):
            import readline  # noqa: F401 (gives input() line editing)
    while True:
        # asyncio's own handler would hold Ctrl-C back until the line is ended.
        usual = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            line = input("> " if is_terminal else "")
        except (EOFError, KeyboardInterrupt):
            print(end="\n" if is_terminal else "")
            return
        finally:
            signal.signal(signal.SIGINT, usual)
        yield line.lstrip("\ufeff").rstrip("\r")
