"""The control layer's node."""

from contextlib import ExitStack

from sensor_msgs.msg import JointState

from hide_control.layer import ControlLayer
from hide_core.ros import topics
from hide_core.ros.layer_node import WORLD, LayerNode, Tick, Wiring
from hide_core.ros.messages import joint_message

_WIRING = Wiring(
    reports=topics.EPISODE,
    goals=topics.INTERFACE_SUBGOAL,
    decisions=topics.JOINT_COMMANDS,
    senses=(topics.ODOM, topics.JOINT_STATES),
)


class ControlNode(LayerNode[ControlLayer]):
    def __init__(self, resources: ExitStack) -> None:
        super().__init__(ControlLayer, _WIRING, resources)

    def decide(self, layer: ControlLayer, tick: Tick) -> JointState:
        commands = layer.decide(tick.snapshot, WORLD)[0]
        return joint_message(layer.robot.actuators, tick.episode.stamp, effort=commands)
