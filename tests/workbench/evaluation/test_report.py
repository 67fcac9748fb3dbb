import json
import math
from dataclasses import replace

import pytest
from scipy.stats import binomtest

from atisline.workbench.evaluation import measures
from tests.workbench.evaluation.outcomes import DICTIONARY, outcome, report_of

TEN_TURNS = [
    *[outcome()] * 6,
    outcome(accepted=False, confidence=0.3),
    outcome("fare", confidence=0.8),
    *[outcome("fare", accepted=False, confidence=0.2)] * 2,
]


def test_the_papers_measures_of_acts():
    report = report_of(TEN_TURNS)
    assert report.sacr == report.act_accuracy == 7 / 10
    assert report.msacr == (7 - 1) / (10 - 3)
    assert report.rejected == 3 / 10
    assert report.false_acceptance == 1 / 3
    assert report.false_rejection == 1 / 7
    assert report.mean_act_recall == 1 / 2
    assert report.calibration_error == pytest.approx((6 * 0.1 + 0.7 + 0.8 + 2 * 0.2) / 10)


def test_acts_and_their_confusions():
    report = report_of(TEN_TURNS)
    assert [(row.act, row.count, row.recall) for row in report.acts] == [
        ("fly", 7, 1.0),
        ("fare", 3, 0.0),
    ]
    assert report.acts[0].precision == 7 / 10
    assert [(row.act, row.taken_for, row.count) for row in report.confusions] == [
        ("fare", "fly", 3)
    ]


def test_other_thresholds_trade_one_error_for_the_other():
    rows = {row.threshold: row for row in report_of(TEN_TURNS).thresholds}
    assert (rows[0].false_acceptance, rows[0].false_rejection) == (1, 0)
    assert (rows[0.25].false_acceptance, rows[0.25].false_rejection) == (1 / 3, 0)
    assert (rows[0.85].false_acceptance, rows[0.85].false_rejection) == (0, 1 / 7)


def test_talk_that_is_out_of_scope_is_right_when_it_is_rejected():
    turns = [outcome("out_of_scope", accepted=each) for each in (False, False, False, True)]
    report = report_of([*turns, outcome()])
    assert report.out_of_scope_rejected == 3 / 4
    assert report.false_acceptance == 1 / 4
    assert report.rejected == report.false_rejection == 0
    assert report.msacr == 1 / 2
    assert report.errors == 1


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("i want to see new york", 4 / 4),
        ("i want see new york", (3 - 1) / 4),
        ("i want to to see new york", (4 - 1) / 4),
        ("i want to see boston", (3 - 1) / 4),
        ("", (0 - 4) / 4),
    ],
)
def test_fcr_counts_fragments_by_equation_28(heard, expected):
    turn = replace(outcome(said="I want to see New York.", heard=heard), is_recognized=True)
    assert measures.fcr([turn], DICTIONARY) == expected


def test_mfcr_leaves_out_rejected_turns():
    report = report_of(
        [outcome(said="a b c", heard="a b c d"), outcome(said="a", heard="b", accepted=False)]
    )
    assert (report.fcr, report.mfcr, report.word_error_rate) == (1 / 4, 2 / 3, 2 / 4)


def test_a_slot_is_right_only_with_both_its_edges():
    report = report_of(
        [
            outcome(said="boston/from to new/to york/to", heard="boston/from to new york/to"),
            outcome(said="to boston/to"),
            outcome("fare", said="to boston/to on monday/day", heard="to boston/to on monday"),
        ]
    )
    assert (report.slot_precision, report.slot_recall, report.slot_f1) == (3 / 4, 3 / 5, 6 / 9)
    assert report.frame_accuracy == 1 / 3
    assert [(row.slot, row.count) for row in report.slots] == [("to", 3), ("day", 1), ("from", 1)]


def test_slots_are_compared_by_place_in_text_and_by_spoken_words_in_speech():
    assert not outcome(said="rome/to not rome", heard="rome not rome/to").slots.is_exact
    assert outcome(said="at 5pm/time", heard="oh at five/time p/time m/time").slots.is_exact
    assert outcome(said="on UA/airline", heard="on u/airline a/airline").slots.is_exact


def test_what_the_line_would_act_on_is_the_worst():
    report = report_of(
        [
            outcome(said="refused", accepted=False),
            outcome(said="slot/to", heard="slot", confidence=0.99),
            outcome("fare", said="unsure", confidence=0.6),
            outcome("fare", said="sure", confidence=0.95),
            outcome(said="right"),
        ]
    )
    assert [each.text for each in report.worst_errors] == ["sure", "unsure", "slot", "refused"]


def test_an_error_that_repeats_is_listed_once():
    report = report_of(TEN_TURNS)
    assert (report.errors, [each.times for each in report.worst_errors]) == (4, [1, 2, 1])


def test_examples_count_only_towards_what_they_have_labels_for():
    untagged = outcome("fare", said="to rome/to")
    untagged = replace(untagged, example=replace(untagged.example, tags=None))
    report = report_of([outcome(said="to rome/to"), outcome(None, "fare"), untagged])
    assert (report.examples, report.with_act, report.with_tags) == (3, 2, 2)
    assert (report.act_accuracy, report.slot_f1, report.frame_accuracy) == (1 / 2, 1, 1)


def test_a_measure_with_nothing_to_count_is_null():
    report = report_of([outcome(None)])
    assert math.isnan(report.act_accuracy)
    fields = json.loads(report.model_dump_json())
    assert fields["act_accuracy"] is fields["fcr"] is fields["slot_f1"] is None


@pytest.mark.parametrize(("wrong", "right"), [(0, 1), (1, 1), (3, 97), (0, 500), (400, 2)])
def test_the_interval_is_wilsons(wrong, right):
    expected = binomtest(right, right + wrong).proportion_ci(method="wilson")
    found = measures.wilson_interval(right / (right + wrong), right + wrong)
    assert found == pytest.approx(tuple(expected), abs=1e-4)
