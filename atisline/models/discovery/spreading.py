"""Acts for the unlabelled sentences of a partly labelled corpus.

A few labels an act say what each act is like, but not how common it is. The unlabelled sentences
say that, and which words are values, and which rare words go with which act.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from atisline.models.arrays import Floats, softmax
from atisline.models.discovery.annotation import annotate
from atisline.models.discovery.association import presence
from atisline.models.discovery.concepts import learn_concepts
from atisline.models.discovery.proposals import NUMBER, key_phrases
from atisline.models.discovery.terms import Terms
from atisline.models.example import Example
from atisline.models.linear import cues, train_linear
from atisline.models.meaning import Method
from atisline.models.phrasing import CLASS_MARK
from atisline.models.sentence import Words, heard

DOUBTFUL = 0.5
"""A label with less confidence than this goes to review, and is not trained on."""
RARE = CLASS_MARK + "rare"
MIN_COUNT = 3
RIDGE_WEIGHT, SVM_WEIGHT, BAYES_WEIGHT = 2.5, 2.0, 0.3
CUE_WEIGHT, WORD_WEIGHT, SPELLING_WEIGHT, BIAS_WEIGHT = 0.7, 0.4, 0.6, 0.55
ROUNDS = 30
EVEN_LABELS = 100
"""Scores favour an act for its number of labels only once it has about this many."""
GUESSED_SENTENCES = 100
"""What all the unlabelled sentences together count as, for naive Bayes. More makes acts drift."""
BAYES_SMOOTHING, BAYES_TEMPERATURE, BAYES_FLOOR = 80.0, 4.0, 0.02


@dataclass(frozen=True)
class Guess:
    act: str
    confidence: float
    runner_up: str

    @property
    def is_doubtful(self) -> bool:
        return self.confidence < DOUBTFUL


def spread_labels(examples: Sequence[Example], method: Method = Method.BEST) -> dict[int, Guess]:
    """By index, for each example that has words and no act. It takes two acts to guess at all."""
    said = [(heard(example.text), example.asked) for example in examples]
    acts = sorted({e.act for e, (words, _) in zip(examples, said, strict=True) if e.act and words})
    open_ones = [i for i, example in enumerate(examples) if not example.act and said[i][0]]
    if len(acts) < 2 or not open_ones:
        return {}
    rows = {turn: row for row, turn in enumerate(dict.fromkeys(t for t in said if t[0]))}
    columns = {act: column for column, act in enumerate(acts)}
    labels = np.zeros((len(rows), len(acts)))
    for example, turn in zip(examples, said, strict=True):
        if example.act and turn in rows:
            labels[rows[turn], columns[example.act]] += 1
    open_rows = [rows[said[index]] for index in open_ones]
    if method == Method.PAPER:
        shares = annotate([words for words, _ in rows], labels)
    else:
        shares = _shares([*rows], labels, np.bincount(open_rows, minlength=len(rows)).astype(float))
    ranked = np.argsort(-shares, axis=1, kind="stable")[:, :2].tolist()
    guesses = [
        Guess(acts[first], float(own[first]), acts[second])
        for own, (first, second) in zip(shares, ranked, strict=True)
    ]
    return {index: guesses[row] for index, row in zip(open_ones, open_rows, strict=True)}


def with_guesses(examples: Sequence[Example], guesses: Mapping[int, Guess]) -> list[Example]:
    """What to train on."""
    sure = {index: guess.act for index, guess in guesses.items() if not guess.is_doubtful}
    return [replace(e, act=sure[i]) if i in sure else e for i, e in enumerate(examples)]


def _shares(turns: Sequence[tuple[Words, str | None]], labels: Floats, counts: Floats) -> Floats:
    """[turn, act]. `counts` is how often each turn occurs without a label."""
    sentences = [words for words, _ in turns]
    plain, spellings = _generalized(sentences, labels.sum(axis=1) + counts)
    cue_lists = [cues(words, (), asked) for words, (_, asked) in zip(plain, turns, strict=True)]
    cue_rows = _presence(cue_lists)
    vectors = sparse.hstack(
        [
            CUE_WEIGHT * _by_rarity(cue_rows),
            WORD_WEIGHT * _by_rarity(_presence(plain)),
            SPELLING_WEIGHT * _by_rarity(_presence(spellings)),
            np.full((len(turns), 1), BIAS_WEIGHT),
        ],
        format="csr",
    )
    rows, acts = (each.repeat(labels[labels > 0].astype(int)) for each in labels.nonzero())
    labelled = [(cue_lists[row], int(act)) for row, act in zip(rows, acts, strict=True)]
    svm = train_linear(labelled, labels.shape[1])
    known = vectors[rows]
    ridge = [lsqr(known, np.where(acts == act, 1.0, -1.0), damp=1)[0] for act in np.unique(acts)]
    scores = RIDGE_WEIGHT * (vectors @ np.transpose(ridge))
    for start in range(0, len(turns), 1000):  # the model holds all cues' weights for a batch
        scores[start : start + 1000] += SVM_WEIGHT * svm.margins(cue_lists[start : start + 1000])
    scores += BAYES_WEIGHT * np.log(_naive_bayes(cue_rows, labels, counts) + BAYES_FLOOR)
    return _with_true_priors(scores, labels.sum(axis=0), counts)


def _generalized(
    sentences: Sequence[Words], counts: Floats
) -> tuple[list[Words], list[Iterable[str]]]:
    """Each sentence with its values, numbers and rare words as classes; and its runs of letters."""
    terms = Terms(sentences)
    keys = key_phrases(terms, [each for each in learn_concepts(terms) if each.holds_values])
    uses: Counter[str] = Counter()
    segmented = list(map(terms.dictionary.segment, sentences))
    for forms, count in zip(segmented, counts.tolist(), strict=True):
        uses.update(dict.fromkeys((keys.get(form, RARE) for form in forms), count))
    words_of = {
        form: [key.replace(" ", "_")] if key[0] == CLASS_MARK else key.split()
        for form, key in keys.items()
        if uses[key] >= MIN_COUNT
    }
    runs = {form: _letter_runs(form) for form in terms.form_counts if keys.get(form) != NUMBER}
    plain = [
        tuple(w for w, _ in itertools.groupby(w for f in forms for w in words_of.get(f, [RARE])))
        for forms in segmented
    ]
    return plain, [[run for form in forms for run in runs.get(form, ())] for forms in segmented]


def _letter_runs(form: str) -> list[str]:
    """So that "hii" is like "hi"."""
    padded = [f" {word} " for word in form.split()]
    return [w[i : i + size] for w in padded for size in (3, 4) for i in range(len(w) - size + 1)]


def _presence(sentences: Sequence[Iterable[str]]) -> sparse.csr_array:
    indices: dict[str, int] = {}
    encoded = [[indices.setdefault(each, len(indices)) for each in own] for own in sentences]
    return presence(encoded, len(indices))


def _by_rarity(present: sparse.csr_array) -> sparse.csr_array:
    """Rows of unit length. What only one sentence has is like no other, and is left out."""
    uses = present.sum(axis=0)
    weighted = present * (np.sqrt(np.log((present.shape[0] + 1) / uses)) * (uses > 1))
    return sparse.csr_array(weighted / (np.sqrt(weighted.power(2).sum(axis=1))[:, None] + 1e-9))


def _naive_bayes(present: sparse.csr_array, labels: Floats, counts: Floats) -> Floats:
    """Expectation-maximization, with the unlabelled weighted down (Nigam et al. 2000)."""
    overall = present.T @ (counts + labels.sum(axis=1))
    smoothing = BAYES_SMOOTHING * overall[:, None] / overall.sum()
    weights = counts[:, None] * min(GUESSED_SENTENCES / counts.sum(), 1)
    shares: Floats = np.zeros(labels.shape)
    for _ in range(ROUNDS):
        seen = present.T @ (labels + weights * shares) + smoothing
        fit = present @ np.log(seen / seen.sum(axis=0))
        shares = softmax(fit / BAYES_TEMPERATURE + np.log(counts @ shares + 1))
    return shares


def _with_true_priors(scores: Floats, labelled: Floats, counts: Floats) -> Floats:
    """The scores, moved to how common the acts are among the unlabelled (Saerens et al. 2002)."""
    assumed = priors = (labelled + EVEN_LABELS) / (labelled + EVEN_LABELS).sum()
    for _ in range(ROUNDS):
        shares = softmax(scores + np.log(priors / assumed))
        priors = counts @ shares + assumed * len(assumed)
    return shares
