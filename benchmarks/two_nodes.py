"""Two nodes behind Kamailio on PostgreSQL, under load: a race, a kill, and a rolling restart.

Callers book by voice through Kamailio throughout. Beside them others book in text, on each node in
turn, and look their booking up on the other. Each node is pinned to a core of its own.
"""

import argparse
import asyncio
import contextlib
import itertools
import os
import tempfile
import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from websockets.exceptions import ConnectionClosed

from atisline.lines.atis.bookings.desk import BookingDesk
from atisline.lines.atis.bookings.records import read_bookings
from atisline.lines.atis.bookings.settings import BookingSettings
from atisline.lines.atis.flights.database import FlightDatabase
from atisline.lines.folders import find_line
from atisline.server.settings import CALLS_A_CORE
from atisline.storage.database import open_database, reading
from benchmarks import crowd
from benchmarks.calls import tapped
from tests.support.cluster import running_cluster, seconds_to_greeting
from tests.support.postgres import running_postgres
from tests.support.server import TODAY
from tests.support.typed_booking import code_in, look_up, order, race, typing_to

SEATS, RACERS = 5, 12
JOINING_SECONDS = 10
TYPING_SECONDS = 15
SHORT_CALLS = 20  # two a second, while a node is dead
CALLS = CALLS_A_CORE - 6  # one node must carry them all, and the short calls too
NOTICE_SECONDS = 2  # in which the dispatcher's probes find a node that is back
SKIPPED = ("second thoughts", "aside")
NUMBERS = (f"617555{number:04}" for number in itertools.count())


def stored(engine):
    with reading(engine) as connection:
        return read_bookings(connection)


def flights_in(engine):
    return FlightDatabase(engine, find_line("atis") / "data")


async def book_in_text(node, number, **request):
    async with typing_to(node) as phone:
        await order(phone, number, **request)
        return code_in(await phone.type("yes"))


def sell_all_but_a_few(engine):
    """Of the flight that has been booked. Returns the seconds that a booking took."""
    [booking], flights = stored(engine), flights_in(engine)
    desk, [trip] = BookingDesk(flights, BookingSettings()), booking.order.trips
    now = datetime.fromisoformat(TODAY).replace(tzinfo=trip.departs.tzinfo)
    start, count = time.monotonic(), flights.refresh(trip).seats_left - SEATS
    for number in itertools.islice(NUMBERS, count):
        desk.book(replace(booking.order, phone=number), key=number, now=now)
    return (time.monotonic() - start) / count


async def book_here_and_find_there(nodes, codes, found):
    """Until a node is killed, which may be in the middle of a booking."""
    with contextlib.suppress(ConnectionClosed, AssertionError, OSError):
        for here, there in itertools.cycle([nodes, nodes[::-1]]):
            request = "I'd like to fly from Chicago to Dallas tomorrow"
            codes.append(code := await book_in_text(here, number := next(NUMBERS), request=request))
            found.append("Here's your booking" in await look_up(there, code, number))
            await asyncio.sleep(0.5)


async def restart(cluster, index):
    await asyncio.to_thread(cluster.start, index)
    await asyncio.sleep(NOTICE_SECONDS)


async def roll(cluster):
    """Returns the calls that were up at each SIGTERM, and whether both nodes ended cleanly."""
    calls, statuses = 0, []
    for index in (1, 0):
        node = cluster.nodes[index]
        calls += (await asyncio.to_thread(node.health))["calls"]
        node.process.terminate()
        statuses.append(await asyncio.to_thread(node.process.wait))
        await restart(cluster, index)
    return calls, statuses == [0, 0]


async def race_for_the_last_seats(nodes, engine, codes):
    won, _ = await race(nodes, list(itertools.islice(NUMBERS, RACERS)))
    codes += won.values()
    [trip] = next(booking for booking in stored(engine) if booking.code == codes[0]).order.trips
    left = flights_in(engine).refresh(trip).seats_left
    finding = f"{RACERS} callers racing for {SEATS} seats got {len(won)}, and {left} are left"
    return {finding: (len(won), left) == (SEATS, 0)}


