"""What every channel does: pass messages to the bot, and deliver its share of the outbox."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, TypeAlias

from booking import BookingError, Bot, Business, Outgoing

if TYPE_CHECKING:
    from booking.contrib.businesses import Switchboard

AnyBot: TypeAlias = "Bot | Switchboard"
SENDS_AT_ONCE = 10
SEND_SECONDS = 30
CLAIM = timedelta(seconds=2 * SEND_SECONDS)  # outlasts a send, so nobody else starts the same one
LONGEST_BACKOFF_SECONDS = 300
LOOK_SECONDS = 1.0  # for what another process has written, and what has become due
log = logging.getLogger("booking.channels")


class NotSent(BookingError):
    """Raised by `Channel.send`. Without `retry_after`, the message has failed for good."""

    def __init__(self, reason: str, *, retry_after: timedelta | None = None) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Channel(ABC):
    """Serves the customers whose ids are `prefix` and an address."""

    prefix: str
    routes: Sequence[Any] = ()  # Starlette's, if it receives by webhook

    def __init__(self, bot: AnyBot) -> None:
        self.bot = bot
        self._outbox = bot.desk if isinstance(bot, Bot) else bot
        self._has_news = asyncio.Event()

    @abstractmethod
    async def send(self, address: str, message: Outgoing) -> None:
        """Return once the service has the message. Any error but `NotSent` is tried again."""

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

    async def aclose(self) -> None:  # noqa: B027 (optional)
        """Give up any connections."""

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

    async def _settle(self, message: Outgoing) -> None:
        refusal = await self._attempt(message)
        try:
            await self._record(message, refusal)
        except Exception as error:
            log.error("A send was not recorded, and will be repeated: %s", cause(error))

    async def _record(self, message: Outgoing, refusal: NotSent | None) -> None:
        if refusal:
            await self._outbox.fail(message.token, str(refusal), retry_after=refusal.retry_after)
        else:
            await self._outbox.acknowledge(message.token)

    async def _attempt(self, message: Outgoing) -> NotSent | None:
        try:
            async with asyncio.timeout(SEND_SECONDS):
                await self.send(message.customer_id.removeprefix(self.prefix), message)
        except NotSent as error:
            refusal = error
        except Exception as error:
            refusal = NotSent(cause(error), retry_after=backoff(message))
        else:
            return None
        outcome = "has failed" if refusal.retry_after is None else "will be tried again"
        log.warning("A %s message %s: %s", self.prefix.rstrip(":"), outcome, refusal)
        return refusal


def bots_of(bot: AnyBot) -> list[Bot]:
    """Those that hold the appointments."""
    return [bot] if isinstance(bot, Bot) else list(bot.bots.values())


def business_of(bot: AnyBot, message: Outgoing) -> Business:
    """Behind a switchboard, the one that the appointment is with, or else that wrote."""
    wanted = (message.appointment or message).business
    found = (each.business for each in bots_of(bot) if each.business.id == wanted)
    return next(found, bot.business)


def backoff(message: Outgoing) -> timedelta:
    """Soon after a first fault, and less often through an outage."""
    return timedelta(seconds=min(2 ** min(message.attempts, 10), LONGEST_BACKOFF_SECONDS))


def cause(error: BaseException) -> str:
    """Enough for a log. Another library's words may quote a customer."""
    return str(error) if isinstance(error, BookingError) else type(error).__name__


def in_parts(text: str, size: int) -> list[str]:
    return [text[at : at + size] for at in range(0, len(text), size)]
