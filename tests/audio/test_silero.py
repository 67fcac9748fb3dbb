import numpy as np
import onnxruntime
import pytest

from atisline.audio.silero import CONTEXT_SAMPLES, MODEL, WINDOW_SAMPLES, Silero


def vowels_in_noise(loudness):
    times = np.arange(80 * WINDOW_SAMPLES) / 8000
    phase = 2 * np.pi * np.cumsum(130 + 30 * np.sin(5 * times)) / 8000
    voice = sum(np.sin(n * phase) / (1 + abs(n - 5)) for n in range(1, 20))
    noise = np.random.default_rng(0).normal(0, 0.01, len(times))
    signal = np.maximum(np.sin(9 * times), 0) * voice * (times < 1.5) + noise
    return (loudness * signal).astype(np.float32)


@pytest.mark.parametrize("loudness", [0, 30, 2000, 10_000])
def test_the_probabilities_are_those_of_the_onnx_model(loudness):
    session = onnxruntime.InferenceSession(MODEL.read_bytes())
    signal, state = vowels_in_noise(loudness), np.zeros((2, 1, 128), np.float32)
    padded, expected = np.pad(signal / 32768, (CONTEXT_SAMPLES, 0)), []
    for at in range(0, len(signal), WINDOW_SAMPLES):
        window = padded[None, at : at + CONTEXT_SAMPLES + WINDOW_SAMPLES]
        inputs = {"input": window, "state": state, "sr": np.array(8000)}
        probability, state = session.run(None, inputs)
        expected.append(probability.item())
    found = list(map(Silero().speech_probability, signal.reshape(-1, WINDOW_SAMPLES)))
    assert found == pytest.approx(expected, abs=1e-4)
    assert loudness < 2000 or max(expected) > 0.1  # the voice does stir it
