"""The outboxes of the front and of every business, as one."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from booking import BookingError, Bot, Outgoing, Reply
from booking.contrib.businesses import buttons, speakers


class Delivery:
    """Replies are in the front's outbox; what a business says unprompted is in its own."""

    def __init__(self, front: Bot, bots: Mapping[str, Bot]) -> None:
        self._front, self._bots = front, bots

    async def claim(self, prefix: str, limit: int, retry_after: timedelta) -> list[Outgoing]:
        everyone, claimed = self._everyone(), list[Outgoing]()
        for bot in everyone.values():
            claimed += await bot.desk.claim_outgoing(
                prefix=prefix,
                limit=limit - len(claimed),
                retry_after=retry_after,
                in_order_with=list(everyone),
            )
        claimed.sort(key=lambda message: message.id)
        return [await self._passed_on(message) for message in claimed]

    async def acknowledge(self, token: str) -> bool:
        bot, own = self._holder(token)
        return await bot.desk.acknowledge(own)

    async def fail(self, token: str, reason: str, retry_after: timedelta | None) -> bool:
        bot, own = self._holder(token)
        return await bot.desk.fail(own, reason, retry_after=retry_after)

    async def _passed_on(self, message: Outgoing) -> Outgoing:
        message = replace(message, token=f"{message.token}@{message.business}")
        if message.business == self._front.business.id:
            return message
        return replace(message, reply=await self._through_the_front(message))

    async def _through_the_front(self, message: Outgoing) -> Reply:
        """It joins the whole conversation, and its buttons name the business that spoke."""
        message_id = f"outbox:{message.id:012}"
        async with self._front.turn(message.customer_id, "", message_id=message_id) as ctx:
            speakers.note_sent(ctx, message.business)
            await ctx.respond(reply := buttons.with_tags(ctx, message.business, message.reply))
        return reply

    def _everyone(self) -> dict[str, Bot]:
        return {self._front.business.id: self._front, **self._bots}

    def _holder(self, token: str) -> tuple[Bot, str]:
        own, _, business = token.partition("@")
        if not (bot := self._everyone().get(business)):
            raise BookingError("That is not the token of one of this switchboard's messages.")
        return bot, own
