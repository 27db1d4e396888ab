"""Batched physics: many robots, each on its own map."""

from collections.abc import Sequence

import mujoco
import numpy as np
from mujoco.batch import Batch

from hide_core.arrays import Bools, Floats, Ints, Point
from hide_core.body import BodyState
from hide_core.grid import Grid
from hide_core.robot import TIP_JOINTS
from hide_sim.drives import Drive, WheelDrive
from hide_sim.pusher import PusherDrive
from hide_sim.robots import Robot, root_joints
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
        joints = [model.joint(name) for name in robot.info.joints if name not in TIP_JOINTS]
        self._joint_positions = [joint.qposadr[0] for joint in joints]
        self._joint_velocities = [joint.dofadr[0] for joint in joints]
        root = model.joint(root_joints(model, robot.file.body)[0])
        self._is_free = root.type[0] == mujoco.mjtJoint.mjJNT_FREE
        self._place = slice(root.qposadr[0], root.qposadr[0] + 2)
        self._keyframe = model.key(key).id if (key := robot.file.reset.keyframe) else -1
        self._map_sizes = np.tile(maps[0].size, (count, 1))
        self._drive = Drive(model)
        if robot.file.wheels:
            self._drive = WheelDrive(model, robot.file.wheels)
        elif robot.file.pusher:
            self._drive = PusherDrive(model, robot.file, self._batch)
        self._batch.forward()

    def reset(self, world: int, blocks: Grid, start: Point, rng: np.random.Generator) -> None:
        """Put a robot at `start`, with its reset noise."""
        if blocks is not self._maps[world]:
            self._maps[world], self._map_sizes[world] = blocks, blocks.size
            self.models[world] = self._scenes.model(blocks)
            self._batch.set_models(self.models)
        self._batch.reset([world], self._keyframe, mujoco.mjtStage.mjSTAGE_NONE.value)
        qpos, qvel, noise = self._qpos[world], self._qvel[world], self.robot.file.reset
        qpos += rng.uniform(-1, 1, len(qpos)) * noise.position_noise
        qvel += rng.standard_normal(len(qvel)) * noise.velocity_noise
        if noise.any_heading and self._is_free:
            turn, half_yaw = qpos[self._place.stop + 1 :][:4], rng.uniform(0, np.pi)
            mujoco.mju_mulQuat(turn, [np.cos(half_yaw), 0, 0, np.sin(half_yaw)], turn.copy())
        qpos[self._place] = start
        self._batch.forward([world])
        qpos[self._place] += start - self._readings[world, self._body_sensors[0]][:2]
        self._drive.prepare(world, rng)
        self._batch.forward([world])

    def step(self, worlds: Ints, commands: Floats) -> None:
        """Advance `worlds` by one tick, each under its row of `commands`."""
        if not len(worlds):
            return
        self._ctrl[worlds] = self._drive.controls(worlds, np.clip(commands, -1, 1))
        before = self._qpos[worlds, self._place]
        self._batch.step(worlds, self._substeps, _SENSED)
        if self.robot.file.physics.soft_walls:
            for world, position in zip(worlds.tolist(), before, strict=True):
                blocks, now = self._maps[world], self._readings[world, self._body_sensors[0]]
                if blocks.blocked[blocks.cell_of(now[:2])]:
                    self._qpos[world, self._place] = position
                    self._batch.forward([world])

    def body(self) -> BodyState:
        """A copy of every robot's state."""
        readings = self._readings.copy()
        position, orientation, velocity, spin = (readings[:, part] for part in self._body_sensors)
        angles, speeds = self._qpos[:, self._joint_positions], self._qvel[:, self._joint_velocities]
        if extra := self._drive.extra_joints():
            angles, speeds = np.hstack([angles, extra[0]]), np.hstack([speeds, extra[1]])
        return BodyState(position, orientation, velocity, spin, angles, speeds)

    def have_fallen(self, body: BodyState) -> Bools:
        return self.robot.has_fallen(body, self._map_sizes)

    def touching_walls(self) -> Bools:
        """Which robots touched a wall as their last tick ended."""
        touching: Bools = self._readings[:, self._contacts.start] > 0
        return touching

    def copy_into(self, world: int, data: mujoco.MjData) -> None:
        """Fill `data` with one world's state and the poses of its parts, for drawing."""
        self._batch.get_data(world, data)
        mujoco.mj_kinematics(self.models[world], data)
