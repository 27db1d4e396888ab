"""How a robot's commands, each from -1 to 1, reach its actuators."""

import math

import mujoco
import numpy as np

from hide_core.arrays import Floats, Ints
from hide_sim.robot_file import WheelsEntry


class Drive:
    """One command per actuator, spanning its control range."""

    def __init__(self, model: mujoco.MjModel) -> None:
        low, high = np.where(model.actuator_ctrllimited, model.actuator_ctrlrange.T, [[-1], [1]])
        self._middle, self._half_range = (low + high) / 2, (high - low) / 2

    def controls(self, worlds: Ints, commands: Floats) -> Floats:
        return self._middle + commands * self._half_range

    def prepare(self, world: int, rng: np.random.Generator) -> None:
        """Finish a reset, once the tracked body is in place."""

    def extra_joints(self) -> tuple[Floats, Floats] | None:
        """Positions and velocities that `joint_states` carries after the model's joints."""
        return None


class WheelDrive(Drive):
    """The commands are forward speed and turning rate, as shares of their limits."""

    def __init__(self, model: mujoco.MjModel, wheels: WheelsEntry) -> None:
        turn = math.radians(wheels.max_turn) * wheels.separation / 2
        self._mixing = np.zeros((2, model.nu))
        self._mixing[:, model.actuator(wheels.left).id] = wheels.max_speed, -turn
        self._mixing[:, model.actuator(wheels.right).id] = wheels.max_speed, turn
        self._radius = wheels.radius

    def controls(self, worlds: Ints, commands: Floats) -> Floats:
        return (commands[:, :, None] * self._mixing).sum(axis=1) / self._radius
