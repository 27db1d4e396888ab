"""The built-in robots."""

import importlib.util
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import mujoco

from hide_core.errors import unknown
from hide_core.robot import RobotInfo, SensedJoint, Symmetry

_QUARTER_TURN = ((0.0, -1.0), (1.0, 0.0))
_MIRROR = ((1.0, 0.0), (0.0, -1.0))


@dataclass(frozen=True, eq=False)
class Robot:
    """A robot as the simulator knows it. Its model's first two coordinates are x and y."""

    info: RobotInfo
    model: Callable[[], mujoco.MjSpec]
    """Makes the robot alone, with no floor."""
    body: str
    """The body whose position counts."""
    training_steps: int
    """Default length of a training run."""
    position_noise: float = 0.1
    """Half the width of the uniform noise on each position coordinate at a reset."""
    velocity_noise: float = 0.0
    """Standard deviation of the noise on each velocity at a reset."""
    fallen_below: float = -math.inf
    """A fall is a cosine of the tilt below this."""
    sinks_into_walls: bool = False
    """With soft contacts, a tick that ends inside a wall has its motion undone."""


def _ant_model() -> mujoco.MjSpec:
    """Gymnasium's ant with the paper's weak motors and long step."""
    package = importlib.util.find_spec("gymnasium")  # importing it would slow every start
    assert package is not None and package.origin is not None
    path = Path(package.origin).parent / "envs/mujoco/assets/ant.xml"
    spec = mujoco.MjSpec.from_file(str(path))
    for scenery in (spec.geom("floor"), *spec.lights, *spec.materials, *spec.textures):
        spec.delete(scenery)
    spec.option.timestep = 0.02
    for motor in spec.actuators:
        motor.name = motor.target
        motor.gear[0] = 16
    return spec


def _ball_model() -> mujoco.MjSpec:
    return mujoco.MjSpec.from_file(str(Path(__file__).parent / "models/ball.xml"))


def _ant_joints(*legs: int) -> tuple[str, ...]:
    return tuple(f"{joint}_{leg}" for leg in legs for joint in ("hip", "ankle"))


_ANKLE_DEGREES = {1: (30, 70), 2: (-70, -30), 3: (-70, -30), 4: (30, 70)}

ANT = Robot(
    RobotInfo(
        name="ant",
        footprint=0.75,
        cell=1.0,
        tick=0.2,
        tolerance=1.0,
        speed=0.8,
        height=0.55,
        actuators=_ant_joints(4, 1, 2, 3),
        joints=_ant_joints(1, 2, 3, 4),
        sensed_joints=tuple(
            SensedJoint(f"{joint}_{leg}", math.radians(low), math.radians(high))
            for leg, ankle in _ANKLE_DEGREES.items()
            for joint, (low, high) in (("hip", (-30, 30)), ("ankle", ankle))
        ),
        symmetries=(
            Symmetry(
                _QUARTER_TURN,
                {"hip_1": "hip_4", "hip_2": "hip_1", "hip_3": "hip_2", "hip_4": "hip_3"}
                | {"ankle_1": "ankle_4", "ankle_2": "-ankle_1"}
                | {"ankle_3": "ankle_2", "ankle_4": "-ankle_3"},
            ),
            Symmetry(
                _MIRROR,
                {f"hip_{leg}": f"-hip_{5 - leg}" for leg in _ANKLE_DEGREES}
                | {f"ankle_{leg}": f"ankle_{5 - leg}" for leg in _ANKLE_DEGREES},
            ),
        ),
    ),
    _ant_model,
    body="torso",
    training_steps=120_000,
    velocity_noise=0.1,
    fallen_below=0.0,
)

BALL = Robot(
    RobotInfo(
        name="ball",
        footprint=0.5,
        cell=1.0,
        tick=0.1,
        tolerance=1.0,
        speed=5.0,
        height=0.5,
        actuators=("x", "y"),
        joints=("x", "y", "yaw"),
        has_heading=False,
        symmetries=(
            Symmetry(_QUARTER_TURN, {"x": "-y", "y": "x"}),
            Symmetry(_MIRROR, {"x": "x", "y": "-y"}),
        ),
    ),
    _ball_model,
    body="ball",
    training_steps=50_000,
    sinks_into_walls=True,
)

ROBOTS = {robot.info.name: robot for robot in (ANT, BALL)}


def find_robot(name: str) -> Robot:
    if name.lower() not in ROBOTS:
        raise unknown("robot", name, ROBOTS)
    return ROBOTS[name.lower()]
