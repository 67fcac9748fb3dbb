"""How 03/04/2027 is to be read. It stands alone because every command's start imports it."""

from enum import StrEnum


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"
