"""The channels and the chat page, for a bot that only fills slots and one on a host's diary."""

from contextlib import aclosing
from datetime import UTC, datetime

import pytest
from starlette.applications import Starlette

from booking import BookingError, Bot, Flow, Step
from booking.contrib.channels.email import Email
from booking.contrib.channels.email import Settings as MailSettings
from booking.contrib.channels.telegram import Telegram
from booking.contrib.channels.whatsapp import Settings
from booking.contrib.web import create_app
from booking.validators import choice, email
from tests.channels import stand_ins, updates, webhooks
from tests.channels.mail_server import mail_server, text_of
from tests.channels.support import in_background
from tests.channels.test_telegram import answer_to
from tests.channels.test_whatsapp import Played
from tests.web.conftest import post, say
from tests.web.servers import client_of, serving

FREE = datetime(2026, 12, 29, 16, tzinfo=UTC)
STEPS = {
    "wish": Step(choice("Refund", "Exchange"), ask="A refund or an exchange?"),
    "email": Step(email(), ask="Your email?", remember=True),
}
RETURN = Flow("return", [*STEPS, "confirm"], STEPS, triggers=["return"], finish="All done.")


class Diary:
    async def free(self, ctx, start, end):
        return [FREE] if start <= FREE < end else []

    async def book(self, ctx, start):
        return "A-17"


@pytest.fixture(params=["flows", "diary"])
async def bot(request, sqlite_url, clock):
    """With `script`: what a customer says to finish, and `last_words`: the bot's answer."""
    is_plain = request.param == "flows"
    kind = {} if is_plain else {"calendar": Diary(), "timezone": "Europe/London"}
    async with Bot(sqlite_url, flows=[RETURN], clock=clock, **kind) as bot:
        returning = "return", "a refund", "robin@example.com", "yes"
        bot.script = returning if is_plain else ("book Tuesday at 4pm", "Robin Hale", "yes")
        bot.last_words = "All done." if is_plain else "4:00 pm"
        yield bot


async def test_whatsapp(bot, clock):
    async with (
        serving((graph := stand_ins.GraphApi()).app) as url,
        aclosing(
            Played(bot, Settings(**webhooks.SECRETS, api_url=url, notice_template="notice"))
        ) as whatsapp,
        client_of(Starlette(routes=whatsapp.routes)) as whatsapp.client,
    ):
        brazilian = {"from": "553188887777", "from_user_id": "BR.1"}
        await whatsapp.hear(*(webhooks.message(text, sender=brazilian) for text in bot.script))
        assert bot.last_words in stand_ins.text_of(graph.sent[-1])
        await whatsapp.hear(webhooks.system("user_changed_number", brazilian, wa_id=webhooks.PHONE))
        assert len(await bot.desk.transcript(webhooks.CUSTOMER)) == len(bot.script)
        await bot.desk.send(webhooks.CUSTOMER, "It is on its way.")
        await whatsapp.deliver()
    assert stand_ins.values_of(graph.sent[-1]) == ["us", "It is on its way."]


async def test_telegram(bot):
    async with (
        serving((service := stand_ins.BotApi()).app) as url,
        aclosing(Telegram(bot, service.TOKEN, api_url=url)) as telegram,
        in_background(telegram),
    ):
        for text in "/start", *bot.script:
            sent = await answer_to(service, updates.message(text))
    assert bot.last_words in sent["text"]


@pytest.mark.parametrize("has_email", [False, True])
async def test_the_page_and_the_api(bot, has_email):
    app = create_app(bot, api_token="a", feed_token="f", inspect=True, receipts=has_email)
    with pytest.raises(BookingError, match="desk page"):
        create_app(bot, desk_password="a long password")
    async with client_of(app) as visitor:
        html = (await visitor.get("/")).raise_for_status().text
        [starter, *_] = (await visitor.get("/page/conversation")).json()["options"]
        view = (await post(visitor, starter["value"], seen="")).json()
        assert view["options"] and [each["step"] for each in view["drafts"]] in ([], ["date"])
        assert ("Appointments by chat" in html) == bool(bot.calendar)
        view = await say(visitor, *bot.script)
        assert bot.last_words in view["exchanges"][-1]["reply"]["text"]
        for text in bot.script:
            message, bearer = {"customer_id": "a", "text": text}, {"Authorization": "Bearer a"}
            answer = await visitor.post("/api/chat", json=message, headers=bearer)
        assert bot.last_words in answer.json()["reply"]["text"]
        paths = "/health", "/calendar.ics?token=f", "/page/visit", "/page/appointment.ics?id=1"
        assert [(await visitor.get(path)).status_code for path in paths] == [200, 404, 404, 404]


async def test_email_goes_to_a_remembered_address(bot):
    async with mail_server() as mail:
        for text in "return", "a refund", "robin@example.com", "yes":
            await bot.handle("web:a", text, deliver="receipts")
        await bot.desk.send("web:a", "It is on its way.")
        await Email(bot, MailSettings("127.0.0.1", "desk@example.org", mail.port)).deliver()
    [letter] = mail.letters
    assert letter["Subject"] == "A message from example.org" and "on its way" in text_of(letter)
    assert "book" not in text_of(letter)
