"""`Bot`: the engine, with the script that its arguments call for."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from sqlalchemy.ext.asyncio import AsyncEngine

from booking.engine.bot import BaseBot
from booking.engine.context import Handler
from booking.engine.flow import Flow
from booking.engine.plain import PlainScript, PlainSettings
from booking.engine.script import Script
from booking.errors import BookingError
from booking.locales import load_language
from booking.locales.zones import locale_in, zone_named
from booking.text import checked_id

if TYPE_CHECKING:  # a bot that only fills slots never loads these
    from booking.appointments.business import Business
    from booking.appointments.context import IntentContext  # noqa: F401
    from booking.appointments.desk import Desk  # noqa: F401
    from booking.appointments.diary import Diary


def _utc_now() -> datetime:
    return datetime.now(UTC)


class Bot(BaseBot["IntentContext", "Desk"]):
    """One bot on one database. Open it with `async with`, once in each process.

    With a `business` or a `calendar` it books appointments. With neither, it has only `flows`.
    """

    business: "Business | Any"  # None without one; `Any` spares those who have one a check

    def __init__(
        self,
        url: "str | AsyncEngine | Bot",
        business: "Business | None" = None,
        *,
        flows: Iterable[Flow] = (),
        calendar: "Diary | None" = None,
        timezone: str | None = None,
        locale: str | None = None,
        id: str | None = None,
        name: str = "",
        clock: Callable[[], datetime] = _utc_now,
        gates: Iterable[Handler] = (),
        fallbacks: Iterable[Handler] = (),
        schema: str | None = None,
        migrate: bool = True,
    ) -> None:
        self.business, self.calendar, self._flows = business, calendar, list(flows)
        if business is not None and (timezone or locale or id or name):
            raise BookingError("The business has its own timezone, locale, id and name.")
        id, locale = "default" if id is None else checked_id(id, "id"), locale or "en"
        self._settings: Business | PlainSettings
        if business is None and calendar is None:
            zone = zone_named(timezone, load_language(locale).region) if timezone else None
            language = load_language(locale_in(zone, locale) if zone else locale)
            self._settings = PlainSettings(id, language, zone, name)
        else:
            from booking.appointments.script import business_for

            self._settings = business_for(business, calendar, timezone, locale, id, name)
        super().__init__(url, self._settings, clock, gates, fallbacks, schema, migrate)

    def _write_script(self) -> Script:
        if isinstance(self._settings, PlainSettings):
            return PlainScript(self._settings, self._flows)
        from booking.appointments.script import Appointments

        return Appointments(self._settings, self._flows, self.calendar)
