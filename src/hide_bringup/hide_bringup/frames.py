"""Where a real robot is on the map: its odometry, and the frames that tie that to the map."""

import math
from collections import deque
from typing import NamedTuple

import mujoco
import numpy as np

from hide_core.arrays import Floats

_READINGS_KEPT = 400
_LONGEST_GUESS = 0.2  # seconds for which a reading's velocity is trusted


class Pose(NamedTuple):
    position: Floats
    orientation: Floats
    """A unit quaternion w, x, y, z."""

    def __matmul__(self, other: "Pose") -> "Pose":
        """`other`, which is given in this pose's frame, in the frame that this one is given in."""
        result = Pose(np.empty(3), np.empty(4))
        mujoco.mju_mulPose(*result, *self, *other)
        return result

    def inverse(self) -> "Pose":
        result = Pose(np.empty(3), np.empty(4))
        mujoco.mju_negPose(*result, *self)
        return result

    def axis(self, number: int) -> Floats:
        axis = np.empty(3)
        mujoco.mju_rotVecQuat(axis, np.eye(3)[number], self.orientation)
        return axis

    @property
    def yaw(self) -> float:
        x, y, _ = self.axis(0)
        return math.atan2(y, x)


IDENTITY = Pose(np.zeros(3), np.array([1.0, 0.0, 0.0, 0.0]))


class Reading(NamedTuple):
    """One odometry message. The velocities are in the body's frame."""

    stamp: int
    frame: str
    body_frame: str
    pose: Pose
    velocity: Floats
    spin: Floats


class Frames:
    """The latest transform of each frame. `map` to `odom` changes slowly, so the latest will do."""

    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, Pose]] = {}

    def set(self, parent: str, child: str, pose: Pose) -> None:
        self._parents[child] = parent, pose

    def find(self, frame: str, within: str) -> Pose | None:
        """Where `frame` lies in `within`, if they are in one tree."""
        above = self._ancestors(within)
        for ancestor, pose in self._ancestors(frame).items():
            if ancestor in above:
                return above[ancestor].inverse() @ pose
        return None

    def _ancestors(self, frame: str) -> dict[str, Pose]:
        """Where the frame lies in each frame above it, the nearest first."""
        found = {frame: (pose := IDENTITY)}
        while (link := self._parents.get(frame)) and link[0] not in found:
            frame, pose = link[0], link[1] @ pose
            found[frame] = pose
        return found


class Track:
    """The latest odometry."""

    def __init__(self) -> None:
        self.readings: deque[Reading] = deque(maxlen=_READINGS_KEPT)

    def pose_at(self, stamp: int) -> Pose:
        """From the nearest reading and its velocities. A stamp of 0 means now."""
        if not stamp:
            return self.readings[-1].pose
        reading = min(reversed(self.readings), key=lambda reading: abs(reading.stamp - stamp))
        seconds = min(max((stamp - reading.stamp) / 1e9, -_LONGEST_GUESS), _LONGEST_GUESS)
        turn = IDENTITY.orientation.copy()
        mujoco.mju_quatIntegrate(turn, reading.spin, seconds)
        return reading.pose @ Pose(reading.velocity * seconds, turn)
