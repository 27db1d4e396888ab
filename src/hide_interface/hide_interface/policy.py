"""What the interface policy's inputs and actions mean. All offsets here are in cells.

The layer is blind, so only the length of the remaining offset can matter. It acts in that
offset's frame: how far to go along it, and how far to stray to its left.
"""

import numpy as np

from hide_core.arrays import Floats, into_frame, lengths, out_of_frame

REACH = 3.0
"""The longest step along the remaining offset."""
STRAY = 0.1
"""The widest step aside, as a share of the longest along: the planner checked only the line."""

_SHORTEST = 1e-6


def policy_inputs(remaining: Floats) -> Floats:
    return lengths(remaining)[:, None] / REACH - 1


def offsets_of(actions: Floats, remaining: Floats) -> Floats:
    """The offsets that (n, 2) actions from -1 to 1 stand for."""
    axis, longest = _frame(remaining)
    return out_of_frame((actions + (1, 0)) * (0.5, STRAY) * longest, axis)


def actions_of(offsets: Floats, remaining: Floats) -> Floats:
    """The inverse of `offsets_of`. An offset that no action gives lies outside -1 to 1."""
    axis, longest = _frame(remaining)
    return into_frame(offsets, axis) / longest / (0.5, STRAY) - (1, 0)


def _frame(remaining: Floats) -> tuple[Floats, Floats]:
    length = np.maximum(lengths(remaining), _SHORTEST)[:, None]
    return remaining / length, np.minimum(length, REACH)
