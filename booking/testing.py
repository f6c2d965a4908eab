"""Test a flow as a conversation. Each turn opens a new bot, so each turn is also a restart."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Any

from booking.bot import Bot
from booking.db.models import Appointment
from booking.engine.replies import IntentResult, Reply

if TYPE_CHECKING:
    from booking.appointments.business import Business

__all__ = ["Chat"]

_INCIDENTAL_SLOTS = {"service", "staff", "also", "timezone", "appointment"}


class Chat:
    """`options` are `Bot`'s. Without a `url` the database is a temporary SQLite file.

    Times without a zone are the business's local time. Without `exact_slots`, built-in slots
    other than date, time and name are compared only where a turn lists them.
    """

    def __init__(
        self,
        business: "Business | None" = None,
        *,
        now: datetime,
        url: str | None = None,
        exact_slots: bool = True,
        **options: Any,
    ) -> None:
        self._folder = None if url else tempfile.TemporaryDirectory()
        self.url = f"sqlite:///{self._folder.name}/chat.db" if self._folder else str(url)
        self.business, self.now, self._options = business, now, options
        self.results: list[IntentResult] = []
        questions = {question.slot for question in business.questions} if business else set()
        self._zone = self.bot().zone
        self._incidental_slots = set() if exact_slots else _INCIDENTAL_SLOTS | questions

    def bot(self) -> Bot:
        """A bot on this chat's database and clock, for `async with`."""
        return Bot(self.url, self.business, clock=lambda: self._aware(self.now), **self._options)

    async def play(
        self, turns: Iterable[Mapping[str, Any] | str], *, has: Sequence[str] = ()
    ) -> IntentResult:
        """Each turn is a text, or a table of `say`'s arguments with the text under "say".

        Customer "a" `has` these appointments, as "2027-01-05 16:00 Name / service / staff".
        """
        if has:
            await self._book_a_week_ago(_listed(has))
        for turn in [turns] if isinstance(turns, str) else turns:
            arguments = {"say": turn} if isinstance(turn, str) else dict(turn)
            await self.say(arguments.pop("say", ""), **arguments)
        return self.results[-1]

    async def say(
        self,
        text: str = "",
        *,
        tap: int | None = None,
        option: int = 1,
        desk: Mapping[str, Any] | None = None,
        deliver: bool = False,
        by: str = "a",
        id: str | None = None,
        at: datetime | None = None,
        sent: datetime | None = None,
        payload: Mapping[str, Any] | None = None,
        slots: Mapping[str, Any] | None = None,
        booked: Sequence[str] | None = None,
        **expected: Any,
    ) -> IntentResult:
        """Send a text, tap an option, call the desk or deliver the outbox, and check the outcome.

        `booked` are all bookings, as "2027-01-05 16:00 Name"; without it the turn must leave them
        alone. docs/flows.md lists what else can be `expected`.
        """
        self.now = at or self.now
        if tap is not None:
            text = self._option(tap, option)
        async with self.bot() as bot:
            before = await _bookings(bot)
            if desk:
                result = await _call_desk(bot, **desk)
                expected.setdefault("silent", True)
            elif deliver:
                result = await _deliver(bot, by)
            else:
                sent = sent and self._aware(sent)
                result = await bot.handle(by, text, message_id=id, sent_at=sent, payload=payload)
            conversation, after = await bot.desk.conversation(by), await _bookings(bot)
        self.results.append(result)
        found = {
            "slots": self._judged(conversation.slots_filled if conversation else {}, slots or {}),
            "booked": self._lines(after),
            "intent": (conversation.intent or "") if conversation else "",
            "services": [each.service for each in after],
            "staff": [each.staff for each in after],
            "confirmed": [each.name for each in after if each.confirmed_at],
            "understood": result.understood,
            "handed_off": result.handed_off,
        }
        expected["slots"] = slots
        expected["booked"] = self._lines(before) if booked is None else sorted(_listed(booked))
        wanted = {key: expected.pop(key, None) for key in found}
        for key in "services", "staff", "confirmed":
            wanted[key] = None if wanted[key] is None else _listed(wanted[key])
        faults = [*_reply_faults(result, **expected), *_differences(found, wanted)]
        if faults:
            said = result.reply and result.reply.text
            turn = f"turn {len(self.results)} {text!r}"
            raise AssertionError(f"{turn}: {'; '.join(faults)}; the reply was {said!r}")
        return result

    async def _book_a_week_ago(self, lines: Sequence[str]) -> None:
        then = self._aware(self.now) - timedelta(weeks=1)
        async with Bot(self.url, self.business, clock=lambda: then, **self._options) as bot:
            for line in lines:
                day, time, rest = line.split(" ", 2)
                name, *more = rest.split(" / ")
                service = more[0] if more else None
                staff = more[1] if len(more) > 1 else None
                start = datetime.fromisoformat(f"{day} {time}")
                await bot.desk.book(
                    start, name, customer_id="a", service=service, staff=staff, notify=False
                )

    def _judged(self, stored: Mapping[str, Any], listed: Mapping[str, Any]) -> dict[str, Any]:
        ignored = self._incidental_slots - listed.keys()
        return {slot: value for slot, value in stored.items() if slot not in ignored}

    def _lines(self, bookings: Iterable[Appointment]) -> list[str]:
        zone = self._zone
        return sorted(f"{a.starts_at.astimezone(zone):%Y-%m-%d %H:%M} {a.name}" for a in bookings)

    def _option(self, turn: int, number: int) -> str:
        reply = self.results[turn - 1].reply
        if not reply or len(reply.options) < number:
            raise AssertionError(f"the reply to turn {turn} has no option {number}")
        return reply.options[number - 1].value

    def _aware(self, moment: datetime) -> datetime:
        return moment if moment.tzinfo else moment.replace(tzinfo=self._zone)


