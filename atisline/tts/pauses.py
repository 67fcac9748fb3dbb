"""The pauses between phrases, such that no silence in a reply invites the caller to speak."""

import numpy as np

from atisline.audio.clip import Samples

PAUSE_SECONDS = {".": 0.24, "?": 0.24, "!": 0.24, ":": 0.16, ";": 0.16, ",": 0.12}
JOIN_SECONDS = 0.04
STEP_SECONDS = 0.01
AUDIBLE_PEAK = 300  # about -40 dBFS. The telephone band leaves little more of an "s" or an "f".
# In steps: the longest quiet at a phrase's start, and in it or after it.
MAX_LEAD, MAX_QUIET = 9, 26


def pause_after(text: str) -> float:
    return PAUSE_SECONDS.get(text[-1:], JOIN_SECONDS)


def with_pause(samples: Samples, seconds: float, sample_rate: int) -> Samples:
    """The phrase and the pause after it, with any long quiet shortened."""
    size = round(STEP_SECONDS * sample_rate)
    padded = np.concatenate([samples, np.zeros(round(seconds * sample_rate), np.int16)])
    peaks = np.maximum.reduceat(padded, np.arange(0, len(padded), size)) if len(padded) else padded
    if not len(audible := np.flatnonzero(peaks > AUDIBLE_PEAK)):
        return padded
    is_kept = np.ones(len(peaks), bool)
    is_kept[: max(audible[0] - MAX_LEAD, 0)] = is_kept[audible[-1] + 1 + MAX_QUIET :] = False
    for at in np.flatnonzero(np.diff(audible) > MAX_QUIET + 1):
        is_kept[audible[at] + 1 + MAX_QUIET // 2 : audible[at + 1] - MAX_QUIET // 2] = False
    return np.compress(np.repeat(is_kept, size)[: len(padded)], padded)
