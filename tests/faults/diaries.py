"""A host's diary in the bot's own database, and one behind HTTP. Both log every change."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime
from itertools import count
from random import Random

import httpx
from sqlalchemy import exc, text
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.routing import Route

from booking import Taken, TryAgain
from tests.support import sql
from tests.web.servers import serving

LOST_ANSWERS = 0.05  # of the changes that the remote diary has made


class Diary:
    """Every quarter of an hour from 9 to 5, UTC. Starts are stored in seconds."""

    async def free(self, ctx, start, end):
        first, last = int(start.timestamp()), int(end.timestamp())
        taken = {at for (at,) in await self.ask(ctx, "taken", first=first, last=last)}
        open_ = (at for at in range(first, last, 900) if 9 <= at // 3600 % 24 < 17)
        return [datetime.fromtimestamp(at, UTC) for at in open_ if at not in taken]

    async def upcoming(self, ctx):
        return {id: datetime.fromtimestamp(at, UTC) for id, at in await self.ask(ctx, "theirs")}

    async def book(self, ctx, start):
        return await self.change(ctx, "booked", None, int(start.timestamp()))

    async def move(self, ctx, id, start):
        await self.change(ctx, "moved", id, int(start.timestamp()))

    async def cancel(self, ctx, id):
        await self.change(ctx, "cancelled", id, None)


class InTheDatabase(Diary):
    """It has no key against retries: the turn's transaction is its only guard."""

    async def ask(self, ctx, name, **values):
        connection = await ctx.transaction()
        values["customer"] = ctx.conversation.customer_id
        try:
            return (await connection.execute(text(_STATEMENTS[name]), values)).all()
        except (exc.DBAPIError, OSError) as error:
            raise TryAgain("The diary's statement failed.") from error

    async def change(self, ctx, kind, id, start):
        if not (rows := await self.ask(ctx, kind, id=id, start=start)):
            raise Taken
        await self.ask(ctx, "log", id=rows[0][0], kind=kind)
        return rows[0][0]


_BOOKED = "visits WHERE status = 'booked'"
_STATEMENTS = {
    "taken": f"SELECT start FROM {_BOOKED} AND start >= :first AND start < :last",
    "theirs": f"SELECT id, start FROM {_BOOKED} AND customer = :customer",
    "booked": """INSERT INTO visits (customer, status, start) VALUES (:customer, 'booked', :start)
        ON CONFLICT DO NOTHING RETURNING id""",
    "moved": f"""UPDATE visits SET start = :start
        WHERE id = :id AND NOT EXISTS (SELECT 1 FROM {_BOOKED} AND start = :start) RETURNING id""",
    "cancelled": "UPDATE visits SET status = 'cancelled' WHERE id = :id RETURNING id",
    "log": "INSERT INTO visit_log (visit, kind) VALUES (:id, :kind) RETURNING id",
}


class BehindHttp(Diary):
    def __init__(self, url):
        self._client = httpx.AsyncClient(base_url=url, trust_env=False)

    async def ask(self, ctx, name, **values):
        values["customer"] = ctx.conversation.customer_id
        try:
            return (await self._client.post(f"/{name}", json=values)).raise_for_status().json()
        except httpx.HTTPError as error:
            raise TryAgain("The diary did not answer.") from error

    async def change(self, ctx, kind, id, start):
        id = await self.ask(ctx, "change", key=ctx.message_id, kind=kind, id=id, start=start)
        if id is None:
            raise Taken
        return id


def opened(where):
    """The diary that a worker uses, given `Tables.where` or `Service.where`."""
    return InTheDatabase() if where == Tables.where else BehindHttp(where)


class Tables:
    """Where `InTheDatabase` keeps its rows."""

    where = "sql"

    def __init__(self, url):
        self._url = url

    @asynccontextmanager
    async def running(self):
        id = f"id {'INTEGER' if self._url.startswith('sqlite') else 'SERIAL'} PRIMARY KEY"
        for statement in (
            f"CREATE TABLE visits ({id}, customer TEXT, status TEXT, start BIGINT)",
            "CREATE UNIQUE INDEX one_at_a_time ON visits (start) WHERE status = 'booked'",
            "CREATE INDEX by_customer ON visits (customer)",
            f"CREATE TABLE visit_log ({id}, visit INTEGER, kind TEXT)",
        ):
            await sql(self._url, statement)
        yield

    async def contents(self):
        log = await sql(self._url, "SELECT visit, kind FROM visit_log ORDER BY id")
        return await sql(self._url, "SELECT id, customer, status, start FROM visits"), log


class Service:
    """What `BehindHttp` calls. A key counts once, and some answers are lost after the change."""

    def __init__(self, seed):
        self._random, self._ids = Random(seed), count(1)
        self._visits, self._taken, self._log, self._by_key = {}, {}, [], {}

    @asynccontextmanager
    async def running(self):
        app = Starlette(routes=[Route("/{name}", self._answer, methods=["POST"])])
        async with serving(app) as self.where:
            yield

    async def contents(self):
        return [(id, *visit) for id, visit in self._visits.items()], self._log

    async def _answer(self, request):
        try:
            asked = await request.json()
        except ClientDisconnect:  # a worker was killed
            return JSONResponse(None, 400)
        match request.path_params["name"]:
            case "taken":
                span = range(asked["first"], asked["last"], 900)
                return JSONResponse([[at] for at in span if at in self._taken])
            case "theirs":
                ids = (
                    id for id in self._taken.values() if self._visits[id][0] == asked["customer"]
                )
                return JSONResponse([[id, self._visits[id][2]] for id in ids])
        if (key := asked.pop("key")) not in self._by_key:
            self._by_key[key] = self._change(**asked)
        return JSONResponse(self._by_key[key], 503 if self._random.random() < LOST_ANSWERS else 200)

    def _change(self, customer, kind, id, start):
        if start in self._taken:
            return None
        if id:
            self._taken.pop(was := self._visits[id][2], None)
        else:
            id = next(self._ids)
        if start:
            self._taken[start] = id
        self._visits[id] = (customer, "booked", start) if start else (customer, "cancelled", was)
        self._log.append((id, kind))
        return id
