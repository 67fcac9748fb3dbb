import asyncio
import json
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.exceptions import InvalidStatus

from atisline.telephony.websocket import BadFrameError, parse_message
from atisline.workbench.speech import speak
from tests.support.socket_phone import connected

pytestmark = pytest.mark.call
REQUEST = "I'd like to fly from Boston to Denver tomorrow morning"
BAD_FRAMES = {
    "{": "Invalid JSON",
    "[]": "object",
    '{"type": "dance"}': "dance",
    '{"type": "key", "key": "12"}': "key",
    '{"type": "text"}': "text",
    json.dumps({"type": "text", "text": "a" * 3000}): "2000",
    '{"type": "start"}': "already started",
}


def with_phone(server, use, **options):
    async def run():
        async with connected(server.websocket_url, **options) as phone:
            return await use(phone)

    return asyncio.run(run())


@given(st.text() | st.dictionaries(st.sampled_from(["type", "key"]), st.text()).map(json.dumps))
def test_any_text_is_a_message_or_a_bad_frame(text):
    try:
        assert parse_message(text).type in text
    except BadFrameError as error:
        assert str(error).startswith("bad message: ")


def test_a_typed_and_keyed_call_from_start_to_end(server):
    async def use(phone):
        assert "Boston to Denver" in await phone.type(REQUEST)
        await phone.send("key", key="1")
        assert "book it" in (await phone.next("reply"))["text"]
        await phone.type("goodbye")
        await phone.next("ended")
        return phone

    phone = with_phone(server, use)
    assert phone.kinds()[-4:] == ["stop", "reply", "reply_end", "ended"]
    heard = next(event for event in phone.events if event["type"] == "heard")
    assert heard["slots"]["depart_date"] == "2019-03-02"


@pytest.mark.needs("flite")
@pytest.mark.parametrize("sample_rate", [8000, 44100])
def test_a_recording_sent_at_once_in_odd_pieces_gets_one_answer(server, cache_dir, sample_rate):
    data = speak(REQUEST, "slt", cache_dir).resampled(sample_rate).samples.tobytes()

    async def use(phone):
        for at in range(0, len(data), 4001):
            await phone.socket.send(data[at : at + 4001])
        return await phone.next("heard")

    slots = with_phone(server, use, sample_rate=sample_rate)["slots"]
    assert (slots["origin"], slots["destination"]) == ("Boston", "Denver")


def test_audio_is_never_sent_more_than_200_ms_ahead(server):
    async def use(phone):
        await phone.listen()
        return phone.sounds

    began = time.monotonic()
    sounds = with_phone(server, use)
    sent = np.cumsum([len(samples) for _, samples in sounds]) / 16000
    assert max(sent - [arrived_at - began for arrived_at, _ in sounds]) <= 0.2


def test_bad_frames_get_errors_and_disturb_no_call(server):
    async def use(phone):
        async with connected(server.websocket_url, start=False) as early:
            await early.socket.send(b"\0\0")
            assert "start" in (await early.next("error"))["message"]
        async with connected(server.websocket_url, sample_rate=7) as slow:
            assert "sample_rate" in (await slow.next("error"))["message"]
        for frame, cause in BAD_FRAMES.items():
            await phone.socket.send(frame)
            assert cause in (await phone.next("error"))["message"]
        return await phone.type(REQUEST)

    assert "Boston to Denver" in with_phone(server, use)


def test_a_flood_of_audio_is_refused(server):
    async def use(phone):
        await phone.socket.send(bytes(2 * 8000 * 200))
        return await phone.next("error")

    assert "ahead of real time" in with_phone(server, use, sample_rate=8000)["message"]


def test_another_sites_page_cannot_call(server):
    with pytest.raises(InvalidStatus, match="403"):
        with_phone(server, None, origin="https://example.com")
    own = f"http://127.0.0.1:{server.http_port}"
    assert with_phone(server, lambda phone: phone.next("reply"), origin=own)
