"""Importing a library without the parts that it would load and never use."""

import contextlib
import sys
from collections.abc import Iterator
from types import ModuleType


@contextlib.contextmanager
def standing_in(name: str, module: ModuleType | None) -> Iterator[None]:
    """Within the block, importing `name` gives `module`, or fails if that is None.

    One that is already loaded costs nothing more, and is left as it is.
    """
    if name in sys.modules:
        yield
        return
    sys.modules[name] = module  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules[name]
