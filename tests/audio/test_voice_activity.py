import numpy as np
import pytest

from atisline.audio.channel import through_phone
from atisline.audio.clip import to_samples
from atisline.audio.voice_activity import WINDOW_SAMPLES, WINDOW_SECONDS, VoiceDetector
from atisline.tts.speaker import trimmed_and_levelled
from atisline.workbench.speech import FLITE_VOICES, speak

pytestmark = [pytest.mark.needs("flite"), pytest.mark.parametrize("voice", FLITE_VOICES)]
LEAD_WINDOWS = 50


def speech_in_each_window(voice, cache_dir, snr_db):
    """From the first word to the last."""
    said = speak("show me flights to Saint Louis on Sunday", voice, cache_dir)
    speech = through_phone(trimmed_and_levelled(said)).samples
    count = LEAD_WINDOWS + len(speech) // WINDOW_SAMPLES
    signal = np.pad(speech, (LEAD_WINDOWS * WINDOW_SAMPLES, 0))[: count * WINDOW_SAMPLES]
    noise = np.random.default_rng(0).normal(0, speech.std() / 10 ** (snr_db / 20), len(signal))
    return np.sum(VoiceDetector().judge(to_samples(signal + noise)), axis=1)[LEAD_WINDOWS:]


def test_speech_that_opens_with_a_fricative_is_soon_noticed(voice, cache_dir):
    windows = speech_in_each_window(voice, cache_dir, snr_db=45)
    assert windows[: round(0.16 / WINDOW_SECONDS)].sum() >= 0.06


def test_noise_makes_no_pauses_inside_a_sentence(voice, cache_dir):
    [voiced] = np.nonzero(speech_in_each_window(voice, cache_dir, snr_db=10))
    assert len(voiced) * WINDOW_SECONDS > 1
    assert (np.diff(voiced).max() - 1) * WINDOW_SECONDS < 0.14


@pytest.mark.parametrize("text", ["sorry to bother you", "we would rather travel"])
def test_a_long_soft_first_sound_is_speech_within_200_ms(voice, text, cache_dir):
    speech = through_phone(trimmed_and_levelled(speak(text, voice, cache_dir))).samples
    signal = np.pad(speech[: 6 * WINDOW_SAMPLES], (LEAD_WINDOWS * WINDOW_SAMPLES, 0))
    hiss = np.random.default_rng(0).normal(0, 12, len(signal))
    assert np.sum(VoiceDetector().judge(to_samples(signal + hiss))) >= 0.06
