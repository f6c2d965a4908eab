"""What every channel does: pass messages to the bot, and deliver its share of the outbox."""

import asyncio
import logging
import os
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import MISSING, fields
from datetime import datetime, timedelta
from importlib.resources import files
from typing import Any

from booking import BookingError, Outgoing
from booking.contrib.bots import AnyBot, by_business, records_of

SENDS_AT_ONCE = 10
SEND_SECONDS = 30
CLAIM = timedelta(seconds=2 * SEND_SECONDS)  # outlasts a send, so nobody else starts the same one
LONGEST_BACKOFF_SECONDS = 300
LOOK_SECONDS = 1.0  # for what another process has written, and what has become due
log = logging.getLogger("booking.channels")
_WORDING: dict[str, dict[str, str]] = tomllib.loads(
    files(__package__).joinpath("wording.toml").read_text("utf-8")
)


class NotSent(BookingError):
    """Raised by `Channel.send`. Without `retry_after`, the message has failed for good."""

    def __init__(self, reason: str, *, retry_after: timedelta | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Channel(ABC):
    """Serves the customers whose ids are `prefix` and an address."""

    prefix: str
    name = ""  # for the desk and the log
    routes: Sequence[Any] = ()  # Starlette's, if it receives by webhook

    def __init__(self, bot: AnyBot) -> None:
        self.bot, self.name = bot, self.name or type(self).__name__
        self._outbox = records_of(bot)
        self._has_news = asyncio.Event()
        self._problems: dict[bool, str | None] = {}  # by whether it is in receiving

    @abstractmethod
    async def send(self, address: str, message: Outgoing) -> None:
        """Return once the service has the message. Any error but `NotSent` is tried again."""

    async def check(self) -> None:  # noqa: B027 (optional)
        """Try the credentials, writing to nobody. A `BookingError` says what to mend."""

    async def aclose(self) -> None:  # noqa: B027 (optional)
        """Give up any connections."""

    async def receive(
        self,
        address: str,
        text: str,
        *,
        message_id: str,
        sent_at: datetime | None = None,
        payload: Mapping[str, Any] | None = None,
    ) -> None:
        """Return once the turn is committed, with its reply in the outbox."""
        await self.bot.handle(
            self.prefix + address,
            text,
            message_id=message_id,
            sent_at=sent_at,
            payload=payload,
            deliver=True,
        )
        self._has_news.set()

    async def deliver(self) -> None:
        """Send what is due, until nothing is."""
        while claimed := await self._claim(SENDS_AT_ONCE):
            await asyncio.gather(*map(self._settle, claimed))

    async def run(self) -> None:
        """Deliver until cancelled. Sends that have begun then finish, so that none is repeated."""
        sending: set[asyncio.Task[None]] = set()

        def on_finished(task: asyncio.Task[None]) -> None:
            sending.remove(task)
            self._has_news.set()  # the customer's next message may have waited for this one

        try:
            while True:
                self._has_news.clear()
                # No more than can start now: a message could become outdated while it queued.
                for message in await self._claim(SENDS_AT_ONCE - len(sending)):
                    sending.add(task := asyncio.create_task(self._settle(message)))
                    task.add_done_callback(on_finished)
                with suppress(TimeoutError):
                    async with asyncio.timeout(LOOK_SECONDS):
                        await self._has_news.wait()
        finally:
            await asyncio.gather(*sending)

    async def report(self, problem: str | None, *, receiving: bool = False) -> None:
        """Tell every desk that sending, or receiving, is out of order. None: it works again."""
        if problem and problem != self._problems.get(receiving):
            log.error("%s is failing: %s", self.name, problem)
        self._problems[receiving] = problem
        source, standing = self.name.lower(), self._problems.get(not receiving)
        for each in by_business(self.bot).values():
            if reason := problem or standing:
                await each.desk.report_failing(source, reason)
            else:
                await each.desk.report_working(source)

    def words(self, key: str, **values: object) -> str:
        return wording(self.bot)[key].format(service=self.name, **values)

    def explain(self, error: Exception) -> str:
        """In words for the front desk."""
        if isinstance(error, BookingError):
            return str(error)
        log.warning("%s met %s.", self.name, cause(error))
        return self.words("unavailable")

    def _speaker(self, message: Outgoing) -> AnyBot:
        """The business whose message it is. A switchboard's own words are nobody else's."""
        return by_business(self.bot).get(message.business, self.bot)

    async def _claim(self, limit: int) -> list[Outgoing]:
        if not limit:
            return []
        try:
            return await self._outbox.claim_outgoing(
                prefix=self.prefix, limit=limit, retry_after=CLAIM
            )
        except Exception as error:
            log.error("The outbox cannot be read: %s", cause(error))
            return []

    async def _needs_sending(self, message: Outgoing) -> bool:
        return True

    async def _settle(self, message: Outgoing) -> None:
        try:
            if not await self._needs_sending(message):
                await self._outbox.acknowledge(message.token)
                return
            if not (refusal := await self._attempt(message)):
                await self._outbox.acknowledge(message.token)
                return await self.report(None)
            await self._outbox.fail(message.token, str(refusal), retry_after=refusal.retry_after)
            if refusal.retry_after is not None:  # or the fault is this message's alone
                await self.report(str(refusal))
        except Exception as error:
            log.error("A send was not recorded, and will be repeated: %s", cause(error))

    async def _attempt(self, message: Outgoing) -> NotSent | None:
        try:
            async with asyncio.timeout(SEND_SECONDS):
                await self.send(message.customer_id.removeprefix(self.prefix), message)
        except NotSent as error:
            refusal = error
        except Exception as error:
            refusal = NotSent(self.explain(error), retry_after=backoff(message.attempts))
        else:
            return None
        outcome = "has failed" if refusal.retry_after is None else "will be tried again"
        log.warning("%s: a message %s: %s", self.name, outcome, refusal)
        return refusal


def wording(bot: AnyBot) -> dict[str, str]:
    """The channels' own few words, in the bot's language or else in English."""
    return _WORDING.get(bot.language.code, _WORDING["en"])


def backoff(attempts: int) -> timedelta:
    """Soon after a first fault, and less often through an outage."""
    return timedelta(seconds=min(2 ** min(attempts, 10), LONGEST_BACKOFF_SECONDS))


def cause(error: BaseException) -> str:
    """Enough for a log. Another library's words may quote a customer."""
    return str(error) if isinstance(error, BookingError) else type(error).__name__


def in_parts(text: str, size: int) -> list[str]:
    return [text[at : at + size] for at in range(0, len(text), size)]


def read_settings(kind: Any, prefix: str) -> Any:
    """Each field of the dataclass comes from the variable `prefix` + its name in capitals."""
    given: dict[str, object] = {}
    for each in fields(kind):
        variable = prefix + each.name.upper()
        if value := os.environ.get(variable, "").strip():
            given[each.name] = _number(variable, value) if each.type is int else value
        elif each.default is MISSING:
            raise BookingError(f"Set {variable}. docs/channels.md says where to find it.")
    return kind(**given)


def _number(variable: str, value: str) -> int:
    if not value.isdecimal() or len(value) > 5 or int(value) > 65535:
        raise BookingError(f"{variable} must be a whole number up to 65535, not {value!r}.")
    return int(value)
