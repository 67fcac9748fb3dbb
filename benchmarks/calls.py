"""Reply delay, CPU, memory and capacity on real SIP calls, beside the usual stack in the same run.

Each stack first takes calls one at a time. Then more callers join, step by step, each of whom
calls again on hanging up, until it has failed two steps running. A step lasts as long as a call,
and its callers have the voices and wordings of the first calls, so that only the load differs.
The server is pinned to one core and the callers to another. Nothing else should be running.
"""

import argparse
import asyncio
import contextlib
import gc
import itertools
import json
import math
import os
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import psutil
from scipy.stats import fisher_exact

from atisline.lines.atis.bookings.records import read_bookings
from atisline.storage.database import open_database, reading
from atisline.worker import KEEP_MEMORY
from benchmarks.booking_callers import (
    IRREVERSIBLE,
    PATIENCE_SECONDS,
    Outcome,
    Tap,
    make_goal,
    place_call,
)
from tests.support.server import atisline, line_flags, running_server

DELAY_MARGIN_SECONDS = 0.15
ON_TIME_SECONDS = 0.01
ON_TIME_SHARE = 0.99
SIGNIFICANCE = 0.05
SLOW_SECONDS = 0.7
CALL_SECONDS = 90
LAST_REPLY_SECONDS = 3
SHORT_CALL_SECONDS = 60
WEIGHING_SECONDS = 10
IDLE_SECONDS = 6


@dataclass
class Measurement:
    stack: str
    calls_at_once: int
    turns: int
    median: float
    p95: float
    slow_turns: int
    by_kind: dict
    cpu_per_call_minute: float
    on_time: float
    booked: int
    finished: int
    refused: int
    longest_gap: float
    speaking_share: float
    idle_megabytes: float
    megabytes_a_call: float
    holds: bool = True

    def keeps_up_with(self, lighter):
        """`lighter` are the steps that have held, from one call up.

        Callers are sometimes misheard at any load, so Fisher's test tells a loss from chance.
        """
        counts = [[m.booked, m.finished - m.booked] for m in (self, *lighter)]
        success = fisher_exact([counts[0], np.sum(counts[1:], axis=0)], alternative="less")
        return bool(
            self.p95 <= lighter[0].p95 + DELAY_MARGIN_SECONDS
            and self.on_time >= ON_TIME_SHARE
            and success.pvalue > SIGNIFICANCE
            and not self.refused
        )


@dataclass
class Window:
    """A stretch of time with a steady number of calls."""

    calls_at_once: int
    start: float
    end: float
    cpu_seconds: float
    megabytes: float

    def holds(self, moment):
        return (self.start <= moment) & (moment < self.end)


def family(server):
    parent = psutil.Process(server.process.pid)
    return [parent, *parent.children(recursive=True)]


def cpu_seconds(server):
    return sum(sum(process.cpu_times()[:4]) for process in family(server))


def megabytes(server):
    """Proportional set size: a page that processes share counts once."""
    return sum(process.memory_full_info().pss for process in family(server)) / 1e6


def tapped(stack, tap_port):
    """A `command` for `running_server`."""
    module = ["-m", "benchmarks.tapped_server", stack, tap_port]
    return lambda *arguments: [sys.executable, *map(str, [*module, *arguments])]


@contextlib.contextmanager
def started(stack, core, tap_port, *flags):
    command, prefix = tapped(stack, tap_port), ["taskset", "-c", str(core)]
    if stack == "reference":  # its Piper gets the allocator's settings that ours has
        prefix += ["env", *(f"{name}={value}" for name, value in KEEP_MEMORY.items())]
    with tempfile.TemporaryDirectory() as name:
        # A first start also makes the database, and may train, whose memory it then keeps.
        for step in ("chat", "prepare"):
            first_start = atisline(step, *line_flags(folder := Path(name)))
            subprocess.run(first_start, input=b"hello", stdout=subprocess.DEVNULL, check=True)
        with running_server(folder, *flags, prefix=prefix, command=command) as server:
            while stack == "ours" and (len(family(server)) > 3 or _is_rendering(server)):
                time.sleep(1)
            yield server


def _is_rendering(server):
    time.sleep(2)
    return server.health()["phrases_to_render"] > 0


def is_booked(goal, bookings):
    return any(
        (trip.origin.city, trip.destination.city, trip.departs.date(), booking.order.phone)
        == (goal.origin, goal.destination, goal.day, goal.phone)
        for booking in bookings
        for trip in booking.order.trips
    )


