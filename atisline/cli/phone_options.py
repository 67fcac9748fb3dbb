"""The flags of a simulated phone, which `evaluate` and `simulate` share."""

from pathlib import Path
from typing import TYPE_CHECKING

from atisline.errors import UserError

if TYPE_CHECKING:
    from atisline.audio.clip import Clip

LEAST_SNR_DB, MOST_SNR_DB = -30, 120


def voice_names(voices: str | None) -> list[str]:
    return (voices or "").replace(",", " ").split()


def check_snr(snr: float | None) -> None:
    """Typer's own range would let "nan" through."""
    if snr is not None and not LEAST_SNR_DB <= snr <= MOST_SNR_DB:
        raise UserError(f"--snr: give a number of decibels from {LEAST_SNR_DB} to {MOST_SNR_DB}")


def read_noise(path: Path) -> "Clip":
    from atisline.audio.clip import Clip

    noise = Clip.read(path)
    if not noise.samples.any():
        raise UserError(f"{path} is silent, so it cannot serve as noise")
    return noise
