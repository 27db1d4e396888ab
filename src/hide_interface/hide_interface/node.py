"""The interface layer's node."""

from contextlib import ExitStack

from visualization_msgs.msg import MarkerArray

from hide_core.ros import topics
from hide_core.ros.layer_node import LayerNode, Wiring
from hide_core.ros.markers import ball_marker, removal_marker
from hide_interface.layer import InterfaceLayer

_WIRING = Wiring(topics.RESULTS["control"], topics.PLANNER_SUBGOAL, topics.INTERFACE_SUBGOAL)


class InterfaceNode(LayerNode[InterfaceLayer]):
    def __init__(self, resources: ExitStack) -> None:
        super().__init__(InterfaceLayer, _WIRING, resources)
        self._markers = self.advertise(topics.MARKERS)

    def show(self) -> None:
        if not (self.layer and self._markers.get_subscription_count()):
            return
        if self.subgoal is None:
            marker = removal_marker("interface_subgoal", self.stamp)
        else:
            size = 0.4 * self.layer.robot.cell
            marker = ball_marker("interface_subgoal", self.stamp, size, self.subgoal)
        self._markers.publish(MarkerArray(markers=[marker]))
