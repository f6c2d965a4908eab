"""Sending through the Graph API, and which of its refusals are final."""

import hmac
import re
from dataclasses import dataclass
from typing import Any

import httpx
import msgspec

from booking.contrib.channels.channel import log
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
_NOT_ON_THE_TEST_LIST = 131030
_FINAL = {
    131026: "whatsapp_unreachable",
    _NOT_ON_THE_TEST_LIST: "whatsapp_test_number",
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


class Graph:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._number = settings, settings.phone_number_id
        bearer = {"Authorization": f"Bearer {settings.access_token}"}
        self.http = httpx.AsyncClient(base_url=settings.api_url, headers=bearer, timeout=10)

    async def check(self) -> None:
        """Meta checks the token, the number's id and, through the proof, the app's secret."""
        secret, token = self._settings.app_secret.encode(), self._settings.access_token.encode()
        proof = hmac.new(secret, token, "sha256").hexdigest()
        asked = {"fields": "display_phone_number", "appsecret_proof": proof}
        if error := _error_in(await self.http.get(f"/{self._number}", params=asked)):
            error.error_subcode = 33  # a code 100 here can only be about the id
            raise Refused(error)

    async def send(self, address: str, kind: str, content: Json, token: str) -> str:
        """Returns WhatsApp's id for it. Its statuses will carry the token."""
        message = {
            "messaging_product": "whatsapp",
            "recipient_type": "individual",
            "type": kind,
            kind: content,
            "biz_opaque_callback_data": TRACKER + token,
        }
        field = "to" if address.removeprefix("+").isdecimal() else "recipient"
        for spelling in _spellings(address):
            answer = await self.http.post(
                f"/{self._number}/messages", json=message | {field: spelling}
            )
            if not (error := _error_in(answer)):
                return str(answer.json()["messages"][0]["id"])
            if error.code != _NOT_ON_THE_TEST_LIST:
                break
        assert error
        raise Refused(error)


def _error_in(answer: httpx.Response) -> Error | None:
    if answer.is_success:
        return None
    error = msgspec.convert(answer.json()["error"], Error)
    error.is_transient |= answer.status_code == 429 or answer.is_server_error
    return error


def _spellings(address: str) -> list[str]:
    """A test number's list of recipients takes only the one that was entered there."""
    if re.fullmatch(r"\+52[0-9]{10}", address):
        return [address, f"+521{address[3:]}"]
    return phone_spellings(address)
