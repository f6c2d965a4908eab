"""An email's headers, text and attachment. No header holds a customer's words."""

from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import make_msgid

from booking import Appointment, Bot, Outgoing
from booking.contrib.channels.channel import wording
from booking.contrib.ical import invitation

_POLICY = SMTP.clone(cte_type="7bit")  # which every server takes
_ABOUT_A_CHANGE = ("reply", "booked", "moved", "cancelled", "displaced")


def letter(
    message: Outgoing,
    bot: Bot,
    visit: list[Appointment],
    *,
    sender: str,
    to: str,
    link: str | None,
    page_url: str,
) -> EmailMessage:
    mailbox, _, domain = sender.rpartition("@")
    name, topic = " ".join(bot.name.split()) or domain, _topic(message)
    email = EmailMessage(_POLICY)
    email["From"] = Address(name, mailbox, domain)
    email["To"] = Address("", *to.rsplit("@", 1))
    email["Subject"] = wording(bot)[f"subject_{topic}"].format(business=name)
    email["Date"] = bot.clock()
    email["Message-ID"] = make_msgid(domain=domain)
    email["Auto-Submitted"] = "auto-generated"  # RFC 3834: away messages leave it alone
    email.set_content(_text(message, bot, link, page_url))
    parts = visit if topic in ("booked", "moved", "cancelled") else []
    for number, part in enumerate(parts, 1):  # an invitation can hold only one event
        method, calendar = invitation(bot.business, part, sender, to)
        email.add_attachment(
            calendar,
            maintype="text",
            subtype="calendar",
            params={"method": method, "charset": "utf-8"},
            filename=f"appointment-{number}.ics" if number > 1 else "appointment.ics",
        )
    return email


def _text(message: Outgoing, bot: Bot, link: str | None, page_url: str) -> str:
    words = wording(bot)
    with_a_link = "link_to_confirm" if message.kind in ("reminder", "booked", "moved") else "link"
    how_to_answer = f"{words[with_a_link if link else 'no_link']}\n{link or page_url}".rstrip()
    return "\n\n".join([message.reply.text, how_to_answer, words["footer"]])


def _topic(message: Outgoing) -> str:
    appointment = message.appointment
    if message.kind == "reminder":
        return "reminder"
    if not appointment or message.kind not in _ABOUT_A_CHANGE:
        return "other"
    if appointment.status == "cancelled":
        return "cancelled"
    return "moved" if appointment.revision else "booked"
