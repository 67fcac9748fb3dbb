"""Choosing an engine, and making its speech fit to be joined to other phrases."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from atisline.audio.clip import Clip, to_samples
from atisline.cache import content_key, file_checksum
from atisline.errors import UserError
from atisline.tts.engines import VoiceEngine
from atisline.tts.piper_engine import (
    DEFAULT_VOICE,
    PiperEngine,
    VoiceDownloadError,
    find_piper_voice,
)

if TYPE_CHECKING:
    from atisline.tts.settings import VoiceSettings

RENDERING_VERSION = 2
LENGTH_SCALE = 0.82  # phrases that are said alone come out slower than a sentence
STEP_SECONDS = 0.005
SILENT_POWER_SHARE = 1e-4  # of the loudest step: 40 dB down
SPEECH_LEVEL = 3200  # about -20 dBFS, which is usual on telephone networks
PEAK_LEVEL = 30000


class Engine(Protocol):
    def speak(self, text: str) -> Clip: ...


@dataclass(frozen=True)
class VoiceChoice:
    engine: VoiceEngine
    voice: str | None
    warning: str | None = None
    """Why this is not the voice that was asked for, and how to get that one."""

    @property
    def key(self) -> str:
        """Changes whenever the same text would sound different, but not with the path."""
        voice: object = self.voice
        if self.engine is VoiceEngine.PIPER:
            files = (Path(f"{self.voice}{suffix}") for suffix in ("", ".json"))
            voice = [file_checksum(file) for file in files if file.is_file()]
        return content_key([f"{RENDERING_VERSION} {self.engine} {voice}"])


def choose_voice(settings: "VoiceSettings", cache_dir: Path) -> VoiceChoice:
    """Download the voice if need be. Only the default one gives way to a system voice."""
    if settings.tts is VoiceEngine.PYTTSX3:
        return VoiceChoice(VoiceEngine.PYTTSX3, settings.voice)
    try:
        model = find_piper_voice(settings.voice or DEFAULT_VOICE, cache_dir)
    except VoiceDownloadError as error:
        remedy = "start again when it can be reached, or name a Piper .onnx file with --voice"
        if settings.tts or settings.voice:
            raise UserError(f"{error}: {remedy}") from error
        warning = f"Using a system voice: {error}. For a natural one, {remedy}."
        return VoiceChoice(VoiceEngine.PYTTSX3, None, warning)
    return VoiceChoice(VoiceEngine.PIPER, str(model.resolve()))


class Speaker:
    """Lives in a process of its own: the engines hold the interpreter, and are under the GPL."""

    def __init__(self, choice: VoiceChoice) -> None:
        self._engine: Engine
        if choice.engine is VoiceEngine.PIPER:
            self._engine = PiperEngine(Path(str(choice.voice)), LENGTH_SCALE)
        else:
            from atisline.tts.pyttsx3_engine import Pyttsx3Engine

            self._engine = Pyttsx3Engine(choice.voice)

    def speak(self, text: str) -> Clip:
        return trimmed_and_levelled(self._engine.speak(text))

    def store(self, text: str, path: Path) -> None:
        """The file appears whole or not at all."""
        draft = path.with_suffix(f".{os.getpid()}{path.suffix}")
        self.speak(text).write(draft)
        draft.replace(path)


def trimmed_and_levelled(clip: Clip) -> Clip:
    """Silence before a phrase would add to the delay, and uneven loudness would show the joins."""
    size = round(STEP_SECONDS * clip.sample_rate)
    steps = np.pad(clip.samples.astype(np.float32), (0, size - len(clip.samples) % size))
    steps = steps.reshape(-1, size)
    powers = np.mean(steps**2, axis=1)
    [sounding] = np.nonzero(powers > SILENT_POWER_SHARE * powers.max())
    if not len(sounding):
        return Clip(clip.samples[:0], clip.sample_rate)
    signal = steps[max(sounding[0] - 1, 0) : sounding[-1] + 2].ravel()
    gain = min(SPEECH_LEVEL / np.sqrt(powers[sounding].mean()), PEAK_LEVEL / np.abs(signal).max())
    return Clip(to_samples(signal * gain), clip.sample_rate)
