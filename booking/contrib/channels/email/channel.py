"""The web customers' share of the outbox, sent over SMTP."""

import os
import re
from dataclasses import dataclass
from datetime import timedelta
from email.message import EmailMessage
from typing import Self

import aiosmtplib

from booking import Appointment, BookingError, Outgoing
from booking.contrib import links
from booking.contrib.channels.channel import AnyBot, Channel, NotSent, bots_of, business_of, log
from booking.contrib.channels.email import addresses
from booking.contrib.channels.email.letter import letter
from booking.contrib.channels.settings import from_environment

IMPLICIT_TLS_PORT = 465
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_PAGE_URL = re.compile(r"https?://[^\s/?#][^\s?#]*")
_LATER = timedelta(minutes=1)


@dataclass(frozen=True, repr=False)
class Settings:
    """Each comes from the variable BOOKING_SMTP_ + its name in capitals."""

    host: str
    sender: str
    port: int = 587
    user: str = ""
    password: str = ""


class Email(Channel):
    """It only sends. Whatever it acknowledges is on the customer's chat page too."""

    prefix = "web:"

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
        settings = from_environment(Settings, "BOOKING_SMTP_")
        if not (page_url := os.environ.get("BOOKING_PAGE_URL", "").strip()):
            log.warning("Emails will have no private link until BOOKING_PAGE_URL is set.")
        return cls(bot, settings, page_url=page_url)

    async def send(self, address: str, message: Outgoing) -> None:
        if message.kind == "reply" and not message.appointment:
            return  # queued with `deliver=True`; it books, moves and cancels nothing
        if not (given := await self._address_for(message)):
            return
        if not (to := addresses.checked(given)):
            raise NotSent("What the customer gave is not one email address.")
        if not await addresses.is_within_allowance(self.bot, to, message):
            raise NotSent(f"That address has had {addresses.A_DAY} emails in 24 hours.")
        business, now = business_of(self.bot, message), self.bot.clock()
        visit, link = await self._visit_of(message), await self._link_for(message)
        email = letter(
            message,
            business,
            visit,
            sender=self._sender,
            to=to,
            now=now,
            link=link,
            page_url=self._page_url,
        )
        await self._submit(email, to)

    async def _record(self, message: Outgoing, refusal: NotSent | None) -> None:
        """What email cannot take still belongs on the page, where a reply is already."""
        if refusal and refusal.retry_after is None and message.kind != "reply":
            await self._outbox.acknowledge(message.token)
            await self.bot.desk.bounce(message, f"Only on the chat page. {refusal}")
        else:
            await super()._record(message, refusal)

    async def _visit_of(self, message: Outgoing) -> list[Appointment]:
        """With its cancelled parts, so that a calendar drops them."""
        booked = message.appointment
        if not booked or not booked.visit:
            return [booked] if booked else []
        bot = next(each for each in bots_of(self.bot) if each.business.id == booked.business)
        day = booked.starts_at.astimezone(bot.business.zone).date()
        around = await bot.desk.agenda(day - timedelta(1), day + timedelta(1), cancelled=True)
        return [each for each in around if each.visit == booked.visit]

    async def _link_for(self, message: Outgoing) -> str | None:
        booked = message.appointment
        if not self._page_url or not booked or booked.status != "booked":
            return None
        if booked.customer_id != message.customer_id:  # erased meanwhile
            return None
        return links.address(self._page_url, await links.token_for(self.bot.desk, booked))

    async def _address_for(self, message: Outgoing) -> str | None:
        if message.appointment:
            return addresses.address_in([message.appointment], business_of(self.bot, message))
        for bot in bots_of(self.bot):
            upcoming = await bot.desk.appointments_of(message.customer_id)
            if address := addresses.address_in(upcoming, bot.business):
                return address
        return None

    async def _submit(self, email: EmailMessage, to: str) -> None:
        """Reasons give only the server's code, since its words may quote the address."""
        settings = self._settings
        is_implicit = settings.port == IMPLICIT_TLS_PORT
        try:
            await aiosmtplib.send(
                email,
                sender=self._sender,
                recipients=[to],
                hostname=settings.host,
                port=settings.port,
                username=settings.user or None,
                password=settings.password or None,
                use_tls=is_implicit,
                start_tls=not is_implicit and settings.host not in _THIS_MACHINE,
            )
        except aiosmtplib.SMTPRecipientsRefused as error:
            raise _refusal("the address", error.recipients[0].code) from None
        except aiosmtplib.SMTPDataError as error:
            raise _refusal("the message", error.code) from None
        except aiosmtplib.SMTPNotSupported:
            raise NotSent("The mail server takes only addresses in ASCII.") from None
        except aiosmtplib.SMTPResponseException as error:  # the operator's to mend
            reason = f"The mail server refused the login or the sender, with code {error.code}."
            raise NotSent(reason, retry_after=_LATER) from None
        except (aiosmtplib.SMTPException, OSError) as error:
            raise NotSent(f"No session with the mail server: {error}", retry_after=_LATER) from None


def _refusal(what: str, code: int) -> NotSent:
    reason = f"The mail server refused {what}, with code {code}."
    return NotSent(reason, retry_after=None if code >= 500 else _LATER)
