"""Callers who book a flight over SIP in real time, with all that they may say rendered first."""

import asyncio
import bisect
import contextlib
import itertools
import json
import random
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache

import numpy as np

from atisline.audio.channel import through_phone
from atisline.audio.clip import Clip
from atisline.tts.speaker import trimmed_and_levelled
from atisline.workbench.speech import FLITE_VOICES, speak
from tests.support.server import TODAY
from tests.support.sip_phone import AUDIBLE, CallRefusedError, SipPhone, dial
from tests.support.vosk_model import TEST_CACHE

VOICES = (*FLITE_VOICES, "en_US-john-medium")
CITIES = (
    *("Atlanta", "Boston", "Charlotte", "Chicago", "Dallas", "Denver", "Detroit", "Houston"),
    *("Las Vegas", "Los Angeles", "Miami", "Minneapolis", "Orlando", "Philadelphia", "Phoenix"),
    *("San Diego", "San Francisco", "Seattle", "Tampa", "Nashville"),
)
SURNAMES = ("miller", "garcia", "walker", "young", "lopez", "harris", "clark", "murphy", "wilson")
DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
OPENINGS = (
    "Good evening, I would like to reserve a seat from {origin} to {destination} for {day}",
    "Hello there, can you help me find a flight from {origin} to {destination} on {day}",
    "I am planning a trip from {origin} to {destination} and I need a flight",
    "I need to be in {destination} on {day}, what flights do you have",
    "Hi, my name is Sam and I want to fly from {origin} to {destination} on {day}",
)
SECOND_THOUGHTS = (
    "Now that I think about it, it would be better for me to leave in the morning",
    "Is there anything that departs in the afternoon that you could show me",
    "I forgot to say that I can only travel in the morning that day",
    "Could we look at the flights that leave in the afternoon, please",
    "Wait, I would really like to get a flight in the morning if I can",
)
ASIDES = (
    "Do you happen to know how many hours the first flight lasts",
    "Can you tell me what time the first flight gets there",
    "I was wondering how long I would be on the first flight",
    "And how much would a ticket on the first flight cost me",
    "Please tell me what kind of plane they use on the first flight",
    "Will there be something to eat if I take the first flight",
    "Does the first flight make any stops along the way",
    "Could you remind me which airline the first flight is with",
    "I would like to know whether a meal is included on the first flight",
    "What time did you say that the first flight leaves",
)
CHOICES = (
    "That sounds fine, so I'll go with the first one",
    "Great, please put me on the first flight that you mentioned",
    "Okay, I have decided that I want the first one",
    "Well then, the first flight is the one that I would like",
    "Fine, let me have the first one on your list, please",
)
KINDS = {
    None: "open request",
    "second thoughts": "open request",
    "aside": "open request",
    "other aside": "open request",
    "phone": "digits",
    "surname": "spelling",
}
BEFORE_CHOOSING = ("second thoughts", "aside", "other aside")
IRREVERSIBLE = "booking, hang-up"
SHORT_ANSWER = "short answer"
SNR_DB = 30
FRAME = 160
QUIET_SECONDS = 0.6
POLL_SECONDS = 0.1
PATIENCE_SECONDS = 30
LATE_REPLY_SECONDS = 1
MAX_TURNS = 20
# Callers who have heard their flight, or their code, do not listen to the rest.
MAX_LISTENING_SECONDS = {"choice": 3.5, None: 3.5}
GOODBYE_SECONDS = 1.0


@dataclass
class Goal:
    caller_id: str
    origin: str
    destination: str
    day: date
    phone: str
    clips: dict
    hiss: Clip

    def misheard(self, slots):
        """The first slot that the line holds with a wrong value."""
        wanted = {"origin": self.origin, "destination": self.destination}
        wanted |= {"depart_date": self.day.isoformat(), "phone": self.phone}
        return next(
            (name for name in wanted if slots.get(name, wanted[name]) != wanted[name]), None
        )


