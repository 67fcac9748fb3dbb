import asyncio
import socket
import time

import pytest

from atisline.telephony.metronome import (
    FRAME_SECONDS,
    MAX_CATCH_UP_BEATS,
    BeatingLoop,
    get_metronome,
)


@pytest.fixture(params=[asyncio.new_event_loop, BeatingLoop])
def run(request):
    with asyncio.Runner(loop_factory=request.param) as runner:
        yield lambda job: runner.run(asyncio.wait_for(job(), 20))


def test_beats_come_in_order_never_early_and_end_with_the_last_listener(run):
    beats = []

    async def listen():
        metronome, enough = get_metronome(), asyncio.Event()

        def on_beat(number, now):
            beats.append((number, now))
            if len(beats) == 5:
                metronome.discard(on_beat)
                enough.set()
            return enough.is_set()

        metronome.add(on_beat)
        await enough.wait()
        await asyncio.sleep(3 * FRAME_SECONDS)

    run(listen)
    assert len(dict(beats)) == len(beats) == 5 and beats == sorted(beats)
    assert all(now > number * FRAME_SECONDS - 1e-6 for number, now in beats)


def test_timers_sockets_and_threads_are_served_though_every_beat_overruns(run):
    async def work():
        loop = asyncio.get_running_loop()
        get_metronome().add(lambda *_: bool(time.sleep(1.2 * FRAME_SECONDS)))
        near, far = socket.socketpair()
        with near, far:
            near.setblocking(False)
            loop.call_later(2 * FRAME_SECONDS, far.send, b"hello")
            return await asyncio.to_thread(bytes.upper, await loop.sock_recv(near, 9))

    assert run(work) == b"HELLO"


def test_a_stall_is_not_made_up_for_and_a_failing_listener_is_dropped_alone(run, caplog):
    async def stall():
        metronome, numbers = get_metronome(), asyncio.Queue()
        metronome.add(lambda *_: 1 / 0)
        metronome.add(lambda number, _: not numbers.put_nowait(number))
        first = await numbers.get()
        time.sleep((MAX_CATCH_UP_BEATS + 4) * FRAME_SECONDS)  # noqa: ASYNC251
        return max([await numbers.get() for _ in range(3)]) - first

    assert run(stall) > MAX_CATCH_UP_BEATS
    assert caplog.text.count("sound has stopped") == 1
