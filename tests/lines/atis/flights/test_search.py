from datetime import date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from atisline.lines.atis.flights.model import Cabin, Meal, Query, Sort
from tests.support.airline import FRIDAY, SUNDAY

TIMETABLE = """\
airline,flight,origin,destination,departs,arrives,days,aircraft,meal,fare,seats,fare_first,seats_first
UA,1,BOS,DEN,08:00,10:30,daily,738,breakfast,200,5,600,2
DL,2,BOS,DEN,17:00,19:20,Mon-Fri,320,dinner,250.50,100,,
UA,3,BOS,DEN,23:00,01:30,daily,757,,180,100,,
UA,4,BOS,DEN,00:30,03:00,Sat,,,,,,
UA,10,BOS,ORD,06:00,07:45,daily,320,snack,80,100,300,4
UA,11,ORD,DEN,08:24,10:00,daily,320,,10,100,,
UA,12,ORD,DEN,08:25,10:05,daily,320,,90,100,300,4
DL,13,ORD,DEN,08:59,10:40,daily,320,,10,100,,
DL,14,ORD,DEN,09:00,10:40,daily,320,lunch,60,100,,
UA,15,ORD,DEN,13:46,15:30,daily,320,,10,100,,
UA,20,BOS,MIA,06:00,09:30,daily,320,,20,100,,
UA,21,MIA,DEN,11:00,13:30,daily,320,,20,100,,
"""


@pytest.fixture
def flights(airline):
    airline.load(TIMETABLE)
    return airline.flights


def numbers(trips):
    return " ".join("+".join(str(leg.number) for leg in trip.legs) for trip in trips)


def boston_to_denver(day=FRIDAY, **wishes):
    return Query(day, ("BOS",), ("DEN",), **wishes)


CASES = [
    ({}, "1 2 3 10+12"),
    ({"day": SUNDAY}, "1 3 10+12"),
    ({"stops": 0}, "1 2 3"),
    ({"stops": 1}, "10+12"),
    ({"stops": 2}, ""),
    ({"via": ("MIA",)}, "20+21"),
    ({"depart_after": time(8), "depart_before": time(17)}, "1 2"),
    ({"depart_after": time(22), "depart_before": time(2)}, "3 4"),
    ({"arrive_before": time(10, 30)}, "1 10+12"),
    ({"arrive_after": time(19, 20)}, "2 3"),
    ({"arrive_after": time(23), "arrive_before": time(2)}, "3"),
    ({"arrive_day": FRIDAY + timedelta(1)}, "3"),
    ({"not_before": datetime(2027, 3, 5, 6, 1, tzinfo=ZoneInfo("America/Denver"))}, "2 3"),
    ({"airline": "DL"}, "2"),
    ({"avoid_airlines": ("DL",)}, "1 3 10+12"),
    ({"airline": "UA' OR 1=1 --"}, ""),
    ({"number": 3}, "3"),
    ({"number": 10**30}, ""),
    ({"aircraft": "737"}, "1"),
    ({"aircraft": "Airbus"}, "2 10+12"),
    ({"meal": Meal.LUNCH}, "10+14"),
    ({"cabin": Cabin.FIRST}, "1 10+12"),
    ({"cabin": Cabin.FIRST, "passengers": 3}, "10+12"),
    ({"passengers": 6}, "2 3 10+12"),
    ({"max_fare": 180}, "3 10+12"),
    ({"max_fare": 50}, "20+21"),  # a long way round, but the only one
    ({"sort": Sort.CHEAPEST}, "10+14 3 1 2"),
    ({"sort": Sort.DEAREST}, "2 1 3 10+12"),
    ({"sort": Sort.EARLIEST}, "10+12 1 2 3"),
    ({"sort": Sort.LATEST}, "3 2 1 10+12"),
    ({"sort": Sort.SHORTEST}, "2 1 3 10+12"),
    ({"day": date.max}, ""),
]


def test_every_wish_narrows_the_search(flights):
    found = [(wishes, numbers(flights.search(boston_to_denver(**wishes)))) for wishes, _ in CASES]
    assert found == CASES


