"""Asterisk's AudioSocket: over TCP, a type byte, a two-byte length and the payload.

The protocol carries neither a caller's ID nor an outcome, so the dialplan gives the one and
fetches the other over HTTP, by the call's UUID.
"""

import asyncio
import contextlib
import logging
import struct
from collections.abc import AsyncIterator
from http import HTTPStatus
from uuid import UUID

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import PlainTextResponse

from atisline.audio.resampler import Resampler
from atisline.telephony.admission import LOOPBACK, Admission, RefusedError, in_networks
from atisline.telephony.caller_id import shown_caller_id
from atisline.telephony.complaints import Complaints
from atisline.telephony.leg import Answer
from atisline.telephony.metronome import get_metronome
from atisline.telephony.phone_leg import OWN_QUEUE_SECONDS, PhoneLeg, run_call, wind_up
from atisline.telephony.ports import listen_on, write_or_abort
from atisline.telephony.recent import Recent
from atisline.telephony.rtp.stream import resampled
from atisline.telephony.settings import BridgeSettings, Host

HEADER = struct.Struct("!BH")
HANG_UP, CALL_ID, KEY, NARROWBAND, ERROR = 0x00, 0x01, 0x03, 0x10, 0xFF
SAMPLE_RATES = dict(
    enumerate((8000, 12000, 16000, 24000, 32000, 44100, 48000, 96000, 192000), NARROWBAND)
)
WIDEBAND_RATE = 16000
CALL_ID_SECONDS = 5
FIRST_SOUND_SECONDS = 0.2

Message = tuple[int, bytes]

log = logging.getLogger(__name__)


