"""An email's headers, text and attachment. No header holds a customer's words."""

from datetime import datetime
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import make_msgid

from booking import Appointment, Business, Outgoing
from booking.contrib.channels.wording import wording
from booking.contrib.ical import for_customer

_POLICY = SMTP.clone(cte_type="7bit")  # which every server takes


def letter(
    message: Outgoing,
    business: Business,
    visit: list[Appointment],
    *,
    sender: str,
    to: str,
    now: datetime,
    link: str | None,
    page_url: str,
) -> EmailMessage:
    name, topic = " ".join(business.name.split()), _topic(message)
    mailbox, _, domain = sender.rpartition("@")
    email = EmailMessage(_POLICY)
    email["From"] = Address(name, mailbox, domain)
    email["To"] = Address("", *to.rsplit("@", 1))
    email["Subject"] = wording(business)[f"subject_{topic}"].format(business=name)
    email["Date"] = now
    email["Message-ID"] = make_msgid(domain=domain)
    email["Auto-Submitted"] = "auto-generated"  # RFC 3834: away messages leave it alone
    email.set_content(_text(message, business, link, page_url))
    if visit and topic in ("booked", "moved", "cancelled"):
        email.add_attachment(
            for_customer(business, visit),
            maintype="text",
            subtype="calendar",
            params={"charset": "utf-8"},
            filename="appointment.ics",
        )
    return email


def _text(message: Outgoing, business: Business, link: str | None, page_url: str) -> str:
    words = wording(business)
    with_a_link = "link_to_confirm" if message.kind in ("reminder", "moved") else "link"
    how_to_answer = f"{words[with_a_link if link else 'no_link']}\n{link or page_url}".rstrip()
    return "\n\n".join([message.reply.text, how_to_answer, words["footer"]])


def _topic(message: Outgoing) -> str:
    appointment = message.appointment
    if message.kind == "reminder":
        return "reminder"
    if not appointment or message.kind not in ("reply", "moved", "cancelled", "displaced"):
        return "other"
    if appointment.status == "cancelled":
        return "cancelled"
    return "moved" if appointment.revision else "booked"
