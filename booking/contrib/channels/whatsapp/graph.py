"""Sending through the Graph API, and which of its refusals are final."""

import hmac
import re
from dataclasses import dataclass
from typing import Any, Self

import httpx
import msgspec
from pywa import errors
from pywa_async.client import WhatsApp

from booking.contrib.channels.channel import log
from booking.contrib.channels.settings import from_environment
from booking.toolkit import phone_spellings

Json = dict[str, Any]
TRACKER = "booking:"  # tells our statuses from those of other apps on the number
# Error codes, under the words that explain them. These pass, or the operator can mend them.
_WORTH_WAITING = {
    "unavailable": (1, 2, 131000, 131016, 131057, 133004),
    "too_fast": (4, 80007, 130429, 131056),
    "whatsapp_token": (0, 3, 10, 190, *range(200, 300), 131005),
    "whatsapp_number": (33, 131037, 131045, 133010),
    "whatsapp_account": (368, 131031, 131048, 131064),
    "whatsapp_payment": (131042,),
    "whatsapp_template": (132000, 132001, 132012, 132015, 132016),
}
_FINAL = {
    131026: "whatsapp_unreachable",
    131030: "whatsapp_test_number",
    131047: "whatsapp_window",
}


class Error(msgspec.Struct):
    """As in an answer, a status or a delivery."""

    code: int
    message: str = ""
    error_subcode: int | None = None
    error_data: Json | str | None = None
    is_transient: bool = False

    def meaning(self) -> tuple[str, bool]:
        """The key of its words, and whether the message may go later."""
        if "appsecret_proof" in self.message:
            return "whatsapp_secret", True
        code = 33 if (self.code, self.error_subcode) == (100, 33) else self.code  # no such id
        for key, codes in _WORTH_WAITING.items():
            if code in codes:
                return key, True
        return ("unavailable", True) if self.is_transient else (_FINAL.get(code, "refused"), False)

    def log(self) -> None:
        data = self.error_data
        details = data.get("details", "") if isinstance(data, dict) else data or ""
        without_numbers = re.sub(r"[0-9]{7,}", "…", str(details))
        log.warning("WhatsApp gave error %d: %r", self.code, without_numbers)


class Refused(Exception):
    def __init__(self, error: Error) -> None:
        self.error = error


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

    @classmethod
    def from_environment(cls) -> Self:
        return from_environment(cls, "WHATSAPP_")


class Graph:
    def __init__(self, settings: Settings) -> None:
        self._number = settings.phone_number_id
        self._http = httpx.AsyncClient(timeout=10)
        self._api = WhatsApp(token=settings.access_token, session=self._http).api
        self._http.base_url = httpx.URL(settings.api_url)  # pywa has just set its own
        proof = hmac.new(settings.app_secret.encode(), settings.access_token.encode(), "sha256")
        self._proof = {"appsecret_proof": proof.hexdigest()}

    async def aclose(self) -> None:
        await self._http.aclose()

    async def check(self) -> None:
        """Meta checks the token, the number's id and, through the proof, the app's secret."""
        asked = {"fields": "display_phone_number"} | self._proof
        answer = await self._http.get(f"/{self._number}", params=asked)
        if answer.is_error:
            error = msgspec.convert(answer.json()["error"], Error)
            if error.code == 100:  # also when the id is something else's, without that field
                error.error_subcode = 33
            raise Refused(error)

    async def send(self, address: str, kind: str, content: Json, token: str) -> str:
        """Returns WhatsApp's id for it. Its statuses will carry the token."""
        try:
            try:
                return await self._post(address, kind, content, TRACKER + token)
            except errors.RecipientNotInAllowedList:
                if not (other := _other_spelling(address)):
                    raise
                return await self._post(other, kind, content, TRACKER + token)
        except errors.WhatsAppError as refusal:
            error = msgspec.convert(refusal.raw, Error)
            error.is_transient |= refusal.status_code == 429 or (refusal.status_code or 0) >= 500
            raise Refused(error) from None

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


def _other_spelling(number: str) -> str | None:
    """A test number's list of recipients takes only the spelling that was entered there."""
    if re.fullmatch(r"\+52[0-9]{10}", number):
        return f"+521{number[3:]}"
    return next(iter(phone_spellings(number)[1:]), None)
