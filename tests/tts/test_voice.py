import asyncio
import shutil
import signal

import numpy as np
import pytest

from atisline.dialog.turns import Phrase
from atisline.errors import UserError
from atisline.tts import piper_engine
from atisline.tts.engines import VoiceEngine
from atisline.tts.settings import VoiceSettings
from atisline.tts.speaker import VoiceChoice, choose_voice
from atisline.tts.voice import Voice

SYSTEM_VOICE = VoiceChoice(VoiceEngine.PYTTSX3, None)
STOCK = Phrase("Where to?", "Where to?")
OTHER = Phrase("Flight 12,", "Flight twelve,")
PRIVATE = Phrase("Your code is 123.", "Your code is one two three.", private=True)


def with_voice(choice, folder, use):
    async def run():
        voice = Voice(choice, folder)
        try:
            return await use(voice)
        finally:
            await voice.close()

    return asyncio.run(run())


@pytest.mark.needs("espeak-ng")
@pytest.mark.parametrize("engine", VoiceEngine)
def test_a_phrase_starts_at_once_and_at_telephone_loudness(engine, cache_dir, tmp_path):
    choice = choose_voice(VoiceSettings(tts=engine), cache_dir)
    samples = with_voice(choice, tmp_path, lambda voice: voice.say(OTHER, 8000)).astype(float)
    assert 0.4 < len(samples) / 8000 < 2
    assert np.abs(samples[:1200]).max() > 500
    assert 1500 < np.sqrt(np.mean(samples**2)) < 4000


@pytest.mark.needs("espeak-ng")
def test_only_stock_phrases_reach_the_disk_and_they_need_no_engine(tmp_path):
    async def first_start(voice):
        await voice.render_ahead([STOCK])
        await voice.say(OTHER, 8000)
        await voice.say(PRIVATE, 8000)

    async def later_start(voice):
        voice.choice = VoiceChoice(VoiceEngine.PIPER, "no such file")
        return await voice.say(STOCK, 16000)

    with_voice(SYSTEM_VOICE, tmp_path, first_start)
    assert len(list(tmp_path.rglob("*.flac"))) == 1
    assert with_voice(SYSTEM_VOICE, tmp_path, later_start).any()


@pytest.mark.needs("espeak-ng")
def test_a_damaged_file_and_a_dead_engine_cost_no_phrase(tmp_path):
    async def use(voice):
        await voice.render_ahead([STOCK])
        next(tmp_path.rglob("*.flac")).write_bytes(b"fLaC")
        await (await voice.start()).close()
        return await voice.say(STOCK, 8000)

    assert with_voice(SYSTEM_VOICE, tmp_path, use).any()


@pytest.mark.needs("espeak-ng")
def test_a_hung_engine_is_replaced_and_costs_no_phrase(tmp_path, monkeypatch):
    async def use(voice):
        (hung := await voice.start())._process.send_signal(signal.SIGSTOP)
        monkeypatch.setattr("atisline.tts.voice.HUNG_SECONDS", 2)
        assert (await voice.say(OTHER, 8000)).any() and not hung.is_alive

    with_voice(SYSTEM_VOICE, tmp_path, use)


def test_only_the_default_voice_gives_way_to_a_system_voice(tmp_path, monkeypatch):
    def offline(file, folder):
        raise piper_engine.VoiceDownloadError("no network")

    monkeypatch.setattr(piper_engine, "_download", offline)
    choice = choose_voice(VoiceSettings(), tmp_path)
    assert choice.engine is VoiceEngine.PYTTSX3
    assert "no network" in choice.warning
    with pytest.raises(UserError, match="no network"):
        choose_voice(VoiceSettings(tts="piper"), tmp_path)


def test_a_copy_of_a_voice_keeps_its_phrases_and_a_changed_one_does_not(tmp_path):
    def key(folder):
        return VoiceChoice(VoiceEngine.PIPER, str(tmp_path / folder / "voice.onnx")).key

    (tmp_path / "here").mkdir()
    for name in ("voice.onnx", "voice.onnx.json"):
        (tmp_path / "here" / name).write_text(name)
    shutil.copytree(tmp_path / "here", tmp_path / "there", copy_function=shutil.copyfile)
    assert key("there") == key("here")
    (tmp_path / "there/voice.onnx.json").write_text("voice.onnx.JSON")
    assert key("there") != key("here")
