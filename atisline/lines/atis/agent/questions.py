"""The questions that are the same in every call."""

from atisline.dialog import agent
from atisline.dialog.agent import INFORM, Menu, Question
from atisline.lines.atis.flights.model import Cabin
from atisline.models.meaning import CONFIRM

MAIN_MENU: Menu = {
    "1": ("flight", {}),
    "2": ("find_booking", {}),
    "3": ("change_booking", {}),
    "4": ("cancel_booking", {}),
}
CABINS: Menu = {str(key): (INFORM, {"cabin": cabin.value}) for key, cabin in enumerate(Cabin, 1)}
CHANGEABLE = ("flight", "depart_date", "passengers", "cabin", "surname", "phone")
FIELDS: Menu = {str(key): (INFORM, {"field": name}) for key, name in enumerate(CHANGEABLE, 1)}

OPENING = Question("opening", None, menu=MAIN_MENU)
ANYTHING_ELSE = Question(agent.ANYTHING_ELSE, None, menu=MAIN_MENU)
WHAT_TO_CHANGE = Question("field", "field", menu=FIELDS)
WHAT_ELSE_TO_TRY = Question("other_wish", None, menu={"1": (INFORM, {"field": "depart_date"})})
BOOK_IT = Question("book_it", CONFIRM)
TAKE_IT = Question("take_it", CONFIRM)
WHICH_CITY = Question("city", "destination")
WHICH_CODE = Question("code", None)
SURNAME = Question("surname", "surname", optional=True)


def for_slot(slot: str) -> Question:
    special = {
        "surname": SURNAME,
        "cabin": Question("cabin", "cabin", menu=CABINS),
        "time": Question("time", None),
    }
    return special.get(slot) or Question(slot, slot)
