"""SIP over UDP, TCP and TLS."""

import asyncio
import contextlib
import logging
import socket
import ssl
from collections.abc import AsyncIterator, Coroutine
from ipaddress import ip_address
from typing import Protocol

from atisline.errors import UserError
from atisline.telephony.ports import (
    UdpPort,
    cannot_listen,
    family,
    listen_on,
    tls_context,
    write_or_abort,
)
from atisline.telephony.rtp.stream import Address
from atisline.telephony.settings import Host, SipSettings
from atisline.telephony.sip.locate import locate
from atisline.telephony.sip.messages import MAX_MESSAGE_BYTES, Framer
from atisline.telephony.sip.wire import Flow, Transport

MAX_CONNECTIONS = 500
MAX_CONNECTIONS_A_STRANGER = 20
OUT_OF_FILES_SECONDS = 0.1
CONNECT_SECONDS = 10
IDLE_SECONDS = 180  # phones that want to stay connected send a ping at least every 120
STRANGER_IDLE_SECONDS = 10
PONG = b"\r\n"

log = logging.getLogger(__name__)


class Receiver(Protocol):
    def receive(self, data: bytes, source: Flow) -> None: ...
    def knows(self, host: str) -> bool: ...
    def is_using(self, flow: Flow) -> bool: ...


