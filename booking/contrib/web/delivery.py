"""The page's share of the outbox. It shows the transcript, so to deliver is to get a message there.

Where email runs, that is the only sender, and what it acknowledges reaches the page as well.
"""

from booking import Bot
from booking.contrib.web.bots import AnyBot, by_business


async def deliver(bot: AnyBot, customer_id: str) -> None:
    outbox = bot.desk if isinstance(bot, Bot) else bot
    while messages := await outbox.claim_outgoing(prefix=customer_id):
        for message in messages:
            await outbox.acknowledge(message.token)


async def show_held_up(bot: AnyBot, customer_id: str) -> None:
    """While the mail server is away, copy what waits for it. It is still emailed later."""
    bots = by_business(bot)
    desks = {bot.desk, *(each.desk for each in bots.values())}
    waiting = [each for desk in desks for each in await desk.outbox(customer_id, failed=False)]
    if not any(message.reason for message in waiting):
        return
    for message in sorted(waiting, key=lambda each: each.id):
        if message.kind == "reply" or message.business not in bots:
            continue
        # The id that acknowledging would give it, so that it enters the transcript once.
        message_id = f"outbox:{message.id:012}"
        async with bots[message.business].turn(customer_id, "", message_id=message_id) as ctx:
            await ctx.respond(message.reply)
