"""Which business gets a message. That is one more slot: while it is unfilled, it is asked for."""

from msgspec.structs import replace

from booking import Reply, read
from booking.contrib.businesses import appointments, buttons, listeners, openings
from booking.contrib.businesses.call import Call, Choice
from booking.contrib.businesses.rating import FAINT, STRONG, WEAK, highest, rate
from booking.contrib.businesses.state import PERSON, Route, stored
from booking.toolkit import Gist, words


async def decide(call: Call) -> Route | Reply:
    """A route, or the switchboard's own answer."""
    news, people = await listeners.waiting(call)
    if button := buttons.tapped(call.ctx, call.members):
        business, request = button
        if (business, request) not in call.state.choices:
            call.forget_question()
        return call.chosen(business, request) if business else call.ask_which_business()
    decision = await _typed(call, news, people)
    if isinstance(decision, Route) and await _is_a_stray_yes(call, decision):
        return Route(business=decision.business, text=call.name_of(decision.business))
    return decision


async def _typed(call: Call, news: dict[str, str], people: list[str]) -> Route | Reply:
    ctx, state = call.ctx, call.state
    if len(call.members) == 1:
        call.here = only = next(iter(call.members))
        return Route(business=only)
    call.own = await ctx.desk.appointments_at(call.members, call.customer_id)
    await call.turn_to(state.business)
    if news or (people and not state.choices):
        call.forget_question()
        gist = call.read(call.own)
        meant = listeners.meant(call, gist, news, people)
        if meant[1:] and not _says_whom_it_is_for(gist, is_personal=bool(people)):
            state.is_private = True
            call.hold()
            return call.ask_which_business(meant, "WHO_FOR")
        await call.turn_to(meant[-1])
        state.is_prompted = state.is_prompted or call.here in news
    decision = await _by_its_words(call)
    if isinstance(decision, Route) and decision.business == call.here in news:
        return replace(decision, is_prompted=True)
    return decision


def _says_whom_it_is_for(gist: Gist, *, is_personal: bool) -> bool:
    """What is said to a person may mention anyone, so there only a bare name does."""
    is_for_all = gist.flow == "list" or gist.wish in ("start_over", "anyone", "anywhere", "late")
    is_named = {"name", "staff", "service"} & set(gist.claims.values())
    is_placed = len({each.business for each in gist.appointments or ()}) == 1
    return bool(_alone(gist) or (not is_personal and (is_for_all or is_named or is_placed)))


async def _by_its_words(call: Call) -> Route | Reply:
    if decision := appointments.answer_which(call):
        return decision
    gist = call.read(call.own)
    is_an_answer = call.question[1] and bool(words(call.ctx.text))
    ratings = await rate(call.ctx, gist, call.members, detects=not is_an_answer)
    if call.here:
        return await _with_a_business(call, call.here, gist, ratings)
    return await _without_a_business(call, gist, ratings)


async def _is_a_stray_yes(call: Call, route: Route) -> bool:
    """A yes that was said to someone else, or before the last reply, confirms no summary."""
    is_early = call.received < (stored(call.ctx.store.get("replied"), float) or 0)
    if route.errand or route.is_prompted or (route.business == call.here and not is_early):
        return False
    ctx, member = call.ctx, call.members[route.business]
    text = ctx.text if route.text is None else route.text
    if not read(text, locale=member.business.language, now=ctx.now, asked="confirm").confirm:
        return False
    return member.question(await member.bot.desk.conversation(call.customer_id))[0] == "confirm"


async def _with_a_business(
    call: Call, here: str, gist: Gist, ratings: dict[str, int]
) -> Route | Reply:
    best, named, alone = highest(ratings, WEAK), highest(ratings, STRONG), _alone(gist)
    if left := call.state.left_since(call.ctx.sent_at):
        return Route(business=best[0] if len(best) == 1 else left)
    if call.draft and call.draft.handed_off_until:
        # What is said to a person stays with them, whoever it mentions.
        return call.chosen(alone) if alone and alone != here else Route(business=here)
    is_leaving = gist.wish == "start_over" or gist.claims.get(here) == "refused"
    if is_leaving and best in ([], [here]) and here not in named:
        if call.draft and call.flow:  # given up first, so that choosing it again starts afresh
            paused = [str(each.get("intent")) for each in call.draft.paused if type(each) is dict]
            return Route(business=here, drops=(*paused, call.flow))
        call.forget_question()
        return call.ask_which_business()
    if decision := await _for_all(call, gist, named):
        return decision
    if alone:
        return call.chosen(alone)
    if not best or here in best or (here in gist.services and not named):
        return Route(business=here)
    if len(best) == 1:
        return Route(business=best[0])
    call.hold()
    return call.ask_which_business([*best, here])


async def _without_a_business(call: Call, gist: Gist, ratings: dict[str, int]) -> Route | Reply:
    choices, is_private = call.state.choices, call.state.is_private
    requests, named = dict(choices), highest(ratings, STRONG)
    best = named if is_private else highest(ratings, FAINT)  # a mention does not give it away
    if alone := _alone(gist):
        return call.chosen(alone, requests.get(alone))
    if gist.option is not None and 0 <= gist.option < len(choices):
        return call.chosen(*choices[gist.option])
    if gist.wish in ("start_over", "goodbye", "give_up" if choices else "thanks") and not best:
        call.forget_question()
        is_over = gist.wish != "start_over"
        return Reply(call.wording.message("DROPPED")) if is_over else call.ask_which_business()
    if not is_private and (decision := await _for_all(call, gist, named)):
        return decision
    best = [id for id in best if id in requests] or best
    if len(best) == 1:
        if is_private and best[0] not in requests:
            call.forget_question()
        return call.with_what_waits(best[0], requests.get(best[0]))
    if gist.option is None:  # a number that is not on the list is no part of the request
        call.hold()
    among = best or list(requests) or list(call.members)
    if not is_private and (gist.wish == "person" or PERSON in requests.values()):
        return call.ask("WHOSE_PERSON", [Choice(id, PERSON) for id in among])
    return call.ask_which_business(among, "WHO_FOR" if is_private else "WHICH_BUSINESS")


async def _for_all(call: Call, gist: Gist, named: list[str]) -> Route | Reply | None:
    if openings.is_for_all(call, gist):
        return await openings.who_is_free(call, gist)
    return appointments.across(call, gist, named)


def _alone(gist: Gist) -> str | None:
    """The business whose name is all that the message says."""
    called = appointments.called(gist)
    return called[0] if gist.is_only_names and len(called) == 1 else None
