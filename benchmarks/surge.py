"""Three times the callers that a server can take: are the rest refused quickly, at no one's cost?

The server has its default limit. It is pinned to one core and the callers to another. Nothing else
should be running.
"""

import argparse
import asyncio
import time

import numpy as np

from atisline.server.settings import CALLS_A_CORE
from benchmarks import crowd
from benchmarks.booking_callers import VOICES
from benchmarks.calls import (
    CALL_SECONDS,
    DELAY_MARGIN_SECONDS,
    ON_TIME_SECONDS,
    ON_TIME_SHARE,
    print_table,
)

SURGE_SECONDS = 5
QUICK_MS = 100


async def watch(server, seconds):
    """When it began and ended, and the most calls that were up."""
    start, most = time.monotonic(), 0
    while time.monotonic() < start + seconds:
        await asyncio.sleep(2)
        most = max(most, (await asyncio.to_thread(server.health))["calls"])
    return start, time.monotonic(), most


async def surge(server, channel, goals, calls, seconds):
    callers = crowd.Crowd(server.sip_port, await crowd.listen_to(channel), goals)
    await callers.grow(calls, CALL_SECONDS)  # so that they are at all points of their calls
    full = await watch(server, seconds)
    _, flooded = await asyncio.gather(
        callers.grow(2 * calls, SURGE_SECONDS), watch(server, seconds)
    )
    await callers.leave()
    return callers, full, flooded


def share_on_time(callers, start, end):
    timings = (outcome.timing() for outcome in callers.outcomes)
    lateness = np.concatenate([late[(start <= at) & (at < end)] for at, late in timings])
    return np.mean(lateness <= ON_TIME_SECONDS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=CALL_SECONDS, help="at each load")
    arguments = parser.parse_args()
    calls, goals = CALLS_A_CORE, crowd.goals_for(3 * CALLS_A_CORE, scripts=len(VOICES))
    with crowd.server_on_one_core() as (server, channel):
        callers, *phases = asyncio.run(surge(server, channel, goals, calls, arguments.seconds))
    delays = [callers.delays(start, end) for start, end, _ in phases]
    on_time = [share_on_time(callers, start, end) for start, end, _ in phases]
    print_table(
        "callers | most calls up | turns | median ms | p95 ms | packets within 10 ms",
        (
            (offered, phase[2], *(f"{figure:.0f}" for figure in figures), f"{share:.1%}")
            for offered, phase, figures, share in zip(
                (calls, 3 * calls), phases, delays, on_time, strict=True
            )
        ),
    )
    refusals = 1000 * np.array(callers.refusal_seconds or [np.nan])
    median, slowest = np.median(refusals), refusals.max()
    admitted = sum(not outcome.is_refused for outcome in callers.outcomes)
    failed = callers.failures(outcome for outcome in callers.ended if not outcome.is_refused)
    growth = delays[1][2] - delays[0][2]
    refused = f"{len(callers.refusal_seconds)} calls were refused"
    crowd.conclude(
        {
            f"{refused}, in {median:.0f} ms, at worst {slowest:.0f} ms": slowest < QUICK_MS,
            f"the p95 delay changed by {growth:+.0f} ms": growth <= 1000 * DELAY_MARGIN_SECONDS,
            f"{on_time[1]:.1%} of packets were on time": on_time[1] >= ON_TIME_SHARE,
            f"{failed} of {admitted} admitted calls failed": admitted and not failed,
        }
    )


if __name__ == "__main__":
    main()
