"""The phrases that are worth synthesizing before any call needs them."""

from collections.abc import Iterator
from datetime import time, timedelta
from string import ascii_uppercase

from atisline.dialog import saying
from atisline.dialog.prompts import Filler
from atisline.dialog.saying import Words
from atisline.dialog.turns import Phrase
from atisline.lines.atis.agent import places, wording
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.agent.task import PAGE
from atisline.lines.atis.bookings.model import MAX_PASSENGERS
from atisline.lines.atis.flights.facts import TRANSPORT
from atisline.lines.atis.flights.model import Cabin, City, Meal, Sort

BUSIEST_CITIES = 60
STOCKED_CITIES = 220
NEAR_DAYS = 21
MOST_FOUND = 40
HIGHEST_FARE = 3000
LONGEST_MILES = 3000
LONGEST_HOURS = 12


def phrases(scene: Scene) -> Iterator[Phrase]:
    for words in _likeliest_first(scene):
        yield from words


def _likeliest_first(scene: Scene) -> Iterator[Words]:
    cities = scene.catalog.cities
    for name in ("opening", "origin", "destination", "depart_date", "choice", "surname", "book"):
        yield scene.say(f"ask.{name}.first")
    yield from _openers(scene)
    yield tuple(scene.prompts.fixed_phrases())
    yield from _days(scene, 0, NEAR_DAYS)
    yield from _cities(scene, cities[:BUSIEST_CITIES])
    yield from _seats(scene)
    yield saying.spelled(ascii_uppercase)
    yield from _flights(scene)
    yield from _facts(scene)
    yield from _cities(scene, cities[BUSIEST_CITIES:STOCKED_CITIES])
    yield from _days(scene, NEAR_DAYS, 366)
    for length in (2, 3):
        for number in range(10**length):
            yield saying.digits(f"{number:0{length}}")


def _openers(scene: Scene) -> Iterator[Words]:
    """The first phrases of replies, where they hold a value."""

    def first(prompt: str, **values: Filler) -> Words:
        blanks: dict[str, Filler] = dict.fromkeys(
            ("scope", "flight", "items", "number", "fare"), ()
        )
        return scene.say(prompt, **blanks | values)[:1]

    for count in range(1, MOST_FOUND + 1):
        for prompt in ("search.found_nonstop", "search.found", "summary.airlines"):
            yield first(prompt, count=count)
    for sort in Sort:
        yield first("search.best", best=scene.say(f"best.{sort}"))
    for option in range(1, PAGE + 1):
        yield first("search.option", ordinal=saying.ordinal(option))
        ordinals = [saying.ordinal(number + 1) for number in range(option)]
        yield scene.say("ask.choice.short", ordinals=saying.listed(ordinals, "or"))
    for airline in scene.catalog.airlines.values():
        yield first("flight.name", airline=wording.carrier(airline))
        yield scene.say("heard.airline", value=airline.name)
    for kind in TRANSPORT:
        prompt = "ground.day_rate" if kind == "rental_car" else "ground.fare"
        yield first(prompt, kind=scene.say(f"transport.{kind}"))
    yield first("fault_in.passengers", count=MAX_PASSENGERS)


def _days(scene: Scene, start: int, end: int) -> Iterator[Words]:
    for ahead in range(start, end):
        day = scene.today + timedelta(ahead)
        yield scene.on_day(day)
        yield saying.calendar_day(day, scene.today)[1:]


def _cities(scene: Scene, cities: tuple[City, ...]) -> Iterator[Words]:
    for city in cities:
        names = [saying.name(city.name)]
        names += [places.airport_words(scene, airport) for airport in city.airports]
        names += [saying.name(airport.name) for airport in city.airports if city.airports[1:]]
        for name in names:
            yield from (scene.say(f"route.{role}", place=name) for role in places.ENDS)
        yield scene.say("flight.via", place=city.name)


def _seats(scene: Scene) -> Iterator[Words]:
    for count in range(1, MAX_PASSENGERS + 1):
        yield scene.say("heard.passengers", count=count)
        for cabin in Cabin:
            yield scene.say("order.seats", count=count, cabin=wording.cabin(scene, cabin))


def _flights(scene: Scene) -> Iterator[Words]:
    """Every digit group of a flight's number and of a fare, and the usual times."""
    for pair in range(1, 100):
        yield scene.say("flight.number", number=saying.numeral(pair * 101))
    for fare in (*range(1, 200), *range(200, HIGHEST_FARE, 100), *range(201, HIGHEST_FARE, 100)):
        yield scene.say("flight.fare", count=1, fare=scene.money(fare))
        yield scene.money(fare)
    for minute in range(0, 24 * 60, 5):
        yield scene.say("flight.at", time=saying.clock_time(time(*divmod(minute, 60))))
    for hundreds in range(1, 100):
        yield scene.say("flight.number", number=saying.numeral(hundreds * 100))


def _facts(scene: Scene) -> Iterator[Words]:
    """What callers most often ask about a flight."""
    for meal in Meal:
        if meal is not Meal.NONE:
            yield scene.say("fact.meal", meal=scene.say(f"meal.{meal}"))
    for minutes in (*range(30, 120, 5), *range(120, 60 * LONGEST_HOURS, 60)):
        yield scene.say(
            "fact.distance", duration=saying.duration(minutes), miles=saying.quantity(100)
        )
    for miles in (*range(101, 200), *range(201, LONGEST_MILES, 100)):
        yield scene.say("fact.distance", duration=saying.duration(60), miles=saying.quantity(miles))
