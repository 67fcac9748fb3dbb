"""Turn-taking with real speech, the real recognizer and the real dialog, on a virtual clock."""

import asyncio
import re

import numpy as np
import pytest

from atisline.audio.clip import Clip, to_samples
from atisline.lines.atis.bookings.records import read_bookings
from atisline.server.settings import Settings
from atisline.storage.database import reading
from tests.support.server import TODAY
from tests.support.virtual_call import RATE, VirtualLine, joined, silence

pytestmark = pytest.mark.needs("flite")
REQUEST = "I'd like to fly from Boston to Denver tomorrow"
DESK = "sip:desk@127.0.0.1"


@pytest.fixture(scope="module")
def line(tmp_path_factory, cache_dir, vosk_model):
    folders = {"data_dir": tmp_path_factory.mktemp("data"), "cache_dir": cache_dir}
    return VirtualLine(Settings(**folders, vosk_model=vosk_model, today=TODAY, agent_address=DESK))


def phones_booked(line):
    with reading(line.backend.engine) as connection:
        return [booking.order.phone for booking in read_bookings(connection)]


async def up_to_the_read_back(phone):
    for text in (REQUEST, "the first one", "yes", "l e e"):
        await phone.type(text)
    await phone.listen()
    assert phone.texts("reply")[-1].endswith("Shall I book it?")


def says_after_the_greeting(line, clip, **options):
    """The phone, and when the clip ended."""

    async def script(phone):
        await phone.listen()
        phone.finished_at = await phone.say(clip)
        await asyncio.sleep(4)

    phone = line.call(script, **options)
    return phone, phone.finished_at


def test_a_whole_request_is_answered_after_a_short_pause(line):
    phone, finished_at = says_after_the_greeting(line, line.speech(REQUEST))
    assert phone.times("sound", finished_at)[0] - finished_at < 0.25
    assert "from Boston to Denver tomorrow" in phone.texts("reply")[-1]


@pytest.mark.parametrize(
    ("first", "second"),
    [("I'd like to fly from Boston to", "Denver tomorrow"), ("I need a", REQUEST[15:])],
)
def test_a_pause_in_mid_sentence_is_waited_out(line, first, second):
    clip = joined(line.speech(first), silence(0.8), line.speech(second))
    phone, _ = says_after_the_greeting(line, clip)
    _greeting, reply = phone.texts("reply")
    assert "from Boston to Denver tomorrow" in reply


def test_a_caller_who_goes_on_stops_the_reply_and_loses_nothing(line):
    clip = joined(line.speech(REQUEST), silence(0.8), line.speech("in the evening"))
    phone, _ = says_after_the_greeting(line, clip)
    assert len(phone.times("stop")) == 1
    assert phone.texts("heard")[-1].endswith("boston to denver tomorrow in the evening")


def test_barge_in_pauses_the_prompt_and_is_understood(line):
    async def script(phone):
        await asyncio.sleep(1)
        await phone.say(line.speech(REQUEST))
        await phone.next("reply")

    phone = line.call(script)
    assert phone.times("stop")[0] < 1.25
    assert "from Boston to Denver" in phone.texts("reply")[-1]


@pytest.mark.parametrize("sound", ["okay", "I see", "cough"])
def test_a_sound_that_is_no_turn_lets_the_prompt_finish(line, sound):
    burst = np.random.default_rng(0).normal(0, 6000, 2000) * np.exp(-np.arange(2000) / 600)
    clip = Clip(to_samples(burst), RATE) if sound == "cough" else line.speech(sound)

    async def script(phone):
        await phone.type(REQUEST)
        await asyncio.sleep(3)
        await phone.say(clip)
        await phone.listen()

    assert line.call(script).texts("heard") == [REQUEST]


