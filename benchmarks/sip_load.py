"""sipp places many short calls to the real server while it loses some of the signalling.

python -m benchmarks.sip_load [--calls 1000] [--lost 10] [--rate 4]
"""

import argparse
import asyncio
import csv
import gc
import json
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from aiortp.codecs.g711 import PcmuCodec

from atisline.cli.main import main as atisline
from atisline.workbench.speech import speak
from benchmarks.crowd import conclude
from tests.support.server import running_server
from tests.support.sip_phone import free_udp_port
from tests.support.softphone import wait_for_text
from tests.support.vosk_model import TEST_CACHE

SETTLE_SECONDS = 50  # by which the server has given up a call whose every BYE was lost


def count_objects(*names):
    gc.unfreeze()  # or what was there at the start would go unseen
    gc.collect()
    kinds = Counter(type(thing).__name__ for thing in gc.get_objects())
    return {name: kinds[name] for name in names}


def count_listeners(resident):
    return count_objects("Listener")["Listener"]


def serve_watched():
    """The server, which on SIGUSR1 prints what it holds."""
    from atisline.server.switchboard import Switchboard
    from atisline.worker import Worker
    from benchmarks.sip_load import count_listeners  # under a name that its workers can import

    callers, answer, reports = Counter(), Switchboard.answer, []

    async def count_and_answer(board, leg):
        callers[leg.caller_id] += 1
        await answer(board, leg)

    async def report():
        held = count_objects("UdpPort", "SipLeg")
        workers = [thing for thing in gc.get_objects() if type(thing) is Worker and thing.is_alive]
        fields = {
            "answered": len(callers),
            "duplicated": sum(callers.values()) - len(callers),
            "UDP ports": held["UdpPort"],
            "legs": held["SipLeg"],
            "workers": len(workers),  # which the server adds under load, each with one task
            "tasks": sorted(task.get_coro().__qualname__ for task in asyncio.all_tasks()),
            "decoders": sum([await worker.call(count_listeners) for worker in workers]),
        }
        print(f"held {len(reports)}: {json.dumps(fields)}", flush=True)

    def start_report(*_):
        loop = asyncio.get_running_loop()
        loop.call_soon_threadsafe(lambda: reports.append(loop.create_task(report())))

    Switchboard.answer = count_and_answer
    signal.signal(signal.SIGUSR1, start_report)
    atisline()


def held(server, number):
    server.process.send_signal(signal.SIGUSR1)
    wait_for_text(server.log_file, mark := f"held {number}: ")
    return json.loads(server.log().partition(mark)[2].splitlines()[0])


def run_sipp(folder, port, options):
    speech = speak("flights to Denver", "rms", TEST_CACHE).resampled(8000)
    (folder / "speech.ulaw").write_bytes(PcmuCodec().encode(speech.samples.tobytes()))
    flags = f"-m {options.calls} -r {options.rate} -l 40 -lost {options.lost} -nostdin"
    flags += " -trace_stat -stf stats.csv"
    addresses = f"-i 127.0.0.1 -bind_local -mi 127.0.0.1 -ci 127.0.0.1 -p {free_udp_port()}"
    scenario = Path(__file__).with_suffix(".xml")
    command = ["sipp", f"127.0.0.1:{port}", "-sf", scenario, *flags.split(), *addresses.split()]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    with (folder / "stats.csv").open() as file:
        return list(csv.DictReader(file, delimiter=";"))[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1000)
    parser.add_argument("--lost", type=float, default=10, help="percent of messages, each way")
    parser.add_argument("--rate", type=float, default=4, help="new calls a second")
    options = parser.parse_args()

    def watched(*arguments):
        return [sys.executable, "-m", "benchmarks.sip_load", *map(str, arguments)]

    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(Path(folder), "--max-calls", 50, command=watched) as server,
    ):
        before = held(server, 1)
        with ThreadPoolExecutor() as pool:
            running = pool.submit(run_sipp, Path(folder), server.sip_port, options)
            time.sleep(options.calls / options.rate / 2)
            midway, stats = held(server, 2), running.result()
        deadline = time.monotonic() + SETTLE_SECONDS
        while server.health()["calls"] and time.monotonic() < deadline:
            time.sleep(1)
        after, refused = held(server, 3), "503" in server.log().partition("SIP: refused")[2]
    print(f"sent again  {stats['Retransmissions(C)']} messages, by sipp")
    print(f"workers     {before['workers']} before, {after['workers']} after")
    print(f"new tasks   {dict(Counter(after['tasks']) - Counter(before['tasks'])) or 'none'}")
    if refused:
        print("Some calls met an overloaded server: lower --rate, or use a quieter machine.")
    completed, twice = int(stats["SuccessfulCall(C)"]), after["duplicated"]
    checks = {
        f"{completed} of {options.calls} calls were completed": completed == options.calls,
        f"{twice} of {after['answered']} were answered more than once": not twice,
    }
    for name in ("UDP ports", "legs", "decoders"):
        counts = f"{name}: {before[name]} before, {midway[name]} midway, {after[name]} after"
        checks[counts] = after[name] <= before[name]
    conclude(checks)


if __name__ == "__main__":
    serve_watched() if sys.argv[1:2] == ["serve"] else main()
