"""Pauses, barge-in, echo and noise, through the real call loop on a virtual clock.

Computing takes no time on that clock: `calls.py` measures the delays that it adds.
"""

import asyncio
import random
import sys
import tempfile
from collections import namedtuple
from contextlib import contextmanager
from datetime import date
from itertools import cycle
from pathlib import Path

import numpy as np

from atisline.audio.channel import through_phone
from atisline.audio.clip import Clip, to_samples
from atisline.server.settings import Settings
from atisline.tts.piper_engine import DEFAULT_VOICE
from atisline.workbench.speech import CALLER_VOICES, FLITE_VOICES
from benchmarks.public_data import data_parser, read_rows
from benchmarks.whole_turns import WHOLE_TURNS
from tests.support.server import TODAY
from tests.support.virtual_call import RATE, VirtualLine, joined, silence
from tests.support.vosk_model import TEST_CACHE, find_vosk_model

SEARCH = "flights from Boston to Denver tomorrow"
# The typed turns that lead to each question.
LEAD_UP = {
    None: (),
    "depart_date": ("I want to fly from Boston to Denver",),
    "destination": ("I want to fly from Boston",),
    "choice": (SEARCH,),
    "confirm": (SEARCH, "the first one"),
    "surname": (SEARCH, "the first one", "yes"),
    "phone": (SEARCH, "the first one", "yes", "l e e"),
}
# A "|" follows words that could be a whole turn. The marks are model-labelled.
SENTENCES = {
    "study": [
        (None, "I'd like to fly | from Chicago | to Seattle | tomorrow | morning"),
        (None, "I need a flight | to San Francisco | on March twenty | third"),
        (None, "what is the cheapest fare | from New York | to Los Angeles | next Friday"),
        (None, "show me flights | leaving Atlanta | for Miami | after three | P M"),
        (None, "can you get me to Kansas City | from Newark | on July second"),
        (None, "do you have anything | to Saint Louis | sometime in the evening"),
        (None, "I'm calling about changing my ticket"),
        ("depart_date", "I want to leave on April twentieth"),
        ("choice", "I'll take the second | one"),
        ("choice", "is there anything | in the evening"),
        ("choice", "could I get that in premium | economy"),
        ("surname", "M. I. L. L. E. R."),
        ("surname", "J. O. H. N. S. O. N."),
        ("phone", "six one seven five five five zero one four two"),
    ],
    "report": [
        (None, "could you find me a flight | from Houston | to Orlando | on Monday"),
        (None, "I have to get from Phoenix | to Detroit | on the ninth | of April"),
        (None, "we want two seats | to Las Vegas | from Dallas | this Sunday | evening"),
        (None, "are there any nonstop flights | between Nashville and Philadelphia"),
        (None, "how much is a ticket | from San Diego | to Minneapolis | in first class"),
        (None, "please book me a trip | to Tampa | leaving from Charlotte | on May sixth"),
        (None, "I would like to change my booking"),
        ("depart_date", "let's make it the day after tomorrow"),
        ("depart_date", "on the twelfth | of June"),
        ("choice", "what about Thursday | afternoon"),
        ("choice", "give me the third | one | please"),
        ("choice", "how much is the first one | in business | class"),
        ("surname", "W. A. L. K. E. R."),
        ("phone", "three one two five five five zero one eight nine"),
    ],
}
NOISE_DECIBELS = (20, 10, 5)  # below the caller's voice, both as they come down the line
SPEECH_LEVEL = 2000
HISS_DECIBELS = 30
WHOLE_TURN_VOICES = (*FLITE_VOICES, "en_US-john-medium")
VOICES_A_TURN = 3
SLOW_SECONDS = 0.5

# The halves share their words, so each has its own voices.
BACKCHANNELS = ("uh huh", "okay", "right", "yeah", "I see")
BACKCHANNEL_VOICES = {"study": FLITE_VOICES, "report": CALLER_VOICES[len(FLITE_VOICES) :]}

Pause = namedtuple("Pause", "is_incomplete was_answered is_understood is_understood_offline")


