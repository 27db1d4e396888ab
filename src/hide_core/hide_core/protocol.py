"""What passes between the world and the layers, in one process or over ROS."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from hide_core.arrays import Bools, Ints
from hide_core.body import BodyState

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
        return worlds[self.outcome[worlds] == Outcome.RUNNING]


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
        worlds = np.flatnonzero(snapshot.outcome != Outcome.IDLE)
        return cls(worlds, snapshot.outcome[worlds], np.zeros(len(worlds), dtype=bool))

    def only(self, keep: Bools) -> "Report":
        return Report(self.worlds[keep], self.outcome[keep], self.tested[keep])
