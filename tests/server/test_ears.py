"""The pool's view of its own load and health, with processes that hear nothing."""

import asyncio
from types import SimpleNamespace

import numpy as np
import pytest

from atisline.errors import UserError
from atisline.recognizer.listener import Activity
from atisline.server import ears
from atisline.server.ears import MAX_LAG_SECONDS, Ear, Ears


@pytest.fixture(autouse=True)
def idle_processes(monkeypatch):
    monkeypatch.setattr(ears, "Hearing", dict)
    monkeypatch.setattr(ears, "core_count", lambda: 2)


def test_the_pool_grows_on_lag_and_forgets_an_old_one():
    async def run():
        pool = Ears({}, lambda _worker: asyncio.sleep(0))
        try:
            first, _ = await pool.take_place(), await pool.take_place()
            first.lag_seconds = 2 * MAX_LAG_SECONDS
            await pool.tend()
            assert pool.lag_seconds == 0 and await pool.take_place() is first
            first.lag_seconds, first.fed_at = 2 * MAX_LAG_SECONDS, asyncio.get_running_loop().time()
            await pool.tend()
            assert await pool.take_place() is not first
        finally:
            await pool.close()

    asyncio.run(run())


def test_one_stall_is_no_overload_but_a_lasting_lag_is():
    member = ears._Member(worker=None)
    for _ in range(40):  # every call's audio has waited behind one slow turn
        member.note_lag(0.8, now=100.0)
    assert member.lag_seconds < MAX_LAG_SECONDS
    for step in range(300):
        member.note_lag(0.2, now=100 + step / 100)
    assert member.lag_seconds > MAX_LAG_SECONDS


def test_a_pool_that_cannot_start_a_process_is_deaf_until_it_can():
    faults = [UserError("a bad line")]

    async def prepare(_worker):
        if faults:
            raise faults.pop()

    async def run():
        pool = Ears({}, prepare)
        with pytest.raises(UserError):
            await pool.tend()
        assert pool.is_deaf
        await pool.tend()
        assert not pool.is_deaf
        await pool.close()

    asyncio.run(run())


def test_quiet_goes_to_the_process_in_large_pieces_and_a_sound_at_once(monkeypatch):
    monkeypatch.undo()
    fed = []

    async def call(_method, *arguments, within):
        fed.extend(argument for argument in arguments if isinstance(argument, np.ndarray))
        return Activity(0.0, 0.0), ""

    async def take_place():
        return ears._Member(SimpleNamespace(call=call, is_alive=True))

    async def run():
        leg = SimpleNamespace(sample_rate=8000, hears_itself=False)
        ear = Ear(SimpleNamespace(take_place=take_place), "call", leg, None)
        await ear.begin(None)
        for batch in batches:
            await ear.feed(batch, wants_words=False)

    batches = np.random.default_rng(0).normal(0, 50, (10, 1600)).astype(np.int16)
    batches[-1, -160:] *= 3
    asyncio.run(run())
    assert [len(piece) // 1600 for piece in fed] == [4, 4, 2]
    assert np.array_equal(np.concatenate(fed), batches.ravel())
