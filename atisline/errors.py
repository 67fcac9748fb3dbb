"""The one error that is shown to users as it is."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the voice's process has no other use for pydantic
    from pydantic import ValidationError


class UserError(Exception):
    """Something that the user can mend. The message names the cause and, where known, the fix."""


def describe_invalid(
    error: "ValidationError", label: Callable[[str], str] = str, *, depth: int = 0
) -> str:
    """The first thing that pydantic found wrong, after the name of its field if it has one.

    In a tagged union the field is at `depth` 1, below the tag.
    """
    problem = error.errors()[0]
    field = "".join(f"{label(str(name))}: " for name in problem["loc"][depth : depth + 1])
    return field + problem["msg"].removeprefix("Value error, ")
