import itertools
import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atisline.models.corpus import read_corpus
from atisline.models.discovery.annotation import longest_paths
from atisline.models.discovery.concept_bigram import estimate_concept_bigram
from atisline.models.discovery.concept_values import with_concept_values
from atisline.models.discovery.guess_files import write_guesses
from atisline.models.discovery.spreading import Guess, spread_labels, with_guesses
from atisline.models.example import Example
from atisline.models.meaning import Method
from tests.support.trains import VALUES, train_examples


def partly_labelled(examples, labels_an_act):
    seen = Counter()
    for example in examples:
        seen[example.act] += 1
        yield example if seen[example.act] <= labels_an_act else replace(example, act=None)


@pytest.mark.parametrize(("method", "least"), [(Method.BEST, 0.97), (Method.PAPER, 0.8)])
def test_a_few_labels_spread_to_the_rest(method, least):
    examples = train_examples()
    partial = [*partly_labelled(examples, 8)]
    guesses = spread_labels(partial, method)
    assert [*guesses] == [index for index, each in enumerate(partial) if not each.act]
    assert np.mean([guess.act == examples[i].act for i, guess in guesses.items()]) >= least


def test_the_question_tells_like_answers_apart():
    labelled = [Example("york", "origin", asked="from"), Example("york", "goal", asked="to")]
    guesses = spread_labels([*labelled, Example("hull", asked="to"), Example("hull", asked="from")])
    assert [guess.act for guess in guesses.values()] == ["goal", "origin"]


def test_one_act_is_not_spread():
    assert spread_labels([Example("hello", "greet"), Example("fares to york")]) == {}


def test_a_phrase_counts_if_half_of_it_occurs_and_overlaps_count_once():
    phrases = [("find", "that"), ("that", "number"), ("give", "me", "another"), ("please",)]
    lexicons = np.array([[1.0, 0], [1, 0], [0, 1], [1, 1]])
    sentences = [("find", "out", "that"), ("please", "find"), ("me",), ("give", "another")]
    assert longest_paths(sentences, phrases, lexicons).tolist() == [[2, 0], [3, 1], [0, 0], [0, 3]]


def test_the_concept_bigram_is_a_distribution_that_knows_word_order():
    sentences = [[0, 2], [1, 2], [2, 0], [2, 0]]
    shares = np.array([[9.0, 0], [9, 0], [0, 9], [0, 9]])
    bigram = estimate_concept_bigram(sentences, shares, classes=np.array([0, 0, 1]))
    assert bigram.scores([[1, 2], [2, 1]]).argmax(axis=1).tolist() == [0, 1]
    every = [each for length in range(10) for each in itertools.product(range(3), repeat=length)]
    assert np.exp(bigram.scores(every)).sum(axis=0) == pytest.approx(1, abs=0.01)


@settings(max_examples=30)
@given(
    st.lists(
        st.builds(Example, st.text("ab 5?台", max_size=8), st.sampled_from([None, "x", "y", "z"])),
        max_size=12,
    ),
    st.sampled_from(Method),
)
def test_any_corpus_keeps_its_labels_and_gets_probabilities(examples, method):
    guesses = spread_labels(examples, method)
    assert all(0 < guess.confidence <= 1 for guess in guesses.values())
    for before, after in zip(examples, with_guesses(examples, guesses), strict=True):
        assert after.act == before.act or not before.act


def test_doubtful_guesses_go_to_review_and_no_guess_reads_back_as_a_label(tmp_path):
    examples = [Example("okay", "affirm"), *map(Example, ["Fares?", "fares", "well", "OK"])]
    sure, doubtful = Guess("fare", 0.9, "affirm"), Guess("fare", 0.4, "affirm")
    guesses = {1: sure, 2: sure, 3: doubtful, 4: doubtful}
    taught = [example.act for example in with_guesses(examples, guesses)]
    assert taught == ["affirm", "fare", "fare", None, None]
    write_guesses(examples, guesses, tmp_path)
    automatic = json.loads((tmp_path / "automatic.jsonl").read_text())
    assert (automatic["text"], automatic["automatic_act"], automatic["count"]) == (
        "Fares?",
        "fare",
        2,
    )
    assert read_corpus(tmp_path / "automatic.jsonl") == [Example("Fares?")]
    assert read_corpus(tmp_path / "review.jsonl") == [Example("well")]


def test_a_few_tagged_towns_make_the_others_values_of_their_kind():
    tagged = [Example(f"to {town}", "go", ("O", "B-to.town")) for town in ("ely", "hull", "york")]
    tagged.append(Example("on monday", "go", ("O", "O")))
    lists = with_concept_values([*tagged, *train_examples()], {"town": {"ely": 5.0, "wells": 1.0}})
    assert lists == {"town": dict.fromkeys([*VALUES["town"], "wells"], 1.0) | {"ely": 5.0}}
