"""Names of acts, slots and fields, in whatever letter case people have written them."""

from collections.abc import Collection
from typing import Any
from unicodedata import normalize


def folded(name: str) -> str:
    return normalize("NFKC", name).strip().casefold()


def respelled(name: str, known: Collection[str]) -> str:
    """As it is spelled among the known names. One that is not among them stays as it is."""
    if name in known:
        return name
    return next((each for each in sorted(known) if folded(each) == folded(name)), name)


def with_folded_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {folded(key): value for key, value in fields.items() if value is not None}
