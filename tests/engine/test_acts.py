"""Which acts count, and how a last action ends, on a bot with no business."""

from datetime import UTC, datetime, timedelta

import pytest

from booking import BookingError, Bot, Flow, Invalid, Option, Reply, Step, found_for
from booking.toolkit import Action, Ask, Drop, Give, HandOff, Narrow, Start
from tests.support import tell

NOW = datetime(2026, 12, 28, 10, tzinfo=UTC)
EARLIER = NOW - timedelta(minutes=1)
STEPS = {"size": Step(ask="Size?"), "colour": Step(ask="Colour?")}


def flow(name, **options):
    return Flow(name, [*STEPS], STEPS, triggers=[name], **options)


@pytest.fixture
def open_bot(sqlite_url):
    def make(*flows, **options):
        flows = flows or [flow("hat"), flow("coat"), flow("scarf")]
        return Bot(sqlite_url, flows=flows, clock=lambda: NOW, **options)

    return make


async def drafts_of(bot):
    row = await bot.desk.conversation("a")
    return [*(each["intent"] for each in row.paused), row.intent]


@pytest.mark.parametrize(
    ("act", "left"),
    [
        (Drop(), ["hat"]),
        (Drop("coat"), ["hat"]),
        (Drop("hat"), ["coat"]),
        (Drop("scarf"), ["hat", "coat"]),
    ],
)
async def test_a_host_drops_the_draft_that_it_names_and_no_other(open_bot, act, left):
    async with open_bot() as bot:
        await tell(bot, "a", "hat", "XL", "coat", "XL")
        reply = (await bot.handle("a", "", acts=[act])).reply.text
        assert await drafts_of(bot) == left and "Scarf" not in reply


@pytest.mark.parametrize(
    ("acts", "mistake"),
    [
        ([Give("size", "XL")], "Give needs an open flow"),
        ([Narrow()], "Narrow needs an open flow"),
        ([Start("hat"), Drop(), Give("size", "XL")], "Give needs an open flow"),
        ([Start("hat"), Give("confirm", True)], "not a slot that can be set"),
        ([Action()], "Action is not one of the acts"),
        (["yes"], "str is not one of the acts"),
    ],
)
async def test_a_hosts_mistake_is_named(open_bot, acts, mistake):
    async with open_bot() as bot:
        with pytest.raises(BookingError, match=mistake):
            await bot.handle("a", "", acts=acts)
        assert "can help with" in (await bot.handle("a", "", acts=[Ask("help")])).reply.text


async def test_a_late_message_reopens_and_replaces_nothing_but_may_ask_for_a_person(open_bot):
    async with open_bot() as bot:
        await tell(bot, "a", "hat", "never mind")
        assert (await bot.handle("a", "hat", sent_at=EARLIER)).reply is None
        await tell(bot, "b", "hat", "XL")
        for acts in [Start("coat", replaces=True)], [Ask("help")], [Drop()]:
            assert (await bot.handle("b", "x", sent_at=EARLIER, acts=acts)).reply is None
        acts = [HandOff(), Start("coat", replaces=True)]
        result = await bot.handle("b", "x", sent_at=EARLIER, acts=acts)
        assert result.handed_off and (await bot.desk.conversation("b")).intent == "hat"


@pytest.mark.parametrize(
    ("emptied", "reply", "left"), [("size", "Sold out.\nSize?", "hat"), (None, "Sold out.", None)]
)
async def test_a_last_action_that_refuses_asks_again_or_ends(open_bot, emptied, reply, left):
    def finish(ctx):
        ctx.slots.pop(emptied, None)
        raise Invalid("Sold out.")

    async with open_bot(flow("hat", finish=finish)) as bot:
        assert (await tell(bot, "a", "hat", "XL", "red")).reply.text == reply
        assert await drafts_of(bot) == [left]


@pytest.mark.parametrize(("finish", "reply"), [("Ordered.", "Ordered.\nSize?"), (None, "Size?")])
async def test_a_following_flow_comes_before_a_paused_one(open_bot, finish, reply):
    flows = flow("hat"), flow("coat", finish=finish, then="scarf"), flow("scarf")
    async with open_bot(*flows) as bot:
        assert (await tell(bot, "a", "hat", "XL", "coat", "XL", "red")).reply.text == reply
        assert await drafts_of(bot) == ["hat", "scarf"]


async def test_a_condition_reads_slots_with_get_and_an_extract_what_was_given(open_bot):
    steps = {
        "size": Step(
            ask="Size?", extract=lambda ctx: (found_for("size")(ctx) or "").upper() or None
        ),
        "colour": Step(ask="Colour?", when=lambda slots: slots.get("size") == "XL"),
    }
    async with open_bot(Flow("hat", [*steps], steps)) as bot:
        result = await bot.handle("a", "", acts=[Start("hat"), Give("size", "xl")])
        assert result.reply.text == "Colour?"


@pytest.mark.parametrize("options", [(), [Option("Ring me", "ring")]])
async def test_a_hand_off_has_the_way_back_unless_it_has_options_of_its_own(open_bot, options):
    async with open_bot() as bot, bot.turn("a", "help") as ctx:
        reply = (await ctx.hand_off(Reply("One moment.", options))).reply
    assert list(reply.options) == list(options or [Option("Back to the bot", ":end:person")])
