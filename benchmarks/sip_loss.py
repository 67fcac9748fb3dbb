"""Task success on a clean network, and on one that loses and delays RTP.

python -m benchmarks.sip_loss [--calls 60] [--at-once 15] [--offline]

The same callers try to book the same flights on each, on real SIP calls that take about 90 s.
With --offline each sentence's packets go through the line's RTP receiver in memory and on to the
recognizer and the dialog: that leaves out turn-taking, but repeats exactly on any machine.
"""

import argparse
import asyncio
import os
import random
import socket
import tempfile
from types import SimpleNamespace
from unittest import mock

import numpy as np
from aiortp.codecs.g711 import PcmuCodec
from aiortp.packet import RtpPacket

from atisline.audio.clip import Clip
from atisline.lines.atis.bookings.records import read_bookings
from atisline.server.offline import OfflineLine
from atisline.server.settings import Settings
from atisline.storage.database import open_database, reading
from atisline.telephony.rtp.receiver import Receiver
from benchmarks import booking_callers
from benchmarks.calls import Callers, is_booked, started
from tests.support.server import TODAY
from tests.support.sip_phone import dial
from tests.support.vosk_model import TEST_CACHE, find_vosk_model


async def run_calls(server, channel, goals, at_once):
    loop = asyncio.get_running_loop()
    transport, tap = await loop.create_datagram_endpoint(booking_callers.Tap, sock=channel.dup())
    callers = Callers(server, tap, goals)
    await callers.grow_to(at_once)
    await asyncio.gather(*callers.tasks)
    transport.close()
    return callers.outcomes


def over_sip(goals, at_once, **network):
    def dial_through_network(port, caller_id, hiss):
        return dial(port, caller_id=caller_id, hiss=hiss, seed=caller_id, **network)

    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as channel:
        channel.bind(("127.0.0.1", 0))
        with (
            started("ours", min(os.sched_getaffinity(0)), channel.getsockname()[1]) as server,
            mock.patch.object(booking_callers, "dial", dial_through_network),
        ):
            outcomes = asyncio.run(run_calls(server, channel, goals, at_once))
            with reading(open_database(server.data_dir)) as connection:
                bookings = read_bookings(connection)
    return bookings, [len(outcome.delays) for outcome in outcomes]


def received(clip, chance, loss, jitter):
    payload, arrivals, pieces = PcmuCodec().encode(clip.samples.tobytes()), [], []
    for number, at in enumerate(range(0, len(payload), 160)):
        packet = RtpPacket(sequence_number=number, timestamp=at, payload=payload[at : at + 160])
        if chance.random() >= loss:
            arrivals.append((at / 8000 + chance.uniform(0, jitter), packet))
    receiver = Receiver(SimpleNamespace(sample_rate=8000, hear=lambda pcm, **_: pieces.append(pcm)))
    receiver.formats = {0: "PCMU"}
    for now, packet in sorted(arrivals, key=lambda arrival: arrival[0]):
        receiver.tick(now)
        receiver.push(packet, now)
    receiver.tick(float("inf"))
    return Clip(np.frombuffer(b"".join(pieces), np.int16), 8000)


def offline(goals, at_once, **network):
    with tempfile.TemporaryDirectory() as folder:
        models = {"cache_dir": TEST_CACHE, "vosk_model": find_vosk_model()}
        line, turns = OfflineLine(Settings(data_dir=folder, today=TODAY, **models)), []
        for goal in goals:
            call, chance = line.call(goal.caller_id), random.Random(goal.caller_id)
            turns.append(1)  # the goodbye, which is not spoken
            while not call.step.ending and "booking code is" not in call.step.text:
                if turns[-1] > booking_callers.MAX_TURNS:
                    break
                clip = goal.clips.get(call.step.asked, goal.clips[None])
                call.say(received(clip, chance, **network))
                turns[-1] += 1
        with reading(line.backend.engine) as connection:
            return read_bookings(connection), turns


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=60)
    parser.add_argument("--at-once", type=int, default=15)
    parser.add_argument("--loss", type=float, default=0.03, help="the share of packets lost")
    parser.add_argument("--jitter", type=float, default=0.04, help="the most seconds of delay")
    parser.add_argument("--offline", action="store_true")
    options = parser.parse_args()
    goals = [booking_callers.make_goal(number) for number in range(options.calls)]
    print("| lost | jitter ms | booked | refused as busy | turns a call |\n" + "|---" * 5 + "|")
    for loss, jitter in ((0, 0), (options.loss, options.jitter)):
        run = offline if options.offline else over_sip
        bookings, turns = run(goals, options.at_once, loss=loss, jitter=jitter)
        booked = f"{sum(is_booked(goal, bookings) for goal in goals)} of {len(goals)}"
        figures = f"{booked} | {turns.count(0)} | {np.mean(list(filter(None, turns))):.2f}"
        print(f"| {loss:.0%} | {1000 * jitter:.0f} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
