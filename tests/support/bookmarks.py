"""The bookmark example, and a shop whose table has the kinds of column that it lacks."""

from datetime import date
from pathlib import Path

from tests.support.folders import write_files

BOOKMARKS = Path(__file__).parents[2] / "examples" / "bookmarks"
TODAY = date(2026, 12, 16)  # a Wednesday

SHOP = {
    "line.toml": 'actions = "lookup"\n',
    "sentences/all.txt": "@include lookup\n",
    "lookup.toml": """
table = "courses.csv"
one = "course"
many = "courses"

[columns.course]

[columns.teacher]
cues = "by|with"
surnames = true

[columns.price]
kind = "number"
header = "Price ($)"
units = "dollar"
less = "cheaper"
least = "cheapest"
say = "for {value} dollar(s)"

[columns.start]
kind = "date"
ahead = true

[columns.online]
kind = "flag"

[columns.phone]
kind = "text"
""",
    "courses.csv": (
        "Course,Teacher,Price ($),Start,Online,Phone\n"
        "Pottery,Ada Moore,120,2026-12-18,no,555 0100\n"
        'Welding,Ben Hall,"1,250.50",2027-01-11,,555 0101\n'
        "Yesterday,Ada Moore,45,2026-12-17,yes,\n"
        "Robert'); DROP TABLE courses;--,Cy Hall,45,,x,555 0102\n"
    ),
}


def write_shop(folder, **replaced):
    return write_files(folder, SHOP, **replaced)
