"""The planner, for a batch of worlds."""

from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from torch import nn

from hide_core.arrays import Floats, Ints, Point
from hide_core.grid import Grid
from hide_core.layer import Layer
from hide_core.learner import Training
from hide_core.networks import infer
from hide_core.protocol import Outcome, Report, Snapshot
from hide_core.robot import RobotInfo
from hide_planner.learner import PlannerLearner
from hide_planner.policy import PlannerPolicy
from hide_planner.terrain import Terrain
from hide_planner.value_map import ValueMap
from hide_planner.window import CROP_RADIUS


class _Errand(NamedTuple):
    grid: Grid
    goal: Point


class PlannerLayer(Layer):
    """Decides when the interface is done with a subgoal. It knows the map, goal and position."""

    name = "planner"
    policy: PlannerPolicy
    learner: PlannerLearner | None
    safety_mask = True
    """Whether ground on which the footprint cannot be is impassable, whatever was learned."""

    def _set_up(self, worlds: int, training: Training | None) -> None:
        self.learner = None
        if training:
            self.learner = PlannerLearner(self.policy, worlds, training, self.device)
        self.value_maps: dict[int, ValueMap] = {}
        """By world, the value map behind its last decision."""
        self.windows = np.zeros((worlds, 3))
        """By world, the window of its last decision: xx, xy, yy of the inverse covariance."""
        self._errands: dict[int, _Errand] = {}
        # Worlds with the same map or goal share the work, for as long as one of them holds it.
        self._terrains = WeakValueDictionary[Grid, Terrain]()
        self._solved = WeakValueDictionary[tuple[_Errand, int], ValueMap]()
        self._crops = np.zeros((worlds, 2 * CROP_RADIUS + 1, 2 * CROP_RADIUS + 1))
        self._decided_at = np.zeros((worlds, 2))
        self._decided_on_tick = np.zeros(worlds, dtype=int)
        self._offset = np.zeros((worlds, 2))

    @classmethod
    def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
        return PlannerPolicy(width)

    def aim(self, world: int, grid: Grid, goal: Point) -> None:
        """Set the map and the goal, in metres, for a world's next decisions."""
        self._errands[world] = _Errand(grid, goal)

    def observe(self, snapshot: Snapshot, below: Report) -> Report:
        worlds = below.worlds
        judged = np.isin(below.outcome, (Outcome.REACHED, Outcome.MISSED, Outcome.FALLEN))
        self._remember(snapshot, below.only(judged & self._has_acted[worlds]))
        episode = snapshot.outcome[worlds]
        self._has_acted[worlds] = episode == Outcome.RUNNING
        tested = np.full(len(worlds), self.learner is None)
        return Report(worlds, episode, tested).only(episode != Outcome.RUNNING)

    def decide(self, snapshot: Snapshot, worlds: Ints) -> Floats:
        positions = snapshot.body.xy
        for world in worlds.tolist():
            self.value_maps[world] = self._value_map(self._errands[world])
            terrain = self.value_maps[world].terrain
            self._crops[world] = terrain.crop(*terrain.cells.cell_of(positions[world]))
        self.windows[worlds] = infer(self.policy.window, self._crops[worlds], self.device)
        subgoals = [self.value_maps[w].subgoal(positions[w], self.windows[w]) for w in worlds]
        offsets = np.array(subgoals) - positions[worlds]
        if self.learner:
            offsets = self.learner.explore(offsets / self.robot.cell) * self.robot.cell
        self._decided_at[worlds] = positions[worlds]
        self._decided_on_tick[worlds] = snapshot.ticks[worlds]
        self._offset[worlds] = offsets
        return self._offset[worlds]

    def _value_map(self, errand: _Errand) -> ValueMap:
        key = errand, self.learner.updates if self.learner else 0
        if (value_map := self._solved.get(key)) is None:
            if (terrain := self._terrains.get(errand.grid)) is None:
                terrain = self._terrains[errand.grid] = Terrain(errand.grid, self.robot)
            cost = infer(self.policy.flow, terrain.image, self.device)
            value_map = self._solved[key] = ValueMap(terrain, cost, errand.goal, self.safety_mask)
        return value_map

    def _remember(self, snapshot: Snapshot, below: Report) -> None:
        if self.learner is None or not len(below.worlds):
            return
        worlds, cell = below.worlds, self.robot.cell
        terrains = [self.value_maps[world].terrain for world in worlds]
        origins = np.array([terrain.cells.origin for terrain in terrains])
        position = (self._decided_at[worlds] - origins) / cell
        reached = below.outcome == Outcome.REACHED
        self.learner.note("reached", reached)
        self.learner.replay.add(
            worlds,
            ends=snapshot.outcome[worlds] != Outcome.RUNNING,
            image=[self.learner.image_number(terrain.image) for terrain in terrains],
            crop=self._crops[worlds],
            position=position,
            subgoal=position + self._offset[worlds] / cell,
            next_position=(snapshot.body.xy[worlds] - origins) / cell,
            ticks=snapshot.ticks[worlds] - self._decided_on_tick[worlds],
            reached=reached,
        )
