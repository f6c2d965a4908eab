"""A load balancer on loopback, in front of a throwaway server."""

import asyncio
import struct
from contextlib import suppress


class Balancer:
    """Use it in an `async with` block. Past `limit` clients it refuses, as Supabase does."""

    def __init__(self, server, limit=None):
        self._server_port, self._limit = server.port, limit
        self._clients, self._dropped, self._relays = set(), {}, set()
        self.accepted = self.refused = 0

    def in_front_of(self, url):
        port = self._listener.sockets[0].getsockname()[1]
        return url.replace(f":{self._server_port}/", f":{port}/") + "?sslmode=disable"

    def drop_connections(self, *, resets=False):
        """Forgets them, and tells nobody. What a client sends then is lost, or gets a reset."""
        self._dropped |= dict.fromkeys(self._clients, resets)

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        return self

    async def __aexit__(self, *_):
        self._listener.close()
        for client in self._clients:
            client.close()
        await asyncio.gather(*self._relays)

    async def _serve(self, from_client, client):
        self._relays.add(asyncio.current_task())
        if len(self._clients) == self._limit:
            return await self._refuse(from_client, client)
        self.accepted += 1
        self._clients.add(client)
        from_server, server = await asyncio.open_connection("127.0.0.1", self._server_port)
        await asyncio.gather(
            self._relay(client, from_client, server), self._relay(client, from_server, client)
        )
        self._clients.discard(client)

    async def _relay(self, client, source, target):
        with suppress(ConnectionError):
            while data := await source.read(65536):
                if client not in self._dropped:
                    target.write(data)
                elif self._dropped[client]:
                    client.transport.abort()
        target.close()

    async def _refuse(self, from_client, client):
        self.refused += 1
        await from_client.read(65536)
        fields = b"SFATAL\0CXX000\0MMax client connections reached\0\0"
        client.write(b"E" + struct.pack("!I", len(fields) + 4) + fields)
        client.close()