def test_that_one_is_the_flight_being_read(line):
    async def script(phone):
        await phone.type(REQUEST)
        phrases = phone.conversation.step.phrases
        second = next(index for index, phrase in enumerate(phrases) if phrase.option == 2)
        phone.second = " ".join(phrase.text for phrase in phrases if phrase.option == 2)
        sounds = [await line.say(phrase, RATE) for phrase in phrases[: second + 3]]
        await asyncio.sleep(sum(map(len, sounds)) / RATE + 0.1 * len(sounds))
        await phone.say(line.speech("I'll take that one"))
        await phone.next("reply")

    phone = line.call(script)
    assert re.search(r"flight \d+", phone.texts("reply")[-1])[0] in phone.second


@pytest.mark.parametrize(("gain", "hears_itself"), [(0.18, False), (1.0, True)])
def test_the_lines_own_echo_is_not_a_caller(line, gain, hears_itself):
    options = {"echo": (0.23, gain), "hears_itself": hears_itself}
    phone, _ = says_after_the_greeting(line, line.speech(REQUEST), **options)
    assert [text[-25:] for text in phone.texts("heard")] == ["boston to denver tomorrow"]


def test_a_booking_waits_a_full_second_after_the_yes(line):
    async def script(phone):
        await up_to_the_read_back(phone)
        phone.finished_at = await phone.say(line.speech("yes"))
        await phone.next("reply")

    phone = line.call(script, caller_id="6175550101")
    assert phone.times("reply")[-1] - phone.finished_at > 0.9
    assert "6175550101" in phones_booked(line)


@pytest.mark.parametrize("then", ["but on Monday", None])
def test_yes_but_and_yes_then_a_hang_up_book_nothing(line, then):
    async def script(phone):
        await up_to_the_read_back(phone)
        await phone.say(joined(line.speech("yes"), silence(0.7)))
        if then:
            await phone.say(line.speech(then))
            assert "Monday" in (await phone.next("reply"))["text"]

    line.call(script, caller_id="6175550102")
    assert "6175550102" not in phones_booked(line)


def test_a_key_cuts_the_prompt_short_and_answers_it(line):
    async def script(phone):
        await phone.type(REQUEST)
        await asyncio.sleep(2)
        await phone.press("2")

    phone = line.call(script)
    assert phone.conversation.step.asked == "confirm"


async def key_in(phone, keys):
    for key in keys:
        await phone.press(key)
        await asyncio.sleep(0.4)


def test_a_number_keyed_at_the_read_back_corrects_it_and_is_no_yes(line):
    async def script(phone):
        await up_to_the_read_back(phone)
        await key_in(phone, "16175550108#")
        await phone.listen()
        assert "6175550108" in phone.texts("reply")[-1]
        assert {"6175550107", "6175550108"}.isdisjoint(phones_booked(line))
        await phone.press("1")
        await asyncio.sleep(2)

    line.call(script, caller_id="6175550107")
    assert "6175550108" in phones_booked(line)


def test_a_number_keyed_at_a_menu_does_not_use_up_the_callers_tries(line):
    async def script(phone):
        await phone.type(REQUEST)
        await key_in(phone, "6785554678#")

    step = line.call(script).conversation.step
    assert (step.asked, step.ending) == ("choice", None)


def test_a_silent_caller_is_asked_again_and_then_let_go(line):
    phone = line.call(lambda phone: phone.next("ended", patience=200))
    assert len(phone.texts("reply")) > 3
    assert "oodbye" in phone.texts("reply")[-1]


@pytest.mark.parametrize("is_taken", [True, False])
def test_a_transfer_ends_the_call_only_if_it_is_taken(line, is_taken):
    async def script(phone):
        await phone.type("let me talk to a person")
        await phone.next("transfer")
        await asyncio.sleep(1)
        assert phone.has_ended == is_taken

    phone = line.call(script, takes_transfer=is_taken)
    assert phone.texts("transfer") == [DESK]
    assert len(phone.texts("reply")) == (2 if is_taken else 3)


def test_a_call_is_ended_politely_at_its_limit(line):
    phone = line.call(lambda phone: phone.next("ended"), max_seconds=8)
    assert phone.times("reply")[-1] == pytest.approx(8)
    assert "sorry" in phone.texts("reply")[-1].lower()
