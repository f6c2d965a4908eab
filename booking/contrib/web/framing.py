"""Which other sites may show the chat page in a frame."""

import re

from booking import BookingError, Business
from booking.contrib.bots import AnyBot, by_business
from booking.contrib.web import responses

_ORIGIN = re.compile(r"https?://[a-z0-9-]+(\.[a-z0-9-]+)*(:[0-9]{1,5})?/?", re.I | re.ASCII)


def policy(bot: AnyBot) -> str:
    """Several businesses share one page, which any of their sites may frame."""
    origins = [origin for each in by_business(bot).values() for origin in _named_by(each.business)]
    return " ".join([responses.POLICY, *dict.fromkeys(origins)])  # it ends in frame-ancestors


def _named_by(business: Business) -> list[str]:
    named = business.settings.get("frame_origins", [])
    origins = named if isinstance(named, list) else [named]
    for origin in origins:
        if not isinstance(origin, str) or not _ORIGIN.fullmatch(origin):
            raise BookingError(
                f"frame_origins of {business.name}: {origin!r} is not an origin. "
                'Write it as in "https://www.example.com", without a path or a wildcard.'
            )
    return [origin.removesuffix("/") for origin in origins]
