"""A long run with misbehaving callers mixed in: does any good call fail, and does anything leak?

The server is pinned to one core and the callers to another. Nothing else should be running.
"""

import argparse
import asyncio
import contextlib
import itertools
import random
import time
from collections import Counter

import numpy as np
import psutil
from websockets.exceptions import ConnectionClosed

from atisline.lines.atis.bookings.records import read_bookings
from atisline.server.settings import CALLS_A_CORE
from atisline.storage.database import open_database, reading
from benchmarks import crowd
from benchmarks.calls import family, megabytes, print_table
from benchmarks.rude_callers import RUDE_CALLERS, SocketRefusedError
from tests.support.sip_phone import CallRefusedError

RUDE_SHARE = 0.25
KEPT = "never let go"
JOINING_SECONDS = 90
SAMPLE_SECONDS = 5
WARM_MINUTES = 5
EMPTYING_SECONDS = 60  # a caller who has vanished is given up after 47 s
# By how much the run's last third may lie above the first after warming up.
LEVEL = {"MB": 0.03, "threads": 0.1, "descriptors": 0.1}


def sample(server):
    processes = family(server)
    threads = sum(process.num_threads() for process in processes)
    descriptors = sum(process.num_fds() for process in processes)
    return server.health()["calls"], megabytes(server), threads, descriptors


async def misbehave(server, goals, index, counts):
    chance = random.Random(index)
    await asyncio.sleep(chance.uniform(0, JOINING_SECONDS))
    for caller in itertools.islice(itertools.cycle(RUDE_CALLERS), index, None):
        try:
            with contextlib.suppress(ConnectionClosed):  # the line may drop those who do not read
                await caller(server, chance.choice(goals), chance)
            counts[caller.__name__.replace("_", " ")] += 1
        except (CallRefusedError, SocketRefusedError):
            counts["refused"] += 1
        except TimeoutError:
            counts[KEPT] += 1
        await asyncio.sleep(crowd.PAUSE_SECONDS)


async def soak(server, channel, goals, calls, seconds):
    """Returns the good callers, the rude calls by kind, and rows of a time and its `sample`."""
    callers = crowd.Crowd(server.sip_port, await crowd.listen_to(channel), goals)
    rude_count, rude_calls, samples = max(round(RUDE_SHARE * calls), 1), Counter(), []
    jobs = [misbehave(server, goals, index, rude_calls) for index in range(rude_count)]
    jobs.append(callers.grow(calls - rude_count, JOINING_SECONDS))
    tasks, start = list(map(asyncio.create_task, jobs)), time.monotonic()
    while time.monotonic() < start + seconds:
        await asyncio.sleep(SAMPLE_SECONDS)
        with contextlib.suppress(psutil.NoSuchProcess):
            samples.append((time.monotonic(), *await asyncio.to_thread(sample, server)))
    await crowd.stop(tasks)
    await callers.leave()
    return callers, rude_calls, np.array(samples)


def calls_left(server):
    deadline = time.monotonic() + EMPTYING_SECONDS
    while (calls := server.health()["calls"]) and time.monotonic() < deadline:
        time.sleep(1)
    return calls


def print_course(samples, callers):
    def row(part):
        start, end = part[0, 0] - SAMPLE_SECONDS, part[-1, 0]
        figures = (*np.median(part[:, 1:], axis=0), *callers.delays(start, end))
        minutes = (end - samples[0, 0] + SAMPLE_SECONDS) / 60
        return f"{minutes:.1f}", *(f"{figure:.0f}" for figure in figures)

    heading = "up to minute | calls | MB | threads | descriptors | turns | median ms | p95 ms"
    print_table(heading, map(row, np.array_split(samples, 6)))


def levels(samples, warm_seconds):
    first, _, last = np.array_split(samples[samples[:, 0] >= samples[0, 0] + warm_seconds], 3)
    pairs = zip(np.median(first[:, 2:], axis=0), np.median(last[:, 2:], axis=0), strict=True)
    return {
        f"{name}: {before:.0f} after warming up, {after:.0f} at the end": after
        <= before * (1 + room)
        for (name, room), (before, after) in zip(LEVEL.items(), pairs, strict=True)
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=round(0.7 * CALLS_A_CORE), help="at once")
    parser.add_argument("--minutes", type=float, default=30)
    arguments = parser.parse_args()
    goals = crowd.goals_for(round(arguments.calls * max(arguments.minutes, 1)))
    with crowd.server_on_one_core() as (server, channel):
        run = soak(server, channel, goals, arguments.calls, 60 * arguments.minutes)
        callers, rude_calls, samples = asyncio.run(run)
        left, errors = calls_left(server), crowd.logged_errors(server)
        with reading(open_database(server.data_dir)) as connection:
            booked = callers.booked(callers.ended, read_bookings(connection))
    print_course(samples, callers)
    print("\nMisbehaving calls:", ", ".join(f"{n} {kind}" for kind, n in rude_calls.items()))
    failed, count = callers.failures(callers.ended), len(callers.ended)
    print(f"{booked} of {count} well-behaved callers booked just what they wanted.")
    crowd.conclude(
        {
            f"{failed} of {count} well-behaved calls failed": count and not failed,
            **levels(samples, 60 * min(WARM_MINUTES, arguments.minutes / 2)),
            f"{rude_calls[KEPT]} silent or unread calls were {KEPT}": not rude_calls[KEPT],
            f"{left} calls were left once the callers had gone": not left,
            f"{errors} errors were logged": not errors,
        }
    )


if __name__ == "__main__":
    main()
