"""Composing the lexicon with a grammar ahead of time, into the one graph that all calls share.

Vosk would compose them on demand, with tens of megabytes of cache for each decoder. This is
look-ahead composition with label and weight pushing (Allauzen, Riley and Schalkwyk 2009).
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from atisline.recognizer.fst import ARC, Fst, Lexicon, assemble

# A composed state is (lexicon state, grammar state, debt). A positive debt is the label of a word
# that the grammar has already taken, since no other could follow, and the lexicon has yet to give.
FREE = 0
# The grammar has just taken an epsilon arc, so a word must begin: this keeps paths from doubling.
MUST_BEGIN_WORD = -1


def compose(lexicon: Lexicon, grammar: Fst, disambiguation: list[int]) -> Fst:
    """`grammar` reads the lexicon's labels; the result writes the grammar's output labels."""
    bounds = _range_bounds(lexicon.reach, len(lexicon.fst.states))
    final_costs, rows = _explore(lexicon.fst, lexicon.reach, bounds, lexicon.end_label, grammar)
    arcs = np.rec.fromarrays(rows[:, 1:].T, dtype=ARC)
    arcs["input"][np.isin(arcs["input"], disambiguation)] = 0
    return assemble(0, final_costs, rows[:, 0].astype(np.int32), np.asarray(arcs))


@njit(cache=True)
def _range_bounds(reach: NDArray[np.int32], state_count: int) -> NDArray[np.int64]:
    """Where each state's label ranges begin and end in `reach`."""
    bounds = np.empty((state_count, 2), np.int64)
    position = 0
    for state in range(state_count):
        if position >= len(reach) or position + 3 + 2 * reach[position] > len(reach):
            raise ValueError("the lexicon is cut short")
        bounds[state, 0] = position + 2
        bounds[state, 1] = position + 2 + 2 * reach[position]
        position = bounds[state, 1] + 1
    return bounds


@njit(cache=True)
def _explore(
    lexicon: Fst, reach: NDArray[np.int32], bounds: NDArray[np.int64], end_label: int, grammar: Fst
) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """Final costs, and a row for each arc: source, input, output, cost, target."""
    labels = np.array([arc["input"] for arc in grammar.arcs])
    keys = [(np.int64(lexicon.start), np.int64(grammar.start), np.int64(FREE))]
    numbers = {keys[0]: 0}
    paid_ahead = [0.0]
    final_costs: list[float] = []
    rows = np.empty((1024, 5))
    row_count = 0
    while len(final_costs) < len(keys):
        source = len(final_costs)
        sound, context, debt = keys[source]
        final_cost = lexicon.states[sound]["final_cost"] + grammar.states[context]["final_cost"]
        final_costs.append(final_cost if debt <= FREE else np.inf)
        moves = _moves(lexicon, reach, bounds, end_label, grammar, labels, keys[source])
        for input_label, output_label, cost, ahead, key in moves:
            if key not in numbers:
                numbers[key] = len(keys)
                keys.append(key)
                paid_ahead.append(ahead)
            if row_count == len(rows):
                rows = np.concatenate((rows, rows))
            row = rows[row_count]
            row[0], row[1], row[2], row[4] = source, input_label, output_label, numbers[key]
            row[3] = cost + ahead - paid_ahead[source]
            row_count += 1
    return np.array(final_costs, np.float32), rows[:row_count]


@njit(cache=True)
def _moves(
    lexicon: Fst,
    reach: NDArray[np.int32],
    bounds: NDArray[np.int64],
    end_label: int,
    grammar: Fst,
    labels: NDArray[np.int32],
    key: tuple[Any, Any, Any],
) -> list[Any]:
    """From one composed state: (input, output, cost, cost paid ahead at the target, target)."""
    sound, context, debt = key
    moves: list[Any] = [(0, 0, 0.0, 0.0, key) for _ in range(0)]  # shows numba the types
    choices = _arcs(grammar, context)
    first = grammar.states[context]["first_arc"]
    words = labels[first : first + len(choices)]
    begins_word = False
    for arc in _arcs(lexicon, sound):
        after = np.int64(arc["target"])
        ranges = reach[bounds[after, 0] : bounds[after, 1]]
        if arc["output"]:
            ranges = np.array([arc["output"], arc["output"] + 1], np.int32)
        step, cost = np.int64(arc["input"]), np.float64(arc["cost"])
        if debt > FREE:
            if _within(ranges, debt):
                moves.append(
                    (step, 0, cost, 0.0, (after, context, FREE if arc["output"] else debt))
                )
        elif _within(ranges, end_label):
            if debt == FREE:
                moves.append((step, 0, cost, 0.0, (after, context, FREE)))
        else:
            begins_word = True
            matches = _matches(ranges, words)
            if matches and words[matches[0]] != words[matches[-1]]:
                ahead = np.float64(min([choices[match]["cost"] for match in matches]))
                moves.append((step, 0, cost, ahead, (after, context, FREE)))
                continue
            for match in matches:
                word = choices[match]
                owed = FREE if arc["output"] else np.int64(word["input"])
                target = (after, np.int64(word["target"]), owed)
                moves.append((step, np.int64(word["output"]), cost + word["cost"], 0.0, target))
    if begins_word and _within(reach[bounds[sound, 0] : bounds[sound, 1]], end_label):
        for skip in choices[: grammar.states[context]["input_epsilons"]]:
            target = (sound, np.int64(skip["target"]), MUST_BEGIN_WORD)
            moves.append((0, 0, np.float64(skip["cost"]), 0.0, target))
    return moves


@njit(cache=True)
def _arcs(fst: Fst, state: int) -> NDArray[Any]:
    first = fst.states[state]["first_arc"]
    return fst.arcs[first : first + fst.states[state]["arc_count"]]


@njit(cache=True)
def _within(ranges: NDArray[np.int32], label: int) -> bool:
    """`ranges` is sorted: each first label, then the one past its last."""
    return bool(np.searchsorted(ranges, label, side="right") % 2)


@njit(cache=True)
def _matches(ranges: NDArray[np.int32], words: NDArray[np.int32]) -> list[int]:
    """The positions of the sorted `words` that lie in `ranges`."""
    if len(words) < len(ranges):
        return [position for position, word in enumerate(words) if _within(ranges, word)]
    edges = np.searchsorted(words, ranges)
    return [at for first in range(0, len(edges), 2) for at in range(edges[first], edges[first + 1])]
