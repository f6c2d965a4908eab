"""STOP and "delete my data": unless they name a business, they are for all that know the sender."""

from booking import Reply
from booking.contrib.businesses.caller import Caller
from booking.contrib.businesses.state import Route
from booking.toolkit import Gist, Remind


async def answer(caller: Caller, gist: Gist, *, is_unclear: bool) -> Route | Reply | None:
    """None if its usual route will do. `is_unclear`: the bot would have to ask whom it is for."""
    is_erasing = gist.wish == "erase" and is_unclear
    if gist.claims or not (is_erasing or _is_about_all_reminders(caller, gist, is_unclear)):
        return None
    ctx, known = caller.ctx, await _who_knows(caller)
    caller.forget_question()
    if len(known) == 1:
        return Route(business=known[0])
    for id in known or caller.members:
        bot, who = caller.members[id].bot, caller.customer_id
        # None of them gets the customer's own words, which may say more.
        if is_erasing:
            await bot.desk.add_task("erase", customer_id=who, key=f"erase:{who}")
            continue
        word = "START" if Remind(is_wanted=True) in gist.reminders else "STOP"
        async with bot.turn(who, word, sent_at=ctx.sent_at) as theirs:
            for act in gist.reminders:
                await act.apply(theirs)
            await theirs.respond(None)
    if is_erasing:
        return Reply(ctx.message("ERASE_REQUESTED"))
    for act in gist.reminders:
        await act.apply(ctx)
    return Reply("")


def _is_about_all_reminders(caller: Caller, gist: Gist, is_unclear: bool) -> bool:
    """A mere "no reminders, thanks" is said to one business, and START undoes a STOP to all."""
    if Remind(is_wanted=True) in gist.reminders:
        return caller.has_no_reminders
    return bool(gist.reminders) and (is_unclear or gist.reminders != [Remind(is_wanted=False)])


async def _who_knows(caller: Caller) -> list[str]:
    who, booked = caller.customer_id, {each.business for each in caller.own}
    return [
        id
        for id, member in caller.members.items()
        if id in booked or await member.bot.desk.conversation(who)
    ]
