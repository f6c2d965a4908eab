"""Sending through the Graph API, and which of its refusals are final."""

import hmac
import re
from dataclasses import dataclass
from typing import Any

import httpx
from pywa import errors
from pywa.errors import WhatsAppError

from booking.contrib.channels.channel import log
from booking.toolkit import phone_spellings

Json = dict[str, Any]
TRACKER = "booking:"  # tells our statuses from those of other apps on the number
# What passes, or the operator can mend, under the words that explain it. pywa knows the rest.
_WORTH_WAITING = {
    "unavailable": (1, 2, 131000, 131016, 131057, 133004),
    "whatsapp_number": (33, 131037, 131045, 133010),
    "whatsapp_account": (368, 131031, 131048, 131064),
    "whatsapp_payment": (131042,),
    "whatsapp_template": range(132000, 132019),
}
_FINAL: dict[type[WhatsAppError], str] = {
    errors.MessageUndeliverable: "whatsapp_unreachable",
    errors.RecipientNotInAllowedList: "whatsapp_test_number",
    errors.ReEngagementMessage: "whatsapp_window",
}


def read_error(raw: Json, answer: httpx.Response | None = None) -> WhatsAppError:
    """From an answer, a status or a delivery. Its details are logged, without numbers."""
    error = WhatsAppError.from_dict({"code": -1, "message": ""} | raw, answer)
    details = re.sub(r"[0-9]{7,}", "…", str(error.details or ""))
    log.warning("WhatsApp gave error %d (%s): %r", error.code, type(error).__name__, details)
    return error


def meaning(error: WhatsAppError) -> tuple[str, bool]:
    """The key of its words, and whether the message may go later."""
    if "appsecret_proof" in error.message:
        return "whatsapp_secret", True
    code = 33 if (error.code, error.subcode) == (100, 33) else error.code  # no such id
    for key, codes in _WORTH_WAITING.items():
        if code in codes:
            return key, True
    if isinstance(error, errors.AuthorizationError | errors.AccessDenied):
        return "whatsapp_token", True
    if isinstance(error, errors.ThrottlingError) or error.status_code == 429:
        return "too_fast", True
    if error.is_transient or (error.status_code or 0) >= 500:
        return "unavailable", True
    return _FINAL.get(type(error), "refused"), False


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
    """Not pywa's client, which cannot prove the app's secret, and logs what it sends."""

    def __init__(self, settings: Settings) -> None:
        token = settings.access_token
        # An app can be set to refuse calls without this proof.
        proof = hmac.new(settings.app_secret.encode(), token.encode(), "sha256").hexdigest()
        self._number = settings.phone_number_id
        self.http = httpx.AsyncClient(
            base_url=settings.api_url,
            headers={"Authorization": f"Bearer {token}"},
            params={"appsecret_proof": proof},
            timeout=10,
        )

    async def check(self) -> None:
        """Meta checks the token, the number's id and the app's secret."""
        answer = await self.http.get(f"/{self._number}", params={"fields": "display_phone_number"})
        if not answer.is_success:  # a code 100 here can only be about the id
            raise read_error(answer.json()["error"] | {"error_subcode": 33}, answer)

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
            if answer.is_success:
                return str(answer.json()["messages"][0]["id"])
            error = read_error(answer.json()["error"], answer)
            if not isinstance(error, errors.RecipientNotInAllowedList):
                break
        raise error


def _spellings(address: str) -> list[str]:
    """A test number's list of recipients takes only the one that was entered there."""
    if re.fullmatch(r"\+52[0-9]{10}", address):
        return [address, f"+521{address[3:]}"]
    return phone_spellings(address)
