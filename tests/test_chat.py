"""`Chat` must fail a turn that falls short, or every conversation test would pass."""

from datetime import datetime

import pytest

from booking.testing import Chat
from tests.support import START, business

HAS = ["2026-12-29 16:00 Robin Hale"]
EVENING = datetime(2026, 12, 28, 17)


@pytest.mark.parametrize(
    ("turn", "fault"),
    [
        ({"say": "book another on Friday 8 January", "slots": {}}, "slots are"),
        ({"say": "cancel", "intent": ""}, "intent is 'cancel'"),
        ({"say": "hello", "booked": []}, "booked are"),
        ({"say": "hello", "services": ["Cut"]}, "services are"),
        ({"say": "hello", "staff": ["Jess"]}, "staff are"),
        ({"say": "hello", "confirmed": ["Robin Hale"]}, "confirmed are"),
        ({"say": "hello", "understood": False}, "understood is True"),
        ({"say": "hello", "handed_off": True}, "handed_off is False"),
        ({"say": "hello", "silent": True}, "silence was expected"),
        ({"desk": {"call": "cancel", "appointment_id": 1}}, "booked are"),
        ({"deliver": True}, "no reply"),
        ({"deliver": True, "at": EVENING, "never_says": ["REMINDER"]}, "is said"),
        ({"deliver": True, "at": EVENING, "by": "b"}, "no reply"),
    ],
)
async def test_an_unmet_expectation_fails(turn, fault):
    with pytest.raises(AssertionError, match=fault):
        await Chat(business(), now=START).play([turn], has=HAS)


async def test_a_misspelt_expectation_is_refused():
    with pytest.raises(TypeError, match="never_say"):
        await Chat(business(), now=START).say("hello", never_say=["Hello"])


async def test_a_service_need_not_be_listed_unless_slots_are_exact():
    shop, text, day = business("clinic"), "agendar limpieza mañana", {"date": "2026-12-29"}
    await Chat(shop, now=START, exact_slots=False).say(text, slots=day)
    for exact, slots in (True, day), (False, {}), (False, day | {"service": "Endodoncia"}):
        with pytest.raises(AssertionError, match="slots are"):
            await Chat(shop, now=START, exact_slots=exact).say(text, slots=slots)
