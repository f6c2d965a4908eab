"""The page's share of the outbox. It shows the transcript, so to deliver is to get a message there.

Where email runs, it sends first, and the page takes only what email could not deliver.
"""

from booking.contrib.bots import AnyBot, by_business, desks_of, outbox_of


async def deliver(bot: AnyBot, customer_id: str, *, failed: bool = False) -> None:
    outbox = outbox_of(bot)
    while messages := await outbox.claim_outgoing(prefix=customer_id, failed=failed):
        for message in messages:
            await outbox.acknowledge(message.token)


async def show_unsent(bot: AnyBot, customer_id: str) -> None:
    """Deliver what email gave up on. Copy what waits for the mail server: it is still emailed."""
    bots = by_business(bot)
    unsent = [each for desk in desks_of(bot) for each in await desk.outbox(customer_id)]
    waiting = [each for each in unsent if not each.failed_at]
    if unsent and not waiting:  # or it would also claim what is still email's
        await deliver(bot, customer_id, failed=True)
    if not any(message.reason for message in waiting):
        return
    for message in sorted(waiting, key=lambda each: each.id):
        if message.kind != "reply" and message.business in bots:
            await bots[message.business].desk.mark_seen(message)
