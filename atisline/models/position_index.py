"""The search of a position index graph (Yang, Chien and Lee 1996, eq. 5).

A node is a phrase's unit at a position where it, or a unit like it, was heard. A path's slip from
one node to the next is how much further it moves in what was heard than in the phrase.
"""

import numpy as np
from numba import njit

from atisline.models.arrays import Floats, Ints
from atisline.models.kernel import exact_kernel

REACH = 4
"""The longest step between two nodes, in either sequence."""
SLIPS = 2 * REACH - 1
MISSING = 1.0
DISTANCE = 0.2
"""The weight of eq. 5's distances. One added or lost unit makes three of them 1."""
DROPPED = 0.3
"""The cost of a unit that was not heard, where nothing else was heard in its place."""
ADDED = 0.3
EDGE_SLIP = 3 * DISTANCE


@exact_kernel
def promise(pairs: Ints, pair_at: Ints, bounds: Ints, index: Floats) -> Floats:
    """A quick guess at each phrase's score, from its units that were heard side by side."""
    fit = np.maximum(1 - index, 0)
    pair_fit = np.zeros(len(pairs))
    for pair in range(len(pairs)):
        first, second = fit[pairs[pair, 0]], fit[pairs[pair, 1]]
        for position in range(len(first) - 1):
            pair_fit[pair] = max(pair_fit[pair], first[position] * second[position + 1])
        pair_fit[pair] += 0.25 * (first.max() + second.max())  # an abbreviation keeps no pair
    totals = np.zeros(len(bounds) - 1)
    for phrase in range(len(totals)):
        for at in range(bounds[phrase], bounds[phrase + 1] - 1):
            totals[phrase] += pair_fit[pair_at[at]]
        totals[phrase] = (totals[phrase] + 1) / (bounds[phrase + 1] - bounds[phrase] + 1)
    return totals


@exact_kernel
def search(
    units: Ints,
    bounds: Ints,
    chosen: Ints,
    index: Floats,
    edges: Ints,
    piece_at: Ints,
    min_occur: float,
    unit_score: float,
) -> Floats:
    """A row for each chosen phrase: start, end, cost, occur rate and score."""
    found = np.full((len(chosen), 5), -np.inf)
    shape = (np.diff(bounds).max(), len(piece_at), SLIPS)
    # By node and last slip: the best path's cost less its earnings, first piece, and node count.
    losses, starts, counts = np.empty(shape), np.empty(shape, np.int64), np.empty(shape, np.int64)
    for row, phrase in enumerate(chosen):
        own = units[bounds[phrase] : bounds[phrase + 1]]
        for unit in range(len(own)):
            for position, piece in enumerate(piece_at):
                if index[own[unit], position] == np.inf:
                    continue
                lead = position - edges[piece]
                losses[unit, position] = np.inf
                losses[unit, position, REACH - 1] = _edge(unit, lead) - unit_score * (lead + 1)
                starts[unit, position, REACH - 1], counts[unit, position, REACH - 1] = piece, 1
                _arrive(own, index, unit, position, unit_score, losses, starts, counts)
                rest = edges[piece + 1] - position - 1
                ending = _edge(len(own) - unit - 1, rest) - unit_score * rest
                for slip in range(SLIPS):
                    losses[unit, position, slip] += index[own[unit], position]
                    score = -losses[unit, position, slip] - ending
                    occur = counts[unit, position, slip] / len(own)
                    if score > found[row, 4] and occur >= min_occur:
                        start = starts[unit, position, slip]
                        cost = unit_score * (edges[piece + 1] - edges[start]) - score
                        found[row] = float(start), float(piece + 1), max(cost, 0.0), occur, score
    return found


@njit(inline="always")
def _arrive(
    own: Ints,
    index: Floats,
    unit: int,
    position: int,
    unit_score: float,
    losses: Floats,
    starts: Ints,
    counts: Ints,
) -> None:
    """Extend to this node the paths that end at the nodes before it."""
    for units_on in range(1, min(REACH, unit) + 1):
        for positions_on in range(1, min(REACH, position) + 1):
            last_unit, last_position = unit - units_on, position - positions_on
            if index[own[last_unit], last_position] == np.inf:
                continue
            slip = positions_on - units_on
            step = _passed(units_on - 1, positions_on - 1) - unit_score * positions_on
            for last in range(SLIPS):
                distances = abs(slip) + abs(slip + last - (REACH - 1))
                loss = losses[last_unit, last_position, last] + step + DISTANCE * distances
                if loss < losses[unit, position, slip + REACH - 1]:
                    node = unit, position, slip + REACH - 1
                    losses[node] = loss
                    starts[node] = starts[last_unit, last_position, last]
                    counts[node] = counts[last_unit, last_position, last] + 1


@njit(inline="always")
def _passed(units: int, positions: int) -> float:
    """The cost of so many units of the phrase and of what was heard, none of which match."""
    both = min(units, positions)
    return MISSING * both + DROPPED * (units - both) + ADDED * (positions - both)


@njit(inline="always")
def _edge(units: int, positions: int) -> float:
    return _passed(units, positions) + EDGE_SLIP * abs(units - positions)
