"""`booking serve`: the chat page, the desk page, the HTTP API, the feed and the channels."""

import argparse
import logging
import os
import re
import secrets
import signal
import socket
from functools import partial
from ipaddress import ip_address

from booking import BookingError, Bot
from booking.cli.opening import DEMO, bot_or_switchboard, model_if_named
from booking.cli.options import Commands, add_command, add_model_options
from booking.cli.setup import stranded_lines
from booking.contrib.bots import AnyBot, by_business

SHUTDOWN_SECONDS = 10
SHORTEST_GOOD_PASSWORD = 12


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, serve)
    add_model_options(parser)
    parser.add_argument("--host", default="127.0.0.1", help="where to listen (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, default=8000, help="0 for any free one (default: 8000)")
    parser.add_argument(
        "--inspect", action="store_true", help="show slots_filled and the step beside the chat"
    )
    parser.epilog = (
        "$BOOKING_DESK_PASSWORD opens /desk, $BOOKING_API_TOKEN /api/chat, "
        "and $BOOKING_FEED_TOKEN /calendar.ics. "
        "$WHATSAPP_ACCESS_TOKEN, $TELEGRAM_TOKEN and $BOOKING_SMTP_HOST each add a channel: "
        "see docs/channels.md."
    )


async def serve(options: argparse.Namespace) -> None:
    """serve the chat page, the desk page, the HTTP API, the calendar feed and the channels"""
    from booking.contrib import needs_extra
    from booking.contrib.calendars import keep_synced
    from booking.contrib.channels.running import configured, run_beside
    from booking.contrib.web import create_app

    with needs_extra("web"):
        import uvicorn

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    with _listen(options.host, options.port) as listener:
        async with (
            model_if_named(options) as model,
            bot_or_switchboard(options, model) as bot,
            keep_synced(bot),
        ):
            channels = configured(bot)
            password, about_the_desk = _desk(options, listener)
            app = create_app(
                bot,
                api_token=os.environ.get("BOOKING_API_TOKEN"),
                feed_token=os.environ.get("BOOKING_FEED_TOKEN"),
                feed_tokens=_feed_tokens(bot),
                desk_password=password,
                inspect=options.inspect,
                receipts=any(channel.prefix == "web:" for channel in channels),
                whatsapp=any(channel.prefix == "whatsapp:" for channel in channels),
            )
            app.routes.extend(route for channel in channels for route in channel.routes)
            config = uvicorn.Config(
                app,
                log_config=None,
                access_log=False,  # a mistyped feed address would put its secret there
                lifespan="off",
                ws="none",
                timeout_graceful_shutdown=SHUTDOWN_SECONDS,
            )
            server = uvicorn.Server(config)
            # Once it has stopped, uvicorn raises the signal again, before the bot is closed.
            signal.signal(signal.SIGTERM, server.handle_exit)
            print(f"{bot.business.name} is at {_url(listener)} (Ctrl-C stops it)", flush=True)
            if channels:
                names = ", ".join(channel.name for channel in channels)
                print(f"Channels: {names}", flush=True)
            print(about_the_desk, flush=True)
            for each in by_business(bot).values():
                for line in await stranded_lines(each):
                    print(line, flush=True)
            stop = partial(setattr, server, "should_exit", True)
            await run_beside(channels, server.serve([listener]), stop)


def _desk(options: argparse.Namespace, listener: socket.socket) -> tuple[str | None, str]:
    """The desk page's password, unless it is closed, and the line that says how to get in."""
    from booking.contrib.web.desk.sessions import one_time_token

    url = f"{_url(listener)}desk/"
    if password := os.environ.get("BOOKING_DESK_PASSWORD", "").strip():
        if len(password) < SHORTEST_GOOD_PASSWORD:
            advice = "BOOKING_DESK_PASSWORD is easy to guess. Use %d characters or more."
            logging.getLogger("booking.web").warning(advice, SHORTEST_GOOD_PASSWORD)
        return password, f"The front desk is at {url}"
    if options.business == DEMO and ip_address(listener.getsockname()[0]).is_loopback:
        password = secrets.token_urlsafe()
        link = f"{url}#chat=open&enter={one_time_token(password)}"
        return password, f"See the front desk beside the chat (this link works once): {link}"
    return None, f"The front desk is closed. Set BOOKING_DESK_PASSWORD to open it at {url}"


def _feed_tokens(bot: AnyBot) -> dict[str, str]:
    ids = [] if isinstance(bot, Bot) else bot.bots
    names = {id: "BOOKING_FEED_TOKEN_" + re.sub(r"[^A-Z0-9]", "_", id.upper()) for id in ids}
    return {id: os.environ[name] for id, name in names.items() if name in os.environ}


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not host or not 0 <= port <= 65535:  # an empty host would mean every interface
        raise BookingError("--host must not be empty, and --port must be between 0 and 65535.")
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError: the host name cannot be encoded
        raise BookingError(f"Cannot listen: {error}. Try another --host or --port.") from None
    # Connections inherit this. asyncio sets it only on the sockets that it makes itself.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
