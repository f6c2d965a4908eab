"""Which business gets a message. That is one more slot: while it is unfilled, it is asked for."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from booking import Appointment, IntentContext, IntentResult, Reply, read
from booking.contrib.businesses import appointments, buttons, openings, rating, speakers
from booking.contrib.businesses.call import Call
from booking.contrib.businesses.members import Member
from booking.contrib.businesses.rating import FAINT, STRONG, WEAK, highest
from booking.contrib.businesses.state import Departure, Route, State
from booking.contrib.businesses.wording import Wording
from booking.toolkit import Gist, Reader, words


class Router:
    def __init__(self, members: Mapping[str, Member], wording: Wording, reader: Reader) -> None:
        self._members, self._wording, self._reader = members, wording, reader

    async def decide(self, ctx: IntentContext) -> Route | Reply:
        """A route, or the switchboard's own answer."""
        call = Call(ctx, State.of(ctx, self._members), self._members, self._wording)
        decision = await self._decide(call)
        call.state.save(ctx)
        return decision

    def follow(self, ctx: IntentContext, route: Route, result: IntentResult) -> bool:
        """Fill the slot; True if the customer is now with another business."""
        state = State.of(ctx, self._members)
        before = state.business
        speakers.note_answered(ctx, route.business)
        if before and before != route.business and state.left_since(ctx.sent_at):
            return True  # a straggler undoes no later switch
        if before != route.business:
            left = Departure(before, int(ctx.sent_at.timestamp())) if before else None
            state = State(route.business, left=left)
        state.forget_question()
        state.is_prompted = (state.is_prompted or route.is_prompted) and not result.appointment
        if route.errand:
            state.cancels_all = route.errand.is_one_of_all
        if result.clear_state and not _has_cancelled(result):
            state.cancels_all = False
        state.save(ctx)
        return before != route.business

    def ask_anew(self, ctx: IntentContext) -> Reply:
        call = Call(ctx, State(), self._members, self._wording)
        question = call.ask_which_business(list(self._members))
        call.state.save(ctx)
        return question

    async def ask_for_the_next(self, ctx: IntentContext, result: IntentResult) -> Reply | None:
        """After one appointment of "cancel everything", those that are left."""
        if not _has_cancelled(result):
            return None
        call = Call(ctx, State.of(ctx, self._members), self._members, self._wording)
        if not call.state.cancels_all:
            return None
        call.state.cancels_all = False
        left = await ctx.desk.appointments_at(self._members, ctx.conversation.customer_id)
        question = appointments.ask_for_the_next(call, left) if left else None
        call.state.save(ctx)
        return question

    async def _decide(self, call: Call) -> Route | Reply:
        ctx, state = call.ctx, call.state
        speaker = await speakers.latest(ctx, self._members)
        if button := buttons.tapped(ctx, self._members):
            business, request = button
            if business is None:
                state.choices = []
                return call.ask_which_business(list(self._members))
            if request and (business, request) not in state.choices:
                state.message = None  # it waits for another question's answer
            return call.chosen(business, request)
        if len(self._members) == 1:
            return Route(business=next(iter(self._members)))
        await self._turn_to(call, state.business)
        if not speaker or self._is_for_the_draft(call, speaker.business, speaker.kind):
            return await self._by_its_words(call)
        await self._turn_to(call, speaker.business)
        state.choices, state.is_prompted = [], True
        decision = await self._by_its_words(call)
        if isinstance(decision, Route) and decision.business == speaker.business:
            return replace(decision, is_prompted=True)
        return decision

    async def _turn_to(self, call: Call, business: str | None) -> None:
        call.here = business
        if business:
            customer_id = call.ctx.conversation.customer_id
            call.draft = await self._members[business].bot.desk.conversation(customer_id)

    def _is_for_the_draft(self, call: Call, speaker: str, kind: str) -> bool:
        """A reminder from elsewhere does not take the "4pm" that a draft has asked for."""
        if kind != "reminder" or not call.flow or speaker == call.here:
            return False
        return not self._reader.read(call.ctx.text, now=call.ctx.now).is_response

    async def _by_its_words(self, call: Call) -> Route | Reply:
        ctx = call.ctx
        own = await ctx.desk.appointments_at(self._members, ctx.conversation.customer_id)
        if flow := appointments.pending_change(call):
            if decision := self._which_appointment(call, flow, own):
                return decision
            call.state.forget_question()
        member = self._members.get(call.here or "")
        asked, is_free_text = member.question(call.draft) if member else (None, False)
        gist = self._reader.read(
            ctx.text,
            now=ctx.sent_at.astimezone(ctx.business.zone),
            appointments=own,
            flow=call.flow,
            slots=call.draft.slots_filled if call.draft else None,
            asked=asked,
            is_free_text=is_free_text,
            options=[call.name_of(id) for id, _ in call.state.choices],
        )
        is_an_answer = is_free_text and bool(words(ctx.text))
        ratings = await rating.rate(ctx, gist, self._members, detects=not is_an_answer)
        if call.here:
            decision = await self._with_a_business(call, call.here, gist, ratings, own)
        else:
            decision = await self._without_a_business(call, gist, ratings, own)
        if isinstance(decision, Route) and await self._is_a_stray_yes(call, decision):
            return Route(business=decision.business, text=call.name_of(decision.business))
        return decision

    async def _is_a_stray_yes(self, call: Call, route: Route) -> bool:
        """A yes that was said to someone else must not confirm a summary that waits there."""
        if route.business == call.here or route.errand:
            return False
        ctx, member = call.ctx, self._members[route.business]
        text = ctx.text if route.text is None else route.text
        if not read(text, locale=member.business.language, now=ctx.now, asked="confirm").confirm:
            return False
        draft = await member.bot.desk.conversation(ctx.conversation.customer_id)
        return member.question(draft)[0] == "confirm"

    def _which_appointment(
        self, call: Call, flow: str, own: Sequence[Appointment]
    ) -> Route | Reply | None:
        offered = appointments.on_offer(call, own)
        gist = self._reader.read(
            call.ctx.text,
            now=call.ctx.sent_at.astimezone(call.ctx.business.zone),
            appointments=offered,
            flow=flow,
            asked="appointment",
            options=[call.name_of(id) for id, _ in call.state.choices],
        )
        return appointments.answer_which(call, flow, gist, offered, _called(gist))

    async def _with_a_business(
        self, call: Call, here: str, gist: Gist, ratings: dict[str, int], own: list[Appointment]
    ) -> Route | Reply:
        best, alone = highest(ratings, WEAK), _alone(gist)
        if left := call.state.left_since(call.ctx.sent_at):
            return Route(business=best[0] if len(best) == 1 else left)
        if call.draft and call.draft.handed_off_until:
            # What is said to a person stays with them, whoever it mentions.
            return call.chosen(alone) if alone and alone != here else Route(business=here)
        is_leaving = gist.wish == "start_over" or gist.claims.get(here) == "refused"
        if is_leaving and best in ([], [here]) and ratings[here] != STRONG:
            return self._leave(call, here)
        if openings.is_for_all(call, gist):
            return await openings.who_is_free(call, gist)
        if decision := appointments.across(call, gist, own, highest(ratings, STRONG)):
            return decision
        if alone:
            return call.chosen(alone)
        is_offered_here = here in gist.services and not highest(ratings, STRONG)
        if not best or here in best or is_offered_here:
            return Route(business=here)
        if len(best) == 1:
            return Route(business=best[0])
        call.hold()
        return call.ask_which_business([*best, here])

    async def _without_a_business(
        self, call: Call, gist: Gist, ratings: dict[str, int], own: list[Appointment]
    ) -> Route | Reply:
        choices, best = call.state.choices, highest(ratings, FAINT)
        requests = dict(choices)
        if alone := _alone(gist):
            return call.chosen(alone, requests.get(alone))
        if gist.option is not None and 0 <= gist.option < len(choices):
            return call.chosen(*choices[gist.option])
        if gist.wish == "start_over" and not best:
            call.state.forget_question()
            return call.ask_which_business(list(self._members))
        if gist.wish in ("goodbye", "give_up" if choices else "thanks") and not best:
            call.state.forget_question()
            return Reply(self._wording.message("DROPPED"))
        if openings.is_for_all(call, gist):
            return await openings.who_is_free(call, gist)
        if decision := appointments.across(call, gist, own, highest(ratings, STRONG)):
            return decision
        best = [id for id in best if id in requests] or best
        if len(best) == 1:
            return call.with_what_waits(best[0], requests.get(best[0]))
        if gist.option is None:  # a number that is not on the list is no part of the request
            call.hold()
        return call.ask_which_business(best or list(requests) or list(self._members))

    def _leave(self, call: Call, here: str) -> Route | Reply:
        """The drafts are given up first, so that choosing this business again starts afresh."""
        if call.draft and call.flow:
            paused = [str(each.get("intent")) for each in call.draft.paused if type(each) is dict]
            return Route(business=here, drops=(*paused, call.flow))
        call.state.forget_question()
        return call.ask_which_business(list(self._members))


def _has_cancelled(result: IntentResult) -> bool:
    return bool(result.appointment and result.appointment.status == "cancelled")


def _called(gist: Gist) -> list[str]:
    return [id for id, claim in gist.claims.items() if claim == "name"]


def _alone(gist: Gist) -> str | None:
    """The business whose name is all that the message says."""
    called = _called(gist)
    return called[0] if gist.is_only_names and len(called) == 1 else None