async def _call_desk(bot: Bot, /, call: str, **arguments: Any) -> IntentResult:
    await getattr(bot.desk, call)(**arguments)
    return IntentResult()


async def _deliver(bot: Bot, customer_id: str) -> IntentResult:
    """Empty the outbox, and return this customer's part of it as one reply."""
    theirs: list[Reply] = []
    while batch := await bot.desk.claim_outgoing():
        for message in batch:
            await bot.desk.acknowledge(message.token)
        theirs += [message.reply for message in batch if message.customer_id == customer_id]
    if not theirs:
        return IntentResult()
    return IntentResult(Reply("\n".join(reply.text for reply in theirs), theirs[-1].options))


async def _bookings(bot: Bot) -> list[Appointment]:
    if not bot.business or bot.calendar:  # nothing of ours holds any
        return []
    booked = [each for each in await bot.desk.agenda(date.min, date.max) if each.status == "booked"]
    return sorted(booked, key=lambda each: (each.starts_at, each.name))


def _listed(texts: Sequence[str]) -> list[str]:
    """A bare text is one, and not its letters."""
    return [texts] if isinstance(texts, str) else list(texts)


def _differences(found: Mapping[str, Any], wanted: Mapping[str, Any]) -> Iterator[str]:
    for key, value in wanted.items():
        if value is not None and found[key] != value:
            verb = "are" if isinstance(found[key], list | dict) else "is"
            yield f"{key} {verb} {found[key]!r}, not {value!r}"


def _reply_faults(
    result: IntentResult,
    says: Sequence[str] = (),
    never_says: Sequence[str] = (),
    offers: Sequence[str] = (),
    never_offers: Sequence[str] = (),
    silent: bool = False,
) -> Iterator[str]:
    says, never_says, offers, never_offers = map(_listed, (says, never_says, offers, never_offers))
    if (result.reply is None) != silent:
        yield "a reply where silence was expected" if silent else "no reply"
    text = result.reply.text.casefold() if result.reply else ""
    values = " ".join(option.value for option in result.reply.options) if result.reply else ""
    yield from (f"no {part!r}" for part in says if part.casefold() not in text)
    yield from (f"{part!r} is said" for part in never_says if part.casefold() in text)
    yield from (f"{part} is not offered" for part in offers if part not in values)
    yield from (f"{part} is offered" for part in never_offers if part in values)
