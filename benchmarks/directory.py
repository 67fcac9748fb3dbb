"""The directory line on phone audio: entries found, acts, and with --timing its cost.

The names and wordings are made up and the voices are flite's, so it needs no public data.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from atisline.cache import content_key
from atisline.lines.directory.book import Book
from atisline.lines.directory.entries import read_entries
from atisline.models.meaning import Method
from atisline.models.sentence import sentence_of
from atisline.models.spotted_acts import SpottedActs
from atisline.recognizer.listener import Listener, transcribe
from atisline.recognizer.opening import NARROW_SEARCH, WIDE_SEARCH, open_recognizer
from atisline.recognizer.phones import likeness
from atisline.recognizer.vosk_graph import read_vocabulary
from atisline.server.offline import OfflineLine
from atisline.server.settings import Settings
from benchmarks import directory_callers as callers
from benchmarks.phone_audio import parse_arguments, show
from benchmarks.public_data import HALVES

QUESTION_BEFORE = {"ask_number": "name", "inform": "name", "greet": "name", "help": "name"}
QUESTION_BEFORE |= {"narrow": "choice", "thanks": None, "goodbye": None}
"""The other acts follow a number and "Shall I put you through?"."""


class Silent:
    """In place of the second decode."""

    def decode(self, asked):
        return self

    def feed(self, samples):
        pass

    def finish(self):
        return {}


def recognizers(line, settings, *, ablations):
    """By what each has of the whole, which comes last."""
    phrasing, whole = line.understanding.line.phrasing, line.understanding.recognizer
    graph = whole.grammar.fst.arcs.tobytes()
    key = content_key(
        [repr(phrasing), str(settings.vosk_model), graph, *WIDE_SEARCH, *NARROW_SEARCH]
    )

    def remembered(engine, name):
        return callers.RememberedEngine(engine, settings.cache_dir / "alternatives" / key / name)

    both = whole.engine
    both = replace(both, listed=remembered(both.listed, "listed"))
    both = replace(both, opened=remembered(both.opened, "opened"))
    if not ablations:
        return {"the line": replace(whole, engine=both)}
    plain = open_recognizer(replace(phrasing, by_sound=()), settings, settings.cache_dir)
    plain = replace(plain, engine=remembered(plain.engine, "plain"))
    engines = {
        "+ spotting in its N-best": replace(both, listed=plain.engine, opened=Silent()),
        "+ second decode": replace(both, listed=plain.engine),
        "stand-ins, no spotting": both.listed,
        "the line": both,
    }
    return {"one decode, exact names": plain} | {
        name: replace(whole, engine=engine) for name, engine in engines.items()
    }


def first_choice(step):
    task = step.state.task
    return task.entry or (task.matches[0][0] if task.matches else None)


def place_call(line, recognizer, request, arguments, turns):
    """Whether the entry came first, whether the call reached it, and the call as text."""
    call, text, talk = line.call(can_transfer=True), request.text, []
    for turn in range(turns):
        clip = callers.by_phone(text, request.voice, arguments)
        step = call.say(transcribe(recognizer, clip, call.step.asked))
        heard = call.meaning.to_json() if call.meaning else {}
        details = [heard.get(name) for name in ("text", "act", "confidence", "slot_confidence")]
        talk.append(f"  > {text} ({request.voice}) {details}\n  < {step.text}")
        if turn == 0:
            is_first = first_choice(step) == request.entry
        if step.ending or not request.entry or step.state.task.entry == request.entry:
            break
        text = callers.next_words(step, request, turn)
    return is_first, step, talk


def share(results):
    return f"{np.mean(results):.1%}"


def measure_entries(line, variants, requests, vocabulary, arguments):
    outside = np.array([callers.is_outside(own.entry, vocabulary) for own in requests])

    def show_split(name, results):
        results = np.array(results)
        inside, rest = share(results[~outside]), share(results[outside])
        show(name, share(results), f"inside the lexicon {inside}, outside {rest}")

    print(f"{len(requests)} requests, {outside.sum()} of them outside the lexicon")
    for name, recognizer in variants.items():
        turns = callers.MAX_TURNS if name == "the line" else 1
        calls = [place_call(line, recognizer, own, arguments, turns) for own in requests]
        show_split(f"right entry first: {name}", [is_first for is_first, _, _ in calls])
    ends = [
        step.state.task.entry == own.entry
        for (_, step, _), own in zip(calls, requests, strict=True)
    ]
    show_split(f"right entry within {callers.MAX_TURNS} turns", ends)
    show("turns a call", f"{np.mean([len(talk) for *_, talk in calls]):.2f}")
    wrong = [is_transfer(step) and not ok for (_, step, _), ok in zip(calls, ends, strict=True)]
    show("put through to the wrong entry", sum(wrong))
    for (is_first, _, talk), ok, own in zip(calls, ends, requests, strict=True):
        if arguments.errors and not (is_first and ok):
            print(f"{own.entry.name}, {own.entry.department}: {ok}", *talk, sep="\n")


def is_transfer(step):
    return hasattr(step.ending, "target")


def measure_unlisted(line, variants, requests, arguments):
    for name in dict.fromkeys([next(iter(variants)), "the line"]):
        calls = [place_call(line, variants[name], own, arguments, 1) for own in requests]
        wrong = [talk for _, step, talk in calls if is_transfer(step)]
        show(f"unlisted names put through to someone: {name}", len(wrong), f"of {len(calls)}")
    if arguments.errors:
        print(*(talk[0] for talk in wrong), sep="\n")


def eq_7(line, finder):
    values = line.model.reader.values
    sentences = map(sentence_of, line.interpreter.source.examples())
    examples = [
        (values.marked(own.words, own.runs, values.matches(own.words)), own.act)
        for own in sentences
    ]
    return SpottedActs(examples, line.phrasing.classes, finder.phones, likeness())


def measure_acts(offline, recognizer, turns, arguments):
    line, today = offline.understanding.line, offline.backend.clock().date()
    spotted = eq_7(line, recognizer.engine.finder)
    ranks = {"the line": [], "FFCMM and verifier, as in Wu's paper": [], "Yang's eq. 7": []}
    for turn in turns:
        asked = QUESTION_BEFORE.get(turn.act, "confirm")
        heard = transcribe(recognizer, callers.by_phone(turn.text, turn.voice, arguments), asked)
        meanings = [line.understand(heard, asked, today, method) for method in Method]
        orders = [list(dict.fromkeys([own.act, *dict(own.leading_acts)])) for own in meanings]
        orders.append(spotted.rank([tuple(own.text.split()) for own in heard[:1]]))
        for own, order in zip(ranks.values(), orders, strict=True):
            own.append([*order[:3], turn.act].index(turn.act))
        if arguments.errors and orders[0][0] != turn.act:
            print(f"  {turn.act} as {orders[0][:3]}: {turn.text} / {meanings[0].text}")
    print(f"{len(turns)} turns of the paper's 16 acts, ranked among the line's {len(line.acts)}")
    for name, own in ranks.items():
        show(f"act first: {name}", share(np.equal(own, 0)), f"top three {share(np.less(own, 3))}")


def cpu_seconds():
    times = psutil.Process().cpu_times()
    return time.process_time() + times.children_user + times.children_system


def measure_cost(line, requests, arguments, began):
    recognizer = line.understanding.recognizer
    show("CPU s to open the line (with its graph, if that is new)", f"{cpu_seconds() - began:.1f}")
    show("memory, MB", psutil.Process().memory_info().rss >> 20)
    hearing, answering, right = [], [], []
    for request in [requests[0], *requests]:
        clip, call = callers.by_phone(request.text, request.voice, arguments), line.call()
        listener = Listener(recognizer, clip.sample_rate)
        listener.begin(call.step.asked)
        start = time.process_time()
        listener.feed(clip.samples)
        pause = time.process_time()
        right.append(first_choice(call.say(listener.hypotheses())) == request.entry)
        answering.append(1000 * (time.process_time() - pause))
        hearing.append((pause - start) * clip.sample_rate / len(clip.samples))
    show("CPU s to decode a second of a request", f"{np.mean(hearing[1:]):.3f}")
    median, worst = np.percentile(answering[1:], [50, 95])
    show("CPU ms from the pause to the reply's text", f"{median:.0f}", f"p95 {worst:.0f}")
    show("right entry first", share(right[1:]), f"of {len(requests)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vosk-model", type=Path, required=True)
    parser.add_argument("--cache-dir", type=Path, default=Settings().cache_dir)
    parser.add_argument("--half", choices=HALVES, default="report")
    parser.add_argument("--names", type=int, default=1000)
    parser.add_argument("--requests", type=int, default=300)
    parser.add_argument("--voices", type=int, default=3, help="for each wording of an act")
    parser.add_argument("--snr", type=float, default=20, help="in dB")
    parser.add_argument("--ablations", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--timing", action="store_true", help="measure only the cost")
    parser.add_argument("--errors", action="store_true", help="print each miss")
    arguments = parse_arguments(parser)
    half, vocabulary = arguments.half, read_vocabulary(arguments.vosk_model)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "directory.csv")
        unlisted = callers.write_directory(path, half, arguments.names, vocabulary)
        book = Book(read_entries(path), callers.NICKNAMES)
        requests = callers.requests(half, book, vocabulary, arguments.requests)
        places = {"vosk_model": arguments.vosk_model, "cache_dir": arguments.cache_dir}
        settings = Settings(line="directory", directory=path, data_dir=scratch, **places)
        began = cpu_seconds()
        line = OfflineLine(settings)
        if arguments.timing:
            measure_cost(line, requests, arguments, began)
            return
        variants = recognizers(line, settings, ablations=arguments.ablations)
        if requests:
            measure_entries(line, variants, requests, vocabulary, arguments)
            measure_unlisted(line, variants, callers.requests_in_vain(half, unlisted), arguments)
        if turns := callers.act_turns(half, book, arguments.voices):
            measure_acts(line, variants["the line"], turns, arguments)


if __name__ == "__main__":
    main()
