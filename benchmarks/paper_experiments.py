"""Section 5 of Wu, Yan and Lin (2002), rerun on ATIS. It prints the tables of docs/paper.md.

    python -m benchmarks.paper_experiments DATA [--half study] [--spoken 300]

One half of ATIS is reported on. Some sentences of the other choose alpha, R, beta and T, in the
paper's order, and the rest of it trains the models.
"""

import json
import math
import os
import random
import textwrap
from collections import Counter
from dataclasses import astuple, dataclass
from datetime import date
from pathlib import Path

import numpy as np

import atisline
from atisline.cache import cached_folder, content_key
from atisline.lines.line import Line
from atisline.models.corpus import read_corpus
from atisline.models.fuzzy_classes import class_perplexity
from atisline.models.meaning import Hypothesis, Meaning, Method
from atisline.models.model import Model
from atisline.models.paper import PaperRule
from atisline.models.training import literal_corpus, train
from atisline.models.words import spoken
from atisline.recognizer.opening import open_recognizer
from atisline.server.settings import Settings
from atisline.workbench.evaluation import measures
from atisline.workbench.evaluation.delivery import Delivery, Phone
from atisline.workbench.evaluation.measures import accepted, fcr, sacr
from atisline.workbench.evaluation.outcome import Outcome
from atisline.workbench.speech import FLITE_VOICES
from benchmarks.keyword_baseline import KeywordBaseline
from benchmarks.phone_audio import settings_of
from benchmarks.public_data import data_parser, half_of

ALPHAS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
BETAS = ALPHAS
RADII = (1.0, 0.9, 0.8, 0.7, 0.6)
THRESHOLDS = (-10, -5, -2, -0.9, -0.5, -0.2, -0.1, -0.03, -0.01, -0.001)
MAX_REJECTED = 0.06
LENGTHS = {"1-3": (1, 3), "4": (4, 4), "5": (5, 5), "6": (6, 6), "7-8": (7, 8), "9+": (9, 999)}
PAPER_CLASSES = {  # Table 2
    1.0: (21, 73.09, 17.32),
    0.9: (24, 97.54, 15.44),
    0.8: (33, 78.01, 13.64),
    0.7: (38, 69.02, 12.64),
    0.6: (46, 53.48, 11.27),
}


@dataclass
class Turns:
    """Examples, each with the hypotheses that there are for it."""

    examples: list
    lists: list
    is_recognized: bool = True

    def __post_init__(self):
        self.lists = [own or [Hypothesis("")] for own in self.lists]
        self.words = [[spoken(each.text) for each in own] for own in self.lists]
        self.acoustic = [np.array([each.acoustic for each in own]) for own in self.lists]
        self._scores = {}

    def scores(self, literal):
        if literal.radius not in self._scores:
            self._scores[literal.radius] = [literal.score(words) for words in self.words]
        return self._scores[literal.radius]

    def outcomes(self, meanings):
        pairs = zip(self.examples, meanings, strict=True)
        return [Outcome(example, meaning, self.is_recognized) for example, meaning in pairs]


class Systems:
    """Each gives the outcomes of some turns."""

    def __init__(self, model, examples):
        self.model = model
        self.corpus = literal_corpus(examples, model.acts)
        self.literals = {radius: self.corpus.model(radius) for radius in RADII}
        self._keywords = KeywordBaseline(examples)
        self._commonest = Counter(example.act for example in examples).most_common(1)[0][0]

    def commonest(self, turns):
        return turns.outcomes(Meaning("", self._commonest, True, 1) for _ in turns.examples)

    def keywords(self, turns, alpha):
        """On the best hypothesis by eq. 18."""
        meanings = []
        for index, scores in enumerate(turns.scores(self.literals[RADII[0]])):
            best = ((1 - alpha) * turns.acoustic[index] + alpha * scores.bigram).argmax()
            act = self._keywords.act(turns.words[index][best])
            meanings.append(Meaning(turns.lists[index][best].text, act, True, 1))
        return turns.outcomes(meanings)

    def ffcmm(self, turns, radius, alpha, beta, threshold=-math.inf):
        rule = PaperRule(alpha, beta, threshold)
        meanings = []
        for index, own in enumerate(turns.scores(self.literals[radius])):
            decision = rule.decide(turns.acoustic[index], own.bigram, own.ffcmm, own.verification)
            text = turns.lists[index][decision.weights.argmax()].text
            act = self.model.acts[decision.act]
            meanings.append(Meaning(text, act, decision.accepted and bool(text), 1))
        return turns.outcomes(meanings)

    def default(self, turns, without=None):
        line = Line(Path(), self.model.without(without) if without else self.model, None)
        return turns.outcomes(line.understand(own, None, date.today()) for own in turns.lists)

    def fcr(self, outcomes):
        return fcr(outcomes, self.corpus.dictionary)

    def tune(self, turns):
        """R, alpha, beta and T. The paper chooses by SACR; FCR breaks its ties."""

        def merit(outcomes):
            return sacr(outcomes), self.fcr(outcomes)

        alpha = max(ALPHAS, key=lambda alpha: merit(self.keywords(turns, alpha)))
        radius, beta = max(
            ((radius, beta) for radius in RADII for beta in BETAS),
            key=lambda pair: merit(self.ffcmm(turns, pair[0], alpha, pair[1])),
        )
        return self.with_threshold(turns, radius, alpha, beta)

    def with_threshold(self, turns, *weights):
        def total_error(threshold):
            outcomes = self.ffcmm(turns, *weights, threshold)
            errors = measures.false_acceptance(outcomes) + measures.false_rejection(outcomes)
            return measures.rejected(outcomes) > MAX_REJECTED, errors

        return *weights, min(THRESHOLDS, key=total_error)


