"""The same conversation, four ways. The peers are given every advantage: they parse nothing,
keep no calendar, no transcript and no message ids, and only store what was typed."""

import asyncio
import json
import os
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypedDict

import aiosqlite
import asyncpg

from booking import Bot, Flow, Step
from tests.benchmarks.workload import SHOP
from tests.support import bot_on

QUESTIONS = {"date": "Which day?", "time": "What time?", "name": "What name?", "confirm": "OK?"}
POOL = 10  # as many as booking opens


@dataclass(eq=False)
class Contender:
    name: str
    url: str
    turn: Any


def advance(slots, text):
    """The slots and the reply after one message."""
    if slots is None:
        return {}, QUESTIONS["date"]
    slots = slots | {next(slot for slot in QUESTIONS if slot not in slots): text}
    following = next((slot for slot in QUESTIONS if slot not in slots), None)
    return (slots, QUESTIONS[following]) if following else (None, "You're booked.")


@asynccontextmanager
async def booking(url, name="booking"):
    async with bot_on(url, SHOP) as bot:

        async def turn(customer, text, message_id):
            return (await bot.handle(customer, text, message_id=message_id)).reply.text

        yield Contender(name, url, turn)


@asynccontextmanager
async def engine_alone(url):
    """A flow with no business. Like the peers it stores what was typed, but it reads the yes."""
    steps = {slot: Step(ask=QUESTIONS[slot]) for slot in ("date", "time", "name")}
    flow = Flow("form", [*QUESTIONS], steps, triggers=["book"], finish="You're booked.")
    async with Bot(url, flows=[flow]) as bot:

        async def turn(customer, text, message_id):
            return (await bot.handle(customer, text, message_id=message_id)).reply.text

        yield Contender("a flow alone", url, turn)


@asynccontextmanager
async def durable_sqlite(url, **options):
    async with aiosqlite.connect(url.removeprefix("sqlite:///"), **options) as db:
        await db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
        yield db


@asynccontextmanager
async def bare_drivers(url):
    """One read and one write."""
    is_sqlite = url.startswith("sqlite")
    opened = (
        durable_sqlite(url, isolation_level=None)
        if is_sqlite
        else asyncpg.create_pool(url, min_size=1, max_size=POOL, reset=lambda _: asyncio.sleep(0))
    )
    async with opened as db:

        async def run(statement, *values):
            if is_sqlite:
                return await db.execute_fetchall(statement.replace("$", "?"), values)
            return await db.fetch(statement, *values)

        async def turn(customer, text, _):
            rows = await run("SELECT slots FROM drafts WHERE id = $1", customer)
            slots, reply = advance(json.loads(rows[0][0]) if rows else None, text)
            upsert = "INSERT INTO drafts VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET slots = $2"
            await run(upsert, customer, json.dumps(slots))
            return reply

        await run("CREATE TABLE drafts (id TEXT PRIMARY KEY, slots TEXT)")
        yield Contender("bare drivers", url, turn)


class State(TypedDict, total=False):
    text: str
    slots: dict | None
    reply: str


@asynccontextmanager
async def langgraph(url):
    """One async node, and one checkpoint a turn."""
    os.environ["LANGSMITH_TRACING"] = os.environ["LANGCHAIN_TRACING_V2"] = "false"
    from langgraph.graph import START, StateGraph

    async def step(state):
        slots, reply = advance(state.get("slots"), state["text"])
        return {"slots": slots, "reply": reply}

    async with checkpointer(url) as saver:
        await saver.setup()
        graph = StateGraph(State).add_node(step).add_edge(START, "step").compile(checkpointer=saver)

        async def turn(customer, text, _):
            thread = {"configurable": {"thread_id": customer}}
            return (await graph.ainvoke({"text": text}, thread, durability="exit"))["reply"]

        yield Contender("LangGraph", url, turn)


@asynccontextmanager
async def checkpointer(url):
    from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
    from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
    from psycopg.rows import dict_row
    from psycopg_pool import AsyncConnectionPool

    if url.startswith("sqlite"):
        async with durable_sqlite(url) as db:
            yield AsyncSqliteSaver(db)
        return
    settings = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
    async with AsyncConnectionPool(
        url, min_size=1, max_size=POOL, kwargs=settings, open=False
    ) as pool:
        yield AsyncPostgresSaver(pool)
