"""The outboxes of the front and of every business, as one."""

from dataclasses import replace
from datetime import timedelta

from booking import BookingError, Bot, Outgoing
from booking.contrib.businesses import buttons, listeners


class Delivery:
    """Each message is in the outbox of the business that it speaks for, or else in the front's."""

    bots: dict[str, Bot]
    _front: Bot

    async def claim_outgoing(
        self,
        *,
        prefix: str = "",
        limit: int = 100,
        retry_after: timedelta = timedelta(minutes=10),
        failed: bool = False,
    ) -> list[Outgoing]:
        """As `desk.claim_outgoing`, with each customer's messages in order across businesses."""
        everyone, claimed = [self._front.id, *self.bots], list[Outgoing]()
        for id in everyone:
            claimed += await self._sender(id).desk.claim_outgoing(
                prefix=prefix,
                limit=limit - len(claimed),
                retry_after=retry_after,
                failed=failed,
                in_order_with=everyone,
            )
        return [await self._passed_on(each) for each in sorted(claimed, key=lambda each: each.id)]

    async def acknowledge(self, token: str) -> bool:
        own, _, business = token.partition("@")
        return await self._sender(business).desk.acknowledge(own)

    async def fail(self, token: str, reason: str, *, retry_after: timedelta | None = None) -> bool:
        own, _, business = token.partition("@")
        return await self._sender(business).desk.fail(own, reason, retry_after=retry_after)

    async def bounce(
        self, message: Outgoing, reason: str, *, retry_after: timedelta | None = None
    ) -> None:
        await self._front.desk.bounce(message, reason, retry_after=retry_after)

    async def _passed_on(self, message: Outgoing) -> Outgoing:
        """An unprompted one joins the whole conversation. Its text and buttons name its sender."""
        reply, sender = message.reply, self.bots.get(message.business)
        if sender and message.kind != "reply":
            if len(self.bots) > 1 and sender.name not in reply.text:
                reply = replace(reply, text=f"{sender.name}: {reply.text}")
            message_id = f"outbox:{message.id:012}"
            async with self._front.turn(message.customer_id, "", message_id=message_id) as ctx:
                listeners.note_contact(ctx, message.business)
                await ctx.respond(reply := buttons.with_tags(ctx, message.business, reply))
        return replace(message, token=f"{message.token}@{message.business}", reply=reply)

    def _sender(self, business: str) -> Bot:
        if business not in self.bots and business != self._front.id:
            raise BookingError("That is not the token of one of this switchboard's messages.")
        return self.bots.get(business, self._front)
