"""The planner, for a batch of worlds."""

from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
from torch import nn

from hide_core.arrays import Floats, Ints, Point, turned
from hide_core.grid import Grid
from hide_core.layer import Layer
from hide_core.learner import Training
from hide_core.networks import infer
from hide_core.protocol import GoalError, Outcome, Report, Snapshot
from hide_core.robot import RobotInfo
from hide_planner.flow import costs_of, open_cost
from hide_planner.learner import PlannerLearner
from hide_planner.obstacles import barrier, with_obstacles
from hide_planner.policy import PlannerPolicy
from hide_planner.stalls import StallWatch
from hide_planner.terrain import Terrain
from hide_planner.value_map import ValueMap
from hide_planner.window import CROP_RADIUS


@dataclass
class _Errand:
    terrain: Terrain
    goal: Point
    watch: StallWatch
    detour: Terrain | None = None
    """The terrain with barriers where the robot got stuck."""


class PlannerLayer(Layer):
    """Decides when the interface is done with a subgoal. It knows the map, goal and position."""

    name = "planner"
    policy: PlannerPolicy
    learner: PlannerLearner | None
    safety_mask = True
    """Whether ground on which the footprint cannot be is impassable, whatever was learned."""
    watches_progress = False
    """Whether a stuck robot is led another way, and then given up. A robot in training is not."""

    def _set_up(self, worlds: int, training: Training | None) -> None:
        self.learner = None
        if training:
            self.learner = PlannerLearner(self.policy, worlds, training, self.device)
        self.value_maps: dict[int, ValueMap] = {}
        """By world, the value map behind its last decision."""
        self.windows = np.zeros((worlds, 3))
        """By world, the window of its last decision: xx, xy, yy of the inverse covariance."""
        self.failures: dict[int, GoalError] = {}
        """By world, why its goal was given up. Its offsets are zero from then on."""
        self._errands: dict[int, _Errand] = {}
        # Worlds with the same map or goal share the work, for as long as one of them holds it.
        self._terrains = WeakValueDictionary[Grid, Terrain]()
        self._costs = WeakKeyDictionary[Terrain, tuple[int, Floats]]()
        self._solved = WeakValueDictionary[tuple[Terrain, Point, int], ValueMap]()
        self._crops = np.zeros((worlds, 2 * CROP_RADIUS + 1, 2 * CROP_RADIUS + 1))
        self._decided_at = np.zeros((worlds, 2))
        self._decided_on_tick = np.zeros(worlds, dtype=int)
        self._offset = np.zeros((worlds, 2))

    @classmethod
    def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
        return PlannerPolicy(width)

    def aim(self, world: int, grid: Grid, goal: Point) -> None:
        """Set the map and the goal, in metres, for a world's next decisions."""
        self._errands[world] = _Errand(self.survey(grid), goal, StallWatch(self.robot))
        self.failures.pop(world, None)

    def change_map(self, world: int, grid: Grid) -> None:
        """Go on to the same goal over another map."""
        self._errands[world].terrain, self._errands[world].detour = self.survey(grid), None

    def survey(self, grid: Grid) -> Terrain:
        if (terrain := self._terrains.get(grid)) is None:
            terrain = self._terrains[grid] = Terrain(grid, self.robot)
        return terrain

    def costs(self, terrain: Terrain) -> Floats:
        if (known := self._costs.get(terrain)) is None or known[0] != self._updates:
            costs = costs_of(self.policy.flow, terrain.image, self.device)
            if terrain.grid.resolution < terrain.cells.resolution:
                # A maze's corridors may teach that a wall near by makes ground cheap. In a room,
                # the robot would then go round by the walls.
                np.maximum(costs, open_cost(self.policy.flow, self.device), out=costs)
            known = self._costs[terrain] = self._updates, costs
        return known[1]

    def solve(self, terrain: Terrain, goal: Point) -> ValueMap:
        key = terrain, goal, self._updates
        if (value_map := self._solved.get(key)) is None:
            value_map = ValueMap(terrain, self.costs(terrain), goal, self.safety_mask)
            self._solved[key] = value_map
        return value_map

    def windows_at(self, terrains: list[Terrain], positions: Floats) -> tuple[Floats, Floats]:
        """The crops that the attention network sees from those positions, and its windows."""
        places = zip(terrains, positions, strict=True)
        crops = np.array([t.crop(*t.cells.cell_of(position)) for t, position in places])
        return crops, infer(self.policy.window, crops, self.device)

    @property
    def _updates(self) -> int:
        return self.learner.updates if self.learner else 0

    def observe(self, snapshot: Snapshot, below: Report) -> Report:
        worlds = below.worlds
        if self.learner:
            judged = np.isin(below.outcome, (Outcome.REACHED, Outcome.MISSED, Outcome.FALLEN))
            self._remember(snapshot, below.only(judged & self._has_acted[worlds]))
        episode = snapshot.outcome[worlds]
        self._has_acted[worlds] = episode == Outcome.RUNNING
        tested = np.full(len(worlds), self.learner is None)
        return Report(worlds, episode, tested).only(episode != Outcome.RUNNING)

    def decide(self, snapshot: Snapshot, worlds: Ints) -> Floats:
        positions = snapshot.body.xy
        terrains = [self._errands[world].terrain for world in worlds.tolist()]
        self._crops[worlds], self.windows[worlds] = self.windows_at(terrains, positions[worlds])
        subgoals = [self._subgoal(w, positions[w], snapshot.ticks[w]) for w in worlds.tolist()]
        offsets = np.array(subgoals) - positions[worlds]
        if self.learner:
            offsets = self.learner.explore(offsets / self.robot.cell) * self.robot.cell
        self._decided_at[worlds] = positions[worlds]
        self._decided_on_tick[worlds] = snapshot.ticks[worlds]
        self._offset[worlds] = offsets
        return self._offset[worlds]

    def _subgoal(self, world: int, position: Floats, tick: int) -> Floats:
        errand = self._errands[world]
        if world not in self.failures:
            try:
                value_map = self._value_map(errand, position)
                if self.watches_progress and errand.watch.has_stalled(value_map, position, tick):
                    self._bar_the_way(errand, position, self._offset[world])
                    value_map = self._value_map(errand, position)
                self.value_maps[world] = value_map
                return value_map.subgoal(position, self.windows[world])
            except GoalError as failure:
                self.failures[world] = failure.with_traceback(None)
        return position

    def _value_map(self, errand: _Errand, position: Floats) -> ValueMap:
        if errand.detour:
            with suppress(GoalError):  # with no other way, the first is worth another try
                value_map = self.solve(errand.detour, errand.goal)
                value_map.distance_from(position)
                return value_map
            errand.detour = None
        return self.solve(errand.terrain, errand.goal)

    def _bar_the_way(self, errand: _Errand, position: Floats, heading: Floats) -> None:
        grid = (errand.detour or errand.terrain).grid
        points, spared = barrier(grid, self.robot, position, heading), [position, errand.goal]
        errand.detour = self.survey(with_obstacles(grid, points, self.robot, np.array(spared)))

    def _remember(self, snapshot: Snapshot, below: Report) -> None:
        if self.learner is None or not len(below.worlds):
            return
        worlds = below.worlds
        terrains = [self._errands[world].terrain for world in worlds]
        grids = [(terrain.cells, world) for terrain, world in zip(terrains, worlds, strict=True)]
        position, next_position = (
            np.array([cells.to_cells(points[world]) for cells, world in grids])
            for points in (self._decided_at, snapshot.body.xy)
        )
        offsets = [turned(self._offset[w], -cells.yaw) / cells.resolution for cells, w in grids]
        reached = below.outcome == Outcome.REACHED
        self.learner.note("reached", reached)
        self.learner.replay.add(
            worlds,
            ends=snapshot.outcome[worlds] != Outcome.RUNNING,
            image=[self.learner.image_number(terrain.image) for terrain in terrains],
            crop=self._crops[worlds],
            position=position,
            subgoal=position + offsets,
            next_position=next_position,
            ticks=snapshot.ticks[worlds] - self._decided_on_tick[worlds],
            reached=reached,
        )
