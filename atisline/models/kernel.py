"""How the numeric loops are compiled."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import _nrt_python  # type: ignore[attr-defined]

from atisline.imports import standing_in

# It loads SciPy's BLAS, 12 MB, only to see whether there is one. No kernel uses it.
with standing_in("scipy.linalg.cython_blas", None):
    import numba.np.arraymath

Function = TypeVar("Function", bound=Callable[..., Any])

# All of fastmath but the promise that no value is infinite: the searches start from -inf.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "nnan"}


def kernel(function: Function) -> Function:
    """Compiled once, kept on disk, and run without the interpreter's lock."""
    return _compiled(function, _FAST_MATH)


def exact_kernel(function: Function) -> Function:
    """A kernel whose arithmetic is done as written, and so rounds alike on every processor."""
    return _compiled(function, False)


def _compiled(function: Function, fastmath: set[str] | bool) -> Function:
    dispatcher: Any = numba.njit(nogil=True, fastmath=fastmath, error_model="numpy")(function)
    dispatcher._cache = _MachineCodeCache(function)  # type: ignore[no-untyped-call]
    return cast(Function, dispatcher)


class _MachineCodeCache(FunctionCache):
    """Numba's own readies the whole compiler before it loads a kernel, which takes 30 MB.

    The machine code needs only the addresses of the runtime's C functions, as long as it hashes
    no strings. This rests on numba's internals, so numba is pinned.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        _link_runtime()
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]


@cache
def _link_runtime() -> None:
    for name, address in _nrt_python.c_helpers.items():
        llvmlite.binding.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
