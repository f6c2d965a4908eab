"""Sending through the Graph API, and which of its refusals are final."""

import re
from dataclasses import dataclass
from typing import Any, Self

import httpx
from pywa import errors
from pywa_async.client import WhatsApp

from booking import Outgoing
from booking.contrib.channels.channel import NotSent, backoff
from booking.contrib.channels.settings import from_environment

Json = dict[str, Any]
TRACKER = "booking:"  # tells our statuses from those of other apps on the number
_PASSING_CODES = (1, 2, 131000, 131016, 131057, 133004)  # outages and maintenance


@dataclass(frozen=True, repr=False)
class Settings:
    """Each comes from the variable WHATSAPP_ + its name in capitals."""

    access_token: str
    app_secret: str
    verify_token: str
    phone_number_id: str
    reminder_template: str = ""
    reminder_buttons: int = 0
    notice_template: str = ""
    template_language: str = "en"
    api_url: str = "https://graph.facebook.com/v25.0"
    port: int = 8001

    @classmethod
    def from_environment(cls) -> Self:
        return from_environment(cls, "WHATSAPP_")


class Graph:
    def __init__(self, settings: Settings) -> None:
        self._number = settings.phone_number_id
        self._http = httpx.AsyncClient(timeout=10)
        self._api = WhatsApp(token=settings.access_token, session=self._http).api
        self._http.base_url = httpx.URL(settings.api_url)  # pywa has just set its own

    async def aclose(self) -> None:
        await self._http.aclose()

    async def send(self, address: str, kind: str, content: Json, message: Outgoing) -> str:
        """Returns WhatsApp's id for it. Its statuses will carry the message's token."""
        tracker = TRACKER + message.token
        try:
            try:
                return await self._post(address, kind, content, tracker)
            except errors.RecipientNotInAllowedList:
                if not (other := _other_spelling(address)):
                    raise
                return await self._post(other, kind, content, tracker)
        except errors.WhatsAppError as error:
            wait = backoff(message) if _may_pass(error) else None
            raise NotSent(reason(error.code), retry_after=wait) from None

    async def _post(self, address: str, kind: str, content: Json, tracker: str) -> str:
        is_number = address.removeprefix("+").isdecimal()
        answer = await self._api.send_message(
            sender=self._number,
            to=address if is_number else None,
            recipient=None if is_number else address,
            recipient_type="individual",
            typ=kind,
            msg=content,
            biz_opaque_callback_data=tracker,
        )
        return str(answer["messages"][0]["id"])


def reason(code: int) -> str:
    """Not WhatsApp's own words, which may quote the message or the number."""
    name = type(errors.WhatsAppError.from_dict({"code": code, "message": ""})).__name__
    return f"WhatsApp gave error {code} ({name})."


def _may_pass(error: errors.WhatsAppError) -> bool:
    """A bad token is the operator's to mend, and says nothing against the message."""
    if isinstance(error, errors.ThrottlingError | errors.AuthorizationError):
        return True
    if error.is_transient or error.code in _PASSING_CODES:
        return True
    return error.status_code == 429 or (error.status_code or 0) >= 500


def _other_spelling(number: str) -> str | None:
    """Mobiles in Argentina and Mexico have an extra digit, which a test number's list may lack."""
    for country, digit in ("+54", "9"), ("+52", "1"):
        if found := re.fullmatch(rf"\{country}({digit}?)(\d{{10}})", number):
            return country + ("" if found[1] else digit) + found[2]
    return None
