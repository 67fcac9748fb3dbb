import math
from string import ascii_lowercase

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from atisline.recognizer.spelling import (
    CUED_TOKEN,
    TOKEN,
    Speller,
    last_name,
    marked,
    questions_for_spelling,
)

SPELLER = Speller.learn({"mill": 1, "miller": 6, "mills": 2, "nelson": 3, "o'neil": 1})


def test_only_a_question_answered_in_letters_gets_the_speller(phrasing):
    assert questions_for_spelling(phrasing) == ["surname"]


def test_a_run_of_letters_is_one_token_however_it_was_cut():
    assert marked(("it's", "l e", "e", "and then", "a", "b")) == (
        "it's",
        TOKEN,
        "and then",
        "a",
        "b",
    )


def test_a_run_of_cued_letters_is_one_token_however_it_was_cut():
    fragments = ("it's f", "as in", "fox o for", "$name", "x like x", "ray thanks")
    assert marked(fragments) == ("it's", CUED_TOKEN, "thanks")


def test_a_known_name_gains_when_it_is_said_with_cue_words():
    def correction(name):
        return SPELLER.correction(tuple(" ".join(f"{c} as in {c}ord" for c in name).split()))

    assert correction("nelson") > correction("nelsom") + 1


def test_each_history_s_letters_add_up_to_one():
    for table in (SPELLER.bigram, SPELLER.trigram, SPELLER.fourgram):
        np.testing.assert_allclose(np.exp(table).sum(axis=-1), 1, rtol=1e-5)


def test_a_known_name_gains_on_one_that_only_sounds_like_it():
    assert SPELLER.correction(tuple("nelson")) > 0 > SPELLER.correction(tuple("nelsom"))
    assert SPELLER.correction(("start", "over")) == 0


def ending(name, speller=SPELLER):
    return speller.probability(name, whole=True) / speller.probability(name, whole=False)


def test_a_name_ends_as_often_as_the_dictionary_says():
    assert ending("mille") < 0.01
    assert 0.1 < ending("mill") < 0.2
    assert ending("miller") > 0.95
    assert ending("mille", SPELLER.knowing({"mille": 1})) > 0.9


def test_the_last_name_is_the_one_at_the_very_end():
    assert last_name(("it's", *"miller")) == "miller"
    assert last_name((*"miller", "please")) == ""


@given(st.text(ascii_lowercase, min_size=3, max_size=400))
def test_any_letters_have_a_score(name):
    assert math.isfinite(SPELLER.correction(tuple(name)))
    assert 0 < ending(name) <= 1
