"""Batched physics: many robots, each on its own map."""

from collections.abc import Sequence

import mujoco
import numpy as np
from mujoco.batch import Batch

from hide_core.arrays import Bools, Floats, Ints, Point
from hide_core.body import BodyState
from hide_core.grid import Grid
from hide_sim.robots import Robot
from hide_sim.scene import BODY_SENSORS, Scenes

_SENSED = mujoco.mjtStage.mjSTAGE_VEL.value  # the stage that brings the body's sensors up to date


class Worlds:
    def __init__(self, robot: Robot, maps: Sequence[Grid], count: int, threads: int = 1) -> None:
        """`count` worlds, each of which can be reset to any of `maps`."""
        self.robot = robot
        self._scenes = Scenes(robot, maps)
        model = self._scenes.model(maps[0])
        self._maps = [maps[0]] * count
        self.models = [model] * count
        self._batch = Batch(model, count, min(threads, count))
        self._substeps = round(robot.info.tick / model.opt.timestep)
        self._qpos, self._qvel, self._ctrl, self._readings = map(
            self._batch.bind, ("qpos", "qvel", "ctrl", "sensordata")
        )
        sensors = map(model.sensor, (*BODY_SENSORS, "wall_contacts"))
        *self._body_sensors, self._contacts = (
            slice(s.adr[0], s.adr[0] + s.dim[0]) for s in sensors
        )
        self._joint_positions = [model.joint(name).qposadr[0] for name in robot.info.joints]
        self._joint_velocities = [model.joint(name).dofadr[0] for name in robot.info.joints]
        self._batch.forward()

    def reset(self, world: int, blocks: Grid, start: Point, rng: np.random.Generator) -> None:
        """Put a robot at `start`, with its reset noise."""
        if blocks is not self._maps[world]:
            self._maps[world] = blocks
            self.models[world] = self._scenes.model(blocks)
            self._batch.set_models(self.models)
        self._batch.reset([world], stage=mujoco.mjtStage.mjSTAGE_NONE.value)
        qpos, qvel = self._qpos[world], self._qvel[world]
        qpos += rng.uniform(-1, 1, len(qpos)) * self.robot.position_noise
        qvel += rng.standard_normal(len(qvel)) * self.robot.velocity_noise
        qpos[:2] = start
        self._batch.forward([world])

    def step(self, worlds: Ints, commands: Floats) -> None:
        """Advance `worlds` by one tick, each under its row of `commands`."""
        if not len(worlds):
            return
        self._ctrl[worlds] = commands
        before = self._qpos[worlds, :2]
        self._batch.step(worlds, self._substeps, _SENSED)
        if self.robot.sinks_into_walls:
            for world, position in zip(worlds.tolist(), before, strict=True):
                blocks, now = self._maps[world], self._qpos[world, :2]
                if blocks.blocked[blocks.cell_of(now)]:
                    now[:] = position
                    self._batch.forward([world])

    def body(self) -> BodyState:
        """A copy of every robot's state."""
        readings = self._readings.copy()
        position, orientation, velocity, spin = (readings[:, part] for part in self._body_sensors)
        return BodyState(
            position,
            orientation,
            velocity,
            spin,
            self._qpos[:, self._joint_positions],
            self._qvel[:, self._joint_velocities],
        )

    def touching_walls(self) -> Bools:
        """Which robots touched a wall as their last tick ended."""
        touching: Bools = self._readings[:, self._contacts.start] > 0
        return touching

    def copy_into(self, world: int, data: mujoco.MjData) -> None:
        """Fill `data` with one world's state and the poses of its parts, for drawing."""
        self._batch.get_data(world, data)
        mujoco.mj_kinematics(self.models[world], data)