def test_a_limit_gives_the_head_of_the_whole_list(flights):
    for sort in (None, *Sort):
        whole = flights.search(boston_to_denver(sort=sort))
        for limit in (1, 3, 4):
            assert flights.search(boston_to_denver(sort=sort), limit=limit) == whole[:limit]


def test_a_leg_says_what_is_known_and_no_more(flights):
    known, unknown = (
        flights.search(Query(SUNDAY - timedelta(1), number=n))[0].legs[0] for n in (1, 4)
    )
    assert (known.airline.name, known.aircraft.name) == ("United Airlines", "Boeing 737-800")
    assert (known.fare, known.seats_left, known.capacity, known.minutes) == (200, 5, 7, 270)
    assert unknown.fare is unknown.seats_left is unknown.capacity is unknown.meal is None
    assert flights.ground_transport(["BOS"]) == flights.codes("fare") == ()


def test_one_end_or_an_unknown_airport_is_enough(flights):
    assert numbers(flights.search(Query(FRIDAY, destinations=("ORD", "MIA")))) == "10 20"
    assert numbers(flights.search(Query(FRIDAY, ("BOS",), via=("MIA",)))) == "20+21"
    assert flights.search(Query(FRIDAY, ("ZZZ",), ("DEN",))) == []
    assert flights.search(boston_to_denver(via=("ZZZ",))) == []


def test_a_summary_counts_nonstops_or_else_connections(flights):
    summary = flights.summary(boston_to_denver())
    assert (summary.count, summary.nonstop) == (3, True)
    assert [airline.code for airline in summary.airlines] == ["UA", "DL"]
    assert summary.meals == (Meal.BREAKFAST, Meal.DINNER)
    assert not flights.summary(boston_to_denver(depart_before=time(7))).nonstop


def test_a_trip_can_be_priced_in_another_cabin(flights):
    first, second, *_ = flights.search(boston_to_denver())
    assert flights.refresh(first, Cabin.FIRST).fare == 600
    assert second.fare == Decimal("250.50")
    assert flights.refresh(second, Cabin.FIRST) is None


def test_the_nearest_day_is_never_in_the_past(flights):
    saturday = SUNDAY - timedelta(1)
    assert flights.nearest_day(boston_to_denver(saturday, airline="DL")) == FRIDAY
    present = datetime.combine(saturday, time(), ZoneInfo("UTC"))
    query = boston_to_denver(saturday, airline="DL", not_before=present)
    assert flights.nearest_day(query) == SUNDAY + timedelta(1)
    assert flights.nearest_day(boston_to_denver(airline="AA")) is None


def test_connections_cross_midnight_and_the_date_line(airline):
    airline.load(
        "flight,from,to,departs,arrives,days\n"
        "UA1,SFO,ORD,23:00,05:00,Fri\nUA2,ORD,BOS,06:00,09:15,Sat\n"
        "NZ3,AKL,HNL,00:30,10:00,Fri\nNZ4,HNL,SFO,12:00,19:00,Thu\n"
    )
    (red_eye,) = airline.flights.search(Query(FRIDAY, ("SFO",), ("BOS",)))
    assert (red_eye.minutes, red_eye.arrives.day) == (7 * 60 + 15, 6)
    (eastward,) = airline.flights.search(Query(FRIDAY, ("AKL",), ("SFO",)))
    assert (eastward.legs[0].minutes, eastward.arrives.day) == (8 * 60 + 30, 4)


def test_a_change_of_the_clocks_changes_durations_and_layovers(airline):
    airline.load(
        "flight,from,to,departs,arrives,days\n"
        "UA1,SFO,ORD,19:30,01:30,daily\nUA2,ORD,BOS,03:00,06:15,daily\n"
        "UA3,SFO,JFK,22:00,06:30,daily\n"
    )
    usual, spring, autumn = FRIDAY, date(2027, 3, 13), date(2027, 11, 6)
    assert [airline.trip(3, day).minutes for day in (usual, spring, autumn)] == [330, 270, 390]
    found = [airline.flights.search(Query(day, ("SFO",), ("BOS",))) for day in (usual, spring)]
    assert list(map(numbers, found)) == ["1+2", ""]
