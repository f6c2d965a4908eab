"""A real SMTP server, on loopback."""

import asyncio
import email
import email.policy
from contextlib import asynccontextmanager

from aiosmtpd.smtp import SMTP, AuthResult

USER, PASSWORD = "shop", "mail-password"


class Mailbox:
    """`refusals` holds the answers to the next recipients, and `rejections` to the next texts."""

    def __init__(self):
        self.letters, self.recipients, self.refusals, self.rejections = [], [], [], []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.refusals:
            return f"{self.refusals.pop(0)} <{address}> is not available"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.rejections:
            return self.rejections.pop(0)
        self.recipients.append(envelope.rcpt_tos)
        content = envelope.content.replace(b"\r\n", b"\n")
        self.letters.append(email.message_from_bytes(content, policy=email.policy.default))
        return "250 OK"


def _log_in(server, session, envelope, mechanism, given):
    is_right = (given.login.decode(), given.password.decode()) == (USER, PASSWORD)
    return AuthResult(success=is_right, handled=False)


@asynccontextmanager
async def mail_server(tls=None, **options):
    mailbox = Mailbox()
    options = {
        "hostname": "localhost",
        "authenticator": _log_in,
        "auth_require_tls": False,
    } | options
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(mailbox, **options), "127.0.0.1", 0, ssl=tls
    )
    mailbox.port = server.sockets[0].getsockname()[1]
    async with server:
        yield mailbox


def text_of(letter):
    return letter.get_body(["plain"]).get_content()
