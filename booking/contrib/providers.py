"""Answers from the host's own sources, as a fallback of the dispatcher."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable

from booking import IntentContext, IntentResult

__all__ = ["answers_from"]

Provider = Callable[[str], Awaitable[str | None]]
log = logging.getLogger("booking")


async def ask_all(providers: Iterable[Provider], question: str, timeout: float = 3) -> list[str]:
    """Their answers in the providers' order. One that fails or runs out of time gives none."""

    async def ask(provider: Provider) -> str | None:
        try:
            async with asyncio.timeout(timeout):
                return await provider(question)
        except Exception as error:
            # The type alone, since the error's text may quote the customer.
            name = getattr(provider, "__name__", type(provider).__name__)
            log.warning("The provider %s failed with %s.", name, type(error).__name__)
            return None

    answers = await asyncio.gather(*map(ask, providers))
    return [answer for answer in answers if isinstance(answer, str) and answer.strip()]


def answers_from(
    *providers: Provider, timeout: float = 3
) -> Callable[[IntentContext], Awaitable[IntentResult | None]]:
    """A fallback that says the first provider's answer, and then the pending question."""

    async def fallback(ctx: IntentContext) -> IntentResult | None:
        if not ctx.text.strip() or not (answers := await ask_all(providers, ctx.text, timeout)):
            return None
        ctx.say(answers[0])
        return await ctx.proceed()

    return fallback
