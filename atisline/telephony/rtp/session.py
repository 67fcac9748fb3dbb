"""One call's RTP session, without I/O: datagrams and beats go in, datagrams come out."""

import secrets
import struct
from collections.abc import Callable
from typing import Protocol

import pylibsrtp
from aiortp.packet import RtpPacket, is_rtcp
from pylibsrtp import Policy

from atisline.telephony.metronome import FRAME_SECONDS
from atisline.telephony.rtp.latch import Latch
from atisline.telephony.rtp.receiver import Listener, Receiver
from atisline.telephony.rtp.reports import Reports
from atisline.telephony.rtp.stream import CLOCK_RATE, Address, Stream, Transcoder

HEADER = struct.Struct("!BBHLL")
VERSION_2, MARKER = 0x80, 0x80
FRAME_TICKS = round(FRAME_SECONDS * CLOCK_RATE)
REPORT_BEATS = round(5 / FRAME_SECONDS)
ONE_WAY_PACKETS = round(3 / FRAME_SECONDS)

Send = Callable[[bytes, Address], None]


class Party(Listener, Protocol):
    def next_frame(self) -> bytes: ...
    def upcoming_sound(self) -> bytes: ...


class RtpSession:
    """Sends without a break, silence too, which keeps NATs open and the peer's timers quiet."""

    def __init__(
        self,
        party: Party,
        stream: Stream,
        hosts: frozenset[str],
        sockets: tuple[Send, Send],
        now: float,
    ) -> None:
        self.heard_at = now
        self._party = party
        self._send_rtp, self._send_rtcp = sockets
        self._ssrc, self._first_timestamp = secrets.randbits(32), secrets.randbits(32)
        # In the lower half, so that SRTP's rollover count is beyond doubt (RFC 3711, 3.3.1).
        self._sequence = secrets.randbits(15)
        self._timestamp, self._sent_beat = self._first_timestamp, -1
        self._receiver, self._reports = Receiver(party), Reports(self._ssrc)
        self._adopt(stream, None, hosts, now)

    @property
    def is_one_way(self) -> bool:
        return self._reports.packets_sent > ONE_WAY_PACKETS and self._reports.their_ssrc is None

    def update(self, stream: Stream, hosts: frozenset[str], now: float) -> None:
        self._adopt(stream, self._stream, hosts, now)

    def _adopt(self, new: Stream, old: Stream | None, hosts: frozenset[str], now: float) -> None:
        """Keep all that has not changed: a session refresh must not reopen the latch."""
        self._stream = new
        self._receiver.formats = new.formats
        if not old or (new.address, new.rtcp_address) != (old.address, old.rtcp_address):
            former = self._latch.address if old else None
            self._latch: Latch = Latch(new.address, hosts, now, former)
            self._rtcp_latch = Latch(new.rtcp_address, hosts, now)
        if not old or new.codec != old.codec:
            self._encode = Transcoder(new.codec, self._party.sample_rate).encode
            self._is_stateless = new.codec != "G722" and self._party.sample_rate == CLOCK_RATE
            self._payloads: dict[bytes, bytes] = {}
        if not old or new.our_key != old.our_key:
            self._outward = new.our_key.session(Policy.SSRC_ANY_OUTBOUND) if new.our_key else None
        if not old or new.their_key != old.their_key:
            key = new.their_key
            self._inward = key.session(Policy.SSRC_ANY_INBOUND) if key else None

    def receive(self, data: bytes, source: Address, now: float) -> None:
        try:
            if is_rtcp(data):
                self._receive_report(data, source, now)
                return
            packet = RtpPacket.parse(self._inward.unprotect(data) if self._inward else data)
        except (ValueError, pylibsrtp.Error):
            return  # STUN, ZRTP, keep-alives and noise all reach this port
        if self._latch.accepts(source, packet.ssrc, now, vouched=bool(self._inward)):
            self.heard_at = now
            self._reports.count(packet, now)
            self._receiver.push(packet, now)

    def _receive_report(self, data: bytes, source: Address, now: float) -> None:
        data = self._inward.unprotect_rtcp(data) if self._inward else data
        ssrc = int.from_bytes(data[4:8])
        if self._rtcp_latch.accepts(source, ssrc, now, vouched=bool(self._inward)):
            self._reports.read(data, now)
            self.heard_at = now

    def tick(self, now: float) -> None:
        """Give up on packets that are overdue. All that has arrived must have been received."""
        self._receiver.tick(now)

    def beat(self, beat: int, now: float) -> None:
        self._timestamp = (self._first_timestamp + beat * FRAME_TICKS) % 2**32
        frame = self._party.next_frame()
        if self._stream.sending:
            self._send_frame(frame, after_gap=beat != self._sent_beat + 1)
            self._sent_beat = beat
        # The random SSRC spreads the calls' reports over the beats.
        if (beat + self._ssrc) % REPORT_BEATS == 0:
            self.report(now)

    def _send_frame(self, frame: bytes, *, after_gap: bool) -> None:
        payload = self._payloads.get(frame) or self._encoded(frame)
        kind = self._stream.payload_type | (MARKER if after_gap else 0)
        data = HEADER.pack(VERSION_2, kind, self._sequence, self._timestamp, self._ssrc) + payload
        self._send_rtp(self._outward.protect(data) if self._outward else data, self._latch.address)
        self._sequence = (self._sequence + 1) % 0x10000
        self._reports.packets_sent += 1
        self._reports.bytes_sent += len(payload)

    def _encoded(self, frame: bytes) -> bytes:
        """With cold caches many frames of G.711 cost what one does, so the next are done too."""
        if not self._is_stateless:
            return self._encode(frame)
        coded = self._encode(pcm := frame + self._party.upcoming_sound())
        self._payloads = {
            pcm[2 * at : 2 * (at + FRAME_TICKS)]: coded[at : at + FRAME_TICKS]
            for at in range(0, len(coded), FRAME_TICKS)
        }
        return self._payloads[frame]

    def report(self, now: float, *, leaving: bool = False) -> None:
        if not self._stream.address[1]:
            return
        data = self._reports.write(self._timestamp, now, leaving=leaving)
        data = self._outward.protect_rtcp(data) if self._outward else data
        if self._stream.rtcp_address == self._stream.address:
            self._send_rtp(data, self._latch.address)
        else:
            self._send_rtcp(data, self._rtcp_latch.address)