class Callers:
    """No goal is used twice."""

    def __init__(self, server, tap, goals):
        self.outcomes, self.ended = [], []
        self._server, self._port, self._tap, self._goals = server, server.sip_port, tap, iter(goals)
        self.tasks = []

    async def one_at_a_time(self, count=None):
        for goal in itertools.islice(self._goals, count):
            self.outcomes.append(outcome := Outcome(goal))
            await place_call(self._port, self._tap, outcome)
            self.ended.append(outcome)
            if outcome.is_refused:
                await asyncio.sleep(SHORT_CALL_SECONDS)

    async def grow_to(self, count):
        """At the pace of a steady load, so that callers are at all points of their calls."""
        for _ in range(count - len(self.tasks)):
            self.tasks.append(asyncio.create_task(self.one_at_a_time()))
            await asyncio.sleep(CALL_SECONDS / count)

    async def watch(self, calls_at_once, waiting):
        start, cpu, weights = time.monotonic(), cpu_seconds(self._server), []
        waiting = asyncio.ensure_future(waiting)
        while not (await asyncio.wait([waiting], timeout=WEIGHING_SECONDS))[0] or not weights:
            weights.append(await asyncio.to_thread(megabytes, self._server))
        for task in (waiting, *self.tasks):
            if task.done():
                task.result()
        assert not any(task.done() for task in self.tasks), "the goals have run out"
        cpu = cpu_seconds(self._server) - cpu
        return Window(calls_at_once, start, time.monotonic(), cpu, np.mean(weights))

    async def stop(self):
        for task in self.tasks:
            task.cancel()
        await asyncio.gather(*self.tasks, return_exceptions=True)


def measure(stack, window, outcomes, ended, bookings, idle_megabytes):
    """`ended` are the calls that have ended since the last step."""
    turns = sorted(
        (*turn, gap)
        for outcome in outcomes
        # The reply to a call's last turn may still be going on.
        for turn, at, gap in itertools.zip_longest(
            outcome.delays, outcome.turn_times, outcome.longest_gaps, fillvalue=0
        )
        if window.holds(at)
    )
    delays = [delay for kind, delay, _ in turns if kind != IRREVERSIBLE] or [PATIENCE_SECONDS]
    by_kind = {
        kind: [len(group := [turn[1] for turn in of_kind]), *np.percentile(group, [50, 95])]
        for kind, of_kind in itertools.groupby(turns, lambda turn: turn[0])
    }
    failed = [outcome for outcome in ended if not is_booked(outcome.goal, bookings)]
    for outcome in failed:
        print(f"{stack}: {outcome.goal.caller_id} did not book:", file=sys.stderr)
        print(*outcome.transcript, sep="\n    ", file=sys.stderr)
    timings = [outcome.timing() for outcome in outcomes]
    lateness = np.concatenate([late[window.holds(times)] for times, late in timings])
    return Measurement(
        stack,
        window.calls_at_once,
        len(delays),
        *np.percentile(delays, [50, 95]),
        sum(delay > SLOW_SECONDS for delay in delays),
        by_kind,
        60 * window.cpu_seconds / (window.calls_at_once * (window.end - window.start)),
        float(np.mean(lateness <= ON_TIME_SECONDS)),
        len(ended) - len(failed),
        len(ended),
        sum(outcome.is_refused for outcome in ended),
        max((gap for *_, gap in turns), default=0),
        sum(o.speech_seconds for o in ended) / max(sum(o.seconds for o in ended), 1),
        idle_megabytes,
        (window.megabytes - idle_megabytes) / window.calls_at_once,
    )


async def climb(stack, server, channel, goals, loads, arguments):
    loop, engine = asyncio.get_running_loop(), open_database(server.data_dir)
    transport, tap = await loop.create_datagram_endpoint(Tap, sock=channel.dup())
    await asyncio.sleep(IDLE_SECONDS)
    idle, callers, results = megabytes(server), Callers(server, tap, goals), []
    for load in (1, *loads):
        if results:
            await callers.grow_to(load)
            window = await callers.watch(load, asyncio.sleep(arguments.step_seconds))
            await asyncio.sleep(LAST_REPLY_SECONDS)
        else:
            window = await callers.watch(1, callers.one_at_a_time(arguments.calls_alone))
        ended, callers.ended = callers.ended, []
        with reading(engine) as connection:
            bookings = read_bookings(connection)
        result = measure(stack, window, callers.outcomes, ended, bookings, idle)
        if results:
            result.holds = result.keeps_up_with([earlier for earlier in results if earlier.holds])
        print(json.dumps(asdict(result)), file=sys.stderr, flush=True)
        results.append(result)
        if not (arguments.all_steps or any(recent.holds for recent in results[-2:])):
            break
    await callers.stop()
    transport.close()
    return results


