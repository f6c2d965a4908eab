"""`booking chat`: be the customer, in the terminal."""

import argparse
import asyncio
import json
import sys
import threading
from collections.abc import AsyncIterator

from booking.cli.common import Commands, add_command, bot_or_switchboard, printable


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, chat)
    parser.add_argument("--customer", metavar="ID", default="terminal", help="who is writing")
    parser.add_argument("--slots", action="store_true", help="print slots_filled after each turn")


async def chat(options: argparse.Namespace) -> None:
    """talk to the bot as a customer"""
    async with bot_or_switchboard(options) as bot:
        if sys.stdin.isatty():
            print(f'{bot.business.name}. Say "hi" to start; Ctrl-D leaves.')
            draft = await bot.desk.conversation(options.customer)
            for last in await bot.desk.transcript(options.customer, 1):
                if draft and draft.intent and last.reply:
                    print(printable(last.reply.text))
        async for line in _lines():
            result = await bot.handle(options.customer, line)
            print(printable(result.reply.text) if result.reply else "(no reply)", flush=True)
            if options.slots:
                # Behind a switchboard, the drafts are with the businesses.
                desks = [each.desk for each in getattr(bot, "bots", {"": bot}).values()]
                drafts = [await desk.conversation(options.customer) for desk in desks]
                for slots in [d.slots_filled for d in drafts if d and d.intent] or [{}]:
                    print("slots_filled:", json.dumps(slots, ensure_ascii=False), flush=True)


async def _lines() -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    typed: asyncio.Queue[bytes] = asyncio.Queue()
    # Unbuffered and on a daemon thread, so that Ctrl-C need not wait for a line.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keyboard:

        def read_one() -> None:
            loop.call_soon_threadsafe(typed.put_nowait, keyboard.readline())

        while True:
            if sys.stdin.isatty():
                print("> ", end="", flush=True)
            threading.Thread(target=read_one, daemon=True).start()
            if not (line := await typed.get()):
                return
            yield line.decode(sys.stdin.encoding, "replace").lstrip("\ufeff").rstrip("\r\n")
