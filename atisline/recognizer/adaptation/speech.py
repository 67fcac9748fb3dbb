"""Random speech, both as a studio would record it and as some telephone would carry it.

The voices are the default Piper voice and eSpeak's. None of them is a caller in any benchmark.
"""

import io
import os
import shutil
import string
import subprocess
from pathlib import Path

import numpy as np
import scipy.fft
import soundfile
import soxr
from aiortp.codecs.g711 import PcmuCodec
from numpy.random import Generator
from scipy.signal import butter, fftconvolve, sosfreqz

from atisline.audio.clip import to_samples
from atisline.audio.resampler import Resampler
from atisline.recognizer.adaptation.network import Array, mel
from atisline.recognizer.engine import SAMPLE_RATE
from atisline.recognizer.english import common_words, read_pronunciations

Recording = tuple[Array, int]
"""A signal and its sample rate."""
Recordings = tuple[list[Recording], list[Recording]]
"""In Piper's voice, and in eSpeak's."""

LENGTH = 8 * SAMPLE_RATE
HERTZ = np.fft.rfftfreq(LENGTH, 1 / SAMPLE_RATE)
DIGITS = ("zero", "oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
ESPEAK_VARIANTS = ("m1", "m2", "m3", "m4", "m7", "f2", "f4", "klatt", "klatt2")
ESPEAK_SHARE = 0.2
WIDEBAND_SHARE = 0.15


def record(piper_model: Path, count: int, rng: Generator) -> Recordings:
    """eSpeak adds low voices where it is installed."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from piper import PiperVoice, SynthesisConfig

    onnxruntime.set_seed(0)
    common = common_words(50_000, {word for word in read_pronunciations() if word.isalpha()})
    words, odds = np.array(list(common)), np.array(list(common.values())) ** 0.85

    def sentence() -> str:
        kind, length = rng.random(), rng.integers(1, 12)
        if kind < 0.22:
            said = rng.choice(list(string.ascii_uppercase) if kind < 0.15 else DIGITS, length)
        else:
            said = rng.choice(words, length, p=odds / odds.sum())
        pauses = rng.random(length - 1) < (0.5 if kind < 0.22 else 0.12)
        marks = [*np.where(pauses, ",", ""), rng.choice([".", ".", "?"])]
        return " ".join(word + mark for word, mark in zip(said, marks, strict=True))

    def by_piper() -> Recording:
        style = SynthesisConfig(length_scale=rng.uniform(0.7, 1.0), normalize_audio=False)
        chunks = [chunk.audio_float_array for chunk in voice.synthesize(sentence(), style)]
        return np.concatenate(chunks), voice.config.sample_rate

    def by_espeak() -> Recording:
        pitch, speed = str(rng.integers(25, 60)), str(rng.integers(140, 180))
        options = ["-v", f"en-us+{rng.choice(ESPEAK_VARIANTS)}", "-p", pitch, "-s", speed]
        wav = subprocess.check_output(["espeak-ng", "--stdout", *options, sentence()])
        signal, sample_rate = soundfile.read(io.BytesIO(wav), dtype="float32")
        return signal, sample_rate

    voice = PiperVoice.load(piper_model)
    espeak_count = count // 2 if shutil.which("espeak-ng") else 0
    return [by_piper() for _ in range(count)], [by_espeak() for _ in range(espeak_count)]


def studio_and_phone(recordings: Recordings, rng: Generator) -> tuple[Array, Array]:
    speech = _filtered(_talk(recordings, rng), _colour(2.5, rng))
    speech /= _level(speech)
    room = _filtered(rng.normal(size=LENGTH), (1 + HERTZ / 200) ** -0.5)
    return 2000 * speech + 25 * room, _carried(speech, rng) + rng.normal(size=LENGTH)


def _talk(recordings: Recordings, rng: Generator) -> Array:
    """Resampling moves pitch and formants, which makes one voice many."""
    parts: list[Array] = []
    while (length := sum(map(len, parts))) < 1.2 * LENGTH:
        is_espeak = bool(recordings[1]) and rng.random() < ESPEAK_SHARE
        signal, rate = recordings[is_espeak][rng.integers(len(recordings[is_espeak]))]
        factor = rng.uniform(0.92, 1.1) if is_espeak else rng.uniform(0.74, 1.06)
        signal = soxr.resample(signal, rate * factor, SAMPLE_RATE, "MQ")
        parts += [signal / _level(signal), np.zeros(rng.integers(500, 9000), np.float32)]
    return np.concatenate(parts)[rng.integers(length - LENGTH) :][:LENGTH]


def _carried(speech: Array, rng: Generator) -> Array:
    if rng.random() < 0.25:
        echoes = rng.normal(size=4000) * np.exp(-np.arange(4000) / rng.uniform(200, 900))
        echoes *= rng.uniform(0.1, 0.6) / np.linalg.norm(echoes)
        echoes[0] = 1
        speech = fftconvolve(speech, echoes)[:LENGTH]
    is_wideband = rng.random() < WIDEBAND_SHARE
    response = _colour(2.5, rng) * (1 if is_wideband else _phone_band(rng))
    speech, noise = _filtered(speech, response), _filtered(_noise(speech, rng), response)
    snr_db = rng.uniform(8, 28) if rng.random() < 0.7 else rng.uniform(28, 70)
    signal: Array = speech / _level(speech) + 0.6 * noise / noise.std() * 10 ** (-snr_db / 20)
    signal *= np.exp(rng.uniform(np.log(150), np.log(7000)))
    if is_wideband:
        return signal
    codec = PcmuCodec()
    coded = codec.decode(codec.encode(to_samples(signal[::2]).tobytes()))
    return Resampler(SAMPLE_RATE // 2, SAMPLE_RATE).process(np.frombuffer(coded, np.int16))


def _phone_band(rng: Generator) -> Array:
    is_landline = rng.random() < 0.7
    lows, highs = ((250, 3300), (330, 3600)) if is_landline else ((50, 3500), (250, 3950))
    band = butter(rng.choice([2, 4, 4, 6]), rng.uniform(lows, highs), "band", fs=8000, output="sos")
    return np.asarray(np.abs(sosfreqz(band, np.minimum(HERTZ, 4000), fs=8000)[1]))


def _noise(speech: Array, rng: Generator) -> Array:
    """Babble, steady noise of any colour, or noise that swells and clatters."""
    kind = rng.random()
    if kind < 0.15:
        talkers = [np.roll(speech[::-1], rng.integers(LENGTH)) for _ in range(6)]
        return np.asarray(np.sum(talkers, axis=0))
    slope = (1 + HERTZ / 200) ** -rng.uniform(-0.2, 1)
    noise = _filtered(rng.normal(size=LENGTH), slope * _colour(rng.uniform(0, 6), rng))
    if kind < 0.4:
        swells = rng.normal(0, 0.7, rng.integers(8, 120))
        noise *= np.exp(np.interp(np.arange(LENGTH), np.linspace(0, LENGTH, len(swells)), swells))
    return noise


def _colour(spread_db: float, rng: Generator) -> Array:
    knots = np.linspace(0, mel(SAMPLE_RATE / 2), 7)
    return np.asarray(
        10 ** (np.interp(mel(HERTZ), knots, rng.normal(0, spread_db, len(knots))) / 20)
    )


def _filtered(signal: Array, response: Array) -> Array:
    return np.asarray(
        scipy.fft.irfft(scipy.fft.rfft(signal.astype(np.float32)) * response.astype(np.float32))
    )


def _level(signal: Array) -> float:
    steps = signal[: len(signal) // 160 * 160].reshape(-1, 160)
    return float(np.sqrt(np.percentile(np.mean(steps**2, axis=1), 90)))
