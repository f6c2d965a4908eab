"""The WhatsApp channel alone, without `booking serve`. docs/channels.md lists the settings.

pip install ".[whatsapp]"
python docs/examples/whatsapp_channel.py
"""

import asyncio
import logging
import os
import signal
import sys

from booking import BookingError, Bot, Business
from booking.contrib.channels import run_beside
from booking.contrib.channels.whatsapp import Settings, WhatsApp
from booking.contrib.extras import needs_extra

with needs_extra("whatsapp"):
    import uvicorn
    from starlette.applications import Starlette


async def main() -> None:
    settings = Settings.from_environment()
    url = os.environ.get("BOOKING_DB", "sqlite:///booking.db")
    business = Business.load(os.environ.get("BOOKING_BUSINESS", "business.toml"))
    async with Bot(url, business) as bot:
        whatsapp = WhatsApp(bot, settings)
        app = Starlette(routes=whatsapp.routes)
        # No access log: the verify token is in a URL.
        server = uvicorn.Server(uvicorn.Config(app, port=settings.port, access_log=False))
        # Once it has stopped, uvicorn raises the signal again, before the last sends are recorded.
        signal.signal(signal.SIGTERM, server.handle_exit)
        await run_beside([whatsapp], server.serve(), lambda: setattr(server, "should_exit", True))


if __name__ == "__main__":
    logging.basicConfig()
    try:
        asyncio.run(main())
    except BookingError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        pass
