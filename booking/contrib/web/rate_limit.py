"""A limit per network address, since a new cookie costs nothing."""

import math
from collections import OrderedDict
from dataclasses import dataclass
from ipaddress import IPv6Address, IPv6Network
from time import monotonic

from starlette.exceptions import HTTPException
from starlette.requests import Request

MESSAGES_A_MINUTE = 30
READS_A_MINUTE = 120


@dataclass
class _Minute:
    ends: float
    count: int = 0


class RateLimit:
    def __init__(self, per_minute: int, what: str) -> None:
        self._per_minute, self._what = per_minute, what
        self._minutes: OrderedDict[str, _Minute] = OrderedDict()  # the first to end comes first

    def count(self, request: Request) -> None:
        now = monotonic()
        while self._minutes and next(iter(self._minutes.values())).ends <= now:
            self._minutes.popitem(last=False)
        minute = self._minutes.setdefault(network_of(request), _Minute(ends=now + 60))
        minute.count += 1
        if minute.count > self._per_minute:
            wait = math.ceil(minute.ends - now)
            advice = f"The limit is {self._per_minute} {self._what} a minute. Wait {wait} s."
            raise HTTPException(429, advice, {"Retry-After": str(wait)})


class VisitorLimits:
    def __init__(self) -> None:
        self.messages = RateLimit(MESSAGES_A_MINUTE, "messages")
        self.reads = RateLimit(READS_A_MINUTE, "reads")


def network_of(request: Request) -> str:
    """One IPv6 subscriber holds a whole /64."""
    host = request.client.host if request.client else ""
    try:
        address = IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
