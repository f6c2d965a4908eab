"""The [settings.llm] table of a business file."""

from dataclasses import replace
from typing import Literal

import msgspec

from booking import BookingError, Business

# What a yes refers to, and what says that it took effect. The first is any flow's summary.
_ALWAYS_STATIC = ("CONFIRM", "CONFIRMED", "CANCELLED", "MOVED")


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    instructions: str = ""
    unconfirmed_flows: list[str] = msgspec.field(default_factory=lambda: ["list"])
    messages: dict[str, Literal["static", "rephrased", "generated"]] = {}


def settings_of(business: Business) -> Settings:
    try:
        settings = msgspec.convert(business.settings.get("llm", {}), Settings)
        # A business refuses the name of a message that does not exist, and suggests the right one.
        replace(business, messages=dict.fromkeys(settings.messages, ""))
    except (msgspec.ValidationError, BookingError) as error:
        raise BookingError(f"settings.llm: {error}") from None
    modes = {key.upper(): mode for key, mode in settings.messages.items() if mode != "static"}
    for key in modes:
        if key.endswith(_ALWAYS_STATIC):
            raise BookingError(f"settings.llm: {key} is a summary or a receipt, and stays static.")
    return msgspec.structs.replace(settings, messages=modes)
