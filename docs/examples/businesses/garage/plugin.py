"""The garage also asks for a number plate, and claims photos of cars."""

from collections.abc import Mapping
from typing import Any

from booking import BOOK, IntentContext, Invalid
from booking.contrib.businesses import Plugin, PluginContext


def create(ctx: PluginContext) -> Plugin:
    longest = ctx.settings["longest_plate"]
    book = BOOK.copy()
    book.order.append("plate")

    @book.step("plate", ask="What is the number plate?")
    def _step_plate(_: IntentContext, value: str) -> str:
        if len(value) > longest or not value.replace(" ", "").isalnum():
            raise Invalid(f"Up to {longest} letters and digits, please.")
        return value.upper()

    return Plugin(flows=[book], detector=detect)


def detect(text: str, payload: Mapping[str, Any] | None) -> str | None:
    if payload and "car" in payload.get("labels", ()):  # or run a model on the photo here
        return "strong"
    return None  # the default rating