class Trials:
    def __init__(self, line, half, seed):
        self.line, self.sentences, self.chance = line, SENTENCES[half], random.Random(seed)
        self.half, self.shows_errors = half, half == "study"

    def draw(self):
        asked, marked = self.chance.choice(self.sentences)
        return asked, marked.split(), self.chance.choice(FLITE_VOICES)

    def gists(self, asked, words, voice):
        """The act and slots of the sentence as typed, and as heard with nothing in its way."""
        text, today = _unmarked(words), date.fromisoformat(TODAY)
        return [
            gist(self.line.understand(utterance, asked, today).to_json())
            for utterance in (text, self.line.speech(text, voice))
        ]

    def is_understood(self, phone, asked, words, voice):
        text, expected = _unmarked(words), self.gists(asked, words, voice)
        is_same = any(gist(fields) in expected for fields in heard(phone)[-1:])
        if self.shows_errors and not is_same:
            print(
                f"{voice}: {text!r} became {phone.texts('heard', phone.began_at)}", file=sys.stderr
            )
        return is_same

    def pause(self):
        asked, words, voice = self.draw()
        at = self.chance.choice([n for n in range(1, len(words)) if words[n] != "|"])
        first, second = (self.line.speech(_unmarked(p), voice) for p in (words[:at], words[at:]))
        gap = silence(self.chance.uniform(0.3, 0.9))
        clip = joined(first, gap, second)
        phone = answer(self.line, asked, clip)
        until = phone.began_at + first.seconds + gap.seconds + second.seconds
        was_answered = any(time < until for time in phone.times("sound", phone.began_at))
        if self.shows_errors and was_answered and words[at - 1] != "|":
            print(
                f"{voice}: answered after {_unmarked(words[:at])!r}",
                phone.texts("heard")[-2:],
                file=sys.stderr,
            )
        offline = self.line.understand(clip, asked, date.fromisoformat(TODAY)).to_json()
        return Pause(
            words[at - 1] != "|",
            was_answered,
            self.is_understood(phone, asked, words, voice),
            gist(offline) in self.gists(asked, words, voice),
        )

    def whole_turn(self):
        """The silence before the reply to a sentence that has no pause."""
        asked, words, voice = self.draw()
        clip = self.line.speech(_unmarked(words), voice)
        return _delay(answer(self.line, asked, clip), clip)

    def varied_turns(self):
        """The same for turns of every kind, on a line that hisses."""
        level, voices = SPEECH_LEVEL / 10 ** (HISS_DECIBELS / 20), cycle(WHOLE_TURN_VOICES)
        hiss = Clip(to_samples(np.random.default_rng(0).normal(0, level, 10 * RATE)), RATE)
        for asked, texts in WHOLE_TURNS[self.half].items():
            for text, voice in zip(np.repeat(texts, VOICES_A_TURN).tolist(), voices, strict=False):
                clip = _at_level(self.line.speech(text, voice), SPEECH_LEVEL)
                phone = answer(self.line, asked, clip, background=hiss)
                seconds = _delay(phone, clip)
                if self.shows_errors and seconds > SLOW_SECONDS:
                    words = phone.texts("heard")[-1:]
                    print(f"{voice}: {seconds:.2f} s after {text!r}", words, file=sys.stderr)
                yield seconds

    def barge_in(self, **options):
        """How long the prompt went on, and whether the caller was understood."""
        asked, words, voice = self.draw()
        while asked not in (None, "choice"):  # the other prompts are too short to cut into
            asked, words, voice = self.draw()
        clip = self.line.speech(_unmarked(words), voice)
        if "background" in options:
            clip = _at_level(clip, SPEECH_LEVEL)
        phone = self._interrupted(asked, clip, **options)
        stop = next(iter(phone.times("stop", phone.began_at)), np.inf)
        return stop - phone.began_at, self.is_understood(phone, asked, words, voice)

    def backchannel(self):
        """How long after it the prompt went on; infinite if it was taken for a turn."""
        voice = self.chance.choice(BACKCHANNEL_VOICES[self.half])
        clip = self.line.speech(self.chance.choice(BACKCHANNELS), voice)
        phone = self._interrupted("choice", clip)
        if phone.times("reply", phone.began_at):
            return np.inf
        ended_at = phone.began_at + clip.seconds
        return max(phone.times("sound", phone.began_at), default=ended_at) - ended_at

    def short_no(self, clip):
        phone = self._interrupted("choice", clip)
        return any(fields["act"] == "deny" for fields in heard(phone))

    def silent_caller(self, **options):
        """For the greeting and a read-out: whether each was paused, and whether it was given up."""
        results = []

        async def script(phone):
            for text in (None, SEARCH):
                if text:
                    await phone.type(text)
                began_at = asyncio.get_running_loop().time() + 0.01
                await asyncio.sleep(0.05)
                await phone.next("reply_end", "reply", patience=200)
                results.append([bool(phone.times(kind, began_at)) for kind in ("stop", "reply")])

        self.line.call(script, **options)
        return results

    def echo(self, decibels):
        delay = self.chance.uniform(0.02, 0.4)
        return {"echo": (delay, 10 ** (decibels / 20)), "hears_itself": decibels == 0}

    def _interrupted(self, asked, clip, **options):
        async def script(phone):
            await _lead_up(phone, asked)
            await asyncio.sleep(self.chance.uniform(0.8, 3))
            await asyncio.sleep(-asyncio.get_running_loop().time() % 0.02 + 0.001)
            phone.began_at = asyncio.get_running_loop().time()
            await phone.say(clip)
            await asyncio.sleep(2.5)

        return self.line.call(script, **options)


def answer(line, asked, clip, **options):
    """Hear the question out, say the clip, and wait for the reply to begin."""

    async def script(phone):
        await _lead_up(phone, asked)
        await phone.listen()
        phone.began_at = asyncio.get_running_loop().time()
        await phone.say(clip)
        await asyncio.sleep(2.5)

    return line.call(script, **options)


