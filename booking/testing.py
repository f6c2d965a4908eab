"""Test a flow as a conversation. Each turn opens a new bot, so each turn is also a restart."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from booking.bot import Bot
from booking.business import Business
from booking.replies import IntentResult

__all__ = ["Chat"]


class Chat:
    """`options` are `Bot`'s. Without a `url` the database is a temporary SQLite file.

    Times without a zone are the business's local time.
    """

    def __init__(
        self, business: Business, *, now: datetime, url: str | None = None, **options: Any
    ) -> None:
        self._folder = None if url else tempfile.TemporaryDirectory()
        self.url = f"sqlite:///{self._folder.name}/chat.db" if self._folder else str(url)
        self.business, self.now, self._options = business, now, options
        self.results: list[IntentResult] = []

    def bot(self) -> Bot:
        """A bot on this chat's database and clock, for `async with`."""
        return Bot(self.url, self.business, clock=lambda: self._aware(self.now), **self._options)

    async def play(self, turns: Iterable[Mapping[str, Any] | str]) -> IntentResult:
        """Each turn is a text, or a table of `say`'s arguments with the text under "say"."""
        for turn in turns:
            arguments = {"say": turn} if isinstance(turn, str) else dict(turn)
            await self.say(arguments.pop("say", ""), **arguments)
        return self.results[-1]

    async def say(
        self,
        text: str = "",
        *,
        tap: int | None = None,
        option: int = 1,
        by: str = "a",
        id: str | None = None,
        at: datetime | None = None,
        sent: datetime | None = None,
        payload: Mapping[str, Any] | None = None,
        slots: Mapping[str, Any] | None = None,
        booked: Sequence[str] | None = None,
        **about_the_reply: Any,
    ) -> IntentResult:
        """Send a text, or tap an option of the reply to turn number `tap`, and check the outcome.

        `slots` are all the stored slots. `booked` are all bookings, as "2027-01-05 16:00 Name";
        without it the turn must leave them alone. The reply is checked against `says`,
        `never_says`, `offers`, `never_offers` and `silent`.
        """
        self.now = at or self.now
        text = text if tap is None else self._option(tap, option)
        async with self.bot() as bot:
            before = await _bookings(bot)
            sent = sent and self._aware(sent)
            result = await bot.handle(by, text, message_id=id, sent_at=sent, payload=payload)
            conversation, after = await bot.desk.conversation(by), await _bookings(bot)
        self.results.append(result)
        faults = list(_faults(result, **about_the_reply))
        stored = conversation.slots_filled if conversation else {}
        if slots is not None and stored != slots:
            faults.append(f"slots are {stored}, not {slots}")
        if after != (expected := before if booked is None else sorted(booked)):
            faults.append(f"booked are {after}, not {expected}")
        if faults:
            said = result.reply and result.reply.text
            turn = f"turn {len(self.results)} {text!r}"
            raise AssertionError(f"{turn}: {'; '.join(faults)}; the reply was {said!r}")
        return result

    def _option(self, turn: int, number: int) -> str:
        reply = self.results[turn - 1].reply
        if not reply or len(reply.options) < number:
            raise AssertionError(f"the reply to turn {turn} has no option {number}")
        return reply.options[number - 1].value

    def _aware(self, moment: datetime) -> datetime:
        return moment if moment.tzinfo else moment.replace(tzinfo=self.business.zone)


async def _bookings(bot: Bot) -> list[str]:
    return sorted(
        f"{each.starts_at.astimezone(bot.business.zone):%Y-%m-%d %H:%M} {each.name}"
        for each in await bot.desk.agenda(date.min, date.max)
        if each.status == "booked"
    )


def _faults(
    result: IntentResult,
    says: Sequence[str] = (),
    never_says: Sequence[str] = (),
    offers: Sequence[str] = (),
    never_offers: Sequence[str] = (),
    silent: bool = False,
) -> Iterator[str]:
    if (result.reply is None) != silent:
        yield "a reply where silence was expected" if silent else "no reply"
    text = result.reply.text.casefold() if result.reply else ""
    values = " ".join(option.value for option in result.reply.options) if result.reply else ""
    yield from (f"no {part!r}" for part in says if part.casefold() not in text)
    yield from (f"{part!r} is said" for part in never_says if part.casefold() in text)
    yield from (f"{part} is not offered" for part in offers if part not in values)
    yield from (f"{part} is offered" for part in never_offers if part in values)
