"""A caller asks for a flight and hears one, through each way in.

What was heard is transcribed by a recognizer that knows nothing of the line. The calls take real
time, so they are placed several at once and then judged one by one.
"""

import asyncio
import contextlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, time

import pytest
from unicode_rbnf import RbnfEngine

from atisline.audio.clip import Clip
from atisline.lines.atis.flights.database import FlightDatabase
from atisline.lines.atis.flights.model import Query
from atisline.lines.folders import find_line
from atisline.storage.database import open_database
from atisline.workbench.speech import speak
from tests.support.baresip import Baresip
from tests.support.server import atisline, line_flags, running_server
from tests.support.socket_phone import connected
from tests.support.transcriber import transcribe_freely
from tests.support.virtual_microphone import VirtualMicrophone

pytestmark = [pytest.mark.call, pytest.mark.needs("flite")]
NUMBERS = RbnfEngine.for_language("en")
OTHER_PARTS = {
    "method": ("--method", "paper"),
    "voice": ("--tts", "pyttsx3"),
    "recognizer": ("--recognizer", "pocketsphinx"),
}


@pytest.fixture(scope="module")
def request_(cache_dir):
    return speak("I'd like to fly from Boston to Denver tomorrow morning", "rms", cache_dir)


def flight_names(data_dir):
    """Tomorrow morning's flights as people name them: "flight ten ninety", "at seven fifteen"."""
    flights = FlightDatabase(open_database(data_dir), find_line("atis") / "data")
    query = Query(date(2019, 3, 2), ("BOS",), ("DEN",), stops=0, depart_before=time(12))
    for trip in flights.search(query):
        hundreds, rest = divmod(trip.legs[0].number, 100)
        yield in_words("flight", *([hundreds, rest] if hundreds else [rest]))
        yield in_words("at", trip.departs.hour, trip.departs.minute)


def in_words(word, *numbers):
    return " ".join([word, *(NUMBERS.format_number(n).text.replace("-", " ") for n in numbers)])


def assert_names_a_flight(recording, data_dir, vosk_model):
    heard = transcribe_freely(recording, vosk_model)
    names = list(flight_names(data_dir))
    assert any(name in heard for name in names), (heard, names)


def over_the_websocket(server, clip):
    async def call():
        async with connected(server.websocket_url) as phone:
            await phone.listen()
            await phone.say(clip)
            await phone.next("reply")
            return await phone.listen()

    return asyncio.run(call())


def over_baresip(server, clip):
    with Baresip(server.sip_port) as phone:
        phone.listen(quiet=1.5)
        phone.say(clip)
        return phone.listen(quiet=2)


def by_the_example_client(server, clip, folder):
    clip.write(question := folder / "question.wav")
    arguments = [question, folder / "answer.wav", server.websocket_url]
    subprocess.run([sys.executable, "examples/websocket_client.py", *arguments], check=True)
    return Clip.read(folder / "answer.wav")


@pytest.fixture(scope="module")
def calls(server, request_, tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    with ThreadPoolExecutor() as pool:
        return {
            "baresip": pool.submit(over_baresip, server, request_),
            "websocket": pool.submit(over_the_websocket, server, request_),
            "example client": pool.submit(by_the_example_client, server, request_, folder),
        }


@pytest.fixture(scope="module")
def calls_with_other_parts(request_, tmp_path_factory):
    """The servers start in turn, so as to leave a core for the calls."""
    placed = {}
    with contextlib.ExitStack() as servers, ThreadPoolExecutor() as pool:
        for field, (flag, value) in OTHER_PARTS.items():
            folder = tmp_path_factory.mktemp(field)
            server = servers.enter_context(running_server(folder, flag, value))
            call = pool.submit(over_the_websocket, server, request_)
            placed[field] = server.health(), call, folder
    return placed


@pytest.mark.needs("pulseaudio", "paplay")
def test_from_the_microphone(request_, vosk_model, tmp_path):
    with VirtualMicrophone(tmp_path, atisline("talk", *line_flags(tmp_path))) as room:
        room.listen()
        room.say(request_)
        assert_names_a_flight(room.listen(), tmp_path, vosk_model)
        assert "You: i'd like to fly from boston to denver" in room.output()


@pytest.mark.needs("espeak-ng")
@pytest.mark.parametrize("field", OTHER_PARTS)
def test_with_each_other_part(field, calls_with_other_parts, vosk_model):
    health, call, data_dir = calls_with_other_parts[field]
    assert health[field] == OTHER_PARTS[field][1]
    assert_names_a_flight(call.result(), data_dir, vosk_model)


@pytest.mark.parametrize(
    "way",
    [pytest.param("baresip", marks=pytest.mark.needs("baresip")), "websocket", "example client"],
)
def test_with_the_default_parts(way, calls, server, vosk_model):
    assert (server.health()["recognizer"], server.health()["voice"]) == ("vosk", "piper")
    assert_names_a_flight(calls[way].result(), server.data_dir, vosk_model)
