"""Diaries that live in memory, and an HTTP API in front of one."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from fastapi import FastAPI, HTTPException, Request

from booking import Bot, Taken
from booking.testing import Chat
from tests.support import START

LONDON = ZoneInfo("Europe/London")
SETTINGS = {"timezone": "Europe/London", "locale": "en-GB"}


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=LONDON)


def bot_on(url, diary, **options):
    return Bot(url, calendar=diary, clock=lambda: START.replace(tzinfo=UTC), **SETTINGS, **options)


def chat_on(url, diary, **options):
    return Chat(now=START, url=url, calendar=diary, **SETTINGS, **options)


class BookOnly:
    """Open on weekdays at 10:00 and 16:00."""

    def __init__(self):
        self.visits, self.ranges, self.made = {}, [], 0

    def times(self, ctx, day):
        return [time(10), time(16)] if day.weekday() < 5 else []

    async def free(self, ctx, start, end):
        self.ranges.append((start, end))
        days = [start.date() + timedelta(n) for n in range((end.date() - start.date()).days)]
        starts = [datetime.combine(d, each, LONDON) for d in days for each in self.times(ctx, d)]
        return [each for each in starts if each not in self.starts]

    async def book(self, ctx, start):
        return self.add(ctx.conversation.customer_id, start, ctx.slots["name"])

    def add(self, customer, start, name):
        if start in self.starts:
            raise Taken
        self.made += 1
        self.visits[id := f"v{self.made}"] = customer, start, name
        return id

    @property
    def starts(self):
        return sorted(start for _, start, _ in self.visits.values())


class Full(BookOnly):
    async def upcoming(self, ctx):
        return self.of(ctx.conversation.customer_id)

    async def move(self, ctx, id, start):
        if start in self.starts:
            raise Taken
        self.visits[id] = self.visits[id][0], start, self.visits[id][2]

    async def cancel(self, ctx, id):
        del self.visits[id]

    def of(self, customer):
        return {id: start for id, (whose, start, _) in self.visits.items() if whose == customer}


def api_for(diary):
    app, answers = FastAPI(), {}

    @app.get("/free")
    async def free(start: datetime, end: datetime):
        return await diary.free(None, start, end)

    @app.get("/visits")
    async def visits(customer: str):
        return [{"id": id, "start": start} for id, start in diary.of(customer).items()]

    @app.post("/visits")
    @app.patch("/visits/{id}")
    @app.delete("/visits/{id}")
    async def change(request: Request, id: str = ""):
        key, body = request.headers["Idempotency-Key"], await request.json()
        start = datetime.fromisoformat(body["start"]) if body else None
        try:
            if key in answers:
                return answers[key]
            if not id:
                id = diary.add(body["customer"], start, body["name"])
            else:
                await (diary.move(None, id, start) if start else diary.cancel(None, id))
        except Taken:
            raise HTTPException(409) from None
        return answers.setdefault(key, {"id": id})

    return app
