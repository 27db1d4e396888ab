"""What the control policy takes in."""

import numpy as np

from hide_core.arrays import Floats, into_frame, lengths
from hide_core.body import Senses
from hide_core.robot import RobotInfo

# A policy that sees how far off a subgoal is dawdles in the last step, where any action will
# do, and stalls before far ones that it seldom met. Beyond this, it sees only the direction.
_SIGHT_IN_TICKS = 3


def policy_inputs(robot: RobotInfo, senses: Senses, offsets: Floats) -> Floats:
    """The robot's features, then the (n, 2) offsets in its heading frame, at most 1 long."""
    sight = _SIGHT_IN_TICKS * robot.speed * robot.tick
    aim = offsets / np.maximum(lengths(offsets), sight)[:, None]
    return np.concatenate([senses.features, into_frame(aim, senses.heading)], axis=1)
