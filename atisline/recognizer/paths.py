"""Following words through a grammar, along every path at once."""

import numpy as np
from numba import njit

from atisline.models.kernel import exact_kernel
from atisline.recognizer.fst import Frontier, Fst


@exact_kernel
def advance(fst: Fst, frontier: Frontier, label: int) -> Frontier:
    """Over one word and any epsilons after it. Label 0 takes only epsilons, which have no cycle."""
    pending = list(zip(frontier[0], frontier[1]))  # noqa: B905 (numba has no strict=)
    if label:
        pending = [step for state, cost in pending for step in _steps(fst, state, cost, label)]
    best = {np.int64(0): 0.0}  # shows numba the types
    best.clear()
    while pending:
        state, cost = pending.pop()
        if state not in best or cost < best[state]:
            best[state] = cost
            if fst.states[state]["input_epsilons"]:
                pending.extend(_steps(fst, state, cost, 0))
    return np.array(list(best.keys())), np.array(list(best.values()))


@njit(inline="always")
def _steps(fst: Fst, state: int, cost: float, label: int) -> list[tuple[np.int64, np.float64]]:
    low = fst.states[state]["first_arc"]
    end = high = low + fst.states[state]["arc_count"]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if fst.arcs[middle]["input"] < label else (low, middle)
    while high < end and fst.arcs[high]["input"] == label:
        high += 1
    return [(np.int64(arc["target"]), cost + np.float64(arc["cost"])) for arc in fst.arcs[low:high]]
