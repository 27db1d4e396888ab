"""The keys of a robot's YAML file. Lengths are in metres, times in seconds, angles in degrees."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta

from hide_core.settings import Amount, Count, TrainSettings

Positive = Annotated[float, Meta(gt=0, le=1e6)]


@dataclass(frozen=True)
class Physics:
    """Changes to the model. What is left out stays as the model has it."""

    timestep: Positive | None = None
    integrator: Literal["euler", "rk4", "implicit", "implicitfast"] | None = None
    solver: Literal["pgs", "cg", "newton"] | None = None
    gear: Positive | None = None
    """Of every actuator."""
    remove: tuple[str, ...] = ()
    """Bodies that are not the robot."""
    soft_walls: bool = False
    """For a body that sinks into walls: a tick that ends inside one has its motion undone."""


@dataclass(frozen=True)
class Reset:
    keyframe: str | None = None
    position_noise: Amount = 0.01
    """Half the width of the uniform noise on each position coordinate."""
    velocity_noise: Amount = 0.0
    """Standard deviation of the noise on each velocity."""
    any_heading: bool = False


@dataclass(frozen=True)
class Fall:
    tilt: Annotated[float, Meta(gt=0, le=180)] = 90.0
    """The tracked body has fallen when it leans further than this."""
    height: Amount | None = None
    """Or when it is lower than this."""
    off_map: Amount | None = None
    """Or when it is further than this past the map's edge."""


@dataclass(frozen=True)
class SymmetryEntry:
    kind: Literal["mirror", "quarter_turn", "half_turn"]
    """A mirror swaps left and right; turns are anticlockwise."""
    sources: dict[str, str] = field(default_factory=dict)
    """For each joint or actuator that changes, the one whose value it takes; '-' negates it."""


@dataclass(frozen=True)
class WheelsEntry:
    """Makes the robot a differential drive, commanded through `cmd_vel`."""

    left: str
    """A velocity actuator."""
    right: str
    radius: Positive
    separation: Positive
    max_speed: Positive
    max_turn: Positive
    """Degrees per second."""


@dataclass(frozen=True)
class PusherEntry:
    """Makes the robot an arm that pushes the tracked body. Its commands move the tip in x and y."""

    site: str
    """The tip. Its x axis is held pointing down."""
    joints: tuple[str, ...]
    """Each gets a position servo; the arm's other joints are fixed."""
    rest: tuple[float, ...]
    """The joints' angles in the pose that the arm keeps close to."""
    base: str
    base_position: tuple[float, ...]
    """x, y and z of the base, from the middle of the table's top."""
    fixed: dict[str, float]
    """Positions of the slides that are not left at zero."""
    height: Positive
    """Of the tip above the table."""
    step: Positive
    """How far ahead of the tip its target is set, along an axis, at a command of 1."""
    gain: Positive
    max_torque: Positive


@dataclass(frozen=True)
class Mazes:
    block: Positive | None = None
    """Side of a maze block: a whole number of cells. The default is four."""
    wall_height: Positive | None = None
    """The default is half a block."""
    table: bool = False
    """Mazes are at most 9 x 9 blocks, and `random` is the paper's generator for the arm."""
    step_limits: dict[Literal["simple", "complex", "random", "files"], Count] = field(
        default_factory=dict
    )
    """In place of three times the shortest route at the robot's speed."""


@dataclass(frozen=True)
class RobotFile:
    name: str
    model: str
    """An MJCF file, relative to this one or as package://PYTHON_PACKAGE/PATH."""
    body: str
    """The body whose position counts."""
    tick: Positive
    footprint: Positive
    cell: Positive
    tolerance: Positive
    speed: Positive
    margin: Amount = 0.0
    """Room that the planner keeps beyond the footprint wherever it can; at most a cell."""
    height: Amount | None = None
    """Usual height of the tracked body. The default is its height at a reset."""
    patience: Count | None = None
    """Ticks that the control layer spends on a subgoal. The default suits the speed."""
    has_heading: bool = True
    upper_layers: str = "ball"
    """Whose planner and interface steer it: a robot's name, or a directory from this file."""
    physics: Physics = field(default_factory=Physics)
    reset: Reset = field(default_factory=Reset)
    fall: Fall = field(default_factory=Fall)
    symmetries: tuple[SymmetryEntry, ...] = ()
    wheels: WheelsEntry | None = None
    pusher: PusherEntry | None = None
    mazes: Mazes = field(default_factory=Mazes)
    training: TrainSettings = field(default_factory=TrainSettings)
    """This robot's defaults for `hide train`, reward shaping among them."""
