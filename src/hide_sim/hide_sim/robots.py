"""Robots: a YAML file and the model that it names."""

import functools
import math
import re
from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np

from hide_core.arrays import Bools
from hide_core.body import BodyState
from hide_core.errors import HideError, unknown
from hide_core.robot import TIP_JOINTS, RobotInfo, SensedJoint, Symmetry, Wheels
from hide_core.symmetry import symmetry_group
from hide_core.yaml_file import read_yaml
from hide_sim.model import model_path, named, robot_spec
from hide_sim.robot_file import RobotFile, SymmetryEntry

ROBOTS = {path.stem: path for path in sorted((Path(__file__).parent / "models").glob("*.yaml"))}
"""The built-in robots' files."""

_PLANES = {
    "mirror": ((1.0, 0.0), (0.0, -1.0)),
    "quarter_turn": ((0.0, -1.0), (1.0, 0.0)),
    "half_turn": ((-1.0, 0.0), (0.0, -1.0)),
}
_SUBGOAL_CELLS = 2.4  # the default patience covers this at the robot's speed
_BLOCK_CELLS = 4
_MOST_BLOCK_CELLS = 64


@dataclass(frozen=True, eq=False)
class Robot:
    """A robot as the simulator knows it."""

    reference: str
    """Finds it again from anywhere: a built-in name, or its file's absolute path."""
    file: RobotFile
    model_path: Path
    info: RobotInfo
    block_cells: int
    """Planning cells along the side of a maze block."""

    def model(self) -> mujoco.MjSpec:
        return robot_spec(self.file, self.model_path)

    @property
    def maps(self) -> tuple[str, ...]:
        """The maps that it is tested on, its default first."""
        if self.file.mazes.table:
            return ("random",)
        return ("complex-forward", "complex-backward", "complex-flipped", "random")

    def has_fallen(self, body: BodyState) -> Bools:
        """Whether it leans or lies too far; `Worlds` knows whether it is off the map."""
        fall = self.file.fall
        fallen = body.uprightness < round(math.cos(math.radians(fall.tilt)), 12)
        if fall.height is not None:
            fallen |= body.position[:, 2] < fall.height
        return fallen


def find_robot(name: str | Path) -> Robot:
    """A built-in robot, or the one in a file."""
    name = str(name)
    if name.lower() in ROBOTS:
        return _built_in(name.lower())
    path = Path(name).expanduser()
    if not (path.is_file() or path.suffix or path.parent.name):
        raise unknown("robot", name, [*ROBOTS, "path/to/robot.yaml"])
    return _load(path, str(path.absolute()))


@functools.cache
def _built_in(name: str) -> Robot:
    return _load(ROBOTS[name], name)


def _load(path: Path, reference: str) -> Robot:
    file = read_yaml(path, RobotFile)
    try:
        model = model_path(file, path.absolute().parent)
        info = _describe(file, robot_spec(file, model).compile())
        symmetry_group(info)
        block = file.mazes.block or _BLOCK_CELLS * file.cell
        block_cells = _ratio("mazes.block", block, "cell", file.cell, _MOST_BLOCK_CELLS)
    except (HideError, ValueError) as error:  # MuJoCo refuses a model with a ValueError
        raise HideError(f"{path}: {' '.join(str(error).split())}") from None
    return Robot(reference, file, model, info, block_cells)


def _ratio(name: str, value: float, unit_name: str, unit: float, most: int) -> int:
    ratio = round(value / unit)
    if not 1 <= ratio <= most or not math.isclose(ratio * unit, value, rel_tol=1e-6):
        raise HideError(
            f"{name} is {value:g}, and must be {unit_name} ({unit:g}) "
            f"times a whole number from 1 to {most}"
        )
    return ratio


