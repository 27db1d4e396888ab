"""The state of a batch of robots, and what a control policy sees of it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hide_core.arrays import Floats, into_frame
from hide_core.robot import RobotInfo

BODY_FEATURES = 10
"""Height (1), up vector (3), velocity (3) and spin (3); joint angles and speeds follow."""

_HEIGHT_SCALE = 0.2  # as a share of the usual height
_TILT_SCALE = 0.2
_JOINT_SPEED_SCALE = 2.0


@dataclass(frozen=True)
class BodyState:
    """Exactly what `odom` and `joint_states` carry, with one row per robot."""

    position: Floats
    """(n, 3) in the map frame."""
    orientation: Floats
    """(n, 4) unit quaternions w, x, y, z."""
    velocity: Floats
    """(n, 3) in the body frame."""
    spin: Floats
    """(n, 3) in the body frame."""
    joint_positions: Floats
    """(n, joints)"""
    joint_velocities: Floats
    """(n, joints)"""

    @property
    def xy(self) -> Floats:
        return self.position[:, :2]

    @property
    def uprightness(self) -> Floats:
        """Cosine of the tilt: 1 when upright, -1 on its back."""
        return 1 - 2 * (self.orientation[:, 1] ** 2 + self.orientation[:, 2] ** 2)


class Senses(NamedTuple):
    features: Floats
    """(n, feature_count), about unit size, and the same wherever the robot stands or faces."""
    heading: Floats
    """(n, 2) unit x axis of the frame in which the policy sees offsets."""


def feature_count(robot: RobotInfo) -> int:
    return BODY_FEATURES + 2 * len(robot.sensed_joints)


def rotations(quaternions: Floats) -> Floats:
    """(3, 3, n) matrices from (n, 4) unit quaternions w, x, y, z."""
    w, x, y, z = quaternions.T
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
            [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
            [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
        ]
    )


def sense(robot: RobotInfo, body: BodyState) -> Senses:
    """What the control policy sees."""
    rotation = rotations(body.orientation)
    w, z = body.orientation[:, 0], body.orientation[:, 3]
    yaw = 2 * np.arctan2(z, w) if robot.has_heading else np.zeros_like(w)
    heading = np.stack([np.cos(yaw), np.sin(yaw)], axis=1)
    velocity = np.einsum("ijn,nj->ni", rotation, body.velocity)
    velocity[:, :2] = into_frame(velocity[:, :2], heading)

    sensed = [robot.joints.index(joint.name) for joint in robot.sensed_joints]
    low, high = np.reshape([(joint.low, joint.high) for joint in robot.sensed_joints], (-1, 2)).T
    features = [
        (body.position[:, 2:] / robot.height - 1) / _HEIGHT_SCALE,
        (rotation[2].T - (0, 0, 1)) / _TILT_SCALE,
        velocity / robot.speed,
        np.tanh(body.spin / 3) * 3,  # a ball that grazes a wall spins without bound
        (2 * body.joint_positions[:, sensed] - low - high) / (high - low),
        body.joint_velocities[:, sensed] / _JOINT_SPEED_SCALE,
    ]
    return Senses(np.concatenate(features, axis=1), heading)
