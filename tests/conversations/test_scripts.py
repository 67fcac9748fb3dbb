import re
from pathlib import Path

import pytest

from atisline.dialog.saying import sound_of
from tests.conversations.events import EVENTS
from tests.conversations.script import Script, Stage, read_scripts

FILES = sorted(Path(__file__).with_name("scripts").glob("*.txt"))
SCRIPTS = [script for path in FILES for script in read_scripts(path)]


_stocks = {}


def stock_of(stage):
    """It takes longer to list than a call takes, and is the same wherever the settings are."""
    key = repr({k: v for k, v in stage.script.settings.items() if k not in ("caller", "now")})
    if key not in _stocks:
        _stocks[key] = {sound_of(phrase) for phrase in stage.dialog.stock_phrases(stage.now)}
    return _stocks[key]


def test_a_booking_needs_no_new_speech_but_the_name(line, database):
    script = Script("stock", {"timetable": "demonstration"})
    stage = Stage(script, line, database("demonstration"), {})
    stage.take("[heard] book origin=Memphis, destination=Chicago, depart_date=2019-08-17")
    for question in ("distance", "meal"):
        stage.take(f"[heard] {question} choice=1")
    for turn in ("[keys 2]", "[heard] inform surname=okafor", "[keys 9015550147]", "[keys 1]"):
        stage.take(turn)
    assert stage.bookings()
    said = {sound_of(phrase) for step in stage.steps for phrase in step.phrases}
    assert any("miles" in sound for sound in said) and any("serves" in sound for sound in said)
    assert said - stock_of(stage) == {"Okafor"}
    assert len(stock_of(stage)) < 4000


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
def test_conversation(script, line, database):
    stage = Stage(script, line, database(script.option("timetable")), EVENTS)
    stage.play()
    print("\n".join(stage.transcript))  # for reading, with pytest -s

    stock = stock_of(stage)
    for step in stage.steps:
        assert sound_of(step.phrases[0]) in stock, "a reply must not wait for the voice"
        for phrase in step.phrases:
            is_personal = re.search(r"[0-9]{6}|Smith|Lee|Kim", phrase.text)
            assert phrase.private or not is_personal, phrase
            assert not re.search(r"[$%]|[0-9]{2}", phrase.spoken), phrase
