"""One call's ear: finds the speech in its audio, and decodes only that."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from atisline.audio import voice_activity
from atisline.audio.clip import Clip, Samples
from atisline.audio.resampler import Resampler
from atisline.audio.voice_activity import WINDOW_SAMPLES, WINDOW_SECONDS, Verdict, VoiceDetector
from atisline.models.meaning import Hypothesis
from atisline.recognizer.engine import SAMPLE_RATE
from atisline.recognizer.recognizer import Recognizer
from atisline.recognizer.utterance import Utterance

PRE_ROLL_WINDOWS = 10
POST_ROLL_SECONDS = 0.25
BATCH_WINDOWS = 4


@dataclass(frozen=True)
class Activity:
    speech_seconds: float
    """Heard since the turn began."""
    silence_seconds: float
    """Since the last speech, or since the turn began if it has had none."""


class Listener:
    """To be used from one thread at a time."""

    def __init__(self, recognizer: Recognizer, sample_rate: int) -> None:
        self._recognizer = recognizer
        self._sample_rate = sample_rate
        self._detector = VoiceDetector()
        self._to_detector = Resampler(sample_rate, voice_activity.SAMPLE_RATE)
        self._to_engine = Resampler(sample_rate, SAMPLE_RATE)
        self._unjudged: Samples = np.zeros(0, np.int16)
        self._window_count = 0
        self._undecoded: deque[Samples] = deque()
        self.begin(None)

    def begin(self, asked: str | None) -> None:
        """Start a turn that answers `asked`."""
        self._asked = asked
        self._utterance = Utterance(self._recognizer.engine, asked)
        self._speech_seconds = 0.0
        self._speech_start = self._silence_start = self._now
        self._is_rolling = False

    def feed(self, samples: Samples) -> Activity:
        audio = np.concatenate([self._unjudged, samples])
        windows: list[Samples] = []
        used = 0
        while (end := self._input_for(self._window_count + len(windows) + 1)) <= len(audio):
            windows.append(audio[used:end])
            used = end
        if windows:
            verdicts = self._detector.judge(self._to_detector.process(audio[:used]))
            for window, verdict in zip(windows, verdicts, strict=True):
                self._take(window, verdict)
        self._unjudged = audio[used:]
        return Activity(
            self._speech_seconds,
            self._judged_seconds - min(self._silence_start, self._judged_seconds),
        )

    def partial(self) -> str:
        return " ".join(self._utterance.partial())

    def hypotheses(self) -> list[Hypothesis]:
        """For all speech since `begin`, best first. Feeding may go on afterwards."""
        if self._is_rolling:
            self._decode()
            self._is_rolling = False
        ranked = self._recognizer.rank(self._utterance.alternatives(), self._asked)
        return [replace(own, seconds=self._silence_start - self._speech_start) for own in ranked]

    def close(self) -> None:
        """Free the decoder."""
        self.begin(None)

    @property
    def _judged_seconds(self) -> float:
        return self._window_count * WINDOW_SECONDS

    @property
    def _now(self) -> float:
        return self._judged_seconds + len(self._unjudged) / self._sample_rate

    def _input_for(self, window_count: int) -> int:
        """The samples still to be judged before the detector has had that many windows."""
        step, rate = WINDOW_SAMPLES * self._sample_rate, voice_activity.SAMPLE_RATE
        return window_count * step // rate - self._window_count * step // rate

    def _take(self, window: Samples, verdict: Verdict) -> None:
        if verdict.voiced_seconds:
            if not self._speech_seconds:
                self._speech_start = self._judged_seconds - verdict.earlier_seconds
            self._speech_seconds += verdict.earlier_seconds + verdict.voiced_seconds
            self._silence_start = self._judged_seconds + verdict.voiced_seconds
            self._is_rolling = True
        self._window_count += 1
        self._undecoded.append(window)
        if not self._is_rolling:
            if len(self._undecoded) > PRE_ROLL_WINDOWS:
                self._undecoded.popleft()
            return
        self._is_rolling = self._judged_seconds - self._silence_start < POST_ROLL_SECONDS
        if len(self._undecoded) >= BATCH_WINDOWS or not self._is_rolling:
            self._decode()

    def _decode(self) -> None:
        if self._undecoded:
            self._utterance.feed(self._to_engine.process(np.concatenate(self._undecoded)))
            self._undecoded.clear()


def transcribe(recognizer: Recognizer, clip: Clip, asked: str | None = None) -> list[Hypothesis]:
    """Hear a whole clip as one turn of a call."""
    listener = Listener(recognizer, clip.sample_rate)
    listener.begin(asked)
    listener.feed(clip.samples)
    listener.feed(np.zeros(round(POST_ROLL_SECONDS * clip.sample_rate), np.int16))
    return listener.hypotheses()
