"""What the control policy takes in."""

import numpy as np

from hide_core.arrays import Floats, into_frame, lengths
from hide_core.body import Senses

_FURTHEST = 4.0  # cells; beyond it only the direction matters


def policy_inputs(senses: Senses, offsets: Floats) -> Floats:
    """The robot's features, then the (n, 2) offsets in cells, turned into its heading frame."""
    shrink = _FURTHEST / np.maximum(lengths(offsets), _FURTHEST)
    goal = into_frame(offsets * shrink[:, None], senses.heading)
    return np.concatenate([senses.features, goal], axis=1)