async def kill_one(cluster, callers, codes):
    """While bookings are being made on it."""
    found, (victim, survivor) = [], cluster.nodes
    typing = asyncio.create_task(book_here_and_find_there([*cluster.nodes], codes, found))
    await asyncio.sleep(TYPING_SECONDS)
    assert not typing.done(), "the typed bookings stopped before the kill"
    victim.process.kill()
    before, cut_off = len(callers.outcomes), callers.give_up_on(victim.sip_port)
    print(f"The kill cut off {cut_off} calls, whose callers dial again.")
    short_calls, most = [], 0
    for _ in range(SHORT_CALLS):
        short_calls.append(asyncio.create_task(seconds_to_greeting(cluster.sip_port)))
        await asyncio.sleep(0.5)
        most = max(most, (await asyncio.to_thread(survivor.health))["calls"])
    print(f"The other node then had up to {most} calls, with a limit of {CALLS_A_CORE}.")
    redialled = callers.outcomes[before:]
    waits = list(filter(None, await asyncio.gather(*short_calls)))
    await typing
    greeted = f"{len(waits)} of {SHORT_CALLS} short calls were greeted while a node was dead"
    return {
        f"{sum(found)} of {len(found)} bookings were found on the other node": found and all(found),
        f"{greeted}, the slowest in {max(waits, default=0):.1f} s": len(waits) == SHORT_CALLS,
    }, redialled


async def run(cluster, engine, channel, goals, calls):
    codes = [await book_in_text(cluster.nodes[0], next(NUMBERS))]
    print(f"A booking takes {1000 * sell_all_but_a_few(engine):.1f} ms, one at a time.")
    callers = crowd.Crowd(cluster.sip_port, await crowd.listen_to(channel), goals, SKIPPED)
    await callers.grow(calls, JOINING_SECONDS)
    checks = await race_for_the_last_seats(cluster.nodes, engine, codes)
    shared, new_calls = await kill_one(cluster, callers, codes)
    await restart(cluster, 0)
    start = time.monotonic()
    drained, is_clean = await roll(cluster)
    print(f"The rolling restart took {time.monotonic() - start:.0f} s.")
    await callers.leave()

    bookings, ended = stored(engine), callers.ended
    print(f"{callers.booked(ended, bookings)} of {len(ended)} callers booked what they wanted.")
    codes += filter(None, map(callers.code_given, callers.outcomes))
    lost = set(codes) - {booking.code for booking in bookings}
    failed_new, failed = sum(map(callers.has_failed, new_calls)), callers.failures(ended)
    return {
        **checks,
        **shared,
        f"{failed_new} of {len(new_calls)} booking calls failed that began meanwhile": (
            new_calls and not failed_new
        ),
        f"{len(lost)} of {len(codes)} bookings were lost whose code had been given": not lost,
        f"the rolling restart waited for {drained} calls": drained and is_clean,
        f"{failed} of {len(ended)} calls failed in all, the killed node's apart": not failed,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=CALLS, help="at once")
    calls = parser.parse_args().calls
    goals = crowd.goals_for(4 * calls)
    cores = [["taskset", "-c", str(core)] for core in sorted(os.sched_getaffinity(0))[:2]]
    with (
        tempfile.TemporaryDirectory() as folder,
        crowd.tap_socket() as channel,
        running_postgres(durable=True) as postgres,
        postgres.database() as url,
    ):
        options = {"prefixes": cores, "command": tapped("ours", channel.getsockname()[1])}
        with running_cluster(Path(folder), url, *crowd.FLAGS, **options) as cluster:
            engine = open_database(Path(folder), url)
            checks = asyncio.run(run(cluster, engine, channel, goals, calls))
    crowd.conclude(checks)


if __name__ == "__main__":
    main()
