import asyncio

import pytest

from atisline.audio.channel import through_phone
from atisline.server.offline import OfflineLine
from atisline.workbench.speech import speak
from tests.support.server import running_server
from tests.support.sip_phone import dial
from tests.support.socket_phone import connected

STAFF = """\
Name,Department,Phone,Ext
Ada Moore,Sales,202 555 0151,151
Priya Venkataraman,Research,202 555 0152,152
Priya Ramaswamy,Research,202 555 0153,153
"""


@pytest.mark.call
@pytest.mark.needs("flite")
def test_a_caller_is_put_through_to_a_name_outside_the_lexicon(tmp_path, cache_dir):
    (staff := tmp_path / "staff.csv").write_text(STAFF)
    request, yes = (
        speak(text, "rms", cache_dir)
        for text in ("The number for Priya Venkataraman", "Yes please")
    )

    async def calls(server):
        async with connected(server.websocket_url) as phone:
            assert "demonstration" not in (await phone.next("reply"))["text"]
            assert "can't find that name" in await phone.type("the number for Helen Okafor")
        async with dial(server.sip_port) as phone:
            await phone.listen(quiet=2.5)
            for clip in (request, yes, yes):  # the name may be confirmed first
                if not phone.ended.is_set():
                    await phone.say(clip)
                    await phone.listen(quiet=2.5)
            await phone.ended.wait()
        return [own.get_header("refer-to") for own in phone.requests if own.method == "REFER"]

    flags = ["--directory", staff, "--transfer-address", "sip:{extension}@127.0.0.1"]
    with running_server(tmp_path, "--line", "directory", *flags) as server:
        assert asyncio.run(asyncio.wait_for(calls(server), 300)) == ["<sip:152@127.0.0.1>"]


@pytest.mark.needs("flite")
def test_a_department_said_for_a_name_is_not_taken_for_an_unlisted_name(settings, cache_dir):
    call = OfflineLine(settings.model_copy(update={"line": "directory"})).call()
    assert call.step.asked == "name"
    call.say(through_phone(speak("Sales", "rms", cache_dir)))
    assert call.meaning.slots["department"].value == "Sales"
