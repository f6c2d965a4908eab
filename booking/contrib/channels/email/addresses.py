"""A customer's address, and how much mail it may get. Nobody has proved that it is theirs."""

import hashlib
from datetime import timedelta

from email_validator import EmailNotValidError, validate_email

from booking import Appointment, Bot, Outgoing

A_DAY = 10


async def address_for(bot: Bot, message: Outgoing) -> str | None:
    """One that the customer gave to this business, and never to another."""
    if message.appointment:
        return given_in(bot, message.appointment)
    last = await bot.desk.last_bookings([message.customer_id])
    bookings = [*await bot.desk.appointments_of(message.customer_id), *last.values()]
    return next(filter(None, (given_in(bot, each) for each in bookings)), None)


def given_in(bot: Bot, booked: Appointment) -> str | None:
    """The answer to a question of kind `email`, or else a slot of that name."""
    asked = [each.slot for each in bot.business.questions if each.kind == "email"]
    return next(map(str, filter(None, map(booked.details.get, (*asked, "email")))), None)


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
