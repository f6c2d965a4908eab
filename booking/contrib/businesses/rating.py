"""How much a message sounds like one business's: none, weak or strong."""

import asyncio
import inspect
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

from booking import Business
from booking.contrib.businesses.plugins import Detector
from booking.contrib.businesses.wording import FILLER, PHRASES
from booking.reading.phrases import Phrases
from booking.text import words

NONE, WEAK, STRONG = range(3)
DETECTOR_SECONDS = 5.0
_RATINGS = {"none": NONE, "weak": WEAK, "strong": STRONG}
_LONGEST_NAME = 3  # words after "my name is" that are taken for the customer's own
log = logging.getLogger("booking")


class Rater:
    def __init__(self, business: Business, detector: Detector | None) -> None:
        self._id, self._detector = business.id, detector
        self.full_name = Phrases([business.name])
        self._names = Phrases([business.name, *business.aliases])
        self._services = {
            each.name: Phrases([each.name, f"{each.name}s", *each.aliases])
            for each in business.services
        }
        staff = [words(name) for each in business.staff for name in (each.name, *each.aliases)]
        untitled = [[word for word in name if not _is("titles", word)] for name in staff]
        whole = staff + [name for name in untitled if len(name) > 1]
        self._staff = Phrases(" ".join(n) for n in whole if len(n) > 1 or not _is("common", *n))
        self._staff_parts = {word for name in untitled for word in name if word not in FILLER}

    async def rate(self, text: str, payload: Mapping[str, Any] | None) -> int:
        if (own := await self._detect(text, payload)) is not None:
            return own
        said = words(text)
        if self.is_addressed(said):
            return STRONG
        return WEAK if self.service_in(said) else NONE

    def is_addressed(self, said: Sequence[str]) -> bool:
        return bool(self.name_in(said)) or self._names_staff(said)

    def name_in(self, said: Sequence[str]) -> set[int]:
        """The positions of the words that are its name or an alias."""
        return {at for match in _wanted(self._names, said) for at in match}

    def is_only_named(self, said: Sequence[str]) -> bool:
        return self._names.is_whole(said, FILLER)

    def service_in(self, said: Sequence[str]) -> str | None:
        found = [(len(m), n) for n, names in self._services.items() for m in _wanted(names, said)]
        return max(found)[1] if found else None

    def _names_staff(self, said: Sequence[str]) -> bool:
        """A part of a name could be anyone's, so it takes "with" or a title in front."""
        own = {
            start + offset
            for start in _following(["introduction"], said)
            for offset in range(_LONGEST_NAME)
        }
        if any(match[0] not in own for match in _wanted(self._staff, said)):
            return True
        cued = _following(["before_staff", "titles"], said) - _following(["negation"], said) - own
        return any(word in self._staff_parts and at in cued for at, word in enumerate(said))

    async def _detect(self, text: str, payload: Mapping[str, Any] | None) -> int | None:
        """One business's broken detector must not stop the others' messages."""
        if not self._detector:
            return None
        try:
            async with asyncio.timeout(DETECTOR_SECONDS):
                # On a thread, since a plain function may run a model.
                rating = await asyncio.to_thread(self._detector, text, deepcopy(payload))
                rating = await rating if inspect.isawaitable(rating) else rating
        except Exception as error:
            log.warning("The detector of %s failed with %s.", self._id, type(error).__name__)
            return None
        if rating not in (None, *_RATINGS):
            log.warning('The detector of %s must give "none", "weak", "strong" or None.', self._id)
            return None
        return _RATINGS[rating] if rating else None


def _is(kind: str, *said: str) -> bool:
    return bool(PHRASES[kind].score(said))


def _following(kinds: Iterable[str], said: Sequence[str]) -> set[int]:
    return {match[-1] + 1 for kind in kinds for match in PHRASES[kind].matches(said)}


def _wanted(names: Phrases, said: Sequence[str]) -> Iterator[range]:
    """Mentions, apart from those such as "not the barber"."""
    negated = _following(["negation"], said)
    return (match for match in names.matches(said) if match[0] not in negated)