def root_joints(model: mujoco.MjModel, body: str) -> range:
    """The joints that place the tracked body on the map: a free joint, or x and y slides first."""
    root = model.body(model.body(body).rootid[0])
    joints = range(root.jntadr[0], root.jntadr[0] + root.jntnum[0])
    kinds, axes = model.jnt_type[joints].tolist(), model.jnt_axis[joints][:2]
    slides = kinds[:2] == [mujoco.mjtJoint.mjJNT_SLIDE] * 2 and np.allclose(axes, np.eye(3)[:2])
    if not (slides or kinds == [mujoco.mjtJoint.mjJNT_FREE]):
        raise HideError(
            f"body '{body}' cannot move over the map; "
            f"give '{root.name}' a free joint, or slides along x and y"
        )
    return joints


def _describe(file: RobotFile, model: mujoco.MjModel) -> RobotInfo:
    if not re.fullmatch(r"[\w.-]+", file.name):
        raise HideError(f"the name '{file.name}' may hold only letters, digits, '_', '.' and '-'")
    _ratio("tick", file.tick, "the model's timestep", model.opt.timestep, 1000)
    scalar = (mujoco.mjtJoint.mjJNT_HINGE.value, mujoco.mjtJoint.mjJNT_SLIDE.value)
    joints = [model.joint(n) for n in range(model.njnt) if model.jnt_type[n] in scalar]
    roots = root_joints(model, file.body)
    motors = [model.actuator(n) for n in range(model.nu)]
    if not motors:
        raise HideError("the model has no actuators")

    sensed = [
        SensedJoint(joint.name, *(joint.range.tolist() if joint.limited else (0.0, 0.0)))
        for joint in joints
        if joint.id not in roots
    ]
    names, commands = [joint.name for joint in joints], [motor.name for motor in motors]
    wheels = None
    if file.wheels:
        named("actuator", file.wheels.left, motors)
        named("actuator", file.wheels.right, motors)
        wheels = Wheels(file.wheels.max_speed, math.radians(file.wheels.max_turn))
        sensed, commands = [], ["linear", "angular"]
    elif file.pusher:
        if len(file.pusher.rest) != len(file.pusher.joints):
            raise HideError("pusher.rest needs one angle for each of pusher.joints")
        sensed, commands, names = [], ["x", "y"], [*names, *TIP_JOINTS]

    changing = [*commands, *(joint.name for joint in sensed)]
    return RobotInfo(
        name=file.name,
        footprint=file.footprint,
        cell=file.cell,
        tick=file.tick,
        tolerance=file.tolerance,
        speed=file.speed,
        height=_height(file, model),
        patience=file.patience
        or max(round(_SUBGOAL_CELLS * file.cell / file.speed / file.tick), 1),
        actuators=tuple(commands),
        joints=tuple(names),
        sensed_joints=tuple(sensed),
        has_heading=file.has_heading,
        symmetries=tuple(_symmetry(entry, changing) for entry in file.symmetries),
        wheels=wheels,
        pushes=file.pusher is not None,
        margin=min(file.margin, file.cell),
    )


def _height(file: RobotFile, model: mujoco.MjModel) -> float:
    data = mujoco.MjData(model)
    if file.reset.keyframe:
        key = named("keyframe", file.reset.keyframe, map(model.key, range(model.nkey)))
        mujoco.mj_resetDataKeyframe(model, data, key.id)
    mujoco.mj_kinematics(model, data)
    return float(data.body(file.body).xpos[2]) if file.height is None else file.height


def _symmetry(entry: SymmetryEntry, names: list[str]) -> Symmetry:
    sources = {name: name for name in names}
    for name, source in entry.sources.items():
        other = source.removeprefix("-")
        for word in {name, other} - set(names):
            raise unknown("joint or actuator", word, set(names))
        sources[name] = source
        if entry.kind != "quarter_turn" and other not in entry.sources:  # it undoes itself
            sources[other] = source.removesuffix(other) + name
    return Symmetry(_PLANES[entry.kind], sources)
