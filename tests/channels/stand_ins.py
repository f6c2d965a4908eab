"""Local stand-ins for the two services. Each refuses what the real one documents as refused."""

import asyncio
import hmac
import json
import re
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.responses import HTMLResponse, JSONResponse
from starlette.routing import Route

BAD_GATEWAY = "<html><body><h1>502 Bad Gateway</h1></body></html>"


class GraphApi:
    """WhatsApp's endpoint for sending. `failures` holds the error codes of the next sends."""

    TOKEN, SECRET, NUMBER_ID = "graph-token", "app-secret", "1234"
    # The approved templates, with the number of values and of quick replies that each has.
    TEMPLATES = (("reminder", 3, 0), ("reminder_with_buttons", 3, 3), ("notice", 2, 0))

    def __init__(self):
        self.sent, self.failures, self.calls = [], [], 0
        self.allowed = None  # a test number's list of recipients
        self.is_answering = asyncio.Event()
        self.is_answering.set()
        send = Route("/{number}/messages", self._send, methods=["POST"])
        self.app = Starlette(routes=[send, Route("/{number}", self._describe)])

    async def _describe(self, request):
        if refusal := self._wrong_settings(request):
            return refusal
        return JSONResponse({"id": self.NUMBER_ID, "display_phone_number": "+1 555-078-3881"})

    def _wrong_settings(self, request):
        proof = hmac.new(self.SECRET.encode(), self.TOKEN.encode(), "sha256").hexdigest()
        if request.headers["authorization"] != f"Bearer {self.TOKEN}":
            return _graph_error(190, "Error validating access token: Session has expired")
        if "appsecret_proof" not in request.query_params:  # with "Require app secret" on
            return _graph_error(100, "API calls from the server require an appsecret_proof")
        if request.query_params["appsecret_proof"] != proof:
            return _graph_error(100, "Invalid appsecret_proof provided in the API argument")
        if request.path_params["number"] != self.NUMBER_ID:
            return _graph_error(100, "Unsupported request. No such object.", error_subcode=33)
        return None

    async def _send(self, request):
        message = await request.json()
        self.calls += 1
        await self.is_answering.wait()
        if refusal := self._wrong_settings(request):
            return refusal
        code = self.failures.pop(0) if self.failures else self._fault(message)
        if code == "html":
            return HTMLResponse(BAD_GATEWAY, 502)
        if code:
            details = {"details": f"The details for {message.get('to')}."}
            return _graph_error(code, f"(#{code}) {message}", error_data=details)
        self.sent.append(message | {"id": f"wamid.out{len(self.sent)}"})
        contacts = [{"input": message.get("to") or message["recipient"]}]
        return JSONResponse({"contacts": contacts, "messages": [{"id": self.sent[-1]["id"]}]})

    def _fault(self, message):
        if self.allowed is not None and message["to"] not in self.allowed:
            return 131030
        if message["type"] == "template":
            return self._template_fault(message["template"])
        return None if _is_within_limits(message) else 100

    def _template_fault(self, template):
        known = [each for each in self.TEMPLATES if each[0] == template["name"]]
        if not known:
            return 132001
        [(_, values, buttons)] = known
        body, *quick_replies = template["components"]
        texts = [each["text"] for each in body["parameters"]]
        if len(texts) != values:
            return 132000
        if len(quick_replies) > buttons or any(re.search(r"[\n\t]| {5}", text) for text in texts):
            return 132018
        return 132005 if len("".join(texts)) > 1024 else None


def _graph_error(code, message, **more):
    error = {"code": code, "type": "OAuthException", "message": message} | more
    return JSONResponse({"error": error}, {190: 401, 131000: 500}.get(code, 400))


def text_of(message):
    if message["type"] == "text":
        return message["text"]["body"]
    return message["interactive"]["body"]["text"]


def choices_of(message):
    action = message["interactive"]["action"]
    if message["interactive"]["type"] == "button":
        return [button["reply"] for button in action["buttons"]]
    return [row for section in action["sections"] for row in section["rows"]]


def values_of(message):
    return [each["text"] for each in message["template"]["components"][0]["parameters"]]


def _is_within_limits(message):
    if message["type"] == "text":
        return 0 < len(text_of(message)) <= 4096
    most, longest = (3, 20) if message["interactive"]["type"] == "button" else (10, 24)
    titles = [choice["title"] for choice in choices_of(message)]
    is_short = len(text_of(message)) <= 1024 and max(map(len, titles)) <= longest
    return is_short and len(set(titles)) == len(titles) <= most


class BotApi:
    """Telegram's Bot API. `failures` holds the statuses with which the next sends are refused."""

    TOKEN, OTHER_TOKEN = "42:telegram-token", "43:another-bot"
    RETRY_AFTER = 40

    def __init__(self):
        self.updates, self.sent, self.answered = [], [], []
        self.failures, self.poll_failures, self.calls = [], [], 0
        self.next_id, self.idle_polls, self.webhook = 1000, 0, ""
        route = Route("/bot{token}/{method}", self._call, methods=["POST"])
        self.app = Starlette(routes=[route])

    def add(self, *updates):
        for update in updates:
            self.updates.append({"update_id": self.next_id} | update)
            self.next_id += 1

    async def _call(self, request):
        if request.path_params["token"] not in (self.TOKEN, self.OTHER_TOKEN):
            return _refused(401)
        given = dict(parse_qsl((await request.body()).decode()))
        match request.path_params["method"]:
            case "getUpdates":
                return await self._updates(given)
            case "getWebhookInfo":
                info = {"has_custom_certificate": False, "pending_update_count": 0}
                return _ok(info | {"url": self.webhook})
            case "answerCallbackQuery":
                self.answered.append(given["callback_query_id"])
                status = {"too old": 400, "outage": 502}.get(given["callback_query_id"])
                return _refused(status) if status else _ok(True)
            case "sendMessage":
                return self._send(given)

    async def _updates(self, given):
        """What is before the offset is forgotten for good."""
        if self.poll_failures:
            return _refused(self.poll_failures.pop(0))
        if self.webhook:
            return _refused(409)
        offset = int(given.get("offset", 0))
        self.updates = [update for update in self.updates if update["update_id"] >= offset]
        if not self.updates:
            self.idle_polls += 1
            await asyncio.sleep(0.02)
        waiting = [update for update in self.updates if update["update_id"] >= offset]
        return _ok(waiting[: int(given.get("limit", 100))])

    def _send(self, given):
        self.calls += 1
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
    if status == 502:  # from the proxy in front, which speaks no JSON
        return HTMLResponse(BAD_GATEWAY, 502)
    wait = {"parameters": {"retry_after": BotApi.RETRY_AFTER}} if status == 429 else {}
    words = "Forbidden: bot was blocked by the user" if status == 403 else "No"
    return JSONResponse({"ok": False, "error_code": status, "description": words, **wait}, status)
