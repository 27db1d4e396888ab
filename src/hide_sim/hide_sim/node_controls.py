"""How users drive the simulator: its services, and `initialpose`."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped
from std_srvs.srv import SetBool, Trigger

from hide_core.arrays import Point
from hide_core.errors import HideError
from hide_core.protocol import Outcome
from hide_core.ros import topics
from hide_core.ros.goal_desk import GoalDesk
from hide_core.ros.messages import point_on_map, yaw_of
from hide_core.ros.node import HideNode


class Controls:
    """Holds what has been asked for until the node acts on it."""

    def __init__(
        self, node: HideNode, desk: GoalDesk, check_start: Callable[[Point], None]
    ) -> None:
        self._desk, self._check_start = desk, check_start
        self.is_paused = False
        self.ticks_allowed = 0
        """While paused."""
        self.wants_reset = False
        self.new_pose: tuple[Point, float] | None = None
        node.serve("reset", Trigger, self._on_reset)
        node.serve("pause", SetBool, self._on_pause)
        node.serve("step", Trigger, self._on_step)
        node.listen(topics.INITIAL_POSE, self._on_initial_pose)

    def _on_reset(self, _: object) -> None:
        self._desk.drop_all(Outcome.INTERRUPTED, "the simulator was reset")
        self.wants_reset, self.new_pose = True, None

    def _on_pause(self, request: Any) -> None:
        self.is_paused, self.ticks_allowed = request.data, 0

    def _on_step(self, _: object) -> None:
        if not self.is_paused:
            raise HideError("the simulator is not paused; call `pause` first")
        if not self._desk.active:
            raise HideError("time stands still while there is no goal")
        self.ticks_allowed += 1

    def _on_initial_pose(self, message: PoseWithCovarianceStamped) -> None:
        pose = message.pose.pose
        point = point_on_map(message.header, pose)
        self._check_start(point)
        self.new_pose = point, yaw_of(pose.orientation)
