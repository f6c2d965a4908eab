"""Calendars as files, and a server on loopback that publishes them."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def export(name):
    return (Path(__file__).parent / "exports" / f"{name}.ics").read_text("utf-8")


def calendar(*events):
    """Each event is its lines, with spaces between them."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//test//EN"]
    for number, event in enumerate(events):
        uid = [] if "UID:" in event else [f"UID:{number}"]
        lines += ["BEGIN:VEVENT", *uid, *event.split(), "END:VEVENT"]
    return "\r\n".join([*lines, "END:VCALENDAR", ""]).encode()


def busy_at(*hours):
    """An hour from each of these, on 5 January 2027."""
    return calendar(*(f"DTSTART:20270105T{hour:02}0000Z DURATION:PT1H" for hour in hours))


@contextmanager
def publishing(pages):
    """Yields a base URL. A page is bytes, (status, headers, bytes), or takes over the request."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = pages[self.path]
            with suppress(ConnectionError):
                if callable(page):
                    page(self)
                else:
                    self.answer(*((200, {}, page) if isinstance(page, bytes) else page))

        def answer(self, status, headers, body):
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
