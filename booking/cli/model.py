"""The options that turn a language model on."""

import argparse
import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from booking import BookingError, Bot
from booking.cli.common import bot_or_switchboard

if TYPE_CHECKING:
    from booking.contrib.businesses import Switchboard
    from booking.contrib.llm import Model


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


@asynccontextmanager
async def assisted(options: argparse.Namespace) -> "AsyncIterator[Bot | Switchboard]":
    """The open bot or switchboard, with the model if one is named."""
    if not (options.model or options.model_url):
        async with bot_or_switchboard(options) as served:
            yield served
        return
    from booking.contrib.llm import Assistant

    async with (
        model_of(options) as model,
        bot_or_switchboard(
            options, lambda business: [Assistant(model, business, messages={}).fallback]
        ) as served,
    ):
        yield served


async def check_model(options: argparse.Namespace) -> list[str]:
    """What there is to mend. Nothing if no model is named."""
    if not (options.model or options.model_url):
        return []
    async with model_of(options) as model:
        return [f"The model: {problem}"] if (problem := await model.check()) else []
