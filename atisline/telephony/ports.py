"""Opening ports."""

import asyncio
import errno
import os
import secrets
import select
import socket
import ssl
from collections.abc import Callable
from pathlib import Path

from atisline.errors import UserError
from atisline.telephony.admission import RefusedError
from atisline.telephony.rtp.stream import Address
from atisline.telephony.settings import Host

MAX_PACKET_BYTES = 2048
MAX_PACKETS_AT_ONCE = 256  # about what a socket holds
MAX_UNSENT_BYTES = 256_000
MAX_TRIES = 500
EXPEDITED_FORWARDING = 46 << 2  # the DSCP by which routers know voice (RFC 4594)


def family(host: Host) -> socket.AddressFamily:
    return socket.AF_INET6 if host.version == 6 else socket.AF_INET


def cannot_listen(host: Host, port: int, flag: str, error: OSError) -> UserError:
    if error.errno == errno.EADDRNOTAVAIL:
        return UserError(f"{host} is not an address of this machine. Choose another with --host")
    why = os.strerror(error.errno or 0).lower()
    return UserError(f"cannot listen on {host}, port {port}: {why}. Choose another with {flag}")


def listen_on(host: Host, port: int, flag: str) -> socket.socket:
    """A listening TCP socket. `flag` is the setting that chose the port."""
    try:
        listener = socket.create_server((str(host), port), family=family(host))
    except OSError as error:
        raise cannot_listen(host, port, flag, error) from error
    # Connections inherit it. asyncio would not set it on these, and frames would wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def tls_context(certificate: Path | None, key: Path | None, flag: str) -> ssl.SSLContext | None:
    """A server's, if it has a certificate. `flag` is the setting that names the key."""
    if certificate is None:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password="")  # or OpenSSL would ask for one
    except OSError as error:
        raise UserError(
            f"{certificate} is not a readable PEM certificate with its unencrypted key, "
            f"there or in {flag}"
        ) from error
    return context


def write_or_abort(writer: asyncio.StreamWriter, data: bytes) -> None:
    """Write without waiting, and drop a peer that has stopped reading."""
    if not writer.is_closing():
        writer.write(data)
        if writer.transport.get_write_buffer_size() > MAX_UNSENT_BYTES:
            writer.transport.abort()


class UdpPort:
    """A bare socket: asyncio's transport would take a 256 KiB buffer for every packet."""

    def __init__(self, host: Host, number: int, max_bytes: int = MAX_PACKET_BYTES) -> None:
        self._socket = socket.socket(family(host), socket.SOCK_DGRAM)
        try:
            if host.version == 6:
                self._socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
            self._socket.bind((str(host), number))
        except OSError:
            self._socket.close()
            raise
        self._socket.setblocking(False)
        self._loop, self._max_bytes = asyncio.get_running_loop(), max_bytes
        self._arrivals = select.poll()
        self._arrivals.register(self._socket, select.POLLIN)
        self.number: int = self._socket.getsockname()[1]
        if host.version == 4:
            self._socket.setsockopt(socket.IPPROTO_IP, socket.IP_TOS, EXPEDITED_FORWARDING)

    def listen(self, receive: Callable[[bytes, Address, float], None]) -> None:
        self._loop.add_reader(self._socket, self._read, receive)

    def _read(self, receive: Callable[[bytes, Address, float], None]) -> None:
        try:
            data, source = self._socket.recvfrom(self._max_bytes)
        except OSError:
            return
        receive(data, source[:2], self._loop.time())

    def waiting(self) -> list[tuple[bytes, Address]]:
        """What has arrived, for a port that is not listened to."""
        datagrams: list[tuple[bytes, Address]] = []
        try:
            # Asking is far cheaper than the exception that an empty socket would raise.
            while self._arrivals.poll(0) and len(datagrams) < MAX_PACKETS_AT_ONCE:
                data, source = self._socket.recvfrom(self._max_bytes)
                datagrams.append((data, source[:2]))
        except OSError:
            pass
        return datagrams

    def send(self, data: bytes, address: Address) -> None:
        try:
            self._socket.sendto(data, address)
        except OSError:
            return  # as good as lost on the way, which every user of UDP allows for

    def close(self) -> None:
        self._loop.remove_reader(self._socket)
        self._socket.close()


def open_port_pair(host: Host, numbers: range) -> tuple[UdpPort, UdpPort]:
    """A free port for RTP, picked at random so that it cannot be guessed, and the next for RTCP."""
    start = secrets.randbelow(len(numbers))
    for index in range(start, start + min(len(numbers), MAX_TRIES)):
        number, rtp = numbers[index % len(numbers)], None
        try:
            rtp = UdpPort(host, number)
            return rtp, UdpPort(host, number + 1)
        except OSError:
            if rtp:
                rtp.close()
    raise RefusedError("no port is free for the sound: see --rtp-ports")
