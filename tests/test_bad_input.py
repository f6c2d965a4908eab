import logging
import random
from datetime import UTC, datetime

import pytest

from booking import BookingError, Bot
from tests.support import START, bot_on, business, sql, stored_slots, tell

ODD_TEXTS = ["", "  \n", "🙂", "a\x00b", "\ud800", "{name} %s", "'; DROP TABLE conversations; --"]


@pytest.mark.parametrize("text", ODD_TEXTS, ids=ascii)
async def test_odd_text_gets_an_ordinary_reply_at_every_step(url, text):
    async with bot_on(url) as bot:
        for answer in "book", "tomorrow", "4pm", "José", "yes":
            assert (await bot.handle("a", text)).reply.text
            result = await bot.handle("a", answer)
    assert result.appointment.name == "José"


async def test_slots_are_readable_as_typed(url):
    async with bot_on(url) as bot:
        await tell(bot, "a", "book tomorrow at 4pm", "José 李")
    assert "José 李" in (await sql(url, "SELECT slots_filled FROM conversations"))[0][0]


async def test_text_over_the_limit_is_refused_and_changes_nothing(url):
    async with bot_on(url) as bot:
        await bot.handle("a", "book tomorrow")
        for _ in range(4):
            result = await bot.handle("a", "4pm".ljust(4097))
            assert "too long" in result.reply.text
        assert await stored_slots(url) == {"date": "2026-12-29"}
        await bot.handle("a", "4pm".ljust(4096))
    assert (await stored_slots(url))["time"] == "16:00"


@pytest.mark.parametrize(
    "arguments",
    [
        *({"customer_id": bad} for bad in ["", " ", None, 7, "a\x00", "\udc00", "x" * 256]),
        *({"message_id": bad} for bad in ["", 7, "a\x00"]),
        {"text": None},
        {"sent_at": START},
        {"sent_at": "now"},
        {"sent_at": datetime.min.replace(tzinfo=UTC)},
        {"payload": [1]},
        {"payload": {"a": object()}},
    ],
    ids=lambda arguments: next(iter(arguments)),
)
async def test_a_bad_argument_is_named(sqlite_url, arguments):
    async with bot_on(sqlite_url) as bot:
        with pytest.raises(BookingError, match=next(iter(arguments))):
            await bot.handle(**{"customer_id": "a", "text": "hi"} | arguments)


async def test_a_naive_clock_and_an_unopened_bot_are_errors(sqlite_url):
    bot = Bot(sqlite_url, business(), clock=datetime.now)
    with pytest.raises(BookingError, match="async with"):
        await bot.handle("a", "hi")
    with pytest.raises(BookingError, match="aware"):
        async with bot:
            await bot.handle("a", "hi")


async def test_a_sender_whose_clock_is_far_ahead_does_not_make_later_messages_late(url):
    async with bot_on(url) as bot:
        await bot.handle("a", "book tomorrow", sent_at=datetime(2099, 1, 1, tzinfo=UTC))
        await bot.handle("a", "actually Thursday", sent_at=bot.clock())
    assert await stored_slots(url) == {"date": "2026-12-31"}


async def test_logs_carry_no_text_or_names_even_at_debug_level(url, caplog):
    caplog.set_level(logging.DEBUG)
    async with bot_on(url) as bot:
        assert (await tell(bot, "a", "book tomorrow at 4pm", "Zebedee Quark", "yes")).appointment
    assert "Zebedee" not in caplog.text
    assert "tomorrow at" not in caplog.text


PIECES = {
    "salon": """book|cancel|move my appointment|my appointments|yes|no|ok|back|start over|the time|
        the name|tomorrow|Friday|Sunday|next week|31 February|1 January 0001|31 December 9999|at 8|
        4pm|8|pm|evening|after 4|later|earlier|the earliest|the last one|not Tuesday|or|and|?|
        Robin Hale|parking|are you open|thanks|book:time:|book:date:9999-12-31|cancel:confirm:x|
        book:time:0001-01-01 00:00|reschedule:appointment:id1|list:start:|book:name:7""",
    "clinic": """agendar|cancelar mi cita|cambiar mi cita|mis citas|sí|no|atrás|la hora|limpieza|
        endodoncia|con Soto|con Vega|cualquiera|mañana|el viernes|la próxima semana|a las 5|10|1|
        en la tarde|más tarde|lo antes posible|la segunda|Ana Ruiz|o|y|¿|book:staff:x|
        book:service:""",
}


@pytest.mark.parametrize("shop", PIECES)
async def test_any_jumble_of_phrases_gets_a_reply(sqlite_url, shop):
    pieces, chance = [piece.strip() for piece in PIECES[shop].split("|")], random.Random(7)
    async with bot_on(sqlite_url, shop) as bot:
        buttons = {"a": ["hi"], "b": ["hi"]}
        for _ in range(1500):
            customer = chance.choice("ab")
            text = " ".join(chance.choices(pieces, k=chance.choice([1, 1, 1, 2, 3])))
            text = chance.choice(buttons[customer][-8:]) if chance.random() < 0.3 else text
            result = await bot.handle(customer, text)
            if result.handed_off:
                await bot.desk.release(customer)
            reply = result.reply
            assert reply.text, text
            buttons[customer] += [option.value for option in reply.options]
        assert await bot.desk.changes(), "the jumble should get as far as booking"
