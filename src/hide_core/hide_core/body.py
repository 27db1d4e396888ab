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
_JOINT_STEP_SCALE = 0.4  # radians per tick
_TIP_FEATURES = 7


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
    def map_velocity(self) -> Floats:
        return np.einsum("ijn,nj->ni", rotations(self.orientation), self.velocity)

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
    return BODY_FEATURES + 2 * len(robot.sensed_joints) + _TIP_FEATURES * robot.pushes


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
    yaw = 2 * np.arctan2(body.orientation[:, 3], body.orientation[:, 0])
    facing = yaw if robot.has_heading else np.zeros_like(yaw)
    heading = np.stack([np.cos(facing), np.sin(facing)], axis=1)
    velocity, spin = np.einsum("ijn,knj->kni", rotation, np.stack([body.velocity, body.spin]))
    velocity[:, :2] = into_frame(velocity[:, :2], heading)
    # Without a heading, everything is on the map's axes, so that symmetries turn it all alike.
    up, spin = (rotation[2].T, body.spin) if robot.has_heading else (rotation[:, 2].T, spin)

    sensed = [robot.joints.index(joint.name) for joint in robot.sensed_joints]
    low, high = np.reshape([(joint.low, joint.high) for joint in robot.sensed_joints], (-1, 2)).T
    span = np.where(high > low, high - low, np.inf)
    features = [
        (body.position[:, 2:] - robot.height) / (_HEIGHT_SCALE * robot.height or np.inf),
        (up - (0, 0, 1)) / _TILT_SCALE,
        velocity / robot.speed,
        np.tanh(spin / 3) * 3,  # a ball that grazes a wall spins without bound
        (2 * body.joint_positions[:, sensed] - low - high) / span,
        body.joint_velocities[:, sensed] * (robot.tick / _JOINT_STEP_SCALE),
    ]
    if robot.pushes:
        features += [
            (body.joint_positions[:, -3:] - body.position) / robot.cell,
            body.joint_velocities[:, -3:-1] / (2 * robot.speed),
            np.stack([np.cos(4 * yaw), np.sin(4 * yaw)], axis=1),  # a cube has four like sides
        ]
    return Senses(np.concatenate(features, axis=1), heading)
