"""A worker process: one JSON request a line on stdin, one answer a line on stdout.

It ends when stdin closes, so it cannot outlive whoever started it.
"""

import asyncio
import json
import sys
from datetime import UTC

from booking import Bot, TryAgain
from booking.db import leases
from tests.faults import unguarded
from tests.faults.shop import SHOP, tally
from tests.support import START, bot_on


def say(**answer):
    print(json.dumps(answer), flush=True)


async def dawdle(ctx):
    if seconds := (ctx.payload or {}).get("dawdle"):
        await asyncio.sleep(seconds)


async def handled(bot, customer, text, message_id=None, payload=None, cancel_after=None):
    try:
        async with asyncio.timeout(cancel_after):
            result = await bot.handle(customer, text, message_id=message_id, payload=payload)
    except TimeoutError:
        return {"failure": "cancelled"}
    except TryAgain as error:
        return {"failure": "try again", "detail": str(error)}
    except Exception as error:
        return {"failure": "unexpected", "detail": repr(error)}
    made = result.appointment
    return {
        "reply": result.reply and result.reply.text,
        "duplicate": result.duplicate,
        "appointment": made and [made.id, int(made.starts_at.timestamp())],
    }


async def answer(bot, number, **request):
    say(number=number, **await handled(bot, **request))


def bot_for(url, business, diary):
    if not diary:
        return bot_on(url, business or SHOP, gates=[tally, dawdle])
    from tests.faults.diaries import opened  # slow to import, and workers start often

    now = START.replace(tzinfo=UTC)
    settings = {"timezone": "Europe/London", "locale": "en-GB", "clock": lambda: now}
    return Bot(url, calendar=opened(diary), gates=[tally], **settings)


async def serve(url, business, lease_seconds, is_unguarded, diary):
    if lease_seconds:
        leases.LEASE_SECONDS, leases.RENEW_SECONDS = lease_seconds, lease_seconds / 4
    if is_unguarded:
        unguarded.remove_guards_in_code()
    requests = asyncio.StreamReader()
    protocol = asyncio.StreamReaderProtocol(requests)
    await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, sys.stdin)
    say(number="started")
    if not await requests.readline():  # the word to open the database
        return
    async with (
        bot_for(url, business, diary) as bot,
        asyncio.TaskGroup() as turns,
    ):
        say(number="opened")
        async for line in requests:
            turns.create_task(answer(bot, **json.loads(line)))


if __name__ == "__main__":
    try:
        asyncio.run(serve(**json.loads(sys.argv[1])))
    except TryAgain as error:  # away at the start; whoever supervises starts another
        sys.exit(f"A worker could not open the database: {error}")
