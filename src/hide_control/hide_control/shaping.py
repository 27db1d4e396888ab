"""The shaped reward, for robots that cannot learn to move from 0 and -1. All of it is cost."""

import numpy as np

from hide_core.arrays import Floats, into_frame
from hide_core.body import BodyState
from hide_core.robot import RobotInfo
from hide_core.settings import Shaping


def bearing_cost(
    weights: Shaping, robot: RobotInfo, motion: Floats, heading: Floats, direction: Floats
) -> Floats:
    """The part that depends on the subgoal's unit `direction`, for a tick's `motion` in metres."""
    along, across = into_frame(motion / (robot.tick * robot.speed), direction).T
    facing = (heading * direction).sum(axis=1)
    return (
        weights.speed * np.abs(along - 1)
        + weights.sideways * np.abs(across)
        + weights.facing * (1 - facing)
    )


def form_cost(weights: Shaping, robot: RobotInfo, body: BodyState, commands: Floats) -> Floats:
    """The part that is the same whatever the subgoal."""
    cost = (
        weights.effort * np.square(commands).mean(axis=1)
        + weights.tilt * (1 - body.uprightness)
        + weights.crouch * np.maximum(robot.height - body.position[:, 2], 0)
        + weights.bounce * np.square(body.map_velocity[:, 2])
    )
    if robot.sensed_joints:
        sensed = [robot.joints.index(joint.name) for joint in robot.sensed_joints]
        cost += weights.posture * np.square(body.joint_positions[:, sensed]).mean(axis=1)
    return cost
