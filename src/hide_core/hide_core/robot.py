"""What the layers may know of a robot. The simulator publishes it on `robot_info`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SensedJoint:
    """A joint that the control policy feels."""

    name: str
    low: float
    high: float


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