def source_key(*packages):
    """What is cached here is of no use once the code that made it has changed."""
    folders = (Path(atisline.__file__).parent / package for package in packages)
    paths = sorted(path for folder in folders for path in folder.rglob("*"))
    return content_key(path.read_bytes() for path in paths if path.suffix == ".py")


def trained(examples, cache_dir):
    key = content_key([source_key("models"), *(repr(example) for example in examples)])
    return Model.load(cached_folder(cache_dir / key, lambda out: train(examples).save(out)))


def by_phone(examples, model, method, settings, cache_dir):
    def decode(out):
        recognizer = open_recognizer(model.phrasing, settings, settings.cache_dir, method=method)
        delivery = Delivery(settings.cache_dir, voices=FLITE_VOICES, phone=Phone())
        lists = [list(map(astuple, own)) for own in delivery.hypotheses(examples, recognizer)]
        (out / "lists.json").write_text(json.dumps(lists))

    code = source_key("recognizer", "audio", "workbench/evaluation")
    parts = [code, repr(model.phrasing), method, str(settings.vosk_model)]
    folder = cached_folder(cache_dir / content_key([*parts, *map(repr, examples)]), decode)
    lists = json.loads((folder / "lists.json").read_text())
    return Turns(examples, [[Hypothesis(*each) for each in own] for own in lists])


def as_text(examples):
    return Turns(examples, [[Hypothesis(each.text)] for each in examples], is_recognized=False)


def table(title, header, rows):
    """Shares are printed as percentages."""

    def cell(value):
        if isinstance(value, float):
            return "" if math.isnan(value) else f"{100 * value:.1f}"
        return str(value)

    print(f"\n### {title}\n")
    rule = ["---", *["--:"] * (len(header) - 1)]
    for row in (header, rule, *rows):
        print("| " + " | ".join(map(cell, row)) + " |")


def marked(values, chosen):
    return [f"**{value:g}**" if value == chosen else f"{value:g}" for value in values]


def compare(systems, chosen, chosen_for_text, audio, own_audio, text):
    def run(paper_turns, own_turns, chosen):
        radius, alpha, beta, _ = chosen
        return {
            "The commonest act": systems.commonest(paper_turns),
            "Keywords": systems.keywords(paper_turns, alpha),
            "FFCMM": systems.ffcmm(paper_turns, radius, alpha, beta),
            "FFCMM + verification": systems.ffcmm(paper_turns, *chosen),
            "Default, on the same N-best lists": systems.default(paper_turns),
            "Default": systems.default(own_turns),
            "Default without the FFCMM": systems.default(own_turns, "ffcmm"),
            "Default without the verifier": systems.default(own_turns, "verifier"),
        }

    heard, read = run(audio, own_audio, chosen), run(text, text, chosen_for_text)
    in_the_paper = {
        "Keywords": (80.4, 76.5),
        "FFCMM": (88.4, 82.7),
        "FFCMM + verification": ("91.3 (M)", "85.1 (M)"),
    }

    def acts(outcomes):
        if all(outcome.meaning.accepted for outcome in outcomes):
            return sacr(outcomes), "", ""
        return sacr(outcomes), measures.rejected(outcomes), sacr(accepted(outcomes))

    def fragments(name, outcomes):
        if name == "The commonest act":
            return "", ""
        kept = accepted(outcomes)
        return systems.fcr(outcomes), systems.fcr(kept) if len(kept) < len(outcomes) else ""

    table(
        "From phone audio",
        ["System", "Paper's SACR", "Paper's FCR", "SACR", "Rejected", "MSACR", "FCR", "MFCR"],
        [
            [name, *map(str, in_the_paper.get(name, ("", ""))), *acts(own), *fragments(name, own)]
            for name, own in heard.items()
        ],
    )
    del read["Default, on the same N-best lists"]
    table(
        "From text",
        ["System", "SACR", "Rejected", "MSACR"],
        [[name, *acts(own)] for name, own in read.items()],
    )
    by_length(systems, heard)


