"""The interface layer's node."""

import math
from contextlib import ExitStack

from visualization_msgs.msg import MarkerArray

from hide_core.protocol import CONTROL_TOLERANCE, Outcome
from hide_core.ros import topics
from hide_core.ros.layer_node import LayerNode, Tick, Wiring
from hide_core.ros.markers import ball_marker, removal_marker
from hide_interface.layer import InterfaceLayer

_WIRING = Wiring(topics.RESULTS["control"], topics.PLANNER_SUBGOAL, topics.INTERFACE_SUBGOAL)


class InterfaceNode(LayerNode[InterfaceLayer]):
    def __init__(self, resources: ExitStack) -> None:
        super().__init__(InterfaceLayer, _WIRING, resources)
        self._markers = self.advertise(topics.MARKERS)
        self.hears_every_tick = self.parameter(
            "own_control", bool, False, "The control node sends no `control/result`"
        )

    def is_due(self, tick: Tick) -> bool:
        """In place of a silent control node, apply its rule for when a subgoal is over."""
        if not self.hears_every_tick or self.layer is None or self.subgoal is None:
            return True
        robot, episode = self.layer.robot, tick.episode
        gap = math.dist(self.subgoal, tick.snapshot.body.xy[0])
        waited = round((episode.stamp - self.stamp) / 1e9 / robot.tick)
        is_over = gap <= CONTROL_TOLERANCE * robot.tolerance or waited >= robot.patience
        is_new = episode.tick == 0 or self.is_revised(tick)
        return is_over or is_new or episode.code != Outcome.RUNNING

    def show(self) -> None:
        if not (self.layer and self._markers.get_subscription_count()):
            return
        if self.subgoal is None:
            marker = removal_marker("interface_subgoal", self.stamp)
        else:
            size = 0.4 * self.layer.robot.cell
            marker = ball_marker("interface_subgoal", self.stamp, size, self.subgoal)
        self._markers.publish(MarkerArray(markers=[marker]))
