"""What the interface policy's input and action mean. All offsets here are in cells.

The layer is blind, so only the length of the remaining offset can matter, and the only ground
known to be clear is the line that the planner checked. Its action is how far to go along that.
"""

import numpy as np

from hide_core.arrays import Floats, lengths

REACH = 4.0
"""The longest step."""

_SHORTEST = 1e-6


def policy_inputs(remaining: Floats) -> Floats:
    return lengths(remaining)[:, None] / REACH - 1


def offsets_of(actions: Floats, remaining: Floats) -> Floats:
    """The offsets that (n, 1) actions stand for: -1 stays put, and 1 is the longest step."""
    return (actions + 1) / 2 * _longest_step(remaining)


def actions_of(offsets: Floats, remaining: Floats) -> Floats:
    """The inverse of `offsets_of`, for the part of each offset that lies along the line."""
    longest = _longest_step(remaining)
    along = (offsets * longest).sum(axis=1) / np.maximum(lengths(longest), _SHORTEST) ** 2
    return 2 * along[:, None] - 1


def _longest_step(remaining: Floats) -> Floats:
    return remaining * (REACH / np.maximum(lengths(remaining), REACH))[:, None]
