"""What passes between the world and the layers, in one process or over ROS."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from hide_core.arrays import Bools, Ints
from hide_core.body import BodyState
from hide_core.errors import HideError

LAYERS = ("planner", "interface", "control")
CONTROL_TOLERANCE = 0.5
"""How near the control layer must come to a subgoal, as a share of the goal tolerance."""


class Outcome(IntEnum):
    """How an episode, or a layer's pursuit of its goal, stands."""

    RUNNING = 0
    REACHED = 1
    MISSED = 2
    """Its ticks or attempts ran out."""
    FALLEN = 3
    INTERRUPTED = 4
    """Something above ended it first."""
    IDLE = 5
    """There is no goal."""
    OUTSIDE_MAP = 6
    OCCUPIED = 7
    """The map has no room for the robot at the goal, or where it stands."""
    NO_PATH = 8
    NO_PROGRESS = 9
    CANCELLED = 10
    REFUSED = 11
    """The goal, or the robot, cannot be placed in the map's frame."""

    @property
    def word(self) -> str:
        """As messages and files have it."""
        return self.name.lower()


RUNNING, IDLE = Outcome.RUNNING.value, Outcome.IDLE.value
"""For what runs at every tick: numpy takes five times as long to compare with an enum."""


class GoalError(HideError):
    """A goal that will not be reached."""

    def __init__(self, outcome: Outcome, message: str) -> None:
        super().__init__(message)
        self.outcome = outcome
        self.exit_code = 1 if outcome in (Outcome.NO_PATH, Outcome.NO_PROGRESS) else 2


@dataclass(frozen=True)
class Snapshot:
    """A batch of worlds at one tick."""

    body: BodyState
    ticks: Ints
    """(n,) ticks since each world's episode began."""
    outcome: Ints
    """(n,) each episode's `Outcome`. An ending shows in one snapshot; then the world is idle."""

    def running(self, worlds: Ints) -> Ints:
        """Those of `worlds` whose episode goes on."""
        return worlds[self.outcome[worlds] == RUNNING]


@dataclass(frozen=True)
class Report:
    """The worlds in which a layer is done with its goal, and so wants another."""

    worlds: Ints
    outcome: Ints
    tested: Bools
    """Whether the layer pursued that goal without exploration noise: a subgoal test."""

    @classmethod
    def of_tick(cls, snapshot: Snapshot) -> "Report":
        """What the worlds report to the control layer: each command lasts for one tick."""
        (worlds,) = (snapshot.outcome != IDLE).nonzero()
        return cls(worlds, snapshot.outcome[worlds], np.zeros(len(worlds), dtype=bool))

    def only(self, keep: Bools) -> "Report":
        return Report(self.worlds[keep], self.outcome[keep], self.tested[keep])


NO_REPORT = Report(np.empty(0, dtype=int), np.empty(0, dtype=int), np.empty(0, dtype=bool))
