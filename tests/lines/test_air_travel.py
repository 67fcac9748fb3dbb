"""The built-in line, as callers speak to it. Today is Friday 2019-03-01."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atisline.lines.line import load_line
from atisline.models.meaning import Hypothesis, Method

TODAY = date(2019, 3, 1)


@pytest.fixture(scope="module")
def line(cache_dir):
    return load_line("atis", cache_dir)


def hear(line, text, asked=None, method=Method.BEST):
    return line.understand([Hypothesis(text)], asked, TODAY, method)


def values(meaning):
    return " ".join(f"{name}={slot.value}" for name, slot in sorted(meaning.slots.items()))


def table(text):
    """Rows of "asked > what is said | what is expected"."""
    for row in text.strip().splitlines():
        said, expected = row.split("|")
        asked, _, said = said.rpartition(">")
        yield pytest.param(asked.strip() or None, said.strip(), expected.strip(), id=said.strip())


VALUES = """
I'd like to fly from Boston to Denver tomorrow morning | depart_after=05:00 depart_before=11:59 depart_date=2019-03-02 destination=Denver origin=Boston
FLIGHTS FROM PHILLY TO VEGAS | destination=Las Vegas origin=Philadelphia
from L A to Portland Maine | destination=Portland destination_region=Maine origin=Los Angeles
Portland, OR to St. Louis, MO | destination=St. Louis destination_region=Missouri origin=Portland origin_region=Oregon
from Seattle Washington to Washington DC | destination=Washington destination_region=District of Columbia origin=Seattle origin_region=Washington
flights from jfk to O'Hare | destination=Chicago destination_airport=ORD origin=New York origin_airport=JFK
a flight out of Newark Liberty | origin=Newark origin_airport=EWR
I want to go to Tokyo | destination=Tokyo
show me flights from Boston to Kalamazoo | destination=Kalamazoo origin=Boston
flights to Florida | destination_region=Florida
from Pheonix to Cincinatti | destination=Cincinnati origin=Phoenix
to Boston, no, Austin | destination=Austin
from um Boston uh to to Denver | destination=Denver origin=Boston
from Dallas, I mean Houston, to Miami | destination=Miami origin=Houston
to Austin not Boston | destination=Austin
May fifth, sorry, the sixth | depart_date=2019-05-06
Friday no Saturday | depart_date=2019-03-02
leaving May 5 and coming back Tuesday | depart_date=2019-05-05 return_date=2019-05-07
from the 5th to the 8th | depart_date=2019-03-05 return_date=2019-03-08
Boston to Miami on 3/15 for a week | depart_date=2019-03-15 destination=Miami origin=Boston stay_days=7
a flight to Denver tonight | depart_after=18:00 depart_before=23:59 depart_date=2019-03-01 destination=Denver
to Atlanta leaving after 2pm and arriving before 9:30 pm | arrive_before=21:30 depart_after=14:00 destination=Atlanta
flights to Reno on Tues, Mar 12 | depart_date=2019-03-12 destination=Reno
the cheapest nonstop first class flight on Delta | airline=DL cabin=first nonstop=True sort=cheapest
the first flight to Boston on the first | depart_date=2019-03-01 destination=Boston sort=earliest
roundtrip to Miami for my wife and me under $400 | destination=Miami max_fare=400 passengers=2 round_trip=True
to Denver via Chicago, anything but United | avoid_airline=UA destination=Denver via=Chicago
a flight to Denver with a window seat | destination=Denver wish=seat position
what does QX mean | code=QX
explain restriction AP/57 | code=AP57
how many seats are on a 747 | aircraft_type=747
when does United flight 1234 land | airline=UA flight_number=1234
how much is a taxi in Denver | place=Denver transport=taxi
no earlier than 3 pm | depart_after=15:00
flights to Denver on Delta or United | airline=DL destination=Denver wish=several airlines
surname > my name is John Smith | surname=smith
anything cheaper | shift=cheaper
what about the day after | shift=next_day
and coming back Sunday | return_date=2019-03-03
how much is that in first class | cabin=first
origin > NYC. | origin=New York
origin > Boston to Denver | destination=Denver origin=Boston
origin > I'm going to Denver | destination=Denver
destination > Washington | destination=Washington
destination > Denver on Monday | depart_date=2019-03-04 destination=Denver
destination_region > Maine | destination_region=Maine
origin_region > the one in Oregon | origin_region=Oregon
depart_date > the second | depart_date=2019-03-02
depart_date > 2019-04-10 | depart_date=2019-04-10
depart_date > February 30th |
return_date > make it next Tuesday | return_date=2019-03-05
return_date > I'm leaving on the 4th | depart_date=2019-03-04
return_date > one way | round_trip=False
passengers > just me | passengers=1
passengers > two adults and a child | passengers=3
passengers > 12 | passengers=12
cabin > coach | cabin=economy
choice > the second | choice=2
choice > the last one | choice=-1
choice > two | choice=2
choice > the Delta flight | airline=DL
choice > the eight oh five | depart_after=07:05 depart_before=09:05
confirm > no, Friday | depart_date=2019-03-08
confirm > no not Friday |
confirm > the date is wrong | field=depart_date
phone > (617) 555-0120 | phone=6175550120
phone > it's eight hundred double five five oh one two three | phone=8005550123
phone > six one seven five five five sorry five five six one two three four | phone=6175561234
booking_code > 004217 | booking_code=004217
surname > l a n e | surname=lane
surname > Kowalczyk, K-O-W-A-L-C-Z-Y-K | surname=kowalczyk
surname > it's b as in boy e double l | surname=bell
surname > are as in romeo e as in papa | surname=rp
surname > oh d u b o i s | surname=dubois
surname > my name is l for lima i for india d for delta | surname=lid
surname > phillips p h i l l i e s | surname=phillips
surname > smith s m y t h | surname=smyth
surname > Ng | surname=ng
surname > Smyth | surname=smyth
surname > my name is Okonkwo | surname=okonkwo
surname > Austin | surname=austin
surname > delta alpha lima echo | surname=dale
surname > n for nancy go for ocean v for victor a for adam k for kilo | surname=novak
surname > e for echo t a for alpha s for sierra t for tango m for mike t a for alpha s m for november | surname=eastman
surname > s as in sam, n as in nancy, i, d as in dog, e as in echo, r as in robert | surname=snider
surname > y as in diaz o as in orange u as in umbrella n as in nora g as in girl | surname=young
surname > f for friday o for ocean r for robert d for denver | surname=ford
surname > w for water o for orange and for north do for girl | surname=wong
my last name is Smith and I leave from J F K | origin=New York origin_airport=JFK surname=smith
surname > wait, I meant from J F K | origin=New York origin_airport=JFK
surname > s m i t h and 617 555 0100 | phone=6175550100 surname=smith
surname > b e double uh l | surname=bell
choice > on second thought, leave in the morning | depart_after=05:00 depart_before=11:59
surname > s m i t h and make it first class | cabin=first surname=smith
confirm > no, my name is spelled n for nancy go for ocean v for victor a for adam k for kilo | surname=novak
choice > could you tell me what you have that leaves later | shift=later
"""  # noqa: E501

ACTS = """
I need a flight | flight
what's the one way fare to Denver | airfare
book the second one | book
does it stop | stops
is there a meal on that | meal
who flies from Boston to Denver | airline
how long is the flight | distance
can you look up my reservation | find_booking
I have to move my flight to Monday | change_booking
please cancel my booking | cancel_booking
is my flight on time | flight_status
how many bags can I bring | baggage
send me my boarding pass | check_in
I want an aisle seat instead | seat
I want my money back | refund
what else have you got | more
could you say that again | repeat
get me a human | agent
hang on a sec | wait
let's start over | start_over
no that's all thanks | goodbye
okay | acknowledge
yes | affirm
no | deny
have a good day | goodbye
confirm > not really | deny
confirm > okay | affirm
surname > mm hmm | acknowledge
confirm > uh huh | affirm
confirm > yes, cancel it | affirm
confirm > yes, but Friday | affirm
confirm > no, Friday | deny
confirm > don't book it | deny
confirm > that's not right | deny
confirm > that is not correct | deny
confirm > I'm not sure | unsure
confirm > maybe | unsure
confirm > stop | never_mind
confirm > does it serve dinner | meal
choice > that one | select
choice > none of those | deny
phone > use this number | affirm
surname > how much was that again | airfare
surname > operator | agent
choice > before I decide, is there a meal | meal
confirm > thanks, I'll think about it, bye | goodbye
booking_code > I don't have it | unsure
depart_date > any day is fine | no_preference
"""


@pytest.mark.parametrize(("asked", "said", "expected"), list(table(VALUES)))
def test_values(line, asked, said, expected):
    meaning = hear(line, said, asked)
    assert values(meaning) == expected
    assert meaning.accepted


@pytest.mark.parametrize(("asked", "said", "expected"), list(table(ACTS)))
def test_acts(line, asked, said, expected):
    meaning = hear(line, said, asked)
    assert (meaning.act, meaning.accepted) == (expected, True)


@pytest.mark.parametrize("asked", [None, "confirm", "destination"])
@pytest.mark.parametrize(
    "said", ["", "?!", "um", "the", "what's my checking balance", "a large pizza with olives"]
)
def test_other_talk_is_rejected(line, said, asked):
    assert not hear(line, said, asked).accepted


@pytest.mark.parametrize(
    "said",
    [
        "go",
        "start",
        "enter",
        "one",
        "five",
        "zero",
        "s",
        "stop",
        "yes wait",
        "yes but how much is it",
    ],
)
def test_no_other_word_is_a_yes(line, said):
    meaning = hear(line, said, "confirm")
    assert not (meaning.accepted and meaning.act == "affirm")


@pytest.mark.parametrize(
    ("said", "seconds", "is_consent"),
    [("yes", 0.8, True), ("yes please", 1.8, True), ("alright", 1.3, False), ("yes", 1.5, False)],
)
def test_a_yes_must_account_for_the_speech_that_it_was_heard_in(line, said, seconds, is_consent):
    meaning = line.understand([Hypothesis(said, seconds=seconds)], "confirm", TODAY)
    assert (meaning.act, meaning.accepted) == ("affirm", is_consent)
    assert meaning.has_unheard_speech != is_consent


def test_a_yes_that_may_be_a_no_is_not_accepted(line):
    hypotheses = [Hypothesis("yeah", -1), Hypothesis("nah", -1.4)]
    meaning = line.understand(hypotheses, "confirm", TODAY)
    assert (meaning.act, meaning.accepted) == ("affirm", False)


@pytest.mark.parametrize(
    "refusal",
    ["not via Chicago", "avoiding Chicago", "over 500 dollars", "greater than 500 dollars"],
)
def test_a_refused_value_is_never_taken_as_wanted(line, refusal):
    slots = hear(line, f"Boston to Denver tomorrow {refusal}").slots
    assert slots["destination"].value == "Denver"
    assert not {"via", "max_fare"} & slots.keys()


@pytest.mark.parametrize(
    ("said", "avoided", "wanted"),
    [
        ("not on Delta or United", "DL | UA", None),
        ("except Delta and United", "DL | UA", None),
        ("not Delta, not United", "DL | UA", None),
        ("anything but Delta, United or American", "DL | UA | AA", None),
        ("not Delta but United", "DL", "UA"),
        ("no Delta, no United", "DL | UA", None),
        ("no delta no united no american", "DL | UA | AA", None),
        ("no delta and no united", "DL | UA", None),
        ("no delta flights no united flights", "DL | UA", None),
        ("not delta not united", "DL | UA", None),
        ("not delta no united", "DL | UA", None),
        ("neither delta nor united", "DL | UA", None),
        ("no delta no united just american", "DL | UA", "AA"),
    ],
)
def test_each_airline_that_is_ruled_out_is_avoided(line, said, avoided, wanted):
    values = hear(line, f"flights from Boston to Denver tomorrow {said}").values
    assert (values["avoid_airline"], values.get("airline")) == (avoided, wanted)
    assert "wish" not in values


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("no Delta, no United", "avoid_airline=DL | UA"),
        ("no first class no business class", "wish=a cabin to avoid"),
        ("no mornings no evenings", "wish=a time to avoid"),
        ("no delta no first class", "avoid_airline=DL wish=a cabin to avoid"),
        ("no monday and no tuesday", ""),
        ("no, United", "airline=UA"),
        ("no united no united airlines", "airline=UA"),
        ("no delta no wait united", "airline=UA"),
        ("no delta or no united", "avoid_airline=DL | UA"),
        ("no monday no tuesday", "depart_date=2019-03-05"),
    ],
)
def test_a_repeated_no_refuses_unless_it_corrects(line, said, expected):
    assert values(hear(line, said, "confirm")) == expected


def test_tags_follow_the_typed_tokens(line):
    meaning = hear(line, "um, flights from SFO to New York next Friday")
    assert meaning.text == "um, flights from SFO to New York next Friday"
    assert " ".join(meaning.tags) == (
        "O O O B-origin O B-destination I-destination B-depart_date I-depart_date"
    )


def test_rival_hypotheses_share_a_slot_and_agree_on_the_rest(line):
    hypotheses = [
        Hypothesis("from denver to boston", -1),
        Hypothesis("from denver to austin", -1.5),
    ]
    slots = line.understand(hypotheses, None, TODAY).slots
    assert slots["origin"].confidence > 0.9
    assert slots["destination"].value == "Boston"
    assert 0.4 < slots["destination"].confidence < 0.8
    assert [value for value, _ in slots["destination"].runners_up] == ["Austin"]


def test_a_city_in_its_own_state_beats_a_slightly_likelier_hypothesis(line):
    hypotheses = [Hypothesis("to boston texas", -1), Hypothesis("to austin texas", -1.5)]
    meaning = line.understand(hypotheses, None, TODAY)
    assert meaning.slots["destination"].value == "Austin"
    assert meaning.text == meaning.hypotheses[0].text == "to austin texas"


@pytest.mark.parametrize("asked", [None, "field"])
@pytest.mark.parametrize(
    ("way", "slot"), [("flight home", "return_date"), ("outbound flight", "depart_date")]
)
def test_a_date_belongs_to_the_way_that_is_named(line, asked, way, slot):
    slots = hear(line, f"move the {way} to Sunday", asked).slots
    assert [name for name in slots if name.endswith("_date")] == [slot]


def test_the_leading_acts_are_explained(line):
    leading = hear(line, "how much is it to Denver").to_json(explain=True)["leading_acts"]
    assert leading[0][0] == "airfare"
    assert leading[0][1] > leading[1][1]


@pytest.mark.parametrize(
    ("asked", "said"), [("origin", "oh let's see Boston"), ("confirm", "no, Austin")]
)
def test_doubt_about_a_role_is_no_doubt_about_the_city(line, asked, said):
    [slot] = hear(line, said, asked).slots.values()
    assert slot.confidence > 0.75


def test_a_first_oh_may_be_a_zero_or_a_sigh(line):
    slot = hear(line, "oh four two one seven seven", "booking_code").slots["booking_code"]
    assert (slot.value, slot.runners_up[0][0]) == ("042177", "42177")


@given(st.text(max_size=30) | st.lists(st.sampled_from(VALUES.split()), max_size=14).map(" ".join))
@pytest.mark.parametrize("asked", [None, "origin", "return_date", "phone", "surname", "colour"])
def test_any_text_gets_a_tag_for_each_token(line, asked, text):
    meaning = hear(line, text, asked)
    assert len(meaning.tags) == len(text.split())
    assert all(0 <= slot.confidence <= 1 for slot in meaning.slots.values())


def test_a_name_that_was_not_spelled_is_doubtful(line):
    assert hear(line, "Smith", "surname").slots["surname"].confidence <= 0.6
    assert hear(line, "s m i t h", "surname").slots["surname"].confidence > 0.9


def test_spelled_names_reach_the_recognizer_as_letters(line):
    spellings = [said for said in line.phrasing.sentences["surname"] if len(said) > 3]
    with_places = [
        said for said in spellings if "$region" in said and "$city" not in " ".join(said)
    ]
    assert len(with_places) < 0.01 * len(spellings)


def test_imported_names_are_understood_without_training(line):
    wider = line.with_values(
        {
            "city": [{"city": "Yakima", "region": "Washington", "airports": "YKM"}],
            "airport": [{"code": "YKM", "name": "McAllister Field"}],
            "airline": [{"code": "ZQ", "name": "Zephyr Airways", "aliases": "Zed Air"}],
        }
    )
    meaning = hear(wider, "flights from McAllister Field to Boston on Zephyr")
    assert values(meaning) == "airline=ZQ destination=Boston origin=Yakima origin_airport=YKM"
    assert "yakima" in wider.phrasing.classes["city"]
    assert "yakima" not in line.phrasing.classes["city"]


def test_the_papers_method_gives_canonical_values_too(line):
    meaning = hear(line, "show me flights from Boston to Philly", method=Method.PAPER)
    assert (meaning.act, values(meaning)) == ("flight", "destination=Philadelphia origin=Boston")