def measure_stack(stack, loads, arguments, core):
    """Both stacks get the same goals."""
    repeats = math.ceil(sum(loads) * (CALL_SECONDS + arguments.step_seconds) / CALL_SECONDS)
    count = arguments.calls_alone + max(loads, default=0) + repeats
    goals = [make_goal(number, scripts=arguments.calls_alone) for number in range(count)]
    gc.disable()  # a collection would hold up the callers' packets
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as channel:
        channel.bind(("127.0.0.1", 0))
        with started(stack, core, channel.getsockname()[1], "--max-calls", 500) as server:
            return asyncio.run(climb(stack, server, channel, goals, loads, arguments))


def capacity(results):
    """The most calls at which it held, and the most that the next step leaves possible."""
    held = max(result.calls_at_once for result in results if result.holds)
    heavier = (result.calls_at_once for result in results if result.calls_at_once > held)
    return held, min(heavier, default=math.inf) - 1


def print_table(heading, rows):
    print(f"\n| {heading} |\n|---" + "|--:" * heading.count("|") + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|")


def report(stacks):
    print_table(
        "stack | calls at once | turns | median ms | p95 ms | over 700 ms | CPU s a call-minute "
        "| packets within 10 ms | booked | refused | longest gap ms | MB a call | holds",
        (
            (
                *(r.stack, r.calls_at_once, r.turns, round(1000 * r.median), round(1000 * r.p95)),
                *(r.slow_turns, f"{r.cpu_per_call_minute:.2f}", f"{r.on_time:.1%}"),
                *(f"{r.booked} of {r.finished}", r.refused, round(1000 * r.longest_gap)),
                *(f"{r.megabytes_a_call:.1f}", "yes" if r.holds else "no"),
            )
            for r in itertools.chain(*stacks)
        ),
    )
    print_table(
        "stack, one call | turn | count | median ms | p95 ms",
        (
            (alone.stack, kind, count, round(1000 * median), round(1000 * p95))
            for alone, *_ in stacks
            for kind, (count, median, p95) in alone.by_kind.items()
        ),
    )
    for alone, *_ in stacks:
        print(f"\n{alone.stack}: {alone.idle_megabytes:.0f} MB idle;", end=" ")
        print(f"the callers spoke {alone.speaking_share:.0%} of the time.")
    if len(stacks) == 2:
        print_table("measure | ours | reference | ratio", ratios(*stacks))


def ratios(ours, reference):
    def row(name, figure, pair):
        one, other = (getattr(result, figure) for result in pair)
        return name, f"{one:.2f}", f"{other:.2f}", f"{one / other:.2f}"

    alone = ours[0], reference[0]
    yield row("median delay at one call, s", "median", alone)
    yield row("p95 delay at one call, s", "p95", alone)
    yield row("CPU s a call-minute at one call", "cpu_per_call_minute", alone)
    full = [[result for result in results if result.holds][-1] for results in (ours, reference)]
    yield row("CPU s a call-minute at capacity", "cpu_per_call_minute", full)
    (least, _), (_, their_most) = capacity(ours), capacity(reference)
    yield "calls a core", f"at least {least}", f"at most {their_most}", f"{least / their_most:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    steps = {"ours": [12, 16, 20, 24], "reference": [3, 4, 5, 6]}
    for stack, loads in steps.items():
        parser.add_argument(f"--{stack}", type=int, nargs="*", default=loads, help="calls at once")
    parser.add_argument("--only", choices=steps)
    parser.add_argument("--calls-alone", type=int, default=5, help="calls placed one at a time")
    parser.add_argument("--step-seconds", type=float, default=CALL_SECONDS, help="of each step")
    parser.add_argument("--all-steps", action="store_true", help="go on after two have failed")
    parser.add_argument("--json", type=Path, help="where to save the figures, for plot_load")
    arguments = parser.parse_args()
    server_core, caller_core, *_ = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {caller_core})
    stacks = [
        measure_stack(stack, getattr(arguments, stack), arguments, server_core)
        for stack in ([arguments.only] if arguments.only else steps)
    ]
    report(stacks)
    if arguments.json:
        arguments.json.write_text(json.dumps([asdict(r) for r in itertools.chain(*stacks)]))


if __name__ == "__main__":
    main()
