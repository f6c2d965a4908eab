"""The web customers' share of the outbox, sent over SMTP."""

import os
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Self, cast

import aiosmtplib
from aiosmtplib import SMTPRecipientsRefused, SMTPResponseException

from booking import Appointment, BookingError, Bot, Outgoing
from booking.contrib import links
from booking.contrib.bots import AnyBot
from booking.contrib.channels.channel import Channel, NotSent, backoff, cause, log, read_settings
from booking.contrib.channels.email import addresses
from booking.contrib.channels.email.letter import letter

IMPLICIT_TLS_PORTS = (465, 2465)  # the second is Amazon SES's
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_PAGE_URL = re.compile(r"https?://[^\s/?#][^\s?#]*")
_SOONEST_RETRY = timedelta(minutes=1)
_ENHANCED_CODE = re.compile(r"5\.(\d+\.\d+)")  # RFC 3463
_BAD_RECIPIENT = ("1.1", "1.2", "1.3", "1.4", "1.6", "1.10", "2.1", "2.2", "4.4")
_ABOUT_US = re.compile(r"\b(relay|authenticat|sender|quota|limit)", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Settings:
    """Each comes from the variable BOOKING_SMTP_ + its name in capitals."""

    host: str
    sender: str
    port: int = 587
    user: str = ""
    password: str = ""


class Email(Channel):
    """It only sends. What it cannot deliver is still shown when the chat page is next opened."""

    name, prefix = "Email", "web:"

    def __init__(self, bot: AnyBot, settings: Settings, *, page_url: str = "") -> None:
        """Private links start with `page_url`, since a request could name any host."""
        super().__init__(bot)
        if page_url and not _PAGE_URL.fullmatch(page_url):
            raise BookingError("BOOKING_PAGE_URL must be as in https://book.example.com/.")
        if not (sender := addresses.checked(settings.sender)):
            raise BookingError("BOOKING_SMTP_SENDER must be one address, without a name.")
        if bool(settings.user) != bool(settings.password):
            raise BookingError("Set both BOOKING_SMTP_USER and BOOKING_SMTP_PASSWORD, or neither.")
        self._settings, self._sender, self._page_url = settings, sender, page_url

    @classmethod
    def from_environment(cls, bot: AnyBot) -> Self:
        settings = read_settings(Settings, "BOOKING_SMTP_")
        if not (page_url := os.environ.get("BOOKING_PAGE_URL", "").strip()):
            log.warning("Emails will have no private link until BOOKING_PAGE_URL is set.")
        return cls(bot, settings, page_url=page_url)

    async def check(self) -> None:
        async with self._session() as session:
            await session.mail(self._sender)  # and no recipient follows

    async def send(self, address: str, message: Outgoing) -> None:
        if not (given := await self._address(message)):
            raise NotSent(self.words("email_no_address"))
        bot = cast(Bot, self._speaker(message))
        if not (to := addresses.checked(given)):
            raise NotSent(self.words("email_not_an_address"))
        if not await addresses.is_within_allowance(bot, to, message):
            raise NotSent(self.words("email_too_many", limit=addresses.A_DAY))
        visit, link = await _visit_of(bot, message), await self._link_for(message)
        email = letter(
            message, bot, visit, sender=self._sender, to=to, link=link, page_url=self._page_url
        )
        async with self._session(message.attempts) as session:
            await session.send_message(email, sender=self._sender, recipients=[to])

    async def _needs_sending(self, message: Outgoing) -> bool:
        """The page has shown a reply already, so only a receipt with an address is mail."""
        return message.kind != "reply" or bool(message.appointment and await self._address(message))

    async def _address(self, message: Outgoing) -> str | None:
        bot = self._speaker(message)
        return await addresses.address_for(bot, message) if isinstance(bot, Bot) else None

    async def _link_for(self, message: Outgoing) -> str | None:
        booked = message.appointment
        if not self._page_url or not booked or booked.status != "booked":
            return None
        if booked.customer_id != message.customer_id:  # erased meanwhile
            return None
        return links.address(self._page_url, await links.token_for(self.bot.desk, booked))

    @asynccontextmanager
    async def _session(self, attempts: int = 1) -> AsyncIterator[aiosmtplib.SMTP]:
        """Reasons give only the server's code, since its words may quote the address."""
        settings = self._settings
        is_implicit = settings.port in IMPLICIT_TLS_PORTS
        try:
            async with aiosmtplib.SMTP(
                hostname=settings.host,
                port=settings.port,
                username=settings.user or None,
                password=settings.password or None,
                use_tls=is_implicit,
                start_tls=not is_implicit and settings.host not in _THIS_MACHINE,
            ) as session:
                yield session
        except (aiosmtplib.SMTPException, OSError) as error:
            fault = error.recipients[0] if isinstance(error, SMTPRecipientsRefused) else error
            log.warning("The mail server's session ended in %s.", cause(fault))
            code = f" ({fault.code})" if isinstance(fault, SMTPResponseException) else ""
            if _is_the_addresses(fault):
                raise NotSent(self.words("email_address_refused") + code) from None
            wait = max(_SOONEST_RETRY, backoff(attempts))
            raise NotSent(self.words(_our_problem(fault)) + code, retry_after=wait) from None


async def _visit_of(bot: Bot, message: Outgoing) -> list[Appointment]:
    """With its cancelled parts, so that a calendar drops them."""
    booked = message.appointment
    if not booked or not booked.visit:
        return [booked] if booked else []
    day = booked.starts_at.astimezone(bot.zone).date()
    around = await bot.desk.agenda(day - timedelta(1), day + timedelta(1), cancelled=True)
    return [each for each in around if each.visit == booked.visit]


def _is_the_addresses(fault: Exception) -> bool:
    """Servers also answer a recipient with what is wrong with our login, sender or quota."""
    if not isinstance(fault, aiosmtplib.SMTPRecipientRefused) or fault.code < 500:
        return isinstance(fault, aiosmtplib.SMTPNotSupported)  # it is not in ASCII
    if enhanced := _ENHANCED_CODE.match(fault.message):
        return enhanced[1] in _BAD_RECIPIENT
    said = fault.message.replace(fault.recipient, "")
    return fault.code in (501, 550, 551, 552, 553) and not _ABOUT_US.search(said)


def _our_problem(fault: Exception) -> str:
    """The key of its words."""
    if isinstance(fault, SMTPResponseException):
        if isinstance(fault, aiosmtplib.SMTPAuthenticationError) or fault.code == 530:
            return "email_login"
        return "email_account" if fault.code >= 500 else "email_unavailable"
    if isinstance(fault.__cause__ or fault, ssl.SSLError) or "STARTTLS" in str(fault):
        return "email_tls"
    return "email_unavailable" if isinstance(fault, OSError) else "email_login"
