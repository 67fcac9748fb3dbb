"""From callers' audio to their meaning. It lives in a worker process, and serves several calls."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from atisline.audio.clip import Clip, Samples
from atisline.audio.echo import EchoCanceller
from atisline.models.meaning import Meaning
from atisline.recognizer.endings import Endings
from atisline.recognizer.listener import Activity, Listener
from atisline.recognizer.opening import SpeechModel
from atisline.server.settings import Settings
from atisline.server.understanding import Understanding

if TYPE_CHECKING:
    from atisline.server.backend import ValueRows

Sound = tuple[Samples, int | None]
"""Some of the line's own speech, as `EchoCanceller.expect` takes it."""


@dataclass(frozen=True)
class Guess:
    """What the caller's turn means if it ends here."""

    meaning: Meaning
    wholeness: float
    """The log odds, from the words alone, that a turn could end here."""
    speech_seconds: float
    decoding_seconds: float = 0.0


@dataclass
class _Caller:
    listener: Listener
    canceller: EchoCanceller
    asked: str | None = None
    speech_seconds: float = 0.0


class Hearing:
    def __init__(self, settings: Settings) -> None:
        self.understanding = Understanding(settings)
        self._callers: dict[str, _Caller] = {}

    def prepare(self, speech_model: SpeechModel, values: "ValueRows") -> None:
        """Open the recognizer, and run everything once so that the first caller does not wait."""
        understanding = self.understanding
        understanding.speech_model = speech_model
        understanding.line = understanding.line.with_values(values)
        self._recognizer = understanding.recognizer
        self._endings = Endings(self._recognizer, understanding.line.phrasing)
        understanding.keep_only_what_parses()
        for utterance in ("hello", Clip(np.zeros(800, np.int16), 8000)):
            understanding.understand(utterance, None, date.today())

    def join(self, call_id: str, sample_rate: int, hears_itself: bool) -> None:
        self._callers[call_id] = _Caller(
            Listener(self._recognizer, sample_rate),
            EchoCanceller(sample_rate, is_likely=hears_itself),
        )

    def leave(self, call_id: str) -> None:
        if caller := self._callers.pop(call_id, None):
            caller.listener.close()

    def begin(self, call_id: str, asked: str | None) -> None:
        caller = self._callers[call_id]
        caller.asked = asked
        caller.listener.begin(asked)

    def feed(
        self, call_id: str, samples: Samples, said: Sequence[Sound], wants_words: bool
    ) -> tuple[Activity, str]:
        caller = self._callers[call_id]
        for sound in said:
            caller.canceller.expect(*sound)
        activity = caller.listener.feed(caller.canceller.clean(samples))
        has_grown = activity.speech_seconds > caller.speech_seconds
        caller.speech_seconds = activity.speech_seconds
        return activity, caller.listener.partial() if wants_words and has_grown else ""

    def guess(self, call_id: str, today: date) -> Guess | None:
        """None if the sound held no words."""
        caller, start = self._callers[call_id], time.monotonic()
        if not (hypotheses := caller.listener.hypotheses()):
            return None
        decoding_seconds = time.monotonic() - start
        meaning = self.understanding.understand(hypotheses, caller.asked, today)
        wholeness = self._endings.wholeness(hypotheses, meaning, caller.asked)
        return Guess(meaning, wholeness, caller.speech_seconds, decoding_seconds)

    def read(self, text: str, asked: str | None, today: date) -> Meaning:
        return self.understanding.understand(text, asked, today)
