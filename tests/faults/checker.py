"""Compares what the sender was told with what is stored. It reads through the bare drivers."""

import json
import time
from collections import defaultdict
from typing import NamedTuple

from tests.faults.shop import SHOP, mark_of, promise_in
from tests.support import sql


async def check(url, messages, diary=None):
    """What is wrong, by kind. Empty if nothing is."""
    acknowledged = [message for message in messages if message.acknowledgements]
    rows = await sql(url, "SELECT customer_id, message_id, reply, turn FROM booking_messages")
    stored = {(customer, id_): (reply, turn) for customer, id_, reply, turn in rows}
    unanswered = [message.id for message in messages if not message.acknowledgements]
    calendar = await (diary.contents() if diary else own_calendar(url))
    findings = {
        "not recorded as acknowledged": _misrecorded(acknowledged, stored),
        "not applied exactly once": await _misapplied(url, acknowledged),
        "reply and calendar differ": _broken_promises(acknowledged, stored, *calendar),
        "overlap": await overlaps(url),
        "room or class oversold": await over_limits(url, SHOP),
        "stuck": unanswered + await leased(url),
    }
    return {kind: found for kind, found in findings.items() if found}


async def overlaps(url):
    """The ids of rows that start before an earlier one of the same person has ended."""
    return _over_the_limit(await _meetings(url), lambda meeting: {meeting.person: 1})


async def over_limits(url, shop):
    """The ids of rows in a class that is too full, or that have no room. The file is the judge."""
    meetings = await _meetings(url)
    places = defaultdict(list)
    for meeting in meetings:
        if shop.service(meeting.service).capacity:
            places[meeting.service, meeting.starts] += meeting.ids
    extra = [id_ for (name, _), ids in places.items() for id_ in ids[shop.service(name).capacity :]]

    def resources(meeting):
        return {name: shop.resources[name] for name in shop.service(meeting.service).needs}

    return extra + _over_the_limit(meetings, resources)


class _Meeting(NamedTuple):
    """An appointment, or all the places in one class."""

    starts: int
    ends: int
    person: tuple
    service: str
    ids: list


async def _meetings(url):
    span = f"{_seconds(url, 'starts_at')}, {_seconds(url, 'ends_at')} + buffer_minutes * 60"
    rows = await sql(
        url,
        f"""SELECT id, capacity, business, staff, service, {span} FROM appointments
            WHERE status <> 'cancelled' ORDER BY starts_at, id""",
    )
    meetings = {}
    for id_, capacity, business, staff, service, starts, ends in rows:
        key = (business, staff, service, starts) if capacity else id_
        meeting = _Meeting(starts, ends, (business, staff), service, [])
        meetings.setdefault(key, meeting).ids.append(id_)
    return list(meetings.values())


def _over_the_limit(meetings, limits_of):
    held_until, over = defaultdict(list), []
    for meeting in meetings:
        for thing, limit in limits_of(meeting).items():
            others = [end for end in held_until[thing] if end > meeting.starts]
            held_until[thing] = [*others, meeting.ends]
            if len(others) >= limit:
                over += meeting.ids
    return over


async def leased(url):
    live = f"lease IS NOT NULL AND lease_until > {int(time.time() * 1000)}"
    rows = await sql(url, f"SELECT customer_id FROM conversations WHERE {live}")
    return [customer for (customer,) in rows]


def _misrecorded(acknowledged, stored):
    """Every delivery of a message got the stored reply, and at most one was told it was new."""
    wrong = []
    for message in acknowledged:
        record, answers = stored.get((message.customer, message.id)), message.acknowledgements
        agree = record and all(answer["reply"] == record[0] for answer in answers)
        if not agree or sum(not answer["duplicate"] for answer in answers) > 1:
            wrong.append(message.id)
    return wrong


async def _misapplied(url, acknowledged):
    """Each turn adds to its customer's tally, so a lost or doubled one leaves another sum."""
    marks = defaultdict(list)
    for message in acknowledged:
        marks[message.customer].append(mark_of(message.id))
    rows = await sql(url, "SELECT customer_id, store FROM conversations")
    stores = {customer: json.loads(store) for customer, store in rows}
    tallies = {key: (each.get("count", 0), each.get("marks", 0)) for key, each in stores.items()}
    return [
        customer
        for customer in sorted({*marks, *tallies})
        if tallies.get(customer) != (len(marks[customer]), sum(marks[customer]))
    ]


async def own_calendar(url):
    columns = f"id, customer_id, status, {_seconds(url, 'starts_at')}"
    changes = await sql(url, "SELECT appointment_id, kind FROM booking_changes ORDER BY number")
    return await sql(url, f"SELECT {columns} FROM appointments"), changes


def _broken_promises(acknowledged, stored, appointments, changes):
    """Each row is as its last reply said, and the change feed holds one entry for each reply."""
    told, promised = defaultdict(list), {}
    in_order = sorted(acknowledged, key=lambda m: stored.get((m.customer, m.id), ("", 0))[1])
    for message in in_order:
        answer = message.acknowledgements[0]
        if kind := promise_in(answer["reply"]):
            id_, starts = answer["appointment"] or (0, None)
            told[id_].append(kind)
            status = "cancelled" if kind == "cancelled" else "booked"
            promised[id_] = message.customer, status, starts
    rows, feed = {row[0]: row[1:] for row in appointments}, defaultdict(list)
    for id_, kind in changes:
        feed[id_].append(kind)
    return [
        id_
        for id_ in sorted({*promised, *rows, *feed})
        if promised.get(id_) != rows.get(id_)
        or told[id_] != feed[id_]
        or told[id_].count("booked") != 1
    ]


def _seconds(url, column):
    if url.startswith("sqlite"):
        return f"CAST(strftime('%s', {column}) AS INTEGER)"
    return f"CAST(extract(epoch FROM {column}) AS BIGINT)"
