import random
import shutil
from datetime import date, time

import pytest

from atisline.errors import UserError
from atisline.lines.atis.flights.database import FlightDatabase
from atisline.lines.atis.flights.facts import Facts
from atisline.lines.atis.flights.geography import miles_between
from atisline.lines.atis.flights.model import Cabin, Query
from atisline.storage.database import open_database
from tests.support.airline import DATA, FRIDAY


@pytest.fixture(scope="module")
def flights(tmp_path_factory):
    return FlightDatabase(open_database(tmp_path_factory.mktemp("demonstration")), DATA)


def between(flights, origin, destination, day=FRIDAY, **wishes):
    ends = (flights.catalog().cities_named(name)[0].codes for name in (origin, destination))
    return flights.search(Query(day, *ends, **wishes), limit=3)


@pytest.mark.parametrize("day", [date(1990, 6, 2), date(2019, 3, 1), date(2400, 2, 29)])
def test_it_is_never_out_of_date(flights, day):
    assert flights.catalog().demonstration
    assert between(flights, "Boston", "Denver", day)


def test_one_stop_leads_anywhere(flights):
    chance, cities = random.Random(1), flights.catalog().cities
    for origin in cities:
        destination = chance.choice(cities)
        if miles_between(origin.airports[0], destination.airports[0]) > 75:
            query = Query(FRIDAY, origin.codes, destination.codes)
            assert flights.search(query, limit=1), (origin.name, destination.name)


def test_ordinary_wishes_between_big_cities_are_met(flights):
    wishes = [
        {"depart_before": time(9), "stops": 0},
        {"depart_after": time(18), "stops": 0},
        *({"cabin": cabin, "passengers": 4} for cabin in Cabin),
        *({"airline": code} for code in ("AA", "DL", "UA", "US", "CO")),
    ]
    for ends in [("Boston", "San Francisco"), ("Atlanta", "Denver"), ("Pittsburgh", "Dallas")]:
        assert [wish for wish in wishes if not between(flights, *ends, **wish)] == []


def test_flights_are_plausible_and_fully_described(flights):
    codes = {code.code for kind in ("fare", "restriction") for code in flights.codes(kind)}
    legs = [trip.legs[0] for trip in flights.search(Query(FRIDAY, ("BOS", "HNL", "SYD", "BOI")))]
    assert len({(leg.airline, leg.number) for leg in legs}) == len(legs) > 300
    for leg in legs:
        miles = miles_between(leg.origin, leg.destination)
        assert miles / 10 + 20 < leg.minutes < miles / 7 + 60
        assert 40 < leg.fare < 1500 and leg.seats_left <= leg.capacity == leg.aircraft.seats
        assert leg.meal and {leg.fare_code, leg.restriction} <= codes


def test_cities_have_their_airports_and_namesakes(flights):
    catalog = flights.catalog()
    assert catalog.cities_named("new york")[0].codes == ("JFK", "LGA", "EWR")
    assert [city.name for city in catalog.cities_of("EWR")] == ["Newark", "New York"]
    assert [city.region for city in catalog.cities_named("Portland")] == ["Oregon", "Maine"]
    assert catalog.cities_named("Portland", "maine")[0].codes == ("PWM",)
    assert catalog.cities_named("St Louis") and not catalog.cities_named("Atlantis")
    assert miles_between(catalog.airports["JFK"], catalog.airports["LAX"]) == pytest.approx(
        2475, abs=10
    )


def test_codes_and_ground_transport_are_explained(flights):
    def kinds(code):
        return [found.kind for found in flights.explain(code)]

    assert [kinds(code) for code in ("AP/57", "s", "tw", "ewr", "73s", "DC 10", "zzz", "")] == [
        *(["restriction"], ["fare", "meal"], ["airline"], ["airport"]),
        *(["aircraft"], ["aircraft"], [], []),
    ]
    assert flights.explain("tw")[0].meaning == "TWA"
    airports = flights.catalog().airports
    assert len(flights.ground_transport(airports, "taxi")) == len(airports)


@pytest.fixture
def data(tmp_path):
    return shutil.copytree(DATA, tmp_path / "line" / "data")


def test_an_edit_of_the_tables_shows_at_the_next_start(airline, data):
    (data / "demonstration/airports.csv").write_text("code,size\nBOS,large\nDEN,large\n")
    (data / "demonstration/airlines.csv").write_text("code,kind,hubs,fleet\nUA,major,DEN,757\n")
    running = FlightDatabase(airline.engine, data)
    version = running.version()
    assert FlightDatabase(airline.engine, data).version() == version
    (data / "ground_transport.csv").write_text("Airport;Taxi;Train;Bus\nbos;$31,50;yes;no\n")
    FlightDatabase(airline.engine, data)
    assert running.version() > version
    assert [(way.kind, way.fare) for way in running.ground_transport(["BOS"])] == [
        ("taxi", 31.5),
        ("train", None),
    ]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("aircraft.csv", "code,seats\n737,many\n", "line 2: seats 'many'"),
        ("codes.csv", "code,kind,meaning\nY,drink,tea\n", "line 2: kind 'drink' is not one of"),
        ("airports.csv", "code,time_zone\nBOS,Eastern\n", "line 2: time_zone 'Eastern'"),
        ("airports.csv", "code,name\nZZ9,Farm\n", "line 2: ZZ9 .* needs its time_zone"),
    ],
)
def test_a_faulty_table_is_named_with_its_line(data, file, text, message):
    (data / file).write_text(text)
    with pytest.raises(UserError, match=f"{file}, {message}"):
        Facts(data, demonstration=True)


def test_a_city_may_have_a_row_for_each_airport(data):
    (data / "cities.csv").write_text("city,region,airports\nGotham,NY,JFK\nGotham,NY,LGA\n")
    facts = Facts(data, demonstration=False)
    assert [facts.airport(code).city for code in ("JFK", "LGA")] == ["Gotham", "Gotham"]
