"""The `booking` command."""

import argparse
import asyncio
import io
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from booking.cli import chat, customers, diary, listings, opening, score, serve, setup
from booking.errors import BookingError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("booking", description="Book appointments over chat.")
    parser.add_argument("--version", action="version", version=f"booking {version('booking')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in chat, serve, setup, listings, diary, customers, score:
        module.add_commands(commands)
    options = parser.parse_args(arguments)
    if "run" not in options:
        parser.print_help()
        return 2
    for stream in sys.stdin, sys.stdout:
        if isinstance(stream, io.TextIOWrapper):
            # A bare C locale claims ASCII, and would lose the accents of a name.
            encoding = "utf-8" if stream.encoding == "ascii" else None
            stream.reconfigure(encoding=encoding, errors="replace")
    try:
        asyncio.run(_run(options))
    except BookingError as error:
        print(f"booking: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as in `booking agenda | head`; Python would complain again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


async def _run(options: argparse.Namespace) -> None:
    if "business" in options:
        await opening.keep_the_demo_apart(options)
    await options.run(options)
