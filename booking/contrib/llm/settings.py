"""The [settings.llm] table of a business file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Literal

import msgspec

from booking import BookingError, Business
from booking.contrib.llm.plans import UNCONFIRMED

# What a yes refers to, and what says that it took effect. The first is any flow's summary.
_ALWAYS_STATIC = ("CONFIRM", "CONFIRMED", "CANCELLED", "MOVED", "SERVICE_CHANGED")
Cap = Annotated[int, msgspec.Meta(ge=0)]


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    instructions: str = ""
    unconfirmed_flows: tuple[str, ...] = UNCONFIRMED
    messages: dict[str, Literal["static", "rephrased", "generated"]] = {}
    # Each is for one day.
    requests_per_customer: Cap = 40
    requests_per_address: Cap = 120
    requests_in_all: Cap = 1000


def settings_of(business: Business | None, given: Mapping[str, object]) -> Settings:
    try:
        table = business.settings.get("llm", {}) if business else {}
        settings = msgspec.convert({**msgspec.convert(table, dict), **given}, Settings)
        if business:  # it refuses a message that does not exist, and suggests the right one
            replace(business, messages=dict.fromkeys(settings.messages, ""))
    except (msgspec.ValidationError, BookingError) as error:
        raise BookingError(f"settings.llm: {error}") from None
    modes = {key.upper(): mode for key, mode in settings.messages.items() if mode != "static"}
    for key in modes:
        if key.endswith(_ALWAYS_STATIC):
            raise BookingError(f"settings.llm: {key} is a summary or a receipt, and stays static.")
    return msgspec.structs.replace(settings, messages=modes)
