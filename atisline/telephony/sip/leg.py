"""A SIP call as the call loop sees it, and the sockets that carry its sound."""

import asyncio
import logging
from collections.abc import Callable

from atisline.telephony.admission import Seat
from atisline.telephony.keys import KeyPath
from atisline.telephony.leg import Audio, Key, Text
from atisline.telephony.metronome import FRAME_SECONDS, Metronome
from atisline.telephony.phone_leg import OWN_QUEUE_SECONDS, PhoneLeg
from atisline.telephony.ports import UdpPort
from atisline.telephony.rtp.backlog import Backlog
from atisline.telephony.rtp.session import RtpSession
from atisline.telephony.rtp.stream import CODECS, Stream
from atisline.telephony.sip.call import Call

HOLD_BACK_SECONDS = 0.3
AHEAD_FRAMES = 35
ONE_WAY = "SIP: no sound reached port %d in a whole call: check --public-address and the firewall"

log = logging.getLogger(__name__)


class SipLeg(PhoneLeg):
    max_lead_seconds = OWN_QUEUE_SECONDS

    def __init__(self, call: Call, sample_rate: int, fetch: Callable[[], None]) -> None:
        super().__init__(sample_rate, call.caller_id)
        self.can_transfer = call.can_transfer
        self._call, self._fetch = call, fetch

    @property
    def is_playing(self) -> bool:
        return bool(self._unplayed)

    def upcoming_sound(self) -> bytes:
        return bytes(self._unplayed[: AHEAD_FRAMES * self._frame_bytes])

    def catch_up(self) -> list[Audio | Key | Text]:
        if not self.gone:
            # The sound is about to be taken, so there is no need to wake `receive` for it.
            self._wakes_receiver = False
            try:
                self._fetch()
            finally:
                self._wakes_receiver = True
        return super().catch_up()

    def hear(self, pcm: bytes, *, concealed: bool = False) -> None:
        if not self.on_hold:  # or the line would try to understand the music
            super().hear(pcm, concealed=concealed)

    async def hang_up(self) -> None:
        await self.finish_playing()
        self._call.hang_up()

    async def transfer(self, target: str) -> bool:
        await self.finish_playing()
        outcomes: asyncio.Queue[bool] = asyncio.Queue()
        self._call.transfer(target, outcomes.put_nowait)
        if taken := await outcomes.get():
            self._call.hang_up()
        return taken


class SocketMedia:
    """Holds a seat and two ports from the INVITE on, and makes the leg once the call is up."""

    def __init__(
        self,
        seat: Seat,
        ports: tuple[UdpPort, UdpPort],
        metronome: Metronome,
        start_call: Callable[[SipLeg, Seat], None],
    ) -> None:
        self.port = ports[0].number
        self._seat, self._ports, self._metronome = seat, ports, metronome
        self._start_call = start_call
        self._clock = asyncio.get_running_loop().time
        self._leg: SipLeg | None = None
        self._beaten_at = self._holds_back_until = 0.0

    @property
    def heard_at(self) -> float:
        return self._session.heard_at

    def connect(self, call: Call, stream: Stream) -> None:
        if self._leg:
            self._read(self._clock())
            self._deliver(self._clock())  # under the terms on which it was sent
            self._session.update(stream, call.dialog.hosts, self._clock())
            self._backlog.adopt(stream)
        else:
            self._leg = SipLeg(call, CODECS[stream.codec]().sample_rate, self._fetch)
            self._backlog: Backlog = Backlog(stream)
            senders = self._ports[0].send, self._ports[1].send
            self._session: RtpSession = RtpSession(
                self._leg, stream, call.dialog.hosts, senders, self._clock()
            )
            self._ports[1].listen(self._session.receive)
            self._metronome.add(self._beat)
            self._start_call(self._leg, self._seat)
        self._leg.on_hold = not stream.sending

    def press(self, key: str) -> None:
        if self._leg:
            self._deliver(self._clock())
            self._leg.press(key, KeyPath.INFO)

    def close(self) -> None:
        if self._leg:
            self._leg.end()
            self._metronome.discard(self._beat)
            self._session.report(self._clock(), leaving=True)
            if self._session.is_one_way:
                log.warning(ONE_WAY, self.port)
        else:
            self._seat.release()
        for port in self._ports:
            port.close()

    def _beat(self, beat: int, now: float) -> bool:
        """RTP is read on the beat too, which saves the process every other waking."""
        self._session.beat(beat, now)
        self._beaten_at = now
        can_wait = self._read(now) and now < self._holds_back_until
        if can_wait and self._backlog.is_flowing(now):
            return False
        self._deliver(now)
        return True

    def _fetch(self) -> None:
        now = self._clock()
        # Timed as if the next beat had read them, or the reports would take this for jitter.
        self._read(self._beaten_at + FRAME_SECONDS)
        self._deliver(now)
        self._holds_back_until = now + HOLD_BACK_SECONDS

    def _read(self, now: float) -> bool:
        """Whether all that has arrived can wait."""
        assert self._leg
        can_wait, is_playing = True, self._leg.is_playing
        for data, source in self._ports[0].waiting():
            can_wait &= self._backlog.add((data, source, now), is_interruptible=is_playing)
        return can_wait

    def _deliver(self, now: float) -> None:
        for datagram in self._backlog.take():
            self._session.receive(*datagram)
        self._session.tick(now)
