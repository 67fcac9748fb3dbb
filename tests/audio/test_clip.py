import io

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from atisline.audio.clip import Clip
from atisline.errors import UserError

PITCH, LEVEL = 440, 0.5


def tone(rate=8000, seconds=1):
    return LEVEL * np.sin(2 * np.pi * PITCH * np.arange(rate * seconds) / rate)


def saved(signal, rate=8000, container="WAV", width=None, **options):
    soundfile.write(file := io.BytesIO(), signal, rate, width, format=container, **options)
    return file.getvalue()


def assert_is_the_tone(clip, level=LEVEL):
    samples = clip.resampled(8000).samples[:8000] / 32768
    assert clip.seconds == pytest.approx(1, abs=0.1)
    assert np.abs(np.fft.rfft(samples)).argmax() == PITCH
    assert samples.std() == pytest.approx(level / np.sqrt(2), rel=0.1)


@pytest.mark.parametrize(
    ("rate", "container", "width"),
    [
        *((rate, "WAV", "PCM_16") for rate in (8000, 11025, 44100, 192_000)),
        *((8000, "WAV", width) for width in ("PCM_U8", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")),
        *((8000, "WAV", width) for width in ("ULAW", "ALAW", "IMA_ADPCM", "GSM610")),
        *((48000, container, None) for container in ("FLAC", "AIFF", "AU", "NIST", "OGG", "MP3")),
        (48000, "OGG", "OPUS"),
    ],
)
def test_any_rate_width_and_container_whatever_the_file_is_called(tmp_path, rate, container, width):
    (path := tmp_path / "take.raw").write_bytes(saved(tone(rate), rate, container, width))
    assert_is_the_tone(Clip.read(path))


@pytest.mark.parametrize("gains", [(1, 1), (0, 1), (1, -1), (0, 0, 1, 0, 0, 0.01)])
def test_unused_and_inverted_channels_take_nothing_away(gains):
    assert_is_the_tone(Clip.decode(saved(np.outer(tone(), gains))))


def test_both_sides_of_a_recorded_call_are_kept():
    sides = np.kron(np.eye(2), tone()[:, None])
    halves = Clip.decode(saved(sides)).samples.reshape(2, -1)
    assert halves[0].std() == halves[1].std() > 5000


def test_sixteen_bit_samples_are_kept_exactly():
    samples = np.arange(-32768, 32768).astype(np.int16)
    assert np.array_equal(Clip.decode(saved(samples)).samples, samples)


def test_floats_on_the_scale_of_integers_or_with_gaps():
    signal = tone() * 32768
    signal[5:7] = np.nan, np.inf
    assert_is_the_tone(Clip.decode(saved(signal, width="FLOAT")), level=1)


def test_flac_that_was_written_to_a_pipe():
    content = bytearray(saved(tone(), container="FLAC"))
    content[22:26] = bytes(4)  # the count of samples in STREAMINFO, where 0 is "unknown"
    assert_is_the_tone(Clip.decode(bytes(content)))


@pytest.mark.parametrize("container", ["WAV", "RF64", "W64", "AIFF", "AU", "NIST", "OGG", "MP3"])
def test_a_file_that_was_cut_short_is_refused(container):
    content = saved(np.random.default_rng(0).uniform(-0.5, 0.5, 80_000), container=container)
    with pytest.raises(UserError, match=r"cut short: it breaks off after [4-7]\.\d seconds"):
        Clip.decode(content[: len(content) * 2 // 3])


def wav_that_claims(data_bytes):
    content = bytearray(saved(tone()))
    content[4:8] = min(data_bytes + 36, 0xFFFFFFFF).to_bytes(4, "little")
    content[40:44] = data_bytes.to_bytes(4, "little")
    return bytes(content)


@pytest.mark.parametrize(
    "data_bytes",
    [0x7FFFF000, 0xFFFFFFFF, 0x80000000, 16044],
    ids=["sox", "ffmpeg", "arecord", "with its header"],
)
def test_a_whole_wav_file_with_a_placeholder_for_its_length(data_bytes):
    assert_is_the_tone(Clip.decode(wav_that_claims(data_bytes)))


def test_a_wav_file_that_was_never_closed_is_not_taken_for_silence():
    with pytest.raises(UserError, match="WAV file does not give its length"):
        Clip.decode(wav_that_claims(0))


def test_an_mp3_file_without_its_length_is_not_cut_short():
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 8820)
    signal = np.concatenate([noise, tone(44100, 5)])
    content = saved(signal, 44100, "MP3", bitrate_mode="VARIABLE", compression_level=0.5)
    with pytest.raises(UserError, match=r"does not give its length.*ffmpeg"):
        Clip.decode(content[content.index(content[:2], 4) :])  # from the frame after the header


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\0\0\0\x1cftypM4A " + bytes(100), "not readable as audio.*ffmpeg"),
        (saved(tone()[:10], 1), "sample rate of 1 Hz"),
        (saved(np.zeros(4000 * 601, np.int16), 4000, "FLAC"), "limit of 600 seconds"),
    ],
    ids=["m4a", "rate", "length"],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, content, cause):
    (path := tmp_path / "take").write_bytes(content)
    with pytest.raises(UserError, match=f"take: .*{cause}"):
        Clip.read(path)


@given(st.dictionaries(st.integers(0, 59), st.integers(0, 255), max_size=4))
def test_a_damaged_header_gives_sound_or_a_refusal(changes):
    content = bytearray(saved(tone()[:400]))
    for at, byte in changes.items():
        content[at] = byte
    try:
        assert Clip.decode(bytes(content)).samples.ndim == 1
    except UserError as error:
        assert "Convert" in str(error) or "sample rate" in str(error)
