"""An option's value names its flow and slot, as in "book:date:2026-12-29".

So a button from an earlier question can reach only the slot that it was made for.
"""

import hashlib
from collections.abc import Container, Sequence
from typing import NamedTuple

from booking.engine.replies import Option

# What WhatsApp's buttons and Telegram's callbacks can carry.
MAX_OPTIONS, MAX_LABEL, MAX_VALUE_BYTES = 10, 20, 64
START = "start"  # in place of a slot: opens the flow, for the appointment in the value if any
MORE, EARLIER = "#more", "#earlier"  # in place of a value, these turn the page
PERSON, STOP_WAITING = ":ask:person", ":end:person"  # these belong to no flow


class Button(NamedTuple):
    flow: str
    slot: str
    value: str

    def __str__(self) -> str:
        whole = ":".join(self)
        if len(encoded := whole.encode(errors="replace")) <= MAX_VALUE_BYTES:
            return whole
        return f"{self.flow}:{self.slot}:#{hashlib.blake2s(encoded, digest_size=4).hexdigest()}"


def tapped(text: str, flows: Container[str]) -> Button | None:
    """The button that a message is, current or not."""
    match text.strip().split(":", 2):
        case [flow, slot, value] if flow in flows and " " not in slot:
            return Button(flow, slot, value)
    return None


def fitted(labelled: Sequence[tuple[str, Button | str]]) -> list[Option]:
    """Labels short enough for a button, and numbered if shortening would make two alike."""
    labels = [shortened(label) for label, _ in labelled]
    if len(set(labels)) < len(labels):
        labels = [shortened(f"{n}. {label}") for n, (label, _) in enumerate(labelled, 1)]
    return [Option(label, str(to)) for label, (_, to) in zip(labels, labelled, strict=True)]


def shortened(label: str) -> str:
    return label if len(label) <= MAX_LABEL else label[: MAX_LABEL - 1].rstrip() + "…"
