"""Local stand-ins for the two services. Each refuses what the real one documents as refused."""

import asyncio
import json
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route


class GraphApi:
    """WhatsApp's endpoint for sending."""

    TOKEN, NUMBER_ID = "graph-token", "1234"

    def __init__(self):
        self.sent, self.failures = [], 0
        route = Route(f"/{self.NUMBER_ID}/messages", self._send, methods=["POST"])
        self.app = Starlette(routes=[route])

    async def _send(self, request):
        message = await request.json()
        if self.failures:
            self.failures -= 1
            return JSONResponse({"error": {"code": 131000, "message": str(message)}}, 500)
        if request.headers["authorization"] != f"Bearer {self.TOKEN}":
            return JSONResponse({"error": {"code": 190}}, 401)
        if message["messaging_product"] != "whatsapp" or not _is_within_limits(message):
            return JSONResponse({"error": {"code": 100}}, 400)
        self.sent.append(message)
        return JSONResponse({"messages": [{"id": f"wamid.out{len(self.sent)}"}]})


def text_of(message):
    if message["type"] == "text":
        return message["text"]["body"]
    return message["interactive"]["body"]["text"]


def choices_of(message):
    action = message["interactive"]["action"]
    if message["interactive"]["type"] == "button":
        return [button["reply"] for button in action["buttons"]]
    return [row for section in action["sections"] for row in section["rows"]]


def _is_within_limits(message):
    if message["type"] != "interactive":
        return message["type"] == "template" or 0 < len(text_of(message)) <= 4096
    most, longest = (3, 20) if message["interactive"]["type"] == "button" else (10, 24)
    titles = [choice["title"] for choice in choices_of(message)]
    is_short = len(text_of(message)) <= 1024 and max(map(len, titles)) <= longest
    return is_short and len(set(titles)) == len(titles) <= most


class BotApi:
    """Telegram's Bot API. `failures` holds the statuses with which the next sends are refused."""

    TOKEN = "42:telegram-token"

    def __init__(self):
        self.updates, self.sent, self.answered, self.failures = [], [], [], []
        route = Route("/bot{token}/{method}", self._call, methods=["POST"])
        self.app = Starlette(routes=[route])

    async def _call(self, request):
        if request.path_params["token"] != self.TOKEN:
            return _refused(401)
        given = dict(parse_qsl((await request.body()).decode()))
        match request.path_params["method"]:
            case "getMe":
                return _ok({"id": 42, "is_bot": True, "first_name": "Barber"})
            case "getUpdates":
                await asyncio.sleep(0.02)
                offset = int(given.get("offset", 0))
                return _ok([update for update in self.updates if update["update_id"] >= offset])
            case "answerCallbackQuery":
                self.answered.append(given["callback_query_id"])
                return _refused(400) if given["callback_query_id"] == "too old" else _ok(True)
            case "sendMessage":
                return self._send(given)

    def _send(self, given):
        rows = json.loads(given.get("reply_markup", "{}")).get("inline_keyboard", [])
        buttons = {button["text"]: button["callback_data"] for row in rows for button in row}
        if self.failures:
            return _refused(self.failures.pop(0))
        is_too_long = len(given["text"].encode("utf-16-le")) > 2 * 4096
        if is_too_long or any(len(data.encode()) > 64 for data in buttons.values()):
            return _refused(400)
        self.sent.append(given | {"buttons": buttons})
        chat = {"id": int(given["chat_id"]), "type": "private"}
        return _ok({"message_id": len(self.sent), "date": 1, "chat": chat})


def _ok(result):
    return JSONResponse({"ok": True, "result": result})


def _refused(status):
    wait = {"parameters": {"retry_after": 1}} if status == 429 else {}
    return JSONResponse({"ok": False, "error_code": status, "description": "No", **wait}, status)
