"""How much a message sounds like each business's, by its plugin's detector or by the reader."""

import asyncio
import inspect
import logging
from collections.abc import Mapping
from copy import deepcopy

from booking import IntentContext
from booking.contrib.businesses.members import Member
from booking.toolkit import Gist

NONE, FAINT, WEAK, STRONG = range(4)
DETECTOR_SECONDS = 5.0
_DETECTED = {"none": NONE, "weak": WEAK, "strong": STRONG}
_CLAIMED = {"name": STRONG, "staff": STRONG, "service": WEAK, "passing": FAINT}
log = logging.getLogger("booking")


async def rate(
    ctx: IntentContext, gist: Gist, members: Mapping[str, Member], *, detects: bool
) -> dict[str, int]:
    ratings = {id: _CLAIMED.get(gist.claims.get(id, ""), NONE) for id in members}
    detecting = [id for id, member in members.items() if detects and member.detector]
    detected = await asyncio.gather(*(_detect(ctx, members[id]) for id in detecting))
    own = zip(detecting, detected, strict=True)
    return ratings | {id: _DETECTED[rating] for id, rating in own if rating}


def highest(ratings: Mapping[str, int], at_least: int) -> list[str]:
    top = max(at_least, *ratings.values())
    return [id for id, rating in ratings.items() if rating == top]


async def _detect(ctx: IntentContext, member: Member) -> str | None:
    """One business's broken detector must not stop the others' messages."""
    id, detector = member.business.id, member.detector
    assert detector
    try:
        async with asyncio.timeout(DETECTOR_SECONDS):
            # On a thread, since a plain function may run a model.
            answer = await asyncio.to_thread(detector, ctx.text, deepcopy(ctx.payload))
            rating = await answer if inspect.isawaitable(answer) else answer
    except Exception as error:
        log.warning("The detector of %s failed with %s.", id, type(error).__name__)
        return None
    if rating not in (None, *_DETECTED):
        log.warning('The detector of %s must give "none", "weak", "strong" or None.', id)
        return None
    return rating
