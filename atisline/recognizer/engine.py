"""What Vosk and pocketsphinx have in common."""

from collections.abc import Mapping
from typing import Protocol

from atisline.audio.clip import Samples

SAMPLE_RATE = 16000

Words = tuple[str, ...]
Alternatives = Mapping[Words, float]
"""What may have been said, each with its acoustic log likelihood."""


class Decoding(Protocol):
    """The search through one stretch of speech. It starts afresh, and ends with `finish`."""

    def feed(self, samples: Samples) -> None: ...

    def partial(self) -> Words: ...

    def finish(self) -> Alternatives: ...


class Engine(Protocol):
    def decode(self, asked: str | None, /) -> Decoding: ...
