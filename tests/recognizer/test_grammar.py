import math
from itertools import islice
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atisline.models.phrasing import Phrasing
from atisline.recognizer.automaton import Automaton
from atisline.recognizer.english import read_pronunciations
from atisline.recognizer.grammar import EPSILON, Grammar
from atisline.recognizer.language_model import build_grammar
from atisline.recognizer.spelling import Speller

SPELLER = Speller.learn({"nelson": 1, "nielsen": 1, "wilson": 1})


@pytest.fixture(scope="module")
def grammar(phrasing):
    return build_grammar(phrasing, 3, read_pronunciations(), {"coffee": 0.01}, SPELLER)


def score(grammar, text, asked=None):
    return grammar.log_probabilities([tuple(text.split())], grammar.start(asked))[0]


def test_values_are_as_likely_as_their_weights(grammar):
    boston, diego = (score(grammar, f"show me fares to {city}") for city in ("boston", "san diego"))
    assert boston - diego == pytest.approx(math.log(5), abs=1e-4)


def test_an_answer_is_likeliest_after_its_question_and_possible_after_any(grammar):
    assert score(grammar, "yes", "confirm") > score(grammar, "yes", "phone") + 2 > -20
    assert score(grammar, "goodbye", "a question never trained") == score(grammar, "goodbye")


def test_background_words_can_stand_anywhere_and_no_others(grammar):
    assert -30 < score(grammar, "show me coffee fares to denver") < score(grammar, "goodbye")
    assert score(grammar, "show me tea fares to denver") == -math.inf
    assert "zzyzxq" not in grammar.words


def test_letters_are_likeliest_in_the_order_of_a_name(grammar):
    assert score(grammar, "n e l s o n", "surname") > score(grammar, "m e l f o m", "surname") + 3


@pytest.mark.parametrize(
    "unfinished", ["i want to", "i want to fly from boston to", "show me fares to san"]
)
def test_an_unfinished_sentence_is_unlikely_to_end(grammar, unfinished):
    whole = ("i", "want", "to", "fly", "to", "denver")
    early, late = grammar.ending_probabilities(
        [tuple(unfinished.split()), whole], grammar.start(None)
    )
    assert 0 < early < 0.1
    assert late > 0.3


@pytest.mark.parametrize(("order", "remembers"), [(1, False), (2, False), (3, True), (5, True)])
def test_the_order_counts_fragments(order, remembers):
    answers = {("go to", "the", "gate"): 9, ("wait at", "the", "desk"): 9}
    grammar = build_grammar(
        Phrasing({None: answers}, {}), order, read_pronunciations(), {}, SPELLER
    )
    gain = score(grammar, "go to the gate") - score(grammar, "go to the desk")
    assert gain > 1 if remembers else gain == pytest.approx(0)


def test_every_sample_is_a_sentence_of_the_grammar(grammar):
    samples = list(islice(grammar.samples(Random(0)), 200))
    assert np.isfinite(grammar.log_probabilities(samples, grammar.fst.start)).all()
    assert ("yes", "please") in samples


STATES = st.integers(0, 3)
ARCS = st.tuples(STATES, st.sampled_from([EPSILON, "a", "b"]), st.integers(0, 9), STATES)


@given(st.lists(ARCS, min_size=4, max_size=12), st.lists(st.sampled_from("ab"), max_size=3))
def test_a_sentence_costs_what_its_cheapest_path_does(arcs, words):
    arcs = [arc for arc in arcs if arc[1] != EPSILON or arc[0] < arc[3]]
    automaton = Automaton()
    for state in range(4):
        automaton.new_state(final_cost=state)
    for arc in arcs:
        automaton.add_arc(*arc)

    def costs(state, rest):
        if not rest:
            yield state
        for source, word, cost, target in arcs:
            if source == state and word in (EPSILON, *rest[:1]):
                yield from (cost + later for later in costs(target, rest[word != EPSILON :]))

    grammar = Grammar(automaton.fst(0), automaton.words, {})
    assert score(grammar, " ".join(words)) == -min(costs(0, words), default=math.inf)


def test_any_cue_word_fits_its_own_letter_and_no_other():
    phrasing = Phrasing({"surname": {("s", "m", "i", "t as in tom"): 10}}, {})
    grammar = build_grammar(phrasing, 3, read_pronunciations(), {}, SPELLER)
    usual, other, wrong = (
        score(grammar, f"n for {cue} e as in echo", "surname") for cue in ("nancy", "north", "mary")
    )
    assert usual > other > wrong == -math.inf
