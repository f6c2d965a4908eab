"""A database step that is cut off halfway leaves its connection in an unknown state."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


class _Uncancellable(asyncio.Future[object]):
    """A task whose future declines to be cancelled is cancelled when that future is done."""

    def cancel(self, msg: object = None) -> bool:
        return False


async def uninterrupted(step: Coroutine[Any, Any, T]) -> T:
    """A cancelled caller waits for the step, and is cancelled after it."""
    ended = _Uncancellable()

    async def run() -> T:
        try:
            return await step
        finally:
            ended.set_result(None)  # a round of the event loop sooner than a callback could

    def end_unstarted(_: object) -> None:
        """A loop that shuts down cancels every task, even one that has yet to start."""
        if not ended.done():
            step.close()
            ended.set_result(None)

    task = asyncio.create_task(run())
    task.add_done_callback(end_unstarted)
    try:
        await ended
    except asyncio.CancelledError:
        if not task.cancelled():
            task.exception()  # seen, so that it is not logged as forgotten
        raise
    return task.result()
