"""What a message means to a bot that has only its host's flows. The first rule with acts wins."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from booking.engine import buttons, passing, taps
from booking.engine.acts import (
    Act,
    Clarify,
    Clear,
    Confirm,
    Courtesy,
    Drop,
    Explain,
    Give,
    HandOff,
    Mention,
    Politeness,
    Start,
    Understanding,
    Undo,
    Unread,
)
from booking.engine.context import Context
from booking.engine.flow import CONFIRM
from booking.reading.answers import agreement
from booking.reading.corrections import CORRECTING
from booking.reading.result import Clause, Utterance

_COMMANDS: dict[str, Act] = {
    "start_over": Undo(everything=True),
    "back": Undo(),
    "repeat": Explain("repeat"),
    "help": Explain("help"),
    "person": HandOff(),
}
_SMALL_TALK: tuple[Politeness, ...] = ("wait", "thanks", "goodbye", "greeting")
_PROPOSING = ("propose", "want", "request", "instead", "rather", "change")
_INVITING = ("available", "attend", "book", "with", "value", "yes", "ok", "doubt")
_ASKING = ("propose", "want", "request", "call_me")
_LONGEST_CORRECTION = 5  # words. More are the answer in free text that they seem to be.
_SHORTEST_ENQUIRY = 5  # words. Fewer may be a hesitant answer: "the large one?"


class Scene(NamedTuple):
    """A message, and all else that its meaning depends on."""

    said: Utterance
    ctx: Context
    only: str | None  # the flow that the host has chosen, so that no other may start
    corrects: bool  # it is put as a correction, and a step finds a value in it
    are_values: Collection[str]  # flows whose trigger is a choice here, as "refund" may be
    cancelling: Collection[str]  # flows whose triggers themselves speak of cancelling


def understand(scene: Scene) -> Understanding:
    for rule in _RULES:
        if acts := rule(scene):
            left = [word for clause in scene.said.clauses for word in clause.unknown]
            is_sure = rule in _TAKE_IT_WHOLE or not (left or Unread in map(type, acts))
            return Understanding(acts, is_sure, [rule.__name__.strip("_")], () if is_sure else left)
    return Understanding([Unread("noise")], is_sure=False)


def described(said: Utterance, labels: Sequence[str]) -> int | None:
    """The option that is typed by its label, or described: "the second one"."""
    typed = said.text.strip().casefold()
    for index, label in enumerate(labels):
        if typed == label.casefold():
            return index
    for clause in said.clauses:
        if clause.position is not None and not clause.has("negation"):
            return clause.position if -len(labels) <= clause.position < len(labels) else None
    return None


def flow_among(said: Utterance, labels: Mapping[str, str], named: Collection[str]) -> str | None:
    """The answer to "which would you like?": a tap, a description, or the one flow `named`."""
    if tapped := buttons.tapped(said.text, labels):
        return tapped.flow
    if (index := described(said, list(labels.values()))) is not None:
        return list(labels)[index]
    return next(iter(named)) if len(named) == 1 else None


def commands(said: Utterance) -> list[Act]:
    """One counts only as the whole message."""
    return [act for role, act in _COMMANDS.items() if said.is_only(role)][:1]


def only_enquires(clause: Clause) -> bool:
    """A whole sentence that asks and proposes nothing: "do children under 5 count?"."""
    may_propose = clause.has(*_PROPOSING, *_INVITING)
    is_a_sentence = bool(clause.unknown) and len(clause.text.split()) >= _SHORTEST_ENQUIRY
    return clause.asks and is_a_sentence and not may_propose


def _option(scene: Scene) -> list[Act]:
    ctx = scene.ctx
    # Only a plain yes or its own button may confirm.
    offers = [each for each in ctx.offered if not (ctx.awaits_yes and each.slot == CONFIRM)]
    index = described(scene.said, [each.label for each in offers]) if ctx.asked else None
    return [] if index is None else [taps.chosen(offers[index], ctx.changeable)]


def _paused_flow(scene: Scene) -> list[Act]:
    """As in "back to my return" and "forget the return"."""
    for flow in reversed(list(scene.ctx.paused)):
        for clause in scene.said.clauses:
            if clause.is_plain and flow in flows_named(clause):
                if clause.has("drop"):
                    return [Drop(flow)]
                if clause.has("resume"):
                    return [Start(flow)]
    return []


def _command(scene: Scene) -> list[Act]:
    said = scene.said
    if said.has("reaction"):  # a tap on a message, which some phones send as text
        return [Courtesy("noted")]
    if any(clause.triggers for clause in said.clauses):  # a host's own meaning comes first
        return []
    if said.is_only("give_up", "stop", "cancel") and not _may_be_the_answer(scene):
        return [Drop() if scene.ctx.flow else Courtesy("noted")]
    return commands(said)


def _person(scene: Scene) -> list[Act]:
    """Within an answer in free text, only a clause that plainly asks for it counts."""
    live = [each for each in scene.said.clauses if not each.has("recalled", "supposing")]
    if _takes_any_text(scene.ctx):
        own = [each for each in live if not each.unknown and not each.has("bygone")]
        live = [each for each in live if each.has("erase") or (each in own and each.has(*_ASKING))]
    if any(each.has("erase") for each in live):
        return [HandOff("erase")]
    is_somebody = any(each.has("person", "someone") for each in live)
    is_a_call = any("call_me" in c.only or c.tags >= {"call_me", "talk"} for c in live)
    return [HandOff()] if is_a_call or (is_somebody and any(c.has("talk") for c in live)) else []


def _restated(scene: Scene) -> list[Act]:
    """As in "the plate is AB 12"."""
    ctx, (slot, value) = scene.ctx, scene.said.restated or ("", "")
    return [Give(slot, value)] if slot in (ctx.asked, *ctx.changeable) and slot != CONFIRM else []


def _change_a_slot(scene: Scene) -> list[Act]:
    """As in "change the size". After "what would you like to change?", "the size" is enough."""
    said, ctx = scene.said, scene.ctx
    is_answer = ctx.asked == CONFIRM and not said.has("yes", "ok", "question", "query")
    if not _is_plain(said) or not (is_answer or said.has("move", "amend")):
        return []
    labelled = {slot for each in said.clauses if "give_up" not in each.only for slot in each.slots}
    steps = ctx.flow.steps if ctx.flow else {}
    kinds = {slot: getattr(steps[slot].validate, "like", "") for slot in ctx.changeable}
    named = [slot for slot, kind in kinds.items() if slot in labelled or said.has(kind)]
    return [*map(Clear, named), Mention()] if named else []


def _yes_or_no(scene: Scene) -> list[Act]:
    said, ctx = scene.said, scene.ctx
    if ctx.asked != CONFIRM or _takes_any_text(ctx):
        return []
    if agreed := agreement(said.clauses):
        return [Mention(), Confirm(is_firm=agreed == "yes"), *_trigger(scene)]
    if not said.refuses or said.has("give_up"):
        return []
    if not ctx.awaits_yes and said.is_only("done", "skip"):
        return [Drop()]  # there is nothing that they would like to change
    return [Mention(), Confirm(is_yes=False)]


def _trigger(scene: Scene) -> list[Act]:
    """The longest wins. Within an answer in free text, one counts only by itself."""
    said, ctx = scene.said, scene.ctx
    if _takes_any_text(ctx) and not said.is_only("trigger"):
        return []
    live = [each for each in said.clauses if not each.has("denial", "recalled", "drop")]
    triggers = [each for c in live for each in c.triggers if each.flow not in scene.are_values]
    longest = max((each.size for each in triggers), default=0)
    flows = tuple(dict.fromkeys(each.flow for each in triggers if each.size == longest))
    if not flows or ctx.conversation.intent in flows or scene.only in flows:
        return []
    is_cancelled = any(each.has("cancel") for each in live) and flows[0] not in scene.cancelling
    if scene.only or is_cancelled:  # "cancel my cake" orders none
        return [Mention(), Unread("request", said.text)]
    return [Clarify(flows)] if flows[1:] else [Start(flows[0]), Mention()]


def _giving_up(scene: Scene) -> list[Act]:
    said, ctx = scene.said, scene.ctx
    if not ctx.flow or scene.corrects or _may_be_the_answer(scene):
        return []
    if _takes_any_text(ctx) and not _is_plain(said):
        return []
    is_dropped = any(
        c.has("drop", "cancel") and ctx.flow.name in flows_named(c) for c in said.clauses
    )
    # "Leave it" gives up. "I'll leave it at the shop" and "never mind the size" do not.
    whole = [c for c in said.clauses if "give_up" in c.only or (c.is_plain and not c.slots)]
    gives_up = any(each.has("give_up") for each in whole)
    return [Drop()] if is_dropped or (gives_up and not _takes_any_text(ctx)) else []


def _small_talk(scene: Scene) -> list[Act]:
    said = scene.said
    is_yes_or_no = agreement(said.clauses) or said.refuses or said.has("enough", "done")
    if said.clauses and "wait" in said.clauses[0].only and not scene.corrects:
        return [Courtesy("wait")]  # "hang on, let me ask my wife", but not "no wait, Friday"
    if not said.is_only(*_SMALL_TALK) or (scene.ctx.asked and is_yes_or_no):
        return []
    return [Courtesy(next(kind for kind in _SMALL_TALK if said.has(kind)))]


def _question(scene: Scene) -> list[Act]:
    """One fills no slot, unless it proposes a value: "can you collect it on Thursday?"."""
    said, ctx = scene.said, scene.ctx
    is_a_phrase = not said.has("query") and len(said.text.split()) <= 2  # "como quince"
    if not said.clauses or not said.clauses[0].asks or (ctx.asked and is_a_phrase):
        return []
    if said.has("bot"):
        return [Explain("bot")]
    is_bare = not said.has("question") and not only_enquires(said.clauses[0])  # "Thursday?"
    is_proposal = said.has(*_PROPOSING) or is_bare
    return [] if ctx.flow and is_proposal and not _takes_any_text(ctx) else [Unread("question")]


def _correction(scene: Scene) -> list[Act]:
    """As in "actually a refund", which would pass for an answer in free text."""
    said = scene.said
    may_be_more = said.clauses[1:] or _takes_any_text(scene.ctx)
    if not scene.corrects or (may_be_more and len(said.text.split()) > _LONGEST_CORRECTION):
        return []
    follows_an_answer = not said.clauses[0].has(*CORRECTING, "wait")  # "2, and make it Friday"
    return [] if follows_an_answer and not _takes_any_text(scene.ctx) else [Mention()]


def _answer(scene: Scene) -> list[Act]:
    ctx = scene.ctx
    if not ctx.flow or not ctx.asked or not (text := ctx.text.strip()):
        return []
    step = ctx.flow.steps[ctx.asked]
    return [Give(ctx.asked, text)] if not step.extract else []


def _anything_else(scene: Scene) -> list[Act]:
    said, ctx = scene.said, scene.ctx
    is_unsure = said.has("wait") or (ctx.flow and any(c.stance == "doubt" for c in said.clauses))
    if is_unsure and not scene.corrects:
        return [Mention(), Courtesy("wait")]
    if ctx.flow:
        return [Mention()]
    if kind := next((kind for kind in _SMALL_TALK if said.has(kind) and _is_plain(said)), None):
        return [Courtesy(kind)]
    return [Unread("answer")] if _is_plain(said) and any(c.stance for c in said.clauses) else []


def flows_named(clause: Clause) -> set[str]:
    return {*clause.flows, *(each.flow for each in clause.triggers)}


def _may_be_the_answer(scene: Scene) -> bool:
    """As "skip it" is to any question, and "changed my mind" to one in free text."""
    said, ctx = scene.said, scene.ctx
    if not ctx.flow or not ctx.asked or ctx.asked == CONFIRM:
        return False
    is_an_order = said.has("no", "stop", "cancel", "drop") or not said.text.split()[1:]
    return said.is_only("skip") or (_takes_any_text(ctx) and not is_an_order)


def _is_plain(said: Utterance) -> bool:
    return all(clause.is_plain for clause in said.clauses)


def _takes_any_text(ctx: Context) -> bool:
    step = ctx.flow.steps.get(ctx.asked or "") if ctx.flow else None
    return bool(step and not step.extract and not passing.leaves_a_rest(step))


_RULES: Sequence[Callable[[Scene], list[Act]]] = (
    _option,
    _paused_flow,
    _command,
    _person,
    _restated,
    _change_a_slot,
    _yes_or_no,
    _giving_up,
    _trigger,
    _small_talk,
    _question,
    _correction,
    _answer,
    _anything_else,
)
_TAKE_IT_WHOLE = (_option, _restated, _answer)  # their steps decide what is left
