"""The speech of one turn, which may go on after its words have been asked for."""

import heapq

import numpy as np

from atisline.audio.clip import Samples, to_samples
from atisline.recognizer.engine import SAMPLE_RATE, Alternatives, Decoding, Engine, Words

# A decoder that has given its N-best list cannot go on, so more speech means decoding again from
# the start. A stretch longer than this is settled instead, and the next is decoded by itself.
MAX_REPLAY_SECONDS = 4.0
MAX_ALTERNATIVES = 30
# No acoustic model has heard perfect silence. Unlike the engines' own dither, this is repeatable.
DITHER = np.random.default_rng(0).standard_normal(4 * SAMPLE_RATE, np.float32)


class Utterance:
    def __init__(self, engine: Engine, asked: str | None) -> None:
        self._engine, self._asked = engine, asked
        self._settled: Alternatives = {(): 0.0}
        self._length = 0
        self._stretch: list[Samples] = []
        self._decoding: Decoding | None = None
        self._alternatives: Alternatives = self._settled

    def feed(self, samples: Samples) -> None:
        """Take speech at the engine's sample rate."""
        positions = np.arange(self._length, self._length + len(samples)) % len(DITHER)
        samples = to_samples(samples + DITHER[positions])
        self._length += len(samples)
        if self._decoding is None:
            if sum(map(len, self._stretch)) > MAX_REPLAY_SECONDS * SAMPLE_RATE:
                self._settled, self._stretch = self._alternatives, []
            self._decoding = self._engine.decode(self._asked)
            samples = np.concatenate([*self._stretch, samples])
            self._stretch = []
        self._stretch.append(samples)
        self._decoding.feed(samples)

    def partial(self) -> Words:
        if self._decoding is None:
            return next(iter(self._alternatives))
        return next(iter(self._settled)) + self._decoding.partial()

    def alternatives(self) -> Alternatives:
        """For all speech so far."""
        if self._decoding is not None:
            self._alternatives = _joined(self._settled, self._decoding.finish() or {(): 0.0})
            self._decoding = None
        return self._alternatives


def _joined(first: Alternatives, second: Alternatives) -> Alternatives:
    """The pairs that rank best, given two lists that are each best first."""
    pairs = (
        ((rank + 1) * (later_rank + 1), words + later_words, score + later_score)
        for rank, (words, score) in enumerate(first.items())
        for later_rank, (later_words, later_score) in enumerate(second.items())
    )
    return {words: score for _, words, score in heapq.nsmallest(MAX_ALTERNATIVES, pairs)}
