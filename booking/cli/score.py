"""`booking score`: whether a language model helps the bot."""

import argparse
import json
import logging
import os
import sys
from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Any

from booking import BookingError
from booking.cli.opening import model_of
from booking.cli.options import Commands, add_bare_command
from booking.cli.output import Row, printable, show

if TYPE_CHECKING:
    from booking.contrib.llm.scoring import Outcome

_COLUMNS = ("kind", "conversations", "right_without", "right_with", "helped", "harmed")


def add_commands(commands: Commands) -> None:
    parser = add_bare_command(commands, score)
    for name, variable in ("model_url", "BOOKING_MODEL_URL"), ("model", "BOOKING_MODEL"):
        default = os.environ.get(variable)
        parser.add_argument(name, nargs="?", default=default, help=f"default: ${variable}")
    parser.add_argument(
        "--option",
        metavar="NAME=VALUE",
        type=_option,
        action="append",
        default=[],
        help="an argument of Model, as in timeout=60 or seed=1",
    )
    parser.add_argument("--verbose", action="store_true", help="show each one that goes wrong")
    parser.epilog = "The endpoint's key is read from $BOOKING_MODEL_KEY."


async def score(options: argparse.Namespace) -> None:
    """play sample conversations with your language model and without it"""
    log, notes = logging.getLogger("booking"), Counter[str]()

    def count(record: logging.LogRecord) -> bool:
        """Each warning is shown once, when it first occurs."""
        if record.levelno < logging.WARNING:
            return True
        if (note := record.getMessage()) not in notes:
            print(f"note: {note}", file=sys.stderr)
        notes[note] += 1
        return False

    log.addFilter(count)
    try:
        await _play(options)
    finally:
        log.removeFilter(count)
    for note, times in notes.most_common():  # refused plans look like empty ones in the table
        print(f"{times} of the requests: {note}")


async def _play(options: argparse.Namespace) -> None:
    from booking.contrib.llm import scoring

    kinds: defaultdict[str, list[Outcome]] = defaultdict(list)
    async with model_of(options, **dict(options.option)) as model:
        if problem := await model.check():
            raise BookingError(problem)
        model.usage.clear()
        for case in scoring.cases():
            outcome = await scoring.outcome(case, model)
            if model.failure:  # the rest would be played by the rules alone
                raise BookingError(f"{model.failure} Nothing is scored.")
            kinds[case["kind"]].append(outcome)
            if outcome.with_model and (options.verbose or not outcome.without_model):
                label = "still wrong" if outcome.without_model else "harmed"
                print(printable(f"{label}: {outcome.with_model}"), flush=True)
    played, used = [each for outcomes in kinds.values() for each in outcomes], model.usage
    rows = [_row(*each) for each in (kinds | {"all": played}).items()]
    show(rows, _COLUMNS, None, "")
    print(
        f"{used['requests']} requests in {sum(each.turns for each in played)} turns, "
        f"of {used['milliseconds'] / 1000 / (used['requests'] or 1):.1f} s on average. "
        f"Tokens: {used['prompt_tokens']:,} in, {used['completion_tokens']:,} out."
    )


def _row(kind: str, played: "list[Outcome]") -> Row:
    pairs = [(not each.without_model, not each.with_model) for each in played]
    right_without, right_with = map(sum, zip(*pairs, strict=True))
    helped, harmed = pairs.count((False, True)), pairs.count((True, False))
    counts = kind, len(played), right_without, right_with, helped, harmed
    return dict(zip(_COLUMNS, counts, strict=True))


def _option(given: str) -> tuple[str, Any]:
    name, has_value, value = given.partition("=")
    if not has_value or name in ("", "base_url", "name", "self", "options"):
        raise argparse.ArgumentTypeError("write NAME=VALUE, as in timeout=60")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value
