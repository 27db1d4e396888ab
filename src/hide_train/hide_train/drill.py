"""Random subgoals on open ground, in place of the upper layers."""

import numpy as np

from hide_control.layer import ControlLayer
from hide_core.arrays import Floats, directions
from hide_core.protocol import Report
from hide_sim.arena import Arena

_DISTANCES = (1.0, 4.0)  # cells
_ONWARD_SHARE = 0.5  # mazes mostly ask for gentle turns
_GENTLE_TURN = 1.0  # radians


class Drill:
    def __init__(self, control: ControlLayer, worlds: int) -> None:
        assert control.learner is not None
        self._control, self._rng = control, control.learner.rng
        self._bearings = self._rng.uniform(-np.pi, np.pi, worlds)

    def answer(self, arena: Arena) -> Floats:
        """Like `Hierarchy.answer`."""
        snapshot, control = arena.snapshot, self._control
        done = control.observe(snapshot, Report.of_tick(snapshot))
        if count := len(worlds := snapshot.running(done.worlds)):
            widest = np.where(self._rng.random(count) < _ONWARD_SHARE, _GENTLE_TURN, np.pi)
            self._bearings[worlds] += self._rng.uniform(-widest, widest)
            distances = self._rng.uniform(*_DISTANCES, (count, 1)) * control.robot.cell
            control.assign(snapshot, worlds, distances * directions(self._bearings[worlds]))
        return control.commands(snapshot)
