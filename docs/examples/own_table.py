"""Booking on a table of your own, behind a webhook. Run it with: uvicorn own_table:app"""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, time, timedelta

import sqlalchemy as sa
from fastapi import FastAPI, HTTPException
from pydantic import BaseModel
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import create_async_engine

from booking import Bot, IntentContext, Taken, TryAgain

engine = create_async_engine(os.environ.get("DATABASE_URL", "sqlite+aiosqlite:///clinic.db"))
visits = sa.Table(
    "visits",
    sa.MetaData(),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("start", sa.BigInteger, unique=True),  # seconds since 1970; unique, so never twice
    sa.Column("customer", sa.Text),
    sa.Column("name", sa.Text),
)


class Diary:
    async def free(self, ctx: IntentContext, start: datetime, end: datetime) -> list[datetime]:
        async with engine.connect() as db:
            taken = set(await db.scalars(sa.select(visits.c.start)))
        days = [start.date() + timedelta(n) for n in range((end.date() - start.date()).days)]
        hours = [datetime.combine(d, time(h), start.tzinfo) for d in days for h in range(9, 17)]
        return [at for at in hours if at.weekday() < 5 and at.timestamp() not in taken]

    async def book(self, ctx: IntentContext, start: datetime) -> int:
        who = {"customer": ctx.conversation.customer_id, "name": ctx.slots["name"]}
        return await self._write(ctx, visits.insert().values(start=int(start.timestamp()), **who))

    async def upcoming(self, ctx: IntentContext) -> dict[int, datetime]:
        theirs = visits.select().where(visits.c.customer == ctx.conversation.customer_id)
        async with engine.connect() as db:
            return {v.id: datetime.fromtimestamp(v.start, UTC) for v in await db.execute(theirs)}

    async def move(self, ctx: IntentContext, id: int, start: datetime) -> None:
        moved = visits.update().where(visits.c.id == id).values(start=int(start.timestamp()))
        await self._write(ctx, moved)

    async def cancel(self, ctx: IntentContext, id: int) -> None:
        await self._write(ctx, visits.delete().where(visits.c.id == id))

    async def _write(self, ctx: IntentContext, change: sa.Insert | sa.Update | sa.Delete) -> int:
        db = await ctx.transaction()  # commits with the conversation, or not at all
        try:
            id: int = (await db.execute(change.returning(visits.c.id))).scalar_one()
        except IntegrityError:
            raise Taken from None
        return id


bot = Bot(engine, calendar=Diary(), timezone="Europe/London", locale="en-GB")


@asynccontextmanager
async def lifespan(_: FastAPI) -> AsyncIterator[None]:
    async with engine.begin() as db:
        await db.run_sync(visits.metadata.create_all)
    async with bot:
        yield
    await engine.dispose()


class Message(BaseModel):
    id: str
    sender: str
    text: str


app = FastAPI(lifespan=lifespan)


@app.post("/webhook")  # check your channel's signature first: `sender` decides whose visits show
async def webhook(message: Message) -> dict[str, str | None]:
    try:
        result = await bot.handle(message.sender, message.text, message_id=message.id)
    except TryAgain:
        raise HTTPException(503) from None  # the channel sends it again
    return {"reply": result.reply.text if result.reply else None}