def by_length(systems, heard):
    def of_length(outcomes, least, most):
        segment = systems.corpus.dictionary.segment
        return [each for each in outcomes if least <= len(segment(each.said.words)) <= most]

    groups = {
        name: [of_length(heard[name], *lengths) for lengths in LENGTHS.values()]
        for name in ("Keywords", "FFCMM", "FFCMM + verification", "Default")
    }
    table(
        "SACR by length, from phone audio (Table 4)",
        ["Fragments", *LENGTHS],
        [
            ["Sentences", *map(len, groups["Default"])],
            *([name, *map(sacr, own)] for name, own in groups.items()),
        ],
    )


def sweep(systems, chosen, audio):
    radius, alpha, beta, threshold = chosen
    runs = [systems.keywords(audio, each) for each in ALPHAS]
    table(
        "The bigram's weight, with keywords (Fig. 8)",
        ["alpha", *marked(ALPHAS, alpha)],
        [["SACR", *map(sacr, runs)], ["FCR", *map(systems.fcr, runs)]],
    )
    grid = {r: [systems.ffcmm(audio, r, alpha, each) for each in BETAS] for r in RADII}
    names = marked(RADII, radius)
    table(
        "The recognizer's weight against the FFCMM, and the radius (Table 3, Fig. 9)",
        ["beta", *marked(BETAS, beta)],
        [
            *([f"SACR, R = {n}", *map(sacr, grid[r])] for n, r in zip(names, RADII, strict=True)),
            [f"FCR, R = {radius:g}", *map(systems.fcr, grid[radius])],
        ],
    )
    runs = [systems.ffcmm(audio, radius, alpha, beta, each) for each in THRESHOLDS]
    table(
        "The verifier's threshold (Fig. 10)",
        ["T", *marked(THRESHOLDS, threshold)],
        [
            ["Rejected", *map(measures.rejected, runs)],
            ["False acceptance", *map(measures.false_acceptance, runs)],
            ["False rejection", *map(measures.false_rejection, runs)],
            ["MSACR", *(sacr(accepted(run)) for run in runs)],
        ],
    )


def perplexities(corpus):
    columns = []
    for radius in RADII:
        fuzzy = corpus.memberships(radius)
        hard = np.eye(fuzzy.shape[1])[fuzzy.argmax(axis=1)]
        ours = (f"{class_perplexity(corpus.bigram_counts, each):.1f}" for each in (fuzzy, hard))
        pairs = zip((fuzzy.shape[1], *ours), PAPER_CLASSES[radius], strict=True)
        columns.append([f"{own} ({theirs})" for own, theirs in pairs])
    names = ("Classes", "Fuzzy classes (eq. 13)", "Hard classes (eq. 8)")
    table(
        "Class bigram perplexity, with the paper's in brackets (Table 2)",
        ["R", *marked(RADII, None)],
        zip(names, *columns, strict=True),
    )


def main():
    parser = data_parser(__doc__)
    parser.add_argument("--spoken", type=int, default=300, help="sentences to report from audio")
    parser.add_argument("--tuning", type=int, default=150, help="sentences to tune on")
    parser.add_argument("--vosk-model", default=os.environ.get("ATISLINE_VOSK_MODEL"))
    parser.add_argument(
        "--cache-dir", default=os.environ.get("ATISLINE_CACHE_DIR", Settings().cache_dir)
    )
    arguments = parser.parse_args()
    settings = settings_of(arguments)
    cache_dir = settings.cache_dir / "paper-experiments"

    examples = read_corpus(arguments.data / "atis" / "train-spoken.jsonl")
    random.Random(0).shuffle(examples)
    reported = [each for each in examples if half_of(each.text) == arguments.half]
    others = [each for each in examples if half_of(each.text) != arguments.half]
    tuning = others[: arguments.tuning]
    tuning_texts = {each.text for each in tuning}
    training = [each for each in others if each.text not in tuning_texts]
    sample = reported[: arguments.spoken]

    model = trained(training, cache_dir)
    systems = Systems(model, training)
    chosen = systems.tune(by_phone(tuning, model, Method.PAPER, settings, cache_dir))
    audio, own_audio = (
        by_phone(sample, model, method, settings, cache_dir)
        for method in (Method.PAPER, Method.BEST)
    )
    # Ten hypotheses have ten chances to be verified, so text needs a threshold of its own.
    chosen_for_text = systems.with_threshold(as_text(tuning), *chosen[:3])

    radius, alpha, beta, threshold = chosen
    summary = (
        f"Trained on {len(training):,} sentences with {len(model.acts)} acts, tuned on"
        f" {len(tuning)}, and measured on the {arguments.half} half: {len(reported):,} sentences"
        f" as text, and {len(sample)} of them as synthetic speech. Tuning chose"
        f" R = {radius:g}, alpha = {alpha:g}, beta = {beta:g} and T = {threshold:g}"
        f" ({chosen_for_text[-1]:g} for text)."
    )
    print(textwrap.fill(summary, 100))
    compare(systems, chosen, chosen_for_text, audio, own_audio, as_text(reported))
    sweep(systems, chosen, audio)
    perplexities(systems.corpus)


if __name__ == "__main__":
    main()
