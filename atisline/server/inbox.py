"""What a caller has sent and the call loop has not yet looked at."""

import asyncio
import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from atisline.audio.clip import Samples
from atisline.audio.quiet import QuietMeter
from atisline.telephony.leg import Audio, HungUp, Key, Leg, Text

MAX_EVENTS = 500
MAX_BATCH_SECONDS = 0.25  # so that one caller's backlog cannot hold up the others
# Audio that is late by less than this, beyond its sender's usual interval, is not yet silence.
JITTER_SECONDS = 0.12
MAX_INTERVAL_SECONDS = 0.5
SOUND_LOOK_SECONDS = 0.05


class Inbox:
    def __init__(self, leg: Leg) -> None:
        self._leg = leg
        self._loop = asyncio.get_running_loop()
        self._events: deque[Audio | Key | Text] = deque()
        self._has_room = asyncio.Event()
        self._sleep: asyncio.Future[None] | None = None
        self._sample_count = 0
        self._last_audio_at = self._loop.time()
        self._interval = 0.0
        self._meter = QuietMeter(leg.sample_rate)
        self._sound_wakes_at = math.inf
        self.has_hung_up = False

    async def collect(self) -> None:
        """Run until the caller hangs up."""
        try:
            while not isinstance(event := await self._leg.receive(), HungUp):
                self._add([event])
                if len(self._events) >= MAX_EVENTS:
                    self._has_room.clear()
                    self._wake()
                    await self._has_room.wait()
        finally:
            self.has_hung_up = True
            self._wake()

    def take(self) -> Audio | Key | Text | None:
        """The next event, with audio gathered into one batch."""
        self._catch_up()
        self._has_room.set()
        room = round(MAX_BATCH_SECONDS * self._leg.sample_rate)
        batch: list[Samples] = []
        while room > 0 and self._events and isinstance(event := self._events[0], Audio):
            batch.append(event.samples[:room])
            if len(event.samples) > room:
                self._events[0] = Audio(event.samples[room:])
            else:
                self._events.popleft()
            room -= len(event.samples)
        if batch:
            return Audio(np.concatenate(batch))
        return self._events.popleft() if self._events else None

    def clear(self) -> None:
        self._leg.catch_up()
        self._events.clear()
        self._has_room.set()

    @property
    def is_behind(self) -> bool:
        """A whole batch of audio is waiting, as when a client sends a file at once."""
        room = MAX_BATCH_SECONDS * self._leg.sample_rate
        for event in self._events:
            if not isinstance(event, Audio):
                break
            if (room := room - len(event.samples)) <= 0:
                return True
        return False

    @property
    def missing_seconds(self) -> float:
        """How long the caller has sent no audio for, which counts as silence."""
        if self._loop.time() - self._last_audio_at > JITTER_SECONDS:
            self._catch_up()
        gap = self._loop.time() - self._last_audio_at
        return gap if gap > self._interval + JITTER_SECONDS and not self._events else 0.0

    def position_at(self, time: float) -> int:
        """Where in the caller's audio a moment falls, in samples."""
        seconds = time - self._last_audio_at - self.missing_seconds
        return self._sample_count + round(seconds * self._leg.sample_rate)

    async def rest(self, seconds: float, *, until_sound: bool = False) -> None:
        """Sleep, but no longer than until a key, a text or the hang-up."""
        if self.has_hung_up or self.is_behind or any(type(e) is not Audio for e in self._events):
            return
        self._sound_wakes_at = self._loop.time() + SOUND_LOOK_SECONDS if until_sound else math.inf
        self._sleep = self._loop.create_future()
        alarm = self._loop.call_later(seconds, self._wake)
        await self._sleep
        alarm.cancel()

    def _catch_up(self) -> None:
        if len(self._events) < MAX_EVENTS:
            self._add(self._leg.catch_up())

    def _add(self, events: Sequence[Audio | Key | Text]) -> None:
        self._events.extend(events)
        if sounds := [event.samples for event in events if isinstance(event, Audio)]:
            self._count(sounds)
        if len(sounds) < len(events):
            self._wake()

    def _wake(self) -> None:
        if self._sleep and not self._sleep.done():
            self._sleep.set_result(None)

    def _count(self, sounds: Sequence[Samples]) -> None:
        samples = np.concatenate(sounds)
        self._sample_count += len(samples)
        self._last_audio_at = self._loop.time()
        seconds = len(sounds[-1]) / self._leg.sample_rate
        self._interval = seconds if seconds <= MAX_INTERVAL_SECONDS else 0.0
        if not self._meter.is_quiet(samples) and self._last_audio_at >= self._sound_wakes_at:
            self._wake()