class Sockets:
    """The `Wire` of a running server."""

    def __init__(self, settings: SipSettings, host: Host) -> None:
        self.port = 0
        self.tls_port: int | None = None
        self._settings, self._host = settings, host
        self._connections: dict[Flow, asyncio.StreamWriter] = {}
        self._accepted: dict[asyncio.Task[None], str] = {}  # each with its peer's host
        self._tasks: set[asyncio.Task[None]] = set()

    @contextlib.asynccontextmanager
    async def listening(self, receiver: Receiver) -> AsyncIterator[None]:
        self._receiver = receiver
        if self._settings.sip_tls_authority:
            _client_context(self._settings)  # a bad file is better reported now than in a call
        certificate, key = self._settings.sip_tls_certificate, self._settings.sip_tls_key
        tls_server = tls_context(certificate, key, "--sip-tls-key")
        async with contextlib.AsyncExitStack() as stack:
            self._udp, tcp = _bind_both(self._host, self._settings.sip_port)
            stack.callback(self._udp.close)
            self.port = self._udp.number
            listeners: dict[socket.socket, ssl.SSLContext | None] = {stack.enter_context(tcp): None}
            if tls_server:
                tls = listen_on(self._host, self._settings.sip_tls_port, "--sip-tls-port")
                self.tls_port = tls.getsockname()[1]
                listeners[stack.enter_context(tls)] = tls_server
            stack.push_async_callback(self._close_connections)
            for listener, context in listeners.items():
                self._keep(self._accept_all(listener, context))
            self._udp.listen(
                lambda data, source, _: receiver.receive(data, Flow(Transport.UDP, *source))
            )
            yield

    def send(self, data: bytes, flow: Flow) -> None:
        if flow.transport is Transport.UDP:
            self._udp.send(data, (flow.host, flow.port))
        elif self.is_connected(flow):
            write_or_abort(self._connections[flow], data)
        elif not data.startswith((b"SIP/", PONG)):
            self._keep(self._connect_and_send(data, flow))

    def is_connected(self, flow: Flow) -> bool:
        return flow in self._connections and not self._connections[flow].is_closing()

    def our_address(self, flow: Flow) -> Address:
        port = (flow.transport is Transport.TLS and self.tls_port) or self.port
        if self.is_connected(flow):
            host, port = self._connections[flow].get_extra_info("sockname")[:2]
        else:
            host = self._host_towards(flow)
        return str(self._settings.public_address or host), port

    def _host_towards(self, flow: Flow) -> str:
        if self._host.is_unspecified:
            # Connecting a UDP socket sends nothing; it only asks the routing table.
            with (
                contextlib.suppress(OSError),
                socket.socket(family(self._host), socket.SOCK_DGRAM) as probe,
            ):
                probe.connect((flow.host, flow.port))
                return str(probe.getsockname()[0])
        return str(self._host)

    async def resolve(self, uri: str) -> list[Flow]:
        flows = await locate(uri, family(self._host))
        if self._host.is_loopback and not any(ip_address(flow.host).is_loopback for flow in flows):
            raise OSError(f"it cannot be reached from {self._host}: add --host 0.0.0.0")
        return flows

    async def connect(self, flow: Flow, name: str) -> None:
        """`name` is what a TLS certificate must be made out to."""
        if flow.transport is Transport.UDP or self.is_connected(flow):
            return
        is_tls = flow.transport is Transport.TLS
        async with asyncio.timeout(CONNECT_SECONDS):
            streams = await asyncio.open_connection(
                flow.host,
                flow.port,
                local_addr=(str(self._host), 0),
                ssl=await asyncio.to_thread(_client_context, self._settings) if is_tls else None,
                server_hostname=name if is_tls else None,
            )
        self._adopt(flow, *streams)

    async def _connect_and_send(self, data: bytes, flow: Flow) -> None:
        try:
            await self.connect(flow, flow.host)
        except OSError as error:
            log.warning("SIP: cannot connect to %s: %s", flow, error)
        else:
            self._connections[flow].write(data)

    async def _accept_all(self, listener: socket.socket, context: ssl.SSLContext | None) -> None:
        """By hand, so that a connection is counted before its TLS handshake costs anything."""
        listener.setblocking(False)
        while True:
            await asyncio.sleep(0)
            try:
                accepted, (host, port, *_) = await asyncio.get_running_loop().sock_accept(listener)
            except OSError:
                await asyncio.sleep(OUT_OF_FILES_SECONDS)
                continue
            if not self._has_room_for(host):
                accepted.close()
                continue
            flow = Flow(Transport.TLS if context else Transport.TCP, host, port)
            task = self._keep(self._serve_accepted(accepted, flow, context))
            self._accepted[task] = host
            task.add_done_callback(self._accepted.pop)

    def _has_room_for(self, host: str) -> bool:
        if self._receiver.knows(host):
            return len(self._accepted) < MAX_CONNECTIONS
        own = list(self._accepted.values()).count(host)
        return len(self._accepted) < MAX_CONNECTIONS // 2 and own < MAX_CONNECTIONS_A_STRANGER

    async def _serve_accepted(
        self, accepted: socket.socket, flow: Flow, context: ssl.SSLContext | None
    ) -> None:
        loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()
        with contextlib.suppress(OSError):
            async with asyncio.timeout(CONNECT_SECONDS):
                transport, protocol = await loop.connect_accepted_socket(
                    lambda: asyncio.StreamReaderProtocol(reader), accepted, ssl=context
                )
            await self._adopt(flow, reader, asyncio.StreamWriter(transport, protocol, reader, loop))

    def _adopt(
        self, flow: Flow, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> asyncio.Task[None]:
        def forget(_: object) -> None:
            if self._connections.get(flow) is writer:
                del self._connections[flow]
            writer.close()

        self._connections[flow] = writer
        reading = self._keep(self._read(flow, reader))
        reading.add_done_callback(forget)
        return reading

    async def _read(self, flow: Flow, reader: asyncio.StreamReader) -> None:
        framer, loop = Framer(), asyncio.get_running_loop()
        is_known = self._receiver.knows(flow.host)
        patience = IDLE_SECONDS if is_known else STRANGER_IDLE_SECONDS
        deadline = loop.time() + patience
        while True:
            try:
                async with asyncio.timeout_at(deadline):
                    data = await reader.read(MAX_MESSAGE_BYTES)
            except OSError:  # which a timeout is too
                if reader.exception() or not self._receiver.is_using(flow):
                    return
                deadline = loop.time() + patience
                continue
            framer.feed(data)
            if not data or not await self._deliver(framer, flow):
                return
            if is_known:
                deadline = loop.time() + patience

    async def _deliver(self, framer: Framer, flow: Flow) -> bool:
        while (message := framer.next_message()) is not None:
            if message == Framer.PING:
                self.send(PONG, flow)
            try:
                self._receiver.receive(message, flow)
            except Exception:  # other calls may share the connection
                log.exception("SIP: a message from %s could not be handled", flow)
            if len(message) > MAX_MESSAGE_BYTES:
                return False
            await asyncio.sleep(0)  # so that a flood cannot hold up the calls' sound
        return True

    def _keep(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def _close_connections(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


def _bind_both(host: Host, port: int) -> tuple[UdpPort, socket.socket]:
    """UDP and TCP share a number, so for port 0 one must be found that is free for both."""
    while True:
        tcp = listen_on(host, port, "--sip-port")
        try:
            return UdpPort(host, tcp.getsockname()[1], max_bytes=0x10000), tcp
        except OSError as error:
            tcp.close()
            if port:
                raise cannot_listen(host, port, "--sip-port", error) from error


def _client_context(settings: SipSettings) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=settings.sip_tls_authority)
    except OSError as error:
        raise UserError(f"{settings.sip_tls_authority}: no PEM certificate in it") from error
