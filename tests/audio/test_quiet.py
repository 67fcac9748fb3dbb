import numpy as np
import pytest

from atisline.audio.clip import to_samples
from atisline.audio.quiet import QuietMeter


@pytest.mark.parametrize("size", [80, 160, 1700])
@pytest.mark.parametrize("offset", [0, 500])
def test_a_soft_sound_stands_out_from_hiss_and_a_lasting_one_becomes_the_hiss(size, offset):
    meter, chance = QuietMeter(8000), np.random.default_rng(0)

    def is_quiet(level):
        return meter.is_quiet(to_samples(chance.normal(offset, level, size)))

    assert all(is_quiet(20) for _ in range(20))
    louder = [is_quiet(60) for _ in range(125)]
    assert (louder[0], louder[-1]) == (False, True)
