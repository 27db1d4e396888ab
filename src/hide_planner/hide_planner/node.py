"""The planner's node."""

from collections import deque
from contextlib import ExitStack

import numpy as np
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import LaserScan
from visualization_msgs.msg import MarkerArray

from hide_core.arrays import Floats, turned
from hide_core.errors import HideError
from hide_core.grid import Grid
from hide_core.protocol import GoalError, Outcome
from hide_core.robot import RobotInfo
from hide_core.ros import topics
from hide_core.ros.layer_node import WORLD, LayerNode, Tick, Wiring
from hide_core.ros.markers import ball_marker, line_marker, removal_marker
from hide_core.ros.messages import grid_message, grid_of, offset_message, path_message, stamp_of
from hide_core.ros.payloads import EpisodeState, Result
from hide_planner.layer import PlannerLayer
from hide_planner.live_map import LiveMap
from hide_planner.obstacles import Scan
from hide_planner.window import outline

_WIRING = Wiring(topics.RESULTS["interface"], None, topics.PLANNER_SUBGOAL)
_JOB_POLL = 0.01  # seconds


class PlannerNode(LayerNode[PlannerLayer]):
    def __init__(self, resources: ExitStack) -> None:
        super().__init__(PlannerLayer, _WIRING, resources)
        self._safety_mask = self.parameter(
            "safety_mask", bool, True, "Keep off ground where the footprint cannot be"
        )
        self._map: Grid | None = None
        self._map_stamps = deque([0], maxlen=topics.BACKLOG)
        self._live: LiveMap | None = None
        self._scan: LaserScan | None = None
        self._followed: object = None
        self._aimed_at: object = None
        self._planned_on: Grid | None = None
        self._position: Floats | None = None
        self._objection = ""
        self._plan = self.advertise(topics.PLAN)
        self._values = self.advertise(topics.VALUE_MAP)
        self._markers = self.advertise(topics.MARKERS)
        self._values_shown: tuple[object, int] | None = None
        self.listen(topics.MAP, self._on_map)
        if self.parameter("use_scan", bool, True, "Go round what `scan` sees and the map lacks"):
            self.listen(topics.SCAN._replace(qos=topics.SENSOR), self._on_scan)

    def make_layer(self, robot: RobotInfo) -> PlannerLayer:
        layer = super().make_layer(robot)
        layer.safety_mask, layer.watches_progress = self._safety_mask, not self.is_training
        self._live = self._aimed_at = None
        return layer

    def _on_map(self, message: OccupancyGrid) -> None:
        self._map = grid_of(message)
        self._map_stamps.append(stamp_of(message))
        if self._live:
            self._live.replace(self._map, self._latest_position())
            self._check_the_way()

    def _on_scan(self, message: LaserScan) -> None:
        self._scan = message

    def _latest_position(self) -> Floats | None:
        return np.array(self.latest.position) if self.latest else None

    def is_ready_for(self, episode: EpisodeState) -> bool:
        has_map = self._live and (not episode.map_stamp or episode.map_stamp in self._map_stamps)
        return super().is_ready_for(episode) and bool(has_map or episode.code != Outcome.RUNNING)

    def prepare(self, layer: PlannerLayer) -> None:
        if self._live is None and self._map:
            self._live = LiveMap(layer, self._map)
        if (live := self._live) is None:
            return
        if self.latest and self._followed != (followed := _errand(self.latest)):
            self._followed = followed
            live.forget_sightings()
        if self._scan:
            self._take_scan(live, self._scan)
        goal = self.latest.goal if self.latest and self.has_goal else None
        if live.is_behind and live.advance(self._latest_position(), goal):
            self._objection = ""
            self.beat(withdraws=self._aimed_at == self._followed)

    def _take_scan(self, live: LiveMap, message: LaserScan) -> None:
        """Once the rest of its tick has come."""
        if tick := self.inbox.get(topics.EPISODE, stamp_of(message)):
            self._scan = None
            if tick.scanner and self.has_goal and _errand(tick) == self._followed:
                scan = _scan_of(message, tick.scanner, np.array(tick.position))
                if scan and live.see(scan):
                    self._check_the_way()

    def work(self, now: float) -> float:
        wait = super().work(now)
        return min(wait, _JOB_POLL) if self._live and self._live.is_behind else wait

    def _check_the_way(self) -> None:
        """The robot walks on while a change is solved, unless the change is in its way."""
        live, is_blocked = self._live, False
        if live and live.is_behind and self.subgoal is not None:
            position = self._latest_position()
            is_blocked = position is not None and live.blocks(position, self.subgoal)
        if is_blocked != bool(self._objection):
            self._objection = "the way is blocked" if is_blocked else ""
            self.beat()

    def beat(self, objection: str = "", withdraws: bool = False) -> None:
        super().beat(objection or self._objection, withdraws)

    def answer(self, layer: PlannerLayer, tick: Tick) -> None:
        self._position, self.subgoal = tick.snapshot.body.xy[0], None
        try:
            self._aim(layer, tick.episode)
            offset = layer.decide(tick.snapshot, WORLD)[0]
            failure = layer.failures.get(0)
        except HideError as error:
            failure = GoalError(Outcome.REFUSED, str(error))
        if failure and self._live and self._live.doubt_sightings(self._position):
            self._aimed_at = None
            self.answer(layer, tick)
            return
        if failure:
            self.report(Result(self.stamp, failure.outcome.word, reason=str(failure)))
            return
        self.subgoal = self._position + offset
        self._check_the_way()
        self.send(self.decisions, offset_message(offset, self.stamp))

    def _aim(self, layer: PlannerLayer, episode: EpisodeState) -> None:
        assert self._live is not None
        if episode.tick == 0 or self._aimed_at != _errand(episode):
            self._aimed_at, self._planned_on = _errand(episode), self._live.catch_up()
            layer.aim(0, self._planned_on, episode.goal)
        elif self._live.ready and self._planned_on is not self._live.ready:
            self._planned_on = self._live.ready
            layer.change_map(0, self._planned_on)

    def show(self) -> None:
        if self.layer is None or self._position is None or not self.layer.value_maps:
            return
        value_map = self.layer.value_maps[0]
        cell, yaw = value_map.terrain.cells.resolution, value_map.terrain.cells.yaw
        # A large grid is costly to send, so it goes out only when it or its audience changes.
        showing = value_map, self._values.get_subscription_count()
        if showing[1] and showing != self._values_shown:
            self._values.publish(
                grid_message(value_map.terrain.cells, self.stamp, value_map.shades())
            )
        self._values_shown = showing
        if self._plan.get_subscription_count():
            path = np.empty((0, 2)) if self.subgoal is None else value_map.path(self._position)
            self._plan.publish(path_message(path, self.stamp))
        if self._markers.get_subscription_count():
            if self.subgoal is None:
                markers = [
                    removal_marker(name, self.stamp) for name in ("window", "planner_subgoal")
                ]
            else:
                edge = self._position + turned(outline(self.layer.windows[0]), yaw) * cell
                markers = [
                    line_marker("window", self.stamp, 0.08 * cell, list(edge)),
                    ball_marker("planner_subgoal", self.stamp, 0.55 * cell, self.subgoal),
                ]
            self._markers.publish(MarkerArray(markers=markers))


def _errand(episode: EpisodeState) -> object:
    return episode.episode, episode.goal


def _scan_of(message: LaserScan, scanner: tuple[float, float, float], body: Floats) -> Scan | None:
    x, y, yaw = scanner
    ranges = np.asarray(message.ranges, dtype=float)
    if not (
        len(ranges) and 0 < abs(message.angle_increment) < 1 and np.isfinite(message.angle_min)
    ):
        return None
    ranges[(ranges < message.range_min) | (ranges <= 0)] = np.nan
    ranges[ranges >= message.range_max] = np.inf
    return Scan((x, y), yaw + message.angle_min, message.angle_increment, ranges, body)
