"""Whole pieces of sound."""

import io
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from atisline.errors import UserError

Samples = NDArray[np.int16]

MAX_FILE_SECONDS = 600
MAX_FILE_BYTES = 500_000_000
MAX_SAMPLES_PER_SECOND = 192_000  # of all channels, in a file of the greatest length
SAMPLE_RATES = range(4000, 384_001)
BLOCK_SAMPLES = 2**18
TAG_BYTES = 2048  # that may follow the sound
PLACEHOLDER_BYTES = 2**30  # what is written to a pipe claims 2 or 4 GB
MISCOUNTED_BYTES = 128  # some writers count the header as sound
SILENT_POWER_SHARE = 0.01  # of the loudest channel
CONVERT = "Convert it with: ffmpeg -i FILE out.wav"

# libsndfile reads what there is of a file that was cut short, and tells of it only in its log.
_WRONG_SIZE = re.compile(r"(?:data|SSND|Data Size|riff|Riff size) *: (\d+) \(should be (\d+)\)")
_UNENDED_OGG = "lacks an end-of-stream bit"


def to_samples(signal: NDArray[np.floating]) -> Samples:
    """Round a signal on the 16-bit scale, clipping what would wrap around."""
    return np.asarray(np.clip(np.rint(signal), -32768, 32767), np.int16)


@dataclass(frozen=True)
class Clip:
    """Mono 16-bit sound."""

    samples: Samples
    sample_rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.sample_rate

    def resampled(self, sample_rate: int) -> "Clip":
        if sample_rate == self.sample_rate:
            return self
        signal = soxr.resample(self.samples.astype(np.float32), self.sample_rate, sample_rate)
        return Clip(to_samples(signal), sample_rate)

    def write(self, path: Path) -> None:
        soundfile.write(path, self.samples, self.sample_rate)

    @classmethod
    def read(cls, path: Path) -> "Clip":
        try:
            if not path.is_file():
                raise UserError("no such audio file")
            if path.stat().st_size > MAX_FILE_BYTES:
                raise UserError(f"larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB")
            return cls.decode(path.read_bytes())
        except (OSError, UserError) as error:
            raise UserError(f"{path}: {getattr(error, 'strerror', error)}") from error

    @classmethod
    def decode(cls, content: bytes, max_seconds: int = MAX_FILE_SECONDS) -> "Clip":
        """A file of any format, width and channel count that libsndfile knows."""
        stream = io.BytesIO(content)
        try:
            with _Unseeking(stream) as file:
                channels = _read_channels(file, max_seconds)
                # libsndfile stops at a length that it has guessed, or that was never filled in.
                is_unread = len(content) - stream.tell() > TAG_BYTES
                if is_unread and (file.format == "MP3" or not len(channels)):
                    raise UserError(f"this {file.format} file does not give its length. {CONVERT}")
                if _is_cut_short(file, len(channels), content):
                    raise UserError(
                        f"cut short: it breaks off after {len(channels) / file.samplerate:.1f} "
                        f"seconds. Copy it again, or keep what is left. {CONVERT}"
                    )
                return cls(_mono(channels), file.samplerate)
        except soundfile.LibsndfileError as error:
            cause = error.error_string.rstrip(".")
            raise UserError(f"not readable as audio: {cause}. {CONVERT}") from error


class _Unseeking(soundfile.SoundFile):  # type: ignore[misc]
    """soundfile seeks after each read, which fails in FLAC that was written to a pipe."""

    def seekable(self) -> bool:
        return False


def _read_channels(file: soundfile.SoundFile, max_seconds: int) -> NDArray[np.float32]:
    """A block at a time, since what was written to a pipe does not give its length."""
    if file.samplerate not in SAMPLE_RATES:
        raise UserError(
            f"its sample rate of {file.samplerate} Hz is not between {SAMPLE_RATES[0]} and "
            f"{SAMPLE_RATES[-1]}"
        )
    most_frames = max_seconds * min(file.samplerate, MAX_SAMPLES_PER_SECOND // file.channels)
    blocks: list[NDArray[np.float32]] = []
    frames = 0
    while not blocks or len(blocks[-1]):
        wanted = min(BLOCK_SAMPLES // file.channels, file.frames - frames)
        blocks.append(file.read(wanted, "float32", always_2d=True))
        frames += len(blocks[-1])
        if frames > most_frames:
            raise UserError(f"longer than the limit of {most_frames // file.samplerate} seconds")
    return np.nan_to_num(np.concatenate(blocks), copy=False, posinf=0, neginf=0)


def _is_cut_short(file: soundfile.SoundFile, frames: int, content: bytes) -> bool:
    if file.format == "NIST":
        count = re.search(rb"sample_count -i (\d{1,9})\s", content[:TAG_BYTES])
        return bool(count and frames < int(count[1]))
    if file.format == "MP3":  # only this header makes its length more than a guess
        return frames < file.frames and bool(re.search(rb"\0(Xing|Info)\0", content))
    return _UNENDED_OGG in file.extra_info or any(
        int(held) + MISCOUNTED_BYTES < int(promised) < PLACEHOLDER_BYTES
        for promised, held in _WRONG_SIZE.findall(file.extra_info)
    )


def _mono(channels: NDArray[np.float32]) -> Samples:
    """A plain mean would be faint beside unused channels, and silent if one is wired backwards."""
    channels /= np.abs(channels).max(initial=1)  # floats may be on any scale
    products = channels.T @ channels
    powers = products.diagonal()
    is_used = powers >= SILENT_POWER_SHARE * powers.max()
    signs = np.where(products[powers.argmax()] < 0, -1, 1)
    return to_samples(channels @ (32768 * signs * is_used / is_used.sum()).astype(np.float32))
