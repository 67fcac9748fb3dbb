"""What it costs to listen to a caller who speaks a third of the time, on the built-in line.

    python -m benchmarks.listening_cost DATA --vosk-model FOLDER

The baseline is Vosk with a run-time grammar of the line's sentences, always decoding. Linux only.
"""

from pathlib import Path
from resource import getpagesize

import numpy as np

from atisline.audio.channel import SAMPLE_RATE, through_phone
from atisline.lines.line import load_line
from atisline.lines.source import read_source
from atisline.models.words import spoken
from atisline.recognizer.listener import Listener, transcribe
from atisline.recognizer.opening import open_recognizer
from benchmarks import phone_audio
from benchmarks.phone_audio import show
from benchmarks.timing import timed

PACKET_SECONDS = 0.02
PAUSE_SECONDS = 0.14
CALLS_AT_ONCE = 10


def packets(clip):
    return np.array_split(clip.samples, round(clip.seconds / PACKET_SECONDS))


def listen(recognizer, turns):
    """Asks for the words at each pause, as a call does. Returns how long each answer took."""
    listener, waits = Listener(recognizer, SAMPLE_RATE), []
    for turn in turns:
        listener.begin(None)
        answered = 0.0
        for packet in turn:
            activity = listener.feed(packet)
            if activity.speech_seconds > answered and activity.silence_seconds >= PAUSE_SECONDS:
                answered = activity.speech_seconds
                waits.append(timed(listener.hypotheses)[1])
    return waits


def always_decode(recognizer, turns):
    for turn in turns:
        for packet in turn:
            if recognizer.AcceptWaveform(packet.tobytes()):
                recognizer.Result()


def megabytes_a_call(recognizer, clip):
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * getpagesize() / 1e6

    before = resident()
    listeners = [Listener(recognizer, SAMPLE_RATE) for _ in range(CALLS_AT_ONCE)]
    for listener in listeners:
        listener.feed(clip.samples)
    return (resident() - before) / CALLS_AT_ONCE


def main():
    parser = phone_audio.audio_parser(__doc__)
    parser.add_argument("--line", default="atis")
    parser.set_defaults(sentences=18)
    arguments = phone_audio.parse_arguments(parser)
    settings = phone_audio.settings_of(arguments)
    line = load_line(arguments.line, settings.cache_dir)
    recognizer, seconds = timed(open_recognizer, line.phrasing, settings, settings.cache_dir)
    show("Opening the compiled recognizer, CPU s", f"{seconds:.2f}")
    speeches = [speech for _, speech in phone_audio.atis_speech(arguments)]
    clips = [
        through_phone(speech, snr_db=arguments.snr, margin_seconds=speech.seconds)
        for speech in speeches
    ]
    minutes = sum(clip.seconds for clip in clips) / 60
    transcribe(recognizer, clips[0])
    longest = max(clips, key=lambda clip: clip.seconds)
    show("MB a call, in its longest sentence", f"{megabytes_a_call(recognizer, longest):.1f}")

    waits, seconds = timed(listen, recognizer, [packets(clip) for clip in clips])
    median, slow = 1000 * np.percentile(waits, [50, 95])
    show("From a pause to the N-best list, CPU ms", f"{median:.0f}", f"p95 {slow:.0f}")
    show("CPU s a call-minute", f"{seconds / minutes:.2f}")

    sentences = [spoken(example.text) for example in read_source(line.folder).examples()]
    plain = phone_audio.runtime_grammar(arguments.vosk_model, sentences)
    turns = [packets(clip.resampled(16000)) for clip in clips]
    always_decode(plain, turns[:2])
    _, plain_seconds = timed(always_decode, plain, turns)
    show("  Vosk's run-time grammar, always decoding", f"{plain_seconds / minutes:.2f}")
    show("  ratio", f"{seconds / plain_seconds:.2f}", "at most 0.25")


if __name__ == "__main__":
    main()
