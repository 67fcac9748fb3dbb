"""Real faults under a real server: what its callers hear, and that it mends itself."""

import asyncio
from pathlib import Path

import pytest

from atisline.server.backend import Backend
from tests.support.console import ended_call, operator
from tests.support.server import running_server
from tests.support.sip_echo import AGENT
from tests.support.sip_phone import CallRefusedError, dial
from tests.support.typed_booking import REQUEST, code_in, look_up, order, typing_to

pytestmark = pytest.mark.call
NUMBER = "6175550100"
APOLOGY = "I'm sorry, something has gone wrong on our side. Please call again."


@pytest.fixture(scope="module")
def line(tmp_path_factory, postgres):
    with postgres.database() as url:
        flags = ("--database-url", url, "--agent-address", AGENT)
        with running_server(tmp_path_factory.mktemp("faults"), *flags) as server:
            yield server


@pytest.fixture(autouse=True)
def mended(request):
    """One test's fault is not the next one's."""
    if "line" in request.fixturenames:
        asyncio.run(request.getfixturevalue("line").becomes("ready"))


async def hears_the_apology(phone):
    while (await phone.next("reply"))["text"] != APOLOGY:
        pass
    assert (await phone.listen()).seconds > 2
    await phone.next("ended")


def test_after_a_dead_decoder_and_voice_the_call_goes_on_where_it_was(line):
    async def call():
        async with typing_to(line) as phone:
            question = await phone.type("I want to fly from Boston tomorrow")
            for process in [*line.workers("hearing"), *line.workers("voice")]:
                process.kill()
            await phone.send("text", text="to Denver")
            assert (await phone.next("reply"))["text"].startswith("Sorry")
            assert (await phone.next("reply"))["text"] == question
            assert "from Boston to Denver tomorrow" in await phone.type("to Denver")
        await line.becomes("ready")

    asyncio.run(call())


def test_a_hung_decoder_is_replaced_and_the_question_asked_again(line):
    async def call():
        async with typing_to(line) as phone:
            question = await phone.type("I want to fly from Boston tomorrow")
            for process in line.workers("hearing"):
                process.suspend()
            await phone.send("text", text="to Denver")
            assert (await phone.next("reply"))["text"].startswith("Sorry")
            assert (await phone.next("reply"))["text"] == question
            assert "from Boston to Denver tomorrow" in await phone.type("to Denver")

    asyncio.run(call())


def test_a_call_that_loses_its_decoder_three_times_gets_the_apology(line):
    async def lose_the_decoder(phone):
        await line.becomes("ready")
        for process in line.workers("hearing"):
            process.kill()
        await phone.send("text", text="to Denver")

    async def call():
        async with typing_to(line) as phone:
            for _ in range(2):
                await phone.type("I want to fly from Boston tomorrow")
                await lose_the_decoder(phone)
                assert (await phone.next("reply"))["text"].startswith("Sorry")
                await phone.next("reply")
            await phone.type("I want to fly from Boston tomorrow")
            await lose_the_decoder(phone)
            await hears_the_apology(phone)

    asyncio.run(call())


def test_with_every_voice_hung_the_apology_is_still_heard(line):
    async def keep_hanging():
        try:
            while True:
                for process in line.workers("voice"):
                    process.suspend()
                await asyncio.sleep(0.2)
        finally:
            for process in line.workers("voice"):
                process.kill()

    async def calls():
        hanging = asyncio.create_task(keep_hanging())
        async with typing_to(line) as phone:
            await phone.type("what does fare code QX mean")
            await hears_the_apology(phone)
        hanging.cancel()
        await asyncio.wait([hanging])
        await asyncio.sleep(2)  # for the server to notice the last death
        await line.becomes("ready")
        async with typing_to(line) as phone:
            await phone.type("what does fare code QX mean")
            assert (await phone.listen()).seconds > 4

    asyncio.run(calls())


def test_a_crashed_database_hands_callers_over_and_loses_nothing(line, postgres):
    async def calls():
        async with typing_to(line) as typist, dial(line.sip_port) as phone:
            await order(typist, NUMBER)
            code = code_in(await typist.type("yes"))
            postgres.crash()
            try:
                await typist.send("text", text=REQUEST)
                await phone.press("1")
                await hears_the_apology(typist)
                await asyncio.wait_for(phone.ended.wait(), 40)
                refer = next(request for request in phone.requests if request.method == "REFER")
                assert refer.get_header("refer-to") == f"<{AGENT}>"
                assert (await line.becomes("failing"))["failing"] == ["database"]
                with pytest.raises(CallRefusedError, match="503"):
                    await dial(line.sip_port).__aenter__()
            finally:
                postgres.start()
        await line.becomes("ready")
        assert "Here's your booking" in await look_up(line, code, NUMBER)
        return typist.call_id

    call_id = asyncio.run(calls())
    with operator(line) as api:
        assert ended_call(api, call_id)["outcome"] == "failed"


def test_a_yes_that_meets_a_frozen_database_gets_an_apology_and_books_nothing(line, postgres):
    async def calls():
        async with typing_to(line) as phone:
            await order(phone, "6175550199")
            with postgres.frozen():
                await phone.send("text", text="yes")
                await hears_the_apology(phone)
                await line.becomes("failing")
        await line.becomes("ready")

    asyncio.run(calls())
    with operator(line) as api:
        assert "6175550199" not in api.get("bookings").text


@pytest.mark.needs("unshare", "mount")
def test_on_a_full_disk_a_booking_is_refused_until_there_is_room(tmp_path, settings):
    with Backend(settings).running():
        pass  # which leaves a database with no spare room in its log
    (disk := tmp_path / "disk").mkdir()
    mount = 'mount -t tmpfs -o size=32m none "$1" && cp "$2"/* "$1" && shift 2 && exec "$@"'
    prefix = [
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        mount,
        "-",
        disk,
        settings.data_dir,
    ]

    async def calls(server):
        filler = Path(f"/proc/{server.process.pid}/root{disk}/filler")
        with pytest.raises(OSError, match="No space"):
            await asyncio.to_thread(filler.write_bytes, bytes(32 * 2**20))
        async with typing_to(server) as refused:
            await order(refused, NUMBER)
            assert "can't get to the bookings" in await refused.type("yes")
        await asyncio.to_thread(filler.unlink)
        async with typing_to(server) as phone:
            await order(phone, NUMBER)
            assert code_in(await phone.type("yes"))
        return refused.call_id

    with running_server(tmp_path, "--data-dir", disk, prefix=prefix) as server:
        call_id = asyncio.run(calls(server))
        with operator(server) as api:
            assert len(ended_call(api, call_id)["transcript"]) == 6


def test_a_call_that_outlasts_the_drain_is_ended_politely(tmp_path):
    async def call(server):
        async with typing_to(server) as phone:
            server.process.terminate()
            await hears_the_apology(phone)

    with running_server(tmp_path, "--drain-seconds", 0.1) as server:
        asyncio.run(call(server))
        assert server.process.wait(20) == 0
