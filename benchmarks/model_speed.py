"""CPU time of the scorer, of understanding a 10-best list, and of training.

    python -m benchmarks.model_speed [DATA] [--ten-times]

Without DATA only the built-in line is timed. With it, training is timed on ATIS and on a tenth of
it; --ten-times adds ten times ATIS, which takes ten minutes.
"""

import argparse
import random
import statistics
from dataclasses import replace
from pathlib import Path

from atisline.lines.folders import find_line
from atisline.lines.line import train_source
from atisline.lines.source import read_source
from atisline.models.corpus import read_corpus
from atisline.models.meaning import Hypothesis, Method
from atisline.models.training import train
from atisline.models.words import spoken
from benchmarks.timing import timed

LISTS = 500
DEPTH = 10


def ten_best_lists(examples):
    """Sentences of at least nine words, each with nine others that lack one of its words."""
    sentences = [words for words in (spoken(e.text) for e in examples) if len(words) >= DEPTH - 1]
    return [
        [
            Hypothesis(" ".join(words[:gap] + words[gap + 1 :]), -0.5 * rank)
            for rank, gap in enumerate(range(len(words), len(words) - DEPTH, -1))
        ]
        for words in random.Random(0).sample(sentences, LISTS)
    ]


def report_times(name, work, inputs):
    work(inputs[0])
    seconds = [timed(work, each)[1] for each in inputs]
    median, slow = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    print(f"  {name:52}{1000 * median:6.3f} ms, 95th percentile {1000 * slow:.3f}")


def report_parsing(model, examples):
    lists = ten_best_lists(examples)
    length = statistics.fmean(len(hypotheses[0].text.split()) for hypotheses in lists)
    print(f"  {LISTS} lists of {DEPTH} hypotheses, {length:.1f} words long; medians:")
    scored = [model.literal.score([spoken(each.text) for each in own]) for own in lists]
    report_times(
        f"Viterbi against all {len(model.acts)} acts (aim: 1 ms)",
        lambda scores: model.literal.ffcmm.search(scores.indices, scores.offsets),
        scored,
    )
    for method in Method:
        report_times(
            f"act and slots by --method {method} (aim: 2 ms)",
            lambda hypotheses, method=method: model.parse(hypotheses, None, method),
            lists,
        )


def multiplied(examples, times):
    """Copies with a word of their own, so that no step of training can take them as one."""
    return [
        replace(example, text=f"{example.text} {'x' * copy}", tags=(*example.tags, "O"))
        for copy in range(1, times + 1)
        for example in examples
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="the folder of public data sets")
    parser.add_argument("--ten-times", action="store_true")
    arguments = parser.parse_args()

    source = read_source(find_line("atis"))
    examples = source.examples()
    model, seconds = timed(train_source, source, examples)
    print(f"The built-in line: {len(examples)} sentences, trained in {seconds:.1f} s")
    report_parsing(model, examples)
    if arguments.data:
        examples = read_corpus(arguments.data / "atis/train.jsonl")
        tenth = timed(train, examples[::10])[1]
        model, seconds = timed(train, examples)
        print(f"ATIS: {len(examples)} sentences, trained in {seconds:.1f} s (aim: 120)")
        print(f"  {seconds / tenth:.1f} times as long as a tenth of them")
        report_parsing(model, examples)
        if arguments.ten_times:
            longer = timed(train, multiplied(examples, 10))[1]
            print(f"  ten times as many take {longer / seconds:.1f} times as long (aim: 12)")


if __name__ == "__main__":
    main()
