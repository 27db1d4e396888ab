"""The planner's node."""

from contextlib import ExitStack

import numpy as np
from nav_msgs.msg import OccupancyGrid
from visualization_msgs.msg import MarkerArray

from hide_core.arrays import Floats
from hide_core.grid import Grid
from hide_core.protocol import Outcome
from hide_core.ros import topics
from hide_core.ros.layer_node import LayerNode, Tick, Wiring
from hide_core.ros.markers import ball_marker, line_marker, removal_marker
from hide_core.ros.messages import EpisodeState, grid_message, grid_of, path_message, stamp_of
from hide_planner.layer import PlannerLayer
from hide_planner.window import outline

_WIRING = Wiring(topics.RESULTS["interface"], None, topics.PLANNER_SUBGOAL)


class PlannerNode(LayerNode[PlannerLayer]):
    def __init__(self, resources: ExitStack) -> None:
        super().__init__(PlannerLayer, _WIRING, resources)
        self._safety_mask = self.parameter(
            "safety_mask", bool, True, "Keep off ground where the footprint cannot be"
        )
        self._map: Grid | None = None
        self._map_stamp = -1
        self._position: Floats | None = None
        self._plan = self.advertise(topics.PLAN)
        self._values = self.advertise(topics.VALUE_MAP)
        self._markers = self.advertise(topics.MARKERS)
        self._values_shown: tuple[object, int] | None = None
        self.listen(topics.MAP, self._on_map)

    def _on_map(self, message: OccupancyGrid) -> None:
        self._map, self._map_stamp = grid_of(message), stamp_of(message)

    def is_ready_for(self, episode: EpisodeState) -> bool:
        has_map = self._map_stamp == episode.map_stamp or episode.code != Outcome.RUNNING
        return super().is_ready_for(episode) and has_map

    def answer(self, layer: PlannerLayer, tick: Tick) -> None:
        assert self._map is not None
        layer.safety_mask = self._safety_mask
        layer.aim(0, self._map, tick.episode.goal)
        self._position = tick.snapshot.body.xy[0]
        super().answer(layer, tick)

    def show(self) -> None:
        if self.layer is None or self._position is None or not self.layer.value_maps:
            return
        value_map, cell = self.layer.value_maps[0], self.layer.robot.cell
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
                edge = self._position + outline(self.layer.windows[0]) * cell
                markers = [
                    line_marker("window", self.stamp, 0.08 * cell, list(edge)),
                    ball_marker("planner_subgoal", self.stamp, 0.55 * cell, self.subgoal),
                ]
            self._markers.publish(MarkerArray(markers=markers))
