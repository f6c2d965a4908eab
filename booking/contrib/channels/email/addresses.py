"""A customer's address, and how much mail it may get. Nobody has proved that it is theirs."""

import hashlib
from datetime import timedelta
from typing import Any

from email_validator import EmailNotValidError, validate_email

from booking import Bot, Outgoing
from booking.contrib.bots import with_our_calendar

A_DAY = 10


async def address_for(bot: Bot, message: Outgoing) -> str | None:
    """One that the customer gave to this business, and never to another."""
    questions = bot.business.questions if bot.business else ()
    slots = [*(each.slot for each in questions if each.kind == "email"), "email"]
    given = (answers.get(slot) for answers in await _answers(bot, message) for slot in slots)
    return next(map(str, filter(None, given)), None)


async def _answers(bot: Bot, message: Outgoing) -> list[dict[str, Any]]:
    """Each place where an address may be, the likeliest to be meant first."""
    if message.appointment:
        return [message.appointment.details]
    desk, customer_id, found = bot.desk, message.customer_id, []
    if with_our_calendar(bot):
        waiting = [each.wish.details for each in await desk.waiting(customer_id)]
        last = await desk.last_bookings([customer_id])
        booked = [
            each.details for each in (*await desk.appointments_of(customer_id), *last.values())
        ]
        found = waiting + booked if message.kind == "opening" else booked + waiting
    conversation = await desk.conversation(customer_id)
    return [*found, conversation.slots_filled, conversation.store] if conversation else found


def checked(address: str) -> str | None:
    """One plain address, its domain in ASCII. None for anything else, such as a list of them."""
    try:
        valid = validate_email(address.strip(), check_deliverability=False)
    except EmailNotValidError:
        return None
    if "=?" in valid.local_part:  # a header's parser would decode it into another address
        return None
    return valid.ascii_email or valid.normalized


async def is_within_allowance(bot: Bot, address: str, message: Outgoing) -> bool:
    """Each message holds one of the mailbox's places for a day. A retry finds its own again.

    The places belong to no customer, so that a new cookie or `forget` frees none.
    """
    digest = hashlib.blake2s(_mailbox(address).encode(), digest_size=16).hexdigest()
    until, ours = bot.clock() + timedelta(days=1), str(message.id)
    for place in range(A_DAY):
        if await bot.desk.remember(f"email:{digest}:{place}", ours, until=until) == ours:
            return True
    return False


def _mailbox(address: str) -> str:
    """Large providers ignore case, dots, and what follows a plus."""
    name, _, domain = address.casefold().rpartition("@")
    domain = "gmail.com" if domain == "googlemail.com" else domain
    return f"{name.partition('+')[0].replace('.', '')}@{domain}"
