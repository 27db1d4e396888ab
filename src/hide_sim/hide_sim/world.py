"""Batched physics: many robots, each on its own map."""

import math
from collections.abc import Sequence

import mujoco
import numpy as np
from mujoco.batch import Batch

from hide_core.arrays import Bools, Floats, Ints, Point, into_frame, lengths
from hide_core.body import BodyState
from hide_core.grid import Grid
from hide_core.robot import TIP_JOINTS
from hide_sim.drives import Drive, WheelDrive
from hide_sim.pusher import PusherDrive
from hide_sim.robots import Robot, root_joints
from hide_sim.scene import BODY_SENSORS, Scenes

_SENSED = mujoco.mjtStage.mjSTAGE_VEL.value  # the stage that brings the body's sensors up to date
_BLOW_UPS = slice(mujoco.mjtWarning.mjWARN_BADQPOS.value, mujoco.mjtWarning.mjWARN_BADCTRL.value)


class Worlds:
    def __init__(self, robot: Robot, maps: Sequence[Grid], count: int, threads: int = 1) -> None:
        """`count` worlds, each of which can be reset to any of `maps`."""
        self.robot, self.maps = robot, maps
        self._scenes = Scenes(robot, maps)
        model = self._scenes.around(maps[0], maps[0].origin).model
        self.grids = [maps[0]] * count
        """The map that each world is on."""
        self.models = [model] * count
        """On a large map, each has only the walls near its robot, and is replaced as it moves."""
        self._centres, self._rooms = np.zeros((count, 2)), np.full(count, np.inf)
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
        self._frames = np.tile(_frame(maps[0]), (count, 1, 1))
        self._drive = Drive(model)
        if robot.file.wheels:
            self._drive = WheelDrive(model, robot.file.wheels)
        elif robot.file.pusher:
            self._drive = PusherDrive(model, robot.file, self._batch)
        self._batch.forward()

    def reset(
        self,
        world: int,
        blocks: Grid,
        start: Point,
        rng: np.random.Generator,
        yaw: float | None = None,
    ) -> None:
        """Put a robot at `start`, with its reset noise. One with a free joint faces `yaw`."""
        self.grids[world], self._frames[world] = blocks, _frame(blocks)
        self._raise_walls([world], np.array([start]))
        self._batch.reset([world], self._keyframe, mujoco.mjtStage.mjSTAGE_NONE.value)
        qpos, qvel, noise = self._qpos[world], self._qvel[world], self.robot.file.reset
        qpos += rng.uniform(-1, 1, len(qpos)) * noise.position_noise
        qvel += rng.standard_normal(len(qvel)) * noise.velocity_noise
        if self._is_free and (noise.any_heading or yaw is not None):
            turn = qpos[self._place.stop + 1 :][:4]
            half_yaw = (
                rng.uniform(0, np.pi) if yaw is None else yaw / 2 - math.atan2(turn[3], turn[0])
            )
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
        places = self._readings[worlds, self._body_sensors[0]][:, :2]
        if (strayed := lengths(places - self._centres[worlds]) > self._rooms[worlds]).any():
            self._raise_walls(worlds[strayed].tolist(), places[strayed])
        self._batch.step(worlds, self._substeps, _SENSED)
        is_undone = self._are_wrecked()[worlds]
        if self.robot.file.physics.soft_walls:
            is_undone |= [self._is_in_a_wall(world) for world in worlds.tolist()]
        if is_undone.any():
            self._qpos[worlds[is_undone], self._place] = before[is_undone]
            self._batch.forward(worlds[is_undone])

    def _is_in_a_wall(self, world: int) -> bool:
        blocks, position = self.grids[world], self._readings[world, self._body_sensors[0]]
        return bool(blocks.walls[blocks.cell_of(position[:2])])

    def body(self) -> BodyState:
        """A copy of every robot's state."""
        readings = self._readings.copy()
        position, orientation, velocity, spin = (readings[:, part] for part in self._body_sensors)
        angles, speeds = self._qpos[:, self._joint_positions], self._qvel[:, self._joint_velocities]
        if extra := self._drive.extra_joints():
            angles, speeds = np.hstack([angles, extra[0]]), np.hstack([speeds, extra[1]])
        return BodyState(position, orientation, velocity, spin, angles, speeds)

    def have_fallen(self, body: BodyState) -> Bools:
        fallen = self.robot.has_fallen(body) | self._are_wrecked()
        if (margin := self.robot.file.fall.off_map) is not None:
            origins, axes, sizes = self._frames.swapaxes(0, 1)
            places = into_frame(body.xy - origins, axes)
            fallen |= np.maximum(-places, places - sizes).max(axis=1) > margin
        return fallen

    def _are_wrecked(self) -> Bools:
        """Whose physics has blown up, which MuJoCo answers by putting the robot at the origin."""
        return self._batch.warning[:, _BLOW_UPS, 1].any(axis=1)

    def touching_walls(self) -> Bools:
        """Which robots touched a wall as their last tick ended."""
        touching: Bools = self._readings[:, self._contacts.start] > 0
        return touching

    def copy_into(self, world: int, data: mujoco.MjData) -> None:
        """Fill `data` with one world's state and the poses of its parts, for drawing."""
        self._batch.get_data(world, data)
        mujoco.mj_kinematics(self.models[world], data)

    def _raise_walls(self, worlds: list[int], places: Floats) -> None:
        """Give each world the walls around its place."""
        before = self.models.copy()
        for world, place in zip(worlds, places, strict=True):
            self.models[world], self._rooms[world] = self._scenes.around(self.grids[world], place)
        self._centres[worlds] = places
        if self.models != before:
            self._batch.set_models(self.models)


def _frame(grid: Grid) -> Floats:
    """A map's origin, x axis and size."""
    return np.array([grid.origin, (math.cos(grid.yaw), math.sin(grid.yaw)), grid.size])
