import pytest
from hypothesis import given
from hypothesis import strategies as st

from atisline.lines.canonical.spelling import (
    cued_spellings,
    read_code,
    read_spelling,
    spelled_stretch,
    spliced,
)
from atisline.models.words import spoken


@pytest.mark.parametrize(
    ("said", "letters", "name"),
    [
        ("S-M-I-T-H", "smith", ""),
        ("b as in boy e double l", "bell", ""),
        ("d as in boy u r k e", "burke", ""),
        ("c o x for x ray", "cox", ""),
        ("kilo india mike", "kim", ""),
        ("double u e s t", "west", ""),
        ("o apostrophe n e i l", "oneil", ""),
        ("zed h u", "zhu", ""),
        ("Smith, that's S M Y T H", "smyth", "smith"),
        ("victor v i c t o r", "victor", "victor"),
        ("Victor", "", "victor"),
        ("O'Brien", "", "obrien"),
        ("van der Berg", "", "vanderberg"),
    ],
)
def test_ways_to_spell_a_name(said, letters, name):
    assert read_spelling(spoken(said)) == (letters, name)


def test_a_letter_against_its_cue_word_gives_both_spellings():
    rhyming, other = (cued_spellings(spoken(f"{x} as in boy e l l")) for x in "df")
    assert rhyming["bell"] > 0.9 > other["bell"] > other["fell"] > 0.3


@pytest.mark.parametrize(("bare", "likeliest"), [("t", "brown"), ("e", "browen")])
def test_among_many_cue_words_only_a_vowel_goes_without(bare, likeliest):
    ways = cued_spellings(spoken(f"b for boy r for red o for oscar w for water {bare} n for nora"))
    assert (max(ways, key=ways.get), sum(ways.values())) == (likeliest, pytest.approx(1))


@pytest.mark.parametrize(
    ("said", "stretch"),
    [
        ("i said l e e", (2, 5)),
        ("k for king i m thanks", (0, 5)),
        ("l e e at nine a m", (0, 3)),
        ("i want a flight", None),
    ],
)
def test_the_stretch_of_a_turn_that_is_spelled(said, stretch):
    assert spelled_stretch(spoken(said)) == stretch


@given(st.text("abcdefghijklmnopqrstuvwxyz", min_size=1, max_size=20))
def test_letters_come_back(name):
    assert read_spelling(tuple(name)).letters == name


@pytest.mark.parametrize(
    ("said", "code"),
    [("a p slash fifty seven", "AP57"), ("73S", "73S"), ("q o", "QO"), ("o r d", "ORD")],
)
def test_codes(said, code):
    assert read_code(spoken(said)) == code


@pytest.mark.parametrize(
    ("earlier", "later", "meant"),
    [
        ("617555", "5561234", "6175561234"),
        ("6175551234", "1235", "6175551235"),
        ("617", "6185551234", "6185551234"),
        ("123457", "6", "123456"),
        ("smy", "smith", "smith"),
    ],
)
def test_a_correction_goes_back_to_where_it_fits(earlier, later, meant):
    assert spliced(earlier, later) == meant