class AudioSocketLeg(PhoneLeg):
    """Speaks in the kind of sound that Asterisk sent first."""

    can_transfer = True
    max_lead_seconds = OWN_QUEUE_SECONDS

    def __init__(self, writer: asyncio.StreamWriter, kind: int, caller_id: str | None) -> None:
        super().__init__(8000 if kind == NARROWBAND else WIDEBAND_RATE, caller_id)
        self.outcome = "hangup"
        self._writer, self._kind = writer, kind
        self._outward = Resampler(self.sample_rate, SAMPLE_RATES[kind])
        self._inward: dict[int, Resampler] = {}

    def take(self, kind: int, payload: bytes) -> None:
        if kind in SAMPLE_RATES:
            if kind not in self._inward:
                self._inward[kind] = Resampler(SAMPLE_RATES[kind], self.sample_rate)
            self.hear(resampled(self._inward[kind], payload[: len(payload) // 2 * 2]))
        elif kind == KEY:
            self.press(payload.decode("latin-1"))
        elif kind in (HANG_UP, ERROR):
            self.end()

    def beat(self, beat: int, now: float) -> bool:
        # Asterisk cannot be told to drop sound, and gives up on a socket that stays quiet.
        self._send(self._kind, resampled(self._outward, self.next_frame()))
        return True

    def close(self) -> None:
        self._send(HANG_UP, b"")
        self.end()

    async def hang_up(self) -> None:
        await self.finish_playing()
        self.close()

    async def transfer(self, target: str) -> bool:
        await self.finish_playing()
        if self.gone:
            return False
        self.outcome = f"transfer,{target}"
        self.close()
        return True

    def _send(self, kind: int, payload: bytes) -> None:
        if not self.gone:
            write_or_abort(self._writer, HEADER.pack(kind, len(payload)) + payload)


class AudioSocketBridge:
    def __init__(self, settings: BridgeSettings, admission: Admission, answer: Answer) -> None:
        self.port = 0
        self._networks = (*LOOPBACK, *settings.audiosocket_allow)
        self._admission, self._answer = admission, answer
        self._metronome, self._complaints = get_metronome(), Complaints(log)
        self._callers: Recent[str | None] = Recent()
        self._outcomes: Recent[str] = Recent()
        self._legs: dict[str, AudioSocketLeg] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self.router = APIRouter(
            prefix="/audiosocket",
            dependencies=[Depends(self._check_client)],
            default_response_class=PlainTextResponse,
        )
        self.router.add_api_route("/{call}/caller", self._note_caller, methods=["POST"])
        self.router.add_api_route("/{call}/outcome", self._outcome)

    async def _check_client(self, request: Request) -> None:
        # Browsers send Origin with a POST, and Asterisk does not.
        is_allowed = request.client and in_networks(request.client.host, self._networks)
        if not is_allowed or "origin" in request.headers:
            raise HTTPException(HTTPStatus.FORBIDDEN, "see --audiosocket-allow")

    async def _note_caller(self, call: UUID, number: str = "") -> str:
        """Say who is calling, before the call's socket is opened."""
        self._callers[call.hex] = shown_caller_id(number.strip())
        return "ok"

    async def _outcome(self, call: UUID) -> str:
        """`transfer,ADDRESS`, `hangup`, `busy` or `unknown`, for the dialplan to act on."""
        leg = self._legs.get(call.hex)
        return leg.outcome if leg else self._outcomes.get(call.hex, "unknown")

    def accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: writer.close())

    async def close(self) -> None:
        for leg in self._legs.values():
            leg.close()
        await wind_up(self._tasks)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        host, *_ = writer.get_extra_info("peername") or [""]
        call = None
        try:
            if not in_networks(host, self._networks):
                raise RefusedError("see --audiosocket-allow")
            call = await _read_call_id(reader)
            with self._admission.admit():
                await self._run(call, reader, writer)
        except RefusedError as refusal:
            self._complaints.add("AudioSocket: refused %s: %s", host, refusal)
            if call:
                self._outcomes[call] = "busy"
            writer.write(HEADER.pack(HANG_UP, 0))

    async def _run(
        self, call: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        first = asyncio.create_task(_read(reader))
        await asyncio.wait([first], timeout=FIRST_SOUND_SECONDS)
        kind = first.result()[0] if first.done() else NARROWBAND
        kind = kind if kind in SAMPLE_RATES else NARROWBAND
        self._legs[call] = leg = AudioSocketLeg(writer, kind, self._callers.pop(call, None))
        listening = asyncio.create_task(_listen(first, reader, leg))
        self._metronome.add(leg.beat)
        try:
            await run_call(self._answer, leg)
        finally:
            self._metronome.discard(leg.beat)
            listening.cancel()
            first.cancel()
            self._outcomes[call] = leg.outcome
            self._legs.pop(call, None)


async def _read(reader: asyncio.StreamReader) -> Message:
    try:
        kind, length = HEADER.unpack(await reader.readexactly(HEADER.size))
        return kind, await reader.readexactly(length)
    except (EOFError, OSError):
        return HANG_UP, b""


async def _read_call_id(reader: asyncio.StreamReader) -> str:
    with contextlib.suppress(TimeoutError):
        kind, payload = await asyncio.wait_for(_read(reader), CALL_ID_SECONDS)
        if kind == CALL_ID and len(payload) == 16:
            return payload.hex()
    raise RefusedError("the first message must be the call's UUID")


async def _listen(
    first: asyncio.Task[Message], reader: asyncio.StreamReader, leg: AudioSocketLeg
) -> None:
    leg.take(*await first)
    while not leg.gone:
        await asyncio.sleep(0)  # so that a flood cannot hold up the other calls' sound
        leg.take(*await _read(reader))


@contextlib.asynccontextmanager
async def serve_audiosocket(
    settings: BridgeSettings, host: Host, admission: Admission, answer: Answer
) -> AsyncIterator[AudioSocketBridge]:
    bridge = AudioSocketBridge(settings, admission, answer)
    listener = listen_on(host, settings.audiosocket_port or 0, "--audiosocket-port")
    bridge.port = listener.getsockname()[1]
    server = await asyncio.start_server(bridge.accept, sock=listener)
    try:
        yield bridge
    finally:
        server.close()
        await bridge.close()
