"""A diary behind an HTTP API. Pass Bot(..., calendar=RemoteDiary(client), timezone=...)."""

from datetime import datetime
from typing import Any
from urllib.parse import quote

import httpx

from booking import IntentContext, Taken


class RemoteDiary:
    def __init__(self, client: httpx.AsyncClient) -> None:
        self.client = client  # with the API's base_url and credentials

    async def free(self, ctx: IntentContext, start: datetime, end: datetime) -> list[datetime]:
        found = await self._get("/free", start=start.isoformat(), end=end.isoformat())
        return [datetime.fromisoformat(each) for each in found]

    async def book(self, ctx: IntentContext, start: datetime) -> str:
        who = {"customer": ctx.conversation.customer_id, "name": ctx.slots["name"]}
        made = await self._change(ctx, "POST", "/visits", start=start.isoformat(), **who)
        return str(made["id"])

    async def upcoming(self, ctx: IntentContext) -> dict[str, datetime]:
        found = await self._get("/visits", customer=ctx.conversation.customer_id)
        return {each["id"]: datetime.fromisoformat(each["start"]) for each in found}

    async def move(self, ctx: IntentContext, id: str, start: datetime) -> None:
        await self._change(ctx, "PATCH", f"/visits/{quote(id)}", start=start.isoformat())

    async def cancel(self, ctx: IntentContext, id: str) -> None:
        await self._change(ctx, "DELETE", f"/visits/{quote(id)}")

    async def _get(self, path: str, **query: str) -> Any:
        return (await self.client.get(path, params=query)).raise_for_status().json()

    async def _change(self, ctx: IntentContext, method: str, path: str, **body: str) -> Any:
        """A redelivered message sends the same key, and the API gives its first answer again."""
        key = quote(f"{ctx.conversation.customer_id}/{ctx.message_id}")
        response = await self.client.request(
            method, path, json=body, headers={"Idempotency-Key": key}
        )
        if response.status_code == 409:
            raise Taken
        return response.raise_for_status().json()
