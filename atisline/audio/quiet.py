"""A cheap first look at a caller's audio, to let the call loop and the voice detector rest."""

from collections import deque

import numpy as np

from atisline.audio.clip import Samples

STEP_SECONDS = 0.02
NOISE_STEPS = 120
# Stricter than the voice detector, so that no speech is kept waiting.
OVER_NOISE = 3.0
QUIETEST_POWER = 4.0


class QuietMeter:
    def __init__(self, sample_rate: int) -> None:
        self._step_size = round(STEP_SECONDS * sample_rate)
        self._powers: deque[float] = deque(maxlen=NOISE_STEPS)

    def is_quiet(self, samples: Samples) -> bool:
        """Take the stream's next samples: nothing in them stands out from its recent noise."""
        if not (size := min(self._step_size, len(samples))):
            return True
        steps = samples[len(samples) % size :].astype(np.float32).reshape(-1, size)
        sums, squares = steps.sum(axis=1).tolist(), np.einsum("ij,ij->i", steps, steps).tolist()
        # Less the mean, since cheap sound cards add an offset.
        powers = [
            own / size - (total / size) ** 2 for total, own in zip(sums, squares, strict=True)
        ]
        self._powers.extend(powers)
        return bool(max(powers) < OVER_NOISE * (max(min(self._powers), 0) + QUIETEST_POWER))
