"""Webhook deliveries, as WhatsApp documents them."""

import hmac
import json
import secrets

from tests.channels.stand_ins import GraphApi, choices_of
from tests.channels.support import NOW

PHONE, USER_ID = "447700900123", "GB.13491208655302741918"
CUSTOMER = f"whatsapp:+{PHONE}"
SECRETS = {
    "access_token": GraphApi.TOKEN,
    "app_secret": GraphApi.SECRET,
    "verify_token": "verify-token",
    "phone_number_id": GraphApi.NUMBER_ID,
}


def message(text=None, *, at=NOW, sender=None, answers=None, **content):
    content = content or {"text": {"body": text}}
    about = {
        "id": f"wamid.{secrets.token_hex(8)}",
        "timestamp": str(at),
        "type": next(iter(content)),
    }
    context = {"context": {"from": "15550783881", "id": answers["id"]}} if answers else {}
    return about | (sender or {"from": PHONE}) | context | content


def tap(sent, title, **more):
    [choice] = [each for each in choices_of(sent) if each["title"] == title]
    kind = f"{sent['interactive']['type']}_reply"
    return message(interactive={"type": kind, kind: choice}, answers=sent, **more)


def status(sent, state, **more):
    tracker = {"biz_opaque_callback_data": sent["biz_opaque_callback_data"]}
    return {"id": sent["id"], "status": state, "recipient_id": PHONE} | tracker | more


def failed(sent, code):
    about = {"code": code, "title": "Failed", "error_data": {"details": "Something went wrong."}}
    return status(sent, "failed", errors=[about])


def system(kind, sender=None, **fields):
    return message(system={"body": "The user changed.", "type": kind} | fields, sender=sender)


def delivery(*messages, number=GraphApi.NUMBER_ID, **more):
    """Each message in an entry of its own."""
    value = {"metadata": {"phone_number_id": number}, **more}
    values = [value | {"messages": [each]} for each in messages] or [value]
    entries = [{"changes": [{"field": "messages", "value": each}]} for each in values]
    return json.dumps({"object": "whatsapp_business_account", "entry": entries}).encode()


def signed(body, secret=b"app-secret"):
    signature = f"sha256={hmac.new(secret, body, 'sha256').hexdigest()}"
    return {"content": body, "headers": {"X-Hub-Signature-256": signature}}
