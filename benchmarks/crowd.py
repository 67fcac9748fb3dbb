"""Well-behaved callers who book by voice over SIP, and each call again on hanging up."""

import asyncio
import contextlib
import gc
import itertools
import os
import socket
import sys
import time
from collections import Counter
from dataclasses import replace

import numpy as np

from benchmarks.booking_callers import IRREVERSIBLE, Outcome, Tap, is_over, make_goal, place_call
from benchmarks.calls import is_booked, started
from tests.support.typed_booking import code_in

MOST_GOALS = 100
FLAGS = ("--max-open-bookings", 10**6)  # since goals are used again
PAUSE_SECONDS = 1
REDIAL_SECONDS = 5


class Crowd:
    """`skipped` are moves that its callers leave out, which makes their calls shorter."""

    def __init__(self, port, tap, goals, skipped=()):
        self.outcomes, self.ended, self.refusal_seconds = [], [], []
        self._port, self._tap, self._skipped = port, tap, skipped
        self._goals = (
            replace(goal, caller_id=f"caller{number}")
            for number, goal in enumerate(itertools.cycle(goals))
        )
        self._callers, self._calls = [], {}

    async def grow(self, count, seconds):
        for _ in range(count):
            self._callers.append(asyncio.create_task(self._keep_calling()))
            await asyncio.sleep(seconds / count)

    def give_up_on(self, node_port):
        """Those on this node hang up and call again. Returns how many they were."""
        return sum(
            call.cancel()
            for call, outcome in self._calls.items()
            if outcome.phone and f":{node_port}" in outcome.phone.caller.uri
        )

    async def leave(self):
        await stop([*self._callers, *self._calls])

    def has_failed(self, outcome):
        """It was refused, left in silence or cut off. Being misheard is counted apart."""
        if outcome.is_refused or "(no answer)" in outcome.transcript:
            return True
        return not is_over(self._tap, outcome)

    def failures(self, outcomes):
        failed = list(filter(self.has_failed, outcomes))
        for outcome in failed:
            story = ["(refused)"] if outcome.is_refused else outcome.transcript
            print(f"{outcome.goal.caller_id} failed:", *story, sep="\n    ", file=sys.stderr)
        return len(failed)

    def code_given(self, outcome):
        steps = self._tap.steps[outcome.goal.caller_id]
        return next(filter(None, (code_in(step["text"]) for step in steps)), None)

    def booked(self, outcomes, bookings):
        """How many hold the code of a booking of just what they wanted."""
        by_code = {booking.code: [booking] for booking in bookings}
        return sum(is_booked(o.goal, by_code.get(self.code_given(o), [])) for o in outcomes)

    def delays(self, start, end):
        """The count, and the median and p95 in ms, of the turns that ended between these times."""
        delays = [
            1000 * delay
            for outcome in self.outcomes
            for (kind, delay), at in zip(outcome.delays, outcome.turn_times, strict=True)
            if start <= at < end and kind != IRREVERSIBLE
        ]
        return len(delays), *np.percentile(delays or [np.nan], [50, 95])

    async def _keep_calling(self):
        while True:
            outcome = Outcome(next(self._goals), said=Counter(self._skipped))
            self.outcomes.append(outcome)
            call = asyncio.create_task(place_call(self._port, self._tap, outcome))
            self._calls[call] = outcome
            await asyncio.wait([call])
            del self._calls[call]
            if not call.cancelled():
                call.result()
                self.ended.append(outcome)
            if outcome.is_refused:
                self.refusal_seconds.append(time.monotonic() - outcome.began_at)
            await asyncio.sleep(REDIAL_SECONDS if outcome.is_refused else PAUSE_SECONDS)


async def stop(tasks):
    """A task that has failed meanwhile spoils the run, so its error is raised."""
    for task in tasks:
        task.cancel()
    for result in await asyncio.gather(*tasks, return_exceptions=True):
        if isinstance(result, Exception):
            raise result


def goals_for(calls, scripts=None):
    goals = [make_goal(number, scripts) for number in range(min(calls, MOST_GOALS))]
    gc.freeze()  # or each collection would hold up the callers' packets
    return goals


def tap_socket():
    channel = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    channel.bind(("127.0.0.1", 0))
    return channel


async def listen_to(channel):
    _, tap = await asyncio.get_running_loop().create_datagram_endpoint(Tap, sock=channel)
    return tap


@contextlib.contextmanager
def server_on_one_core(*flags):
    """The server and its tap's socket. This process moves to another core."""
    server_core, caller_core, *_ = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {caller_core})
    with (
        tap_socket() as channel,
        started("ours", server_core, channel.getsockname()[1], *FLAGS, *flags) as server,
    ):
        yield server, channel


def logged_errors(*servers):
    lines = [line for server in servers for line in server.log().splitlines() if " ERROR " in line]
    for line in lines:
        print(line, file=sys.stderr)
    return len(lines)


def conclude(checks):
    """Print each finding, and exit with 1 if any does not hold."""
    print()
    for finding, holds in checks.items():
        print("ok  " if holds else "FAIL", finding)
    sys.exit(not all(checks.values()))
