"""`booking score`: whether a language model helps the bot."""

import argparse
import json
import logging
import os
import statistics
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from booking import BookingError
from booking.cli import output
from booking.cli.common import Commands, printable

if TYPE_CHECKING:
    from booking.contrib.llm.scoring import Outcome

_FAILURES_TO_GIVE_UP = 3
_COLUMNS = ("kind", "messages", "right_without", "right_with", "helped", "harmed")


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("score", help=score.__doc__, description=score.__doc__)
    parser.set_defaults(run=score)
    parser.add_argument("base_url", help="an OpenAI-compatible endpoint")
    parser.add_argument("model", help="its name there")
    parser.add_argument(
        "--option",
        metavar="NAME=VALUE",
        type=_option,
        action="append",
        default=[],
        help="an argument of Model, as in structured=false, timeout=60 or seed=1",
    )
    parser.add_argument("--verbose", action="store_true", help="show each message that goes wrong")
    parser.epilog = "The endpoint's key is read from $MODEL_API_KEY."


async def score(options: argparse.Namespace) -> None:
    """play sample conversations with your language model and without it"""
    with _counted_notes() as notes:
        await _play(options)
    for note, times in notes.most_common():  # refused plans look like empty ones in the table
        print(f"{times} of the requests: {note}")


@contextmanager
def _counted_notes() -> Iterator[Counter[str]]:
    """Each warning is shown once, when it first occurs."""
    notes: Counter[str] = Counter()

    def count(record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        if (note := record.getMessage()) not in notes:
            print(f"note: {note}", file=sys.stderr)
        notes[note] += 1
        return False

    log = logging.getLogger("booking")
    log.addFilter(count)
    try:
        yield notes
    finally:
        log.removeFilter(count)


async def _play(options: argparse.Namespace) -> None:
    from booking.contrib.llm import scoring

    arguments = {"api_key": os.environ.get("MODEL_API_KEY"), **dict(options.option)}
    played = []
    async with scoring.TimedModel(options.base_url, options.model, **arguments) as model:
        async for outcome in scoring.outcomes(model):
            played.append(outcome)
            if model.requests.failed == len(model.requests.seconds) >= _FAILURES_TO_GIVE_UP:
                raise BookingError("The model answered no request. The notes above say why.")
            if outcome.with_model and (options.verbose or not outcome.without_model):
                label = "still wrong" if outcome.without_model else "harmed"
                print(printable(f"{label}: {outcome.message}\n  {outcome.with_model}"), flush=True)
    kinds = dict.fromkeys(each.kind for each in played)
    rows = [_row(kind, [each for each in played if each.kind == kind]) for kind in kinds]
    output.show([*rows, _row("all", played)], _COLUMNS, None, "")
    seconds = model.requests.seconds
    print(
        f"{len(seconds)} requests, of which {model.requests.failed} failed. "
        f"Median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s."
    )


def _row(kind: str, played: "list[Outcome]") -> output.Row:
    pairs = [(not each.without_model, not each.with_model) for each in played]
    right_without, right_with = map(sum, zip(*pairs, strict=True))
    helped, harmed = pairs.count((False, True)), pairs.count((True, False))
    counts = kind, len(played), right_without, right_with, helped, harmed
    return dict(zip(_COLUMNS, counts, strict=True))


def _option(given: str) -> tuple[str, Any]:
    name, has_value, value = given.partition("=")
    if not has_value or name in ("", "base_url", "name", "self"):
        raise argparse.ArgumentTypeError("write NAME=VALUE, as in timeout=60")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
