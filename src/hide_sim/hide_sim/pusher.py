"""An arm that pushes a body across a table with its tip. The floor is the table's top."""

import math
from typing import Any

import mujoco
import numpy as np
from mujoco.batch import Batch

from hide_core.arrays import Floats, Ints
from hide_sim.drives import Drive
from hide_sim.layouts import TABLE_SIDE
from hide_sim.robot_file import RobotFile

_DOWNWARDS = np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]])  # the tip's axes, as columns
_DAMPING = 1e-4
_PULL_TO_REST = 0.05
_START_DISTANCES = (0.06, 0.08)  # of the tip from the body
_RESET_SOLVES = 30


def build_arm(spec: mujoco.MjSpec, file: RobotFile, base: Any) -> None:
    """Stand the arm by the table, fix its other joints, and give it servos that bear no weight."""
    arm = file.pusher
    assert arm is not None
    middle = TABLE_SIDE * (file.mazes.block or file.cell) / 2
    base.pos = np.add(arm.base_position, (middle, middle, 0))
    for joint in base.find_all(mujoco.mjtObj.mjOBJ_JOINT):
        if joint.name not in arm.joints:
            joint.parent.pos = joint.parent.pos + joint.axis * arm.fixed.get(joint.name, 0.0)
            spec.delete(joint)
    for body in base.find_all(mujoco.mjtObj.mjOBJ_BODY):
        body.gravcomp = 1
    for geom in base.find_all(mujoco.mjtObj.mjOBJ_GEOM):
        if geom.type == mujoco.mjtGeom.mjGEOM_MESH:  # only the fingers come near anything
            geom.contype = geom.conaffinity = 0
    for name in arm.joints:
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=arm.gain)
        servo.forcerange = -arm.max_torque, arm.max_torque


class PusherDrive(Drive):
    """A damped Jacobian step turns the tip's displacement into targets for the joint servos."""

    def __init__(self, model: mujoco.MjModel, file: RobotFile, batch: Batch) -> None:
        assert file.pusher is not None
        self._arm, self._model, self._batch = file.pusher, model, batch
        joints = [model.joint(name) for name in self._arm.joints]
        self._ids = [joint.id for joint in joints]
        self._angles = [joint.qposadr[0] for joint in joints]
        self._speeds = [joint.dofadr[0] for joint in joints]
        self._site, self._body = model.site(self._arm.site).id, model.body(file.body).id
        self._rest = np.radians(self._arm.rest)
        for field in ("xpos", "site_xpos", "site_xmat", "xanchor", "xaxis"):
            batch.bind(field)

    def controls(self, worlds: Ints, commands: Floats) -> Floats:
        tips = self._batch.site_xpos[worlds, self._site, :2]
        return self._solve(worlds, tips + commands * self._arm.step)

    def prepare(self, world: int, rng: np.random.Generator) -> None:
        angle, distance = rng.uniform(0, 2 * math.pi), rng.uniform(*_START_DISTANCES)
        worlds, qpos = np.array([world]), self._batch.qpos[world]
        beside = distance * np.array([[math.cos(angle), math.sin(angle)]])
        qpos[self._angles] = self._rest
        for _ in range(_RESET_SOLVES):
            self._batch.forward(worlds, mujoco.mjtStage.mjSTAGE_POS.value)
            target = self._batch.xpos[worlds, self._body, :2] + beside
            change = self._solve(worlds, target)[0] - qpos[self._angles]
            qpos[self._angles] += change / max(1, np.abs(change).max() / 0.3)
        self._batch.ctrl[world] = qpos[self._angles]

    def extra_joints(self) -> tuple[Floats, Floats]:
        worlds = np.arange(self._batch.nsim)
        speeds = self._batch.qvel[:, None, self._speeds]
        velocity = (self._jacobian(worlds)[:, :3] * speeds).sum(axis=2)
        return self._batch.site_xpos[:, self._site].copy(), velocity

    def _jacobian(self, worlds: Ints) -> Floats:
        """(n, 6, joints) the tip's velocity and spin per unit of each hinge's speed."""
        batch = self._batch
        axes = batch.xaxis[worlds][:, self._ids]
        levers = batch.site_xpos[worlds, self._site, None] - batch.xanchor[worlds][:, self._ids]
        columns = np.concatenate([np.cross(axes, levers), axes], axis=2)
        # One memory layout for every batch size, or the sums over it differ in their last bit.
        return np.ascontiguousarray(columns.swapaxes(1, 2))

    def _solve(self, worlds: Ints, targets: Floats) -> Floats:
        """Joint angles that bring the tip towards `targets`, upright and at its height."""
        batch = self._batch
        goal = np.column_stack([targets, np.full(len(worlds), self._arm.height)])
        axes = batch.site_xmat[worlds, self._site].reshape(-1, 3, 3)
        turn = np.cross(axes, _DOWNWARDS[None], axis=1).sum(axis=2) / 2
        error = np.hstack([goal - batch.site_xpos[worlds, self._site], turn])[..., None]
        angles, jacobian = batch.qpos[worlds][:, self._angles], self._jacobian(worlds)
        drift = _PULL_TO_REST * (self._rest - angles)[..., None]  # uses up the spare freedom
        gram = jacobian @ jacobian.swapaxes(1, 2) + _DAMPING * np.eye(6)
        change = drift + jacobian.swapaxes(1, 2) @ np.linalg.solve(gram, error - jacobian @ drift)
        return angles + change[..., 0]