@contextmanager
def virtual_line():
    with tempfile.TemporaryDirectory() as folder:
        folders = {"data_dir": Path(folder), "cache_dir": TEST_CACHE}
        settings = Settings(**folders, vosk_model=find_vosk_model(), today=TODAY)
        print("| measure | result |\n|---|---|")
        yield VirtualLine(settings, DEFAULT_VOICE)


async def _lead_up(phone, asked):
    for text in LEAD_UP[asked]:
        await phone.type(text)


def _delay(phone, clip):
    """Infinite if no reply came."""
    return max(phone.times("sound", phone.began_at), default=np.inf) - phone.began_at - clip.seconds


def _unmarked(words):
    return " ".join(word for word in words if word != "|")


def heard(phone):
    """The meanings of what was said since the trial began."""
    return [f for time, kind, f in phone.events if kind == "heard" and time >= phone.began_at]


def gist(fields):
    """Acts that the dialog treats alike when they carry the same slots count as one."""
    act = fields["act"] if fields["accepted"] else None
    return "flight" if act in ("inform", "book", "select") else act, fields["slots"]


def real_noes(data, half):
    for folder in (data / "speech" / name for name in ("an4", "speech_commands")):
        for row in read_rows(folder / "manifest.jsonl", half):
            if row["text"] == "no":
                yield through_phone(Clip.read(folder / row["audio"]))


def noises(data, half):
    """The report has all nine recordings, since only one falls in its half."""
    folder = data / "speech" / "noise"
    for row in read_rows(folder / "manifest.jsonl", half if half == "study" else None):
        yield through_phone(Clip.read(folder / row["audio"]))


def _at_level(clip, level):
    return Clip(to_samples(clip.samples * (level / clip.samples.std())), clip.sample_rate)


def show(name, results):
    results = list(results)
    print(f"| {name} | {sum(results)} of {len(results)} ({np.mean(results):.1%}) |", flush=True)


def show_seconds(name, seconds):
    median, p95 = 1000 * np.percentile(seconds, [50, 95], method="nearest")
    print(f"| {name} | median {median:.0f} ms, p95 {p95:.0f} ms, of {len(seconds)} |", flush=True)


def show_prompts(name, calls):
    paused, abandoned = zip(*(prompt for call in calls for prompt in call), strict=True)
    show(f"{name}: prompts paused", paused)
    show(f"{name}: prompts abandoned", abandoned)


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--only", choices=("pauses", "whole", "barge-in", "echo", "noise"))
    arguments = parser.parse_args()
    count, only = range(arguments.trials), arguments.only
    with virtual_line() as line:
        trials = Trials(line, arguments.half, arguments.half)
        if only in (None, "pauses"):
            pauses = [trials.pause() for _ in range(4 * arguments.trials)]
            early = (pause.was_answered for pause in pauses if pause.is_incomplete)
            show("incomplete words answered too early", early)
            show("meaning lost over a pause", (not pause.is_understood for pause in pauses))
            show("the same audio, offline", (not pause.is_understood_offline for pause in pauses))
            show_seconds("whole sentences: answered after", [trials.whole_turn() for _ in count])
        if only in (None, "whole"):
            seconds = np.array(list(trials.varied_turns()))
            show_seconds("varied whole turns: answered after", seconds)
            show("varied whole turns: over 500 ms", seconds > SLOW_SECONDS)
        if only in (None, "barge-in"):
            seconds, understood = zip(*(trials.barge_in() for _ in count), strict=True)
            show_seconds("barge-in: the prompt pauses after", seconds)
            show("barge-in: understood", understood)
            resumed = np.array([trials.backchannel() for _ in count])
            show("backchannel: taken for a turn", np.isinf(resumed))
            show_seconds("backchannel: the prompt resumes after", resumed[np.isfinite(resumed)])
            clips = [line.speech("no", voice) for voice in FLITE_VOICES]
            show("barge-in by a synthetic no: taken", map(trials.short_no, clips))
            clips = real_noes(arguments.data, arguments.half)
            show("barge-in by a real no: taken", map(trials.short_no, clips))
        for decibels in (-15, 0) if only in (None, "echo") else ():
            name = f"echo at {decibels} dB"
            show_prompts(name, [trials.silent_caller(**trials.echo(decibels)) for _ in count[::2]])
            barge_ins = [trials.barge_in(**trials.echo(decibels)) for _ in count]
            show(f"{name}: barge-ins understood", (understood for _, understood in barge_ins))
        for decibels in NOISE_DECIBELS if only in (None, "noise") else ():
            name, level = f"noise {decibels} dB below", SPEECH_LEVEL / 10 ** (decibels / 20)
            backgrounds = [_at_level(n, level) for n in noises(arguments.data, arguments.half)]
            show_prompts(name, [trials.silent_caller(background=b) for b in backgrounds])
            barge_ins = [trials.barge_in(background=b) for b, _ in zip(cycle(backgrounds), count)]
            show(f"{name}: barge-ins understood", (understood for _, understood in barge_ins))


if __name__ == "__main__":
    main()
