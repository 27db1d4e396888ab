"""The state of a batch of robots, and what a control policy sees of it."""

import functools
import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hide_core.arrays import Floats, Ints, directions, into_frame
from hide_core.robot import RobotInfo

BODY_FEATURES = 10
"""Height (1), up vector (3), velocity (3) and spin (3); joint angles and speeds follow."""

_HEIGHT_SCALE = 0.2  # as a share of the usual height
_TILT_SCALE = 0.2
_JOINT_STEP_SCALE = 0.4  # radians per tick
_MOST_SPIN = 3.0  # radians a second; a ball that grazes a wall spins without bound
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
        return _rotated(rotations(self.orientation), self.velocity)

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


def _rotation_terms() -> Floats:
    """(4, 4, 3, 3): what each product of two of w, x, y and z adds to the identity."""
    terms = np.zeros((4, 4, 3, 3))
    for i, j, k in itertools.permutations(range(3)):
        terms[1 + j, 1 + j, i, i] = -2
        terms[1 + i, 1 + j, i, j] = 2
        terms[0, 1 + k, i, j] = -2 if (j - i) % 3 == 1 else 2
    return terms


_ROTATION_TERMS, _IDENTITY = _rotation_terms().reshape(16, 9), np.eye(3)


def rotations(quaternions: Floats) -> Floats:
    """(n, 3, 3) matrices from (n, 4) unit quaternions w, x, y, z."""
    products = (quaternions[:, :, None] * quaternions[:, None]).reshape(-1, 16)
    return np.einsum("np,pm->nm", products, _ROTATION_TERMS).reshape(-1, 3, 3) + _IDENTITY


def _rotated(rotation: Floats, vectors: Floats) -> Floats:
    return np.einsum("nij,nj->ni", rotation, vectors)


@functools.lru_cache
def _layout(robot: RobotInfo) -> tuple[Ints, Floats, Floats]:
    """Which joints are felt, and each feature's usual value and unit."""
    joints = robot.sensed_joints
    scales = [
        (robot.height, _HEIGHT_SCALE * robot.height or np.inf),
        *((up, _TILT_SCALE) for up in (0, 0, 1)),
        *[(0, robot.speed)] * 3,
        *[(0, 1 / _MOST_SPIN)] * 3,
        *(((j.low + j.high) / 2, (j.high - j.low) / 2 or np.inf) for j in joints),
        *[(0, _JOINT_STEP_SCALE / robot.tick)] * len(joints),
    ]
    if robot.pushes:
        scales += [(0, robot.cell)] * 3 + [(0, 2 * robot.speed)] * 2 + [(0, 1)] * 2
    usual, unit = np.array(scales).T
    return np.array([robot.joints.index(joint.name) for joint in joints], dtype=int), usual, unit


def sense(robot: RobotInfo, body: BodyState) -> Senses:
    """What the control policy sees."""
    sensed, usual, unit = _layout(robot)
    rotation = rotations(body.orientation)
    velocity = _rotated(rotation, body.velocity)
    yaw = 2 * np.arctan2(body.orientation[:, 3], body.orientation[:, 0])
    if robot.has_heading:
        heading, up, spin = directions(yaw), rotation[:, 2], body.spin
        velocity[:, :2] = into_frame(velocity[:, :2], heading)
    else:  # everything is on the map's axes, so that symmetries turn it all alike
        heading, up = directions(np.zeros(len(yaw))), rotation[:, :, 2]
        spin = _rotated(rotation, body.spin)
    features = [
        body.position[:, 2:],
        up,
        velocity,
        np.tanh(spin / _MOST_SPIN),
        body.joint_positions.take(sensed, axis=1),
        body.joint_velocities.take(sensed, axis=1),
    ]
    if robot.pushes:
        features += [
            body.joint_positions[:, -3:] - body.position,
            body.joint_velocities[:, -3:-1],
            directions(4 * yaw),  # a cube has four like sides
        ]
    return Senses((np.concatenate(features, axis=1) - usual) / unit, heading)
