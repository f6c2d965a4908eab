"""Each kind of damage, done on purpose to a sound database, is found."""

from tests.faults import unguarded
from tests.faults.checker import check, over_limits
from tests.faults.sender import Message
from tests.faults.shop import SHOP, tally
from tests.faults.worker import handled
from tests.storage.helpers import at
from tests.support import bot_on, sql

SECOND_ROW = """
    INSERT INTO appointments (business, customer_id, service, staff, starts_at, ends_at)
    SELECT business, customer_id, service, staff, starts_at, ends_at FROM appointments"""
# Done one after another, so each must add a finding to those before it.
DAMAGE = [
    ("UPDATE conversations SET lease = 1, lease_until = 9999999999999", "stuck"),
    ("""UPDATE conversations SET store = '{"count": 3}'""", "not applied exactly once"),
    ("DELETE FROM booking_messages WHERE message_id = 'm0'", "not recorded as acknowledged"),
    ("UPDATE appointments SET customer_id = 'b'", "reply and calendar differ"),
    (SECOND_ROW, "overlap"),
    ("UPDATE appointments SET service = 'Massage'", "room or class oversold"),
]


async def test_each_kind_of_damage_is_found(url):
    texts = "book a cut on 5 January at 10:00", "Robin Hale", "yes"
    messages = [Message("a", f"m{number}", text) for number, text in enumerate(texts)]
    async with bot_on(url, SHOP, gates=[tally]) as bot:
        for message in messages:
            message.acknowledgements.append(await handled(bot, "a", message.text, message.id))
    await unguarded.remove_guards_in_database(url)
    assert await check(url, messages) == {}
    assert await check(url, [*messages, Message("a", "unanswered", "")]) == {
        "stuck": ["unanswered"]
    }
    expected = set()
    for statement, finding in DAMAGE:
        await sql(url, statement)
        expected.add(finding)
        assert (await check(url, messages)).keys() == expected
    await sql(url, "DELETE FROM appointments")
    assert (await check(url, messages))["reply and calendar differ"] == [1]


async def test_an_overfilled_class_is_found(url):
    async with bot_on(url, SHOP) as bot:
        for name in "Ola", "Pat", "Quin":
            await bot.desk.book(at(12), name, service="Yoga")
    assert await over_limits(url, SHOP) == []
    await unguarded.remove_guards_in_database(url)
    columns = "business, service, staff, starts_at, ends_at, capacity"
    copied = f"SELECT {columns} FROM appointments WHERE id = 1"
    await sql(url, f"INSERT INTO appointments ({columns}) {copied}")
    assert await over_limits(url, SHOP) == [4]
