"""Which business gets a message. That is one more slot: while it is unfilled, it is asked for."""

import asyncio

from msgspec.structs import replace

from booking import Reply, read
from booking.contrib.businesses import addressees, buttons, calendars, everyone
from booking.contrib.businesses.caller import Caller, Choice
from booking.contrib.businesses.state import PERSON, Route, stored
from booking.toolkit import Gist, words

# How well a message fits a business: by how it mentions it, or by what its detector says.
NONE, FAINT, WEAK, STRONG = range(4)
_FIT = {"name": STRONG, "staff": STRONG, "service": WEAK, "passing": FAINT}
_FIT |= {"strong": STRONG, "weak": WEAK}


async def decide(caller: Caller) -> Route | Reply:
    """A route, or the switchboard's own answer."""
    news, people = await addressees.waiting(caller)
    if button := buttons.tapped(caller.ctx, caller.members):
        business, request = button
        if (business, request) not in caller.state.choices:
            caller.forget_question()
        return caller.chosen(business, request) if business else caller.ask_which_business()
    decision = await _typed(caller, news, people)
    if isinstance(decision, Route) and await _is_a_stray_yes(caller, decision):
        return Route(business=decision.business, text=caller.name_of(decision.business))
    return decision


async def _typed(caller: Caller, news: dict[str, str], people: list[str]) -> Route | Reply:
    ctx, state = caller.ctx, caller.state
    if len(caller.members) == 1:
        caller.here = only = next(iter(caller.members))
        return Route(business=only)
    caller.own = await ctx.desk.appointments_at(caller.members, caller.customer_id)
    await caller.turn_to(state.business)
    if news or (people and not state.choices):
        caller.forget_question()
        gist = caller.read(caller.own, is_prompted=bool(news))
        meant = addressees.meant(caller, gist, news, people)
        if news and (decision := await everyone.answer(caller, gist, is_unclear=len(meant) > 1)):
            return decision
        if meant[1:] and not _says_whom_it_is_for(gist, is_personal=bool(people)):
            state.is_private = True
            caller.hold()
            return caller.ask_which_business(meant, "WHO_FOR")
        await caller.turn_to(meant[-1])
        state.is_prompted = state.is_prompted or caller.here in news
    decision = await _by_its_words(caller)
    if isinstance(decision, Route) and decision.business == caller.here in news:
        return replace(decision, is_prompted=True)
    return decision


def _says_whom_it_is_for(gist: Gist, *, is_personal: bool) -> bool:
    """What is said to a person may mention anyone, so there only a bare name does."""
    is_for_all = gist.flow == "list" or gist.wish in ("start_over", "anyone", "anywhere", "late")
    is_named = {"name", "staff", "service"} & set(gist.claims.values())
    is_placed = len({each.business for each in gist.appointments or ()}) == 1
    return bool(_alone(gist) or (not is_personal and (is_for_all or is_named or is_placed)))


async def _by_its_words(caller: Caller) -> Route | Reply:
    if decision := calendars.answer_which(caller):
        return decision
    gist = caller.read(caller.own)
    found: dict[str, str] = dict(gist.claims)
    if caller.question[0] == "name" and gist.services:  # any text but a request can be a name
        claims = caller.read(caller.own, may_be_free_text=False).claims
        found |= {id: claim for id, claim in claims.items() if claim == "service"}
    is_an_answer = caller.question[1] and bool(words(caller.ctx.text))
    detecting = [id for id, each in caller.members.items() if each.detector and not is_an_answer]
    detected = await asyncio.gather(*(caller.members[id].detect(caller.ctx) for id in detecting))
    found |= {id: fit for id, fit in zip(detecting, detected, strict=True) if fit}
    fits = {id: _FIT.get(found.get(id, ""), NONE) for id in caller.members}
    if caller.here:
        return await _with_a_business(caller, caller.here, gist, fits)
    return await _without_a_business(caller, gist, fits)