@dataclass
class Outcome:
    goal: Goal
    delays: list = field(default_factory=list)  # pairs of a turn's kind and its seconds
    turn_times: list = field(default_factory=list)  # when each of those turns ended
    lateness: list = field(default_factory=list)
    packet_times: list = field(default_factory=list)
    phone: SipPhone | None = None  # while the call is up
    longest_gaps: list = field(default_factory=list)
    began_at: float = 0.0
    seconds: float = 0.0
    speech_seconds: float = 0.0
    is_refused: bool = False
    transcript: list = field(default_factory=list)
    said: Counter = field(default_factory=Counter)

    def timing(self):
        """When each packet so far has arrived, and how late."""
        if self.phone and self.phone.packets:
            self.packet_times = [packet.arrived_at for packet in self.phone.packets]
            self.lateness = self.phone.lateness()
        return np.asarray(self.packet_times), np.asarray(self.lateness)


def make_goal(number, scripts=None):
    """The same number gives the same goal. Each has a route, a day and a phone of its own.

    A script is a voice with its wordings. With `scripts`, only that many take turns.
    """
    chance, script = random.Random(number), number % scripts if scripts else number

    def pick(options, shift=0):
        return options[(script + shift) % len(options)]

    origin, destination = chance.sample(CITIES, 2)
    day = date.fromisoformat(TODAY) + timedelta(chance.randrange(2, 120))
    phone = f"{chance.randrange(2, 10)}{chance.randrange(10**9):09}"
    said_day = f"{day:%B} {day.day}{_ordinal_suffix(day.day)}"
    texts = {
        None: pick(OPENINGS).format(origin=origin, destination=destination, day=said_day),
        "origin": f"I'm leaving from {origin}",
        "destination": f"I'm going to {destination}",
        "depart_date": f"I want to leave on {said_day}",
        "passengers": "just one person",
        "second thoughts": pick(SECOND_THOUGHTS),
        "choice": pick(CHOICES),
        "confirm": pick(("Yes, please", "Yes, that's right", "Yes, that sounds good")),
        "surname": " ".join(f"{letter.upper()}." for letter in chance.choice(SURNAMES)),
        "phone": "My phone number is " + " ".join(DIGITS[int(digit)] for digit in phone),
        "aside": pick(ASIDES),
        "other aside": pick(ASIDES, len(VOICES)),
        "goodbye": "No, that's all I need today, thank you very much. Goodbye",
    }
    voice = pick(VOICES, script // len(VOICES))
    clips = {asked: _spoken(text, voice) for asked, text in texts.items()}
    return Goal(f"caller{number}", origin, destination, day, phone, clips, _hiss(voice))


@cache
def _spoken(text, voice):
    """It ends with the last of the speech that the telephone carries."""
    speech = trimmed_and_levelled(speak(text, voice, TEST_CACHE))
    end = np.flatnonzero(np.abs(through_phone(speech).samples) > AUDIBLE)[-1] + 1
    clip = through_phone(speech, snr_db=SNR_DB)
    return Clip(clip.samples[end % FRAME : end], clip.sample_rate)


@cache
def _hiss(voice):
    """The noise that lies under the speech goes on between turns."""
    speech = trimmed_and_levelled(speak(ASIDES[0], voice, TEST_CACHE))
    clip = through_phone(speech, snr_db=SNR_DB, margin_seconds=5)
    return Clip(clip.samples[: 4 * clip.sample_rate], clip.sample_rate)


def _ordinal_suffix(number):
    return {1: "st", 2: "nd", 3: "rd"}.get(number % 10 * (number // 10 != 1), "th")


class Tap(asyncio.DatagramProtocol):
    """From `tapped_server`: each call's final steps, and the times at which replies were begun."""

    def __init__(self):
        self.steps, self.replies = defaultdict(list), defaultdict(list)

    def datagram_received(self, data, address):
        news = json.loads(data)
        if "text" in news:
            self.steps[news["number"]].append(news)
        else:
            self.replies[news["number"]].append(news["at"])


async def place_call(port, tap, outcome):
    """Fills in the outcome as it goes, so that a call that is cut off keeps its turns."""
    goal, outcome.began_at = outcome.goal, time.monotonic()
    try:
        async with dial(port, caller_id=goal.caller_id, hiss=goal.hiss) as phone:
            outcome.phone = phone
            try:
                await phone.listen(QUIET_SECONDS)
                while not phone.ended.is_set() and not is_over(tap, outcome):
                    await _take_turn(phone, tap, outcome)
            finally:
                outcome.seconds = time.monotonic() - outcome.began_at
                outcome.timing()
                outcome.phone = None
    except CallRefusedError:
        outcome.is_refused = True
    except TimeoutError:
        outcome.transcript.append("(no answer)")


def is_over(tap, outcome):
    """Either side has said goodbye, or the caller has had enough."""
    is_dismissed = tap.steps[outcome.goal.caller_id][-1]["text"].endswith("Goodbye.")
    return is_dismissed or outcome.said["goodbye"] or outcome.said.total() >= MAX_TURNS


def _next_move(steps, outcome):
    """The caller puts right whatever the line has got wrong, before answering its question."""
    asked, said = steps[-1]["asked"], outcome.said
    if any("booking code is" in step["text"] for step in steps):
        return "goodbye"
    if wrong := outcome.goal.misheard(steps[-1]["slots"]):
        return wrong
    if asked == "choice":
        return next((move for move in BEFORE_CHOOSING if not said[move]), asked)
    return asked if asked in outcome.goal.clips else None


async def _take_turn(phone, tap, outcome):
    goal = outcome.goal
    steps, replies = tap.steps[goal.caller_id], tap.replies[goal.caller_id]
    move = _next_move(steps, outcome)
    outcome.transcript += [steps[-1]["text"], f"> {move or 'request'}"]
    outcome.said[move] += 1
    if move == "phone" and outcome.said[move] > 2:
        finished_at, kind = await phone.press(f"{goal.phone}#"), None
    else:
        outcome.speech_seconds += goal.clips[move].seconds
        # A packet that is due at some moment holds the sound up to that moment.
        finished_at, kind = await phone.say(goal.clips[move]), KINDS.get(move, SHORT_ANSWER)
    await _until(lambda: steps[-1]["at"] > finished_at or phone.ended.is_set())
    with contextlib.suppress(TimeoutError):  # a reply may be begun just after its step
        await _until(lambda: replies[-1] > finished_at, LATE_REPLY_SECONDS)
    # Of a reply that began too early and was stopped, the last packets may still arrive.
    begun_at = next((at for at in replies if at > finished_at), None)
    first = await _first_sound(phone, begun_at or finished_at)
    if kind and begun_at:
        kind = IRREVERSIBLE if steps[-1]["is_irreversible"] else kind
        outcome.delays.append((kind, phone.packets[first].arrived_at - finished_at))
        outcome.turn_times.append(finished_at)
        longest = GOODBYE_SECONDS if move == "goodbye" else None
        outcome.longest_gaps.append(await _hear_out(phone, first, steps, longest))
    else:
        await _hear_out(phone, first, steps)


async def _until(is_so, seconds=PATIENCE_SECONDS):
    async with asyncio.timeout(seconds):
        while not is_so():  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)


async def _first_sound(phone, after):
    start = bisect.bisect(phone.packets, after, key=lambda packet: packet.arrived_at)
    await _until(lambda: any(packet.is_sound for packet in phone.packets[start:]))
    return next(n for n in itertools.count(start) if phone.packets[n].is_sound)


async def _hear_out(phone, first, steps, longest_seconds=None):
    """Listen to the reply that begins at this packet, and return its longest silence."""
    began = phone.packets[first].arrived_at
    while not phone.ended.is_set():
        await asyncio.sleep(POLL_SECONDS)
        last = next(p.arrived_at for p in reversed(phone.packets) if p.is_sound)
        seconds, step = time.monotonic() - began, steps[-1]
        # Four words a second is faster than either stack speaks: until then it has only stalled.
        is_due = seconds > len(step["text"].split()) / 4
        if is_due and time.monotonic() - last > QUIET_SECONDS:
            break
        if seconds > (longest_seconds or MAX_LISTENING_SECONDS.get(step["asked"], 60)):
            break
    times = [packet.arrived_at for packet in phone.packets[first:] if packet.is_sound]
    return max((later - earlier for earlier, later in itertools.pairwise(times)), default=0)
