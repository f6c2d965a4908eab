"""Which business gets a message. That is one more slot: while it is unfilled, it is asked for.

Beside "business" the slots hold the "message" that waits for the answer, the "choices" on offer,
and the business that was "left" at the last switch.
"""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from booking import BOOK, Flow, IntentContext, Option, Reply, Step
from booking.contrib.businesses import buttons, openings
from booking.contrib.businesses.members import Member
from booking.contrib.businesses.rating import NONE, STRONG
from booking.contrib.businesses.wording import FILLER, PHRASES, Wording, position_in
from booking.text import words

MAX_WAITING_TEXT = 4000


@dataclass(frozen=True)
class Route:
    """Where a message goes. Whatever is None here is passed on as it was sent."""

    business: str
    text: str | None = None
    payload: dict[str, Any] | None = None
    sent_at: str | None = None


class Router:
    def __init__(self, members: Mapping[str, Member], wording: Wording) -> None:
        self._members, self._wording = members, wording
        self.flow = Flow("route", ["business"], {"business": Step(ask=self._question)})

    async def decide(self, ctx: IntentContext) -> Route | Reply:
        """A route, or the switchboard's own answer."""
        ctx.conversation.intent = self.flow.name
        if ctx.slots.get("business") not in self._members:
            ctx.slots.pop("business", None)
        if button := buttons.tapped(ctx, self._members):
            business, value = button
            if business is None:
                return self._ask(ctx, list(self._members), hold=False)
            return Route(business, value) if value else self._chosen(ctx, business)
        if len(self._members) == 1:
            return Route(next(iter(self._members)))
        if self.flow.next_step(ctx.slots):
            return await self._without_a_business(ctx)
        return await self._with_a_business(ctx, self._members[ctx.slots["business"]])

    def follow(self, ctx: IntentContext, route: Route) -> bool:
        """Fill the slot; True if the customer is now with another business."""
        ctx.conversation.intent, slots = self.flow.name, ctx.slots
        before = slots.get("business")
        if route.business == before:
            return False
        if not (before and self._left_since(ctx)):  # a straggler undoes no later switch
            slots.clear()
            slots["business"] = route.business
            if before:
                slots["left"] = {"business": before, "at": int(ctx.sent_at.timestamp())}
        return True

    async def _with_a_business(self, ctx: IntentContext, current: Member) -> Route | Reply:
        said, here = words(ctx.text), current.business.id
        if left := self._left_since(ctx):
            return Route(_only(await self._best(ctx)) or left)
        draft = await current.bot.desk.conversation(ctx.conversation.customer_id)
        if draft and draft.handed_off_until:
            # What is said to a person stays with them, whoever it mentions.
            named = _only(self._only_named(said))
            return self._chosen(ctx, named) if named and named != here else Route(here)
        # In the middle of a booking with several staff, "who is free?" means among them.
        has_staff = draft and draft.intent and len(current.business.staff) > 1
        looks_around = not has_staff or PHRASES["everywhere"].score(said)
        if looks_around and (answer := await self._who_is_free(ctx)):
            return answer
        if draft and said and current.awaits_free_text(draft):
            # "Ana Vega" is an answer, even if Dra. Vega works next door.
            best = self._plainly_named(said)
            if not best or here in best:
                return Route(here)
        else:
            best = await self._best(ctx)
        if not best or (here in best and len(best) > 1):
            return Route(here)
        if len(best) > 1:
            return self._ask(ctx, [*best, here])
        return self._chosen(ctx, best[0]) if best[0] in self._only_named(said) else Route(best[0])

    async def _without_a_business(self, ctx: IntentContext) -> Route | Reply:
        said, offered = words(ctx.text), self._offered(ctx)
        position = position_in(said)
        if position is not None and 0 <= position < len(offered):
            return self._chosen(ctx, offered[position])
        if named := _only(self._only_named(said)) or self._named_in_part(said, offered):
            return self._chosen(ctx, named)
        if offered and PHRASES["give_up"].is_whole(said, FILLER):
            ctx.slots.clear()
            return Reply(self._wording.message("DROPPED"))
        if answer := await self._who_is_free(ctx):
            return answer
        best = await self._best(ctx)
        best = [each for each in best if each in offered] or best
        if len(best) == 1:
            return Route(best[0], **self._with_what_waits(ctx, best[0]))
        is_a_wrong_number = bool(offered) and position is not None
        return self._ask(ctx, best or offered or list(self._members), hold=not is_a_wrong_number)

    async def _best(self, ctx: IntentContext) -> list[str]:
        """Those that rate the message highest."""
        ids, raters = list(self._members), [member.rater for member in self._members.values()]
        ratings = await asyncio.gather(*(rater.rate(ctx.text, ctx.payload) for rater in raters))
        top = max(ratings)
        best = [each for each, rating in zip(ids, ratings, strict=True) if rating == top != NONE]
        return self._without_shorter_names(words(ctx.text), best) if top == STRONG else best

    def _without_shorter_names(self, said: list[str], ids: list[str]) -> list[str]:
        """ "Juniper North" does not also name Juniper."""
        spans = {each: self._members[each].rater.name_in(said) for each in ids}
        return [
            each
            for each in ids
            if not (spans[each] and any(spans[each] < other for other in spans.values()))
        ]

    def _only_named(self, said: list[str]) -> list[str]:
        return [each for each, m in self._members.items() if m.rater.is_only_named(said)]

    def _plainly_named(self, said: list[str]) -> list[str]:
        """By the full name, or by an alias in a message that turns to something else."""
        is_turning = PHRASES["turning"].score(said)
        found = [
            each
            for each, member in self._members.items()
            if member.rater.name_in(said) and (is_turning or member.rater.full_name.score(said))
        ]
        return self._without_shorter_names(said, found)

    def _named_in_part(self, said: list[str], offered: list[str]) -> str | None:
        """Under the question, "the salon" is enough for Juniper Salon."""
        meant = set(said) - FILLER
        names = {each: set(words(self._members[each].business.name)) for each in offered}
        return _only([each for each in offered if meant and meant <= names[each]])

    def _left_since(self, ctx: IntentContext) -> str | None:
        """The business that the customer was still with when they sent this message."""
        left = ctx.slots.get("left")
        is_late = left and ctx.sent_at.timestamp() < left["at"]
        return left["business"] if left and is_late and left["business"] in self._members else None

    def _offered(self, ctx: IntentContext) -> list[str]:
        return [each for each, _ in ctx.slots.get("choices", []) if each in self._members]

    def _waiting_for(self, ctx: IntentContext, business: str) -> dict[str, Any]:
        request = dict(ctx.slots.get("choices", [])).get(business)
        return {"text": request} if request else dict(ctx.slots.get("message", {}))

    def _chosen(self, ctx: IntentContext, business: str) -> Route:
        """The message says no more than which business, so the one that waits takes its place."""
        name = self._members[business].business.name
        return Route(business, **self._waiting_for(ctx, business) or {"text": name})

    def _with_what_waits(self, ctx: IntentContext, business: str = "") -> dict[str, Any]:
        if not (waiting := self._waiting_for(ctx, business)):
            return {}
        text = f"{waiting['text']}\n{ctx.text}".strip()
        return {
            "text": text if len(text) <= MAX_WAITING_TEXT else ctx.text,
            "payload": ctx.payload or waiting.get("payload"),
            "sent_at": waiting.get("sent_at"),
        }

    def _ask(self, ctx: IntentContext, ids: list[str], *, hold: bool = True) -> Reply:
        requests = dict(ctx.slots.get("choices", []))
        if hold:
            own = {"text": ctx.text, "payload": ctx.payload, "sent_at": ctx.sent_at.isoformat()}
            ctx.slots["message"] = self._with_what_waits(ctx) or own
        # Pairs, since JSONB would not keep the order of an object's keys.
        ctx.slots["choices"] = [[each, requests.get(each)] for each in ids]
        ctx.slots.pop("business", None)
        return self._question(ctx)

    def _question(self, ctx: IntentContext) -> Reply:
        return self._choices(ctx, "WHICH_BUSINESS", [""] * len(self._offered(ctx)))

    def _choices(self, ctx: IntentContext, key: str, notes: list[str], **values: str) -> Reply:
        ids, requests = self._offered(ctx), dict(ctx.slots["choices"])
        names = [self._members[each].business.name for each in ids]
        lines = [f"{n}. {name}{notes[n - 1]}" for n, name in enumerate(names, 1)]
        options = [
            buttons.tagged(ctx, each, Option(label, requests[each] or ""))
            for each, label in zip(ids, buttons.labels(names), strict=True)
        ]
        text = self._wording.message(key, choices="\n".join(lines), **values)
        return Reply(text, options[: buttons.MAX_OPTIONS])

    async def _who_is_free(self, ctx: IntentContext) -> Reply | None:
        """None unless it is a question for all, with a day or a time."""
        members, said = list(self._members.values()), words(ctx.text)
        if not PHRASES["for_all"].score(said) or any(m.rater.is_addressed(said) for m in members):
            return None
        if not (asked := openings.day_and_times(ctx, members)):
            return None
        day = _shown(ctx, "date", asked[0].isoformat())
        if not (found := await openings.openings(ctx.text, members, *asked)):
            return Reply(self._wording.message("NOBODY_FREE", day=day))
        ctx.slots.clear()
        ctx.slots["choices"] = [[each.member.business.id, each.request] for each in found]
        notes = []
        for each in found:
            times = ", ".join(_shown(ctx, "time", f"{at:%H:%M}") for at in each.times)
            nearest = self._wording.message("NEAREST", times=times)
            notes.append(f": {times if each.is_as_asked else nearest}")
        return self._choices(ctx, "FREE_ON", notes, day=day)


def _only(ids: list[str]) -> str | None:
    return ids[0] if len(ids) == 1 else None


def _shown(ctx: IntentContext, slot: str, value: str) -> str:
    """As a booking's summary would write it."""
    show = BOOK.steps[slot].show
    return show(ctx, value) if show else value
