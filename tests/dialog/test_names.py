from atisline.dialog import names, saying
from atisline.dialog.form import Field, Form
from atisline.models.meaning import Slot

SURNAME = Field(
    lambda value, _: saying.spelled(value),
    spelled=True,
    usual=frozenset({"anderson", "reed", "smith"}),
)


def after_refusing(*tries):
    """The name that the last try gives, when what each earlier one gave was refused."""
    form = Form()
    for heard in tries:
        form, slot = names.pooled(form, "surname", heard, SURNAME)
        form = form.refusing("surname", slot.value)
    return slot.value


def test_a_usual_name_settles_a_doubtful_letter():
    assert after_refusing(Slot("red", 0.5, (("reed", 0.2), ("read", 0.1)))) == "reed"


def test_an_unusual_name_that_is_well_heard_is_kept():
    assert after_refusing(Slot("smyth", 0.9)) == "smyth"


def test_tries_that_are_each_wrong_add_up_to_the_name():
    first = Slot("okapo", 0.5, (("okafor", 0.2),))
    second = Slot("otafor", 0.5, (("okafor", 0.2),))
    assert after_refusing(second) == "otafor"
    assert after_refusing(first, second) == "okafor"


def test_a_refused_spelling_is_not_offered_again():
    heard = Slot("smyth", 0.3, (("smith", 0.5),))
    assert after_refusing(heard) == "smith"
    assert after_refusing(heard, heard) == "smyth"


def test_a_clear_try_outweighs_all_before_it():
    assert after_refusing(Slot("andeson", 0.5), Slot("andersen", 0.99)) == "andersen"


def test_the_name_as_a_word_stands_in_for_letters_that_were_lost():
    def name(heard, text):
        return after_refusing(names.with_said(heard, text, SURNAME))

    assert name(Slot("trum", 0.3), "reed that's t r u m") == "reed"
    assert name(Slot("smyth", 0.9), "smith that's s m y t h") == "smyth"
    assert name(Slot("ruiz", 0.3), "r as in reed u i z") == "ruiz"


def test_after_a_wrong_try_the_word_counts_against_clear_letters_that_resemble_it():
    def second_try(letters, text):
        heard = names.with_said(Slot(letters, 0.99), text, SURNAME, was_wrong=True)
        return after_refusing(Slot("fnit", 0.99), heard)

    assert second_try("snip", "smith that's s n i p") == "smith"
    assert second_try("knapp", "reed that's k n a p p") == "knapp"
    assert second_try("snip", "smith s for sam n i p") == "snip"


def test_a_letter_that_is_misheard_in_each_try_does_not_hide_a_usual_name():
    first, second = Slot("mith", 0.99), Slot("fmith", 0.8)
    assert after_refusing(first, second) == "smith"


def test_a_ruined_try_does_not_speak_for_a_usual_name():
    assert after_refusing(Slot("oba", 0.5), Slot("smithe", 0.9)) == "smithe"
