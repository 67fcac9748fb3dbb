"""Act errors with 10 labelled sentences an act: trained on those alone, and with labels spread.

    python -m benchmarks.few_labels DATA [--half study] [--draws 3] [--labels-only]

The study half is the corpus, and the report half the test. With `--half study`, two thirds of the
study half are the corpus and the rest is the test. `--labels-only` trains nothing, and gives only
the errors of the automatic labels.
"""

import random
from collections import defaultdict
from dataclasses import replace
from statistics import mean

from atisline.models.discovery.spreading import spread_labels, with_guesses
from atisline.models.example import Example
from atisline.models.meaning import Hypothesis, Method
from atisline.models.training import train
from atisline.workbench.metrics import share
from benchmarks.public_data import data_parser, read_rows

LABELS_AN_ACT = 10


def atis(data, half):
    """In groups that stay on one side of a split."""
    groups = defaultdict(list)
    for row in read_rows(data / "atis/train.jsonl", half):
        groups[row["text"]].append(Example(row["text"], row["act"]))
    return [*groups.values()]


def multidogo(data, half):
    """The turns that have words and one intent, by dialog."""
    return [
        [
            Example(turn["text"], acts[0])
            for turn in dialog["turns"]
            if len(acts := [act["act"] for act in turn["acts"] if act["act"] != "slot"]) == 1
            and turn["text"].strip()
        ]
        for dialog in read_rows(data / "multidogo_airline/train.jsonl", half)
    ]


def corpus_and_test(read, data, half):
    groups = read(data, "study")
    sides = (
        (groups, read(data, half))
        if half == "report"
        else (groups[1::3] + groups[2::3], groups[::3])
    )
    return ([example for group in side for example in group] for side in sides)


def partly_labelled(examples, seed):
    by_act = defaultdict(list)
    for index, example in enumerate(examples):
        by_act[example.act].append(index)
    dice = random.Random(seed)
    kept = {i for own in by_act.values() for i in dice.sample(own, min(LABELS_AN_ACT, len(own)))}
    return [each if i in kept else replace(each, act=None) for i, each in enumerate(examples)]


def errors(model, test):
    """The share of sentences with a wrong act, and that share averaged over the acts."""
    acts = {text: model.parse([Hypothesis(text)]).act for text in {each.text for each in test}}
    by_act = defaultdict(list)
    for each in test:
        by_act[each.act].append(acts[each.text] != each.act)
    return share(acts[each.text] != each.act for each in test), mean(map(share, by_act.values()))


def one_draw(corpus, test, seed, labels_only):
    partial = partly_labelled(corpus, seed)
    figures = {}
    for method in (Method.PAPER, Method.BEST):
        guesses = spread_labels(partial, method)
        wrong = {index: guess.act != corpus[index].act for index, guess in guesses.items()}
        figures[f"automatic labels wrong, {method}"] = share(wrong.values())
    figures["sent to review"] = share(guess.is_doubtful for guess in guesses.values())
    figures["wrong among the rest"] = share(wrong[i] for i in wrong if not guesses[i].is_doubtful)
    if not labels_only:
        alone = [example for example in partial if example.act]
        for name, examples in (("alone", alone), ("spread", with_guesses(partial, guesses))):
            overall, by_act = errors(train(examples), test)
            figures |= {f"test errors, {name}": overall, f"  mean over acts, {name}": by_act}
    return figures


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--labels-only", action="store_true")
    arguments = parser.parse_args()
    for read in (atis, multidogo):
        corpus, test = corpus_and_test(read, arguments.data, arguments.half)
        print(f"{read.__name__}: {len(corpus)} in the corpus, {len(test)} in the test", flush=True)
        draws = [one_draw(corpus, test, n, arguments.labels_only) for n in range(arguments.draws)]
        means = {name: mean(draw[name] for draw in draws) for name in draws[0]}
        for name, figure in means.items():
            print(f"  {name:32}{figure:6.1%}  ({', '.join(f'{d[name]:.1%}' for d in draws)})")
        if not arguments.labels_only:
            fewer = 1 - means["test errors, spread"] / means["test errors, alone"]
            print(f"  {fewer:.0%} fewer act errors (aim: 30%)", flush=True)


if __name__ == "__main__":
    main()
