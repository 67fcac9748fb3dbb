"""What the legs that come from the telephone network have in common."""

import asyncio
import logging
import time
from collections import deque

import numpy as np

from atisline.audio.clip import Samples
from atisline.telephony.keys import KeyCounter, KeyPath, ToneDetector
from atisline.telephony.leg import KEYS, Answer, Audio, Event, HungUp, Key, Leg, Text
from atisline.telephony.metronome import FRAME_SECONDS

MAX_WAITING_EVENTS = 3000  # a minute of sound
# The far end drops what is still in its jitter buffer when the call ends.
FAR_BUFFER_SECONDS = 0.15
WIND_UP_SECONDS = 2.0
# Where the queue is our own it can be long, since it is emptied at once.
OWN_QUEUE_SECONDS = 0.7

log = logging.getLogger(__name__)


class PhoneLeg(Leg):
    """Queues what the caller sends, with key tones turned into keys, and what is to be played."""

    def __init__(self, sample_rate: int, caller_id: str | None) -> None:
        self.sample_rate, self.caller_id = sample_rate, caller_id
        self.gone = False
        self._events: deque[Audio | Key] = deque(maxlen=MAX_WAITING_EVENTS)
        self._arrived = asyncio.Event()
        self._wakes_receiver = True
        self._tones, self._keys = ToneDetector(sample_rate), KeyCounter()
        self._frame_bytes = 2 * round(FRAME_SECONDS * sample_rate)
        self._silence, self._unplayed = bytes(self._frame_bytes), bytearray()
        self._played_by = 0.0

    async def receive(self) -> Event:
        while not self._events:
            if self.gone:
                return HungUp()
            self._arrived.clear()
            await self._arrived.wait()
        return self._events.popleft()

    def catch_up(self) -> list[Audio | Key | Text]:
        events: list[Audio | Key | Text] = [*self._events]
        self._events.clear()
        return events

    async def play(self, samples: Samples) -> None:
        if not self.gone:
            starts_at = max(self._played_by, time.monotonic())
            self._played_by = starts_at + len(samples) / self.sample_rate
            await self._queue(samples.tobytes())

    async def _queue(self, pcm: bytes) -> None:
        self._unplayed += pcm

    async def stop_playing(self) -> None:
        self._unplayed.clear()
        self._played_by = 0.0

    async def finish_playing(self) -> None:
        if not self.gone:
            await asyncio.sleep(self._played_by + FAR_BUFFER_SECONDS - time.monotonic())

    def next_frame(self) -> bytes:
        """The next 20 ms to send, as PCM: silence where nothing is queued."""
        if not self._unplayed:
            return self._silence
        frame = bytes(self._unplayed[: self._frame_bytes])
        del self._unplayed[: self._frame_bytes]
        return frame.ljust(self._frame_bytes, b"\0")

    def hear(self, pcm: bytes, *, concealed: bool = False) -> None:
        samples = np.frombuffer(pcm, np.int16, len(pcm) // 2)
        # Made-up sound could break one tone into two.
        for key in () if concealed else self._tones.feed(samples):
            self.press(key, KeyPath.TONE)
        if len(samples):
            self._put(Audio(np.zeros_like(samples) if self._tones.sounding else samples))

    def press(self, key: str, path: KeyPath = KeyPath.EVENT) -> None:
        if key in KEYS and self._keys.is_new(key, path, time.monotonic()):
            self._put(Key(key))

    def end(self) -> None:
        self.gone = True
        self._arrived.set()

    def _put(self, event: Audio | Key) -> None:
        if not self.gone:
            self._events.append(event)
            if self._wakes_receiver:
                self._arrived.set()


async def run_call(answer: Answer, leg: Leg) -> None:
    """Run the call loop, and do not leave the caller hanging if it fails."""
    try:
        await answer(leg)
    except Exception:
        log.exception("a call failed")
    await leg.hang_up()


async def wind_up(tasks: set[asyncio.Task[None]]) -> None:
    """Give calls that have been hung up a moment to finish their records, then cancel them."""
    if tasks:
        _, late = await asyncio.wait(tasks, timeout=WIND_UP_SECONDS)
        for task in late:
            task.cancel()
        await asyncio.gather(*late, return_exceptions=True)
