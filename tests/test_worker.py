import asyncio
import os
import signal
import time
from functools import partial
from pathlib import Path

import pytest

from atisline.audio.clip import Clip
from atisline.errors import UserError
from atisline.resident import WorkerError
from atisline.worker import Worker, WorkerLostError


def with_worker(create, use):
    async def run():
        worker = await Worker.start("test", create)
        try:
            return await use(worker)
        finally:
            await worker.close()

    return asyncio.run(run())


def test_requests_are_answered_in_order_and_printing_does_no_harm():
    async def use(worker):
        await worker.call(print, "noise")
        await asyncio.gather(*(worker.call(list.append, number) for number in range(100)))
        return await worker.call(list.copy)

    assert with_worker(list, use) == list(range(100))


def test_a_cancelled_request_does_not_shift_the_answers():
    async def use(worker):
        first = asyncio.create_task(worker.call(list.pop))
        await asyncio.sleep(0)
        first.cancel()
        return await worker.call(list.pop)

    assert with_worker(partial(list, [1, 2]), use) == 1


def test_a_failed_request_leaves_the_worker_alive():
    async def use(worker):
        with pytest.raises(WorkerError, match="IndexError"):
            await worker.call(list.pop)
        return await worker.call(len)

    assert with_worker(list, use) == 0


def test_a_users_error_at_the_start_keeps_its_message():
    with pytest.raises(UserError, match="no such audio file"):
        with_worker(partial(Clip.read, Path("absent.wav")), None)


@pytest.mark.parametrize(
    ("create", "request_"),
    [(os.getpid, (os.kill, signal.SIGKILL)), (partial(int, 60), (time.sleep,))],
)
def test_a_dead_or_hung_worker_is_reported_as_lost(create, request_):
    async def use(worker):
        with pytest.raises(WorkerLostError):
            await worker.call(*request_, within=0.5)
        return worker.is_alive

    assert not with_worker(create, use)


def test_a_hung_worker_is_ended_even_if_no_one_waits_for_it_any_more():
    async def use(worker):
        hung = asyncio.create_task(worker.call(time.sleep, within=0.5))
        await asyncio.sleep(0)
        hung.cancel()
        with pytest.raises(WorkerLostError):
            await worker.call(str)

    with_worker(partial(int, 60), use)


def test_sigterm_is_left_to_the_server():
    async def use(worker):
        await worker.call(os.kill, signal.SIGTERM)
        return await worker.call(int)

    assert with_worker(os.getpid, use) != os.getpid()
