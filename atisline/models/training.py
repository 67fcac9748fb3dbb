"""From examples to a model.

The parts first learn from most of the examples, and the weights and thresholds that join them are
chosen on the rest. Then the parts learn from all.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import replace

from atisline.errors import UserError
from atisline.models import held_out
from atisline.models.combination_fitting import fit_combination
from atisline.models.evidence import Reader
from atisline.models.example import Example, ValueLists
from atisline.models.fragment_model import FragmentModel
from atisline.models.fragment_training import FragmentCorpus
from atisline.models.linear import cues, train_linear
from atisline.models.model import Model
from atisline.models.network.course import BATCH_SIZE, Course
from atisline.models.network.features import learn_vocabulary
from atisline.models.network.learner import Learner
from atisline.models.network.network import Network
from atisline.models.paper import PaperRule
from atisline.models.paper_fitting import fit_paper_rule
from atisline.models.sentence import Sentence, Words, misheard, sentences_of
from atisline.models.value_classes import SlotClasses, ValueClasses, learn_value_classes
from atisline.models.variation import Variations

Progress = Callable[[str, float], None]
"""Told what training is doing, and what share of all its work is done."""

MAX_ACTS = 1000
MAX_SLOTS = 300
RADII = (0.7, 0.5, 0.9)
"""The paper's R, and others to try."""
PASSES_A_GROUP = 55
PASSES_A_SENTENCE = 3
"""Where groups are few and large, as templates and callers are, sentences are counted instead."""
EXTRA_PASSES, EXTRA_SENTENCES = 12, 2000
"""A corpus's first few sentences get more passes."""
LEAST_STEPS = 300
FIRST_STAGE = 0.6
"""The share of the network's steps that it takes before it meets the held-out sentences."""


def train(
    examples: Sequence[Example],
    value_lists: ValueLists | None = None,
    *,
    slot_classes: SlotClasses | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Model:
    """The same examples, lists and seed give the same model, on any processor.

    `slot_classes` names the lists that each slot draws on. Without it, that is learned from the
    tags, and so are lists for the slots that have none.
    """
    report = progress or (lambda stage, done: None)
    report("reading the examples", 0.0)
    sentences = sentences_of(examples)
    acts, slots = _labels(sentences)
    values = learn_value_classes(sentences, value_lists or {}, slot_classes)
    vocabulary = learn_vocabulary(sentences, values.lists)
    learner = Learner(vocabulary, slots, acts, seed)
    steps = _step_count(sentences)

    def teach(course: Course, first: int, last: int, favoured: Container[str] = ()) -> None:
        for step, lesson in enumerate(course.lessons(last - first, favoured), start=first):
            learner.learn(lesson, pace=min(1.0, 0.2 + 4 * (1 - step / steps)))
            if step % 20 == 0:
                report("training the network", 0.05 + 0.9 * step / steps)

    kept, held = held_out.split(sentences, seed)
    early_values = learn_value_classes(kept, value_lists or {}, slot_classes)
    early_vocabulary = vocabulary.limited_to(kept)
    pause = int(FIRST_STAGE * steps)
    teach(Course(kept, early_vocabulary, early_values, acts, slots, seed), 0, pause)

    report("choosing weights on held-out examples", 0.05 + 0.9 * FIRST_STAGE)
    radius, paper = _fit_paper(kept, held, acts)
    early_network = replace(learner.network(), vocabulary=early_vocabulary)
    early = _reader(kept, _marked(kept, early_values), early_values, early_network, acts, radius)
    variations = Variations(kept, early_values, seed + 1)
    combination, ablations = fit_combination(early, acts, [*held, *misheard(held)], variations)

    course = Course(sentences, vocabulary, values, acts, slots, seed + 2)
    teach(course, pause, steps, {sentence.group for sentence in held})

    report("building the fragment models", 0.95)
    marked = _marked(sentences, values)
    reader = _reader(sentences, marked, values, learner.network(), acts, radius)
    literal = _fragment_corpus([each.words for each in sentences], sentences, acts).model(radius)
    answers = _answers(sentences, marked, reader.fragments)
    report("done", 1.0)
    return Model(acts, reader, combination, ablations, literal, paper, answers)


def literal_corpus(examples: Sequence[Example], acts: Sequence[str]) -> FragmentCorpus:
    """The paper's corpus. `replace(model, literal=corpus.model(radius))` tries another R."""
    sentences = sentences_of(examples)
    return _fragment_corpus([sentence.words for sentence in sentences], sentences, acts)


def _labels(sentences: Sequence[Sentence]) -> tuple[list[str], list[str]]:
    acts = sorted({sentence.act for sentence in sentences if sentence.act})
    slots = sorted({run.slot for sentence in sentences for run in sentence.runs or ()})
    if not acts:
        raise UserError('no example has both words and an "act": there is nothing to learn')
    for kind, names, most in (("acts", acts, MAX_ACTS), ("slots", slots, MAX_SLOTS)):
        if len(names) > most:
            raise UserError(f"the examples have {len(names)} different {kind}; the most is {most}")
    return acts, slots


def _step_count(sentences: Sequence[Sentence]) -> int:
    groups = len({sentence.group for sentence in sentences})
    shown = PASSES_A_SENTENCE * len(sentences) + EXTRA_PASSES * min(len(sentences), EXTRA_SENTENCES)
    return max(PASSES_A_GROUP * groups // BATCH_SIZE, shown // BATCH_SIZE, LEAST_STEPS)


def _marked(sentences: Sequence[Sentence], values: ValueClasses) -> list[Words]:
    return [
        values.marked(sentence.words, sentence.runs or (), values.matches(sentence.words))
        for sentence in sentences
    ]


def _reader(
    sentences: Sequence[Sentence],
    marked: Sequence[Words],
    values: ValueClasses,
    network: Network,
    acts: Sequence[str],
    radius: float,
) -> Reader:
    indices = {act: index for index, act in enumerate(acts)}
    wrong = misheard(sentences)
    labelled = [
        (cues(words, sentence.runs or (), sentence.asked), indices[sentence.act])
        for sentence, words in zip(
            [*sentences, *wrong], [*marked, *_marked(wrong, values)], strict=True
        )
        if sentence.act
    ]
    linear = train_linear(labelled, len(acts))
    return Reader(values, network, linear, _fragment_corpus(marked, sentences, acts).model(radius))


def _fragment_corpus(
    words: Sequence[Words], sentences: Sequence[Sentence], acts: Sequence[str]
) -> FragmentCorpus:
    indices: dict[str | None, int] = {act: index for index, act in enumerate(acts)}
    return FragmentCorpus(words, [indices.get(sentence.act) for sentence in sentences], len(acts))


def _fit_paper(
    kept: Sequence[Sentence], held: Sequence[Sentence], acts: Sequence[str]
) -> tuple[float, PaperRule]:
    corpus = _fragment_corpus([sentence.words for sentence in kept], kept, acts)
    trials = {radius: fit_paper_rule(corpus.model(radius), acts, held) for radius in RADII}
    radius = max(trials, key=lambda radius: trials[radius][1])
    return radius, trials[radius][0]


def _answers(
    sentences: Sequence[Sentence], marked: Sequence[Words], fragments: FragmentModel
) -> dict[str, dict[str, int]]:
    answers: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence, words in zip(sentences, marked, strict=True):
        answers[sentence.asked or ""]["\t".join(fragments.dictionary.segment(words))] += 1
    return {asked: dict(said) for asked, said in answers.items()}
