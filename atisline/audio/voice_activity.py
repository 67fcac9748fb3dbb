"""Whether someone is speaking, window by window."""

from collections import deque
from typing import NamedTuple

import numpy as np

from atisline.audio.clip import Samples
from atisline.audio.echo import Signal
from atisline.audio.quiet import QUIETEST_POWER
from atisline.audio.silero import WINDOW_SAMPLES as WINDOW_SAMPLES
from atisline.audio.silero import Silero

SAMPLE_RATE = 8000
WINDOW_SECONDS = WINDOW_SAMPLES / SAMPLE_RATE
STEPS_PER_WINDOW = 4
STEP_SECONDS = WINDOW_SECONDS / STEPS_PER_WINDOW

START_PROBABILITY = 0.3
STOP_PROBABILITY = 0.2
LOUD_PROBABILITY = 0.1  # Silero doubts a word's first "sh", but doubts a cough more
SURE_PROBABILITY = 0.9
NOISE_WINDOWS = 48
# Silero rests while all is quiet, and hears this much of the quiet when a sound wakes it.
LEAD_IN_WINDOWS = 3
# Ratios of power to that of the quietest recent window.
VOICE_OVER_NOISE = 4.0
LOUD_OVER_NOISE = 30.0
CLEAR_OVER_NOISE = 500.0
VOICE_DECAY = 0.98
# A turn may begin with a long "s" or "w", which Silero suspects for a moment and then doubts.
ONSET_WINDOWS = 4
ONSET_PROBABILITY = 0.12
ONSET_OVER_NOISE = 12.0
ONSET_AFTER_WINDOWS = 40  # without speech, since a breath after a turn sounds much the same


class Verdict(NamedTuple):
    """What one window held."""

    voiced_seconds: float = 0.0
    """From the window's start to the end of the voice in it; 0 when there is none."""
    earlier_seconds: float = 0.0
    """Of the sound just before it, which now turns out to have been speech."""


class VoiceDetector:
    """Silero tells speech from other sound, and loudness tells exactly where the speech stops.

    Silero alone holds on for 100 ms or more after the last word, which every reply would wait for.
    But noise hides the soft parts of words, so there Silero's word is taken while it is sure.
    """

    def __init__(self) -> None:
        self._silero = Silero()
        self._recent_powers: deque[float] = deque(maxlen=NOISE_WINDOWS)
        self._unseen: deque[Signal] = deque(maxlen=LEAD_IN_WINDOWS + 1)
        self._is_speech = self._is_loud = False
        self._onset: deque[float] = deque(maxlen=ONSET_WINDOWS + 1)
        self._speechless_windows = ONSET_AFTER_WINDOWS
        self._voice_power = self._noise_power = QUIETEST_POWER

    def judge(self, samples: Samples) -> list[Verdict]:
        """Take the next whole windows of the stream."""
        windows = samples.astype(np.float32).reshape(-1, WINDOW_SAMPLES)
        windows -= windows.mean(axis=1, keepdims=True)  # cheap sound cards add an offset
        steps = windows.reshape(len(windows), STEPS_PER_WINDOW, -1)
        powers = np.einsum("ijk,ijk->ij", steps, steps) / steps.shape[2]
        return list(map(self._judge_window, windows, powers.tolist()))

    def _judge_window(self, window: Signal, powers: list[float]) -> Verdict:
        power = sum(powers) / STEPS_PER_WINDOW
        self._recent_powers.append(power)
        quietest = max(min(self._recent_powers), QUIETEST_POWER)
        loud_steps = [n for n, own in enumerate(powers, 1) if own > VOICE_OVER_NOISE * quietest]
        was_speech, was_loud = self._is_speech, self._is_loud
        self._is_loud = len(loud_steps) == STEPS_PER_WINDOW
        self._unseen.append(window)
        probability = 0.0
        if loud_steps or was_speech:
            *_, probability = map(self._silero.speech_probability, self._unseen)
            self._unseen.clear()
            needed = STOP_PROBABILITY if was_speech else START_PROBABILITY
            is_clear = was_loud and power > CLEAR_OVER_NOISE * quietest
            self._is_speech = probability >= (LOUD_PROBABILITY if is_clear else needed)
        if self._is_onset(power / quietest, probability):
            return Verdict(WINDOW_SECONDS, (ONSET_WINDOWS - 1) * WINDOW_SECONDS)
        if not self._is_speech:
            self._noise_power, self._voice_power = quietest, 0.0
            return Verdict()
        self._voice_power = max(power, VOICE_DECAY * self._voice_power)
        is_noisy = self._voice_power < CLEAR_OVER_NOISE * min(self._noise_power, quietest)
        is_hidden = is_noisy and probability >= SURE_PROBABILITY
        steps = STEPS_PER_WINDOW if is_hidden else max(loud_steps, default=0)
        began_earlier = was_loud and not was_speech and power > LOUD_OVER_NOISE * quietest
        return Verdict(steps * STEP_SECONDS, began_earlier * WINDOW_SECONDS)

    def _is_onset(self, over_noise: float, probability: float) -> bool:
        self._speechless_windows = 0 if self._is_speech else self._speechless_windows + 1
        if over_noise < ONSET_OVER_NOISE or self._speechless_windows < ONSET_AFTER_WINDOWS:
            self._onset.clear()
            return False
        self._onset.append(probability)
        return len(self._onset) == ONSET_WINDOWS and max(self._onset) >= ONSET_PROBABILITY
