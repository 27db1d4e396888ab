"""What the graph says in JSON, for want of a standard message. Stamps are in nanoseconds."""

from dataclasses import dataclass, field
from typing import TypeVar

import msgspec
from std_msgs.msg import String

from hide_core.arrays import Point
from hide_core.errors import HideError, unknown
from hide_core.protocol import Outcome

Value = TypeVar("Value")


@dataclass(frozen=True)
class Result:
    """On a layer's `result`: it is done with its goal at this tick, and waits for another."""

    stamp: int
    outcome: str
    tested: bool = False
    reason: str = ""
    """Why the planner gives the goal up, if it does."""

    def __post_init__(self) -> None:
        if self.outcome.upper() not in Outcome.__members__:
            raise unknown("outcome", self.outcome, (outcome.word for outcome in Outcome))

    @property
    def code(self) -> Outcome:
        return Outcome[self.outcome.upper()]


@dataclass(frozen=True, kw_only=True)
class EpisodeState(Result):
    """On `episode`, at every tick."""

    episode: int
    tick: int
    position: Point
    """As on `odom`, which takes far longer to read."""
    goal: Point
    map_stamp: int
    """The stamp of the message on `map` that this episode runs on; 0 if any will do."""
    robot: str
    steps: int
    """Environment steps so far, over all episodes."""
    revision: int = 0
    """When it changes, the layers drop their subgoals and ask for new ones."""
    scanner: tuple[float, float, float] | None = None
    """x, y and yaw on the map of the scanner, for the `scan` with this stamp."""
    held: str = field(default="", compare=False)
    """In a repeat of the tick, why the robot must stand still."""


@dataclass(frozen=True)
class Heartbeat:
    layer: str
    episode: int
    objection: str = ""
    """Why the robot must stand still, if it must."""
    withdraws: bool = False
    """The layer's last subgoal no longer holds."""


@dataclass(frozen=True)
class GoalResult:
    """On `goal_result`, once for each goal."""

    goal: Point | None
    goal_stamp: int
    """The stamp that the client gave its `goal_pose`."""
    outcome: str
    reason: str


@dataclass(frozen=True)
class Base:
    """On `bridge/base`: how a real base takes its commands."""

    is_stamped: bool


def json_message(value: object) -> String:
    return String(data=msgspec.json.encode(value).decode())


def from_json(message: String, kind: type[Value]) -> Value:
    try:
        return msgspec.json.decode(message.data, type=kind)
    except msgspec.DecodeError as error:
        raise HideError(f"a message is not a valid {kind.__name__}: {error}") from None