async def _is_a_stray_yes(caller: Caller, route: Route) -> bool:
    """A yes that was said to someone else, or before the last reply, confirms no summary."""
    is_early = caller.received < (stored(caller.ctx.store.get("replied"), float) or 0)
    if route.errand or route.is_prompted or (route.business == caller.here and not is_early):
        return False
    ctx, member = caller.ctx, caller.members[route.business]
    text = ctx.text if route.text is None else route.text
    if not read(text, locale=member.business.language, now=ctx.now, asked="confirm").confirm:
        return False
    return member.question(await member.bot.desk.conversation(caller.customer_id))[0] == "confirm"


async def _with_a_business(
    caller: Caller, here: str, gist: Gist, fits: dict[str, int]
) -> Route | Reply:
    best, named, alone = _best(fits, WEAK), _best(fits, STRONG), _alone(gist)
    if left := caller.state.left_since(caller.ctx.sent_at):
        return Route(business=best[0] if len(best) == 1 else left)
    if caller.draft and caller.draft.handed_off_until:
        # What is said to a person stays with them, whoever it mentions.
        return caller.chosen(alone) if alone and alone != here else Route(business=here)
    is_leaving = gist.wish == "start_over" or gist.claims.get(here) == "refused"
    if is_leaving and best in ([], [here]) and here not in named:
        if caller.draft and caller.flow:  # given up first, so that choosing it again starts afresh
            paused = [str(each.get("intent")) for each in caller.draft.paused if type(each) is dict]
            return Route(business=here, drops=(*paused, caller.flow))
        caller.forget_question()
        return caller.ask_which_business()
    if not caller.flow and (decision := await everyone.answer(caller, gist, is_unclear=False)):
        return decision
    if decision := await calendars.across(caller, gist, named):
        return decision
    if alone:
        return caller.chosen(alone)
    if not best or here in best or (here in gist.services and not named):
        return Route(business=here)
    if len(best) == 1:
        return Route(business=best[0])
    caller.hold()
    return caller.ask_which_business([*best, here])


async def _without_a_business(caller: Caller, gist: Gist, fits: dict[str, int]) -> Route | Reply:
    choices, is_private = caller.state.choices, caller.state.is_private
    requests, named = dict(choices), _best(fits, STRONG)
    best = named if is_private else _best(fits, FAINT)  # a mention does not give it away
    if alone := _alone(gist):
        return caller.chosen(alone, requests.get(alone))
    if gist.option is not None and 0 <= gist.option < len(choices):
        return caller.chosen(*choices[gist.option])
    ends_the_question = gist.wish == "give_up" and choices and not is_private  # a bare "stop"
    if not ends_the_question and (decision := await everyone.answer(caller, gist, is_unclear=True)):
        return decision
    if gist.wish in ("start_over", "goodbye", "give_up" if choices else "thanks") and not best:
        caller.forget_question()
        is_over = gist.wish != "start_over"
        return Reply(caller.message("DROPPED")) if is_over else caller.ask_which_business()
    if not is_private and (decision := await calendars.across(caller, gist, named)):
        return decision
    best = [id for id in best if id in requests] or best
    if len(best) == 1:
        if is_private and best[0] not in requests:
            caller.forget_question()
        return caller.with_what_waits(best[0], requests.get(best[0]))
    if gist.option is None:  # a number that is not on the list is no part of the request
        caller.hold()
    among = best or list(requests) or list(caller.members)
    if not is_private and (gist.wish == "person" or PERSON in requests.values()):
        if gist.is_only_for_a_person:
            caller.for_any_desk = caller.ctx.text
        return caller.ask("WHOSE_PERSON", [Choice(id, PERSON) for id in among])
    return caller.ask_which_business(among, "WHO_FOR" if is_private else "WHICH_BUSINESS")


def _alone(gist: Gist) -> str | None:
    """The business whose name is all that the message says."""
    called = calendars.called(gist)
    return called[0] if gist.is_only_names and len(called) == 1 else None


def _best(fits: dict[str, int], at_least: int) -> list[str]:
    top = max(at_least, *fits.values())
    return [id for id, fit in fits.items() if fit == top]
