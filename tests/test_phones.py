from zoneinfo import ZoneInfo

import pytest

from booking import BookingError
from booking.phones import chat_id
from tests.support import bot_on


@pytest.mark.parametrize(
    ("zone", "typed", "number"),
    [
        ("Europe/London", "07700 900123", "+447700900123"),
        ("Europe/London", "+44 (0)7700-900123", "+447700900123"),
        ("Europe/London", "447700900123", "+447700900123"),
        ("Europe/London", "+4407700900123", "+447700900123"),
        ("Europe/London", "\u202a+44 7700\u00a0900123\u202c", "+447700900123"),  # from a contact
        ("Europe/Madrid", "0044 7700 900123", "+447700900123"),
        ("Europe/Madrid", "447700900123", "+447700900123"),
        ("Europe/Madrid", "612 34 56 78", "+34612345678"),
        ("America/New_York", "(202) 555-0142", "+12025550142"),
        ("America/Mexico_City", "+52 1 55 1234 5678", "+525512345678"),
        ("America/Argentina/Buenos_Aires", "011 15 2345-6789", "+5491123456789"),
        ("America/Argentina/Buenos_Aires", "11 2345-6789", "+5491123456789"),
        ("America/Sao_Paulo", "(31) 98888-7777", "+553188887777"),
        ("America/Sao_Paulo", "(11) 8888-7777", "+5511988887777"),
    ],
)
async def test_a_typed_number_finds_its_chat(sqlite_url, zone, typed, number):
    async with bot_on(sqlite_url) as bot:
        await bot.handle(f"whatsapp:{number}", "hello")
        assert await chat_id(bot.desk, f"whatsapp:{typed}", ZoneInfo(zone)) == f"whatsapp:{number}"


async def test_other_ids_stay_and_half_a_number_is_refused(sqlite_url):
    london = ZoneInfo("Europe/London")
    async with bot_on(sqlite_url) as bot:
        for other in "telegram:07700900123", "07700 900123", "whatsapp:GB.1349120865":
            assert await chat_id(bot.desk, other, london) == other
        with pytest.raises(BookingError, match="not a whole phone number"):
            await chat_id(bot.desk, "whatsapp:9001", london)
