"""What the layers may know of a robot. The simulator publishes it on `robot_info`."""

from dataclasses import dataclass

TIP_JOINTS = ("tip_x", "tip_y", "tip_z")
"""An arm's `joint_states` end with these: where its tip is in the map frame."""


@dataclass(frozen=True)
class SensedJoint:
    """A joint that the control policy feels."""

    name: str
    low: float
    high: float
    """Equal to `low` for a joint with no limits, of which only the speed is felt."""


@dataclass(frozen=True)
class Wheels:
    """What commands of 1 mean to a base that takes `cmd_vel`."""

    max_speed: float
    max_turn: float
    """Radians per second."""


@dataclass(frozen=True)
class Symmetry:
    """A turn or mirror of the ground plane under which the robot behaves the same."""

    plane: tuple[tuple[float, float], tuple[float, float]]
    """The 2 x 2 matrix that acts on x and y."""
    sources: dict[str, str]
    """For each joint or actuator, the one whose value it takes; a leading '-' negates it."""


@dataclass(frozen=True)
class RobotInfo:
    name: str
    footprint: float
    """Radius of the disc that must stay clear of walls, in metres."""
    cell: float
    """Side of a planning cell, in metres. The layers measure offsets in cells."""
    tick: float
    """Time between motor commands, in seconds."""
    tolerance: float
    """A goal is reached when both axis errors are within this, in metres."""
    speed: float
    """Cruising speed, in metres per second."""
    height: float
    """Usual height of the tracked body, in metres."""
    patience: int
    """Ticks that the control layer spends on a subgoal before it reports a miss."""
    actuators: tuple[str, ...]
    """Names of the motor commands, each of which runs from -1 to 1."""
    joints: tuple[str, ...]
    """Names in `joint_states`."""
    sensed_joints: tuple[SensedJoint, ...] = ()
    """The joints that say nothing of the robot's place on the map."""
    has_heading: bool = True
    """False if the motors push along the map's axes whichever way the body faces."""
    symmetries: tuple[Symmetry, ...] = ()
    """Generators of the robot's symmetry group."""
    wheels: Wheels | None = None
    pushes: bool = False
    """True for an arm: the tracked body is what it pushes, and the commands move its tip."""
    margin: float = 0.0
    """Room that the planner keeps beyond the footprint wherever it can, in metres."""

    def __hash__(self) -> int:
        """Quick, for what is cached by robot and looked up at every tick."""
        return hash(self.name)

    @property
    def least_room(self) -> float:
        """Even a doorway must leave a little of the margin: sampling flatters a wall's corner."""
        return self.footprint + self.margin / 7

    @property
    def needs_joints(self) -> bool:
        """Whether the control layer reads `joint_states`."""
        return bool(self.sensed_joints) or self.pushes

    @property
    def signature(self) -> str:
        """What a control policy reads and writes, in order."""
        sensed = ", ".join(joint.name for joint in self.sensed_joints) or "none"
        return f"joints {sensed}; commands {', '.join(self.actuators)}"
