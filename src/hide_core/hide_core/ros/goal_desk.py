"""Goals as clients see them: one at a time, and each answered once on `goal_result`."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseStamped
from std_srvs.srv import Trigger

from hide_core.arrays import Point, point_text
from hide_core.protocol import GoalError, Outcome
from hide_core.ros import topics
from hide_core.ros.messages import stamp_of
from hide_core.ros.node import HideNode
from hide_core.ros.payloads import GoalResult, Result, from_json, json_message


class Goal(NamedTuple):
    point: Point
    stamp: int = 0
    """That of the client's message."""


class Ending(NamedTuple):
    outcome: Outcome
    reason: str = ""


class GoalDesk:
    """For the node that stands for the world. It acts on `ending` and `waiting`."""

    def __init__(self, node: HideNode, locate: Callable[[PoseStamped], Point]) -> None:
        """`locate` gives a message's point on the map, or raises `GoalError`."""
        self._node, self._locate = node, locate
        self.active: Goal | None = None
        self.waiting: Goal | None = None
        self.ending: Ending | None = None
        """How the active goal is to end, as soon as it can."""
        self.last_ending = "none"
        self.is_quiet = False
        self._results = node.advertise(topics.GOAL_RESULT)
        node.listen(topics.GOAL_POSE, self._on_goal)
        node.listen(topics.RESULTS["planner"], self._on_planner_result)
        node.serve("cancel_goal", Trigger, self._on_cancel)

    def begin(self, goal: Goal) -> None:
        self.active, self.ending = goal, None
        if goal is self.waiting:
            self.waiting = None

    def end(self, outcome: Outcome, reason: str = "") -> None:
        """Ask for the active goal to end."""
        if self.active and not self.ending:
            self.ending = Ending(outcome, reason)

    def finish(self, outcome: Outcome) -> None:
        """The active goal has ended."""
        assert self.active is not None
        was_asked = self.ending and self.ending.outcome == outcome
        self._announce(self.active, self.ending if self.ending and was_asked else Ending(outcome))
        self.active = self.ending = None

    def drop_all(self, outcome: Outcome, reason: str) -> bool:
        """End the active goal and the waiting one. Returns whether there was either."""
        waiting, self.waiting = self.waiting, None
        if waiting:
            self._announce(waiting, Ending(outcome, reason))
        self.end(outcome, reason)
        return bool(waiting or self.active)

    def _on_goal(self, message: PoseStamped) -> None:
        goal = Goal((message.pose.position.x, message.pose.position.y), stamp_of(message))
        try:
            if not all(map(math.isfinite, goal.point)):
                raise GoalError(Outcome.OUTSIDE_MAP, "the goal is not a finite point")
            goal = goal._replace(point=self._locate(message))
        except GoalError as error:
            self._announce(goal, Ending(error.outcome, str(error)))
            return
        self.drop_all(Outcome.INTERRUPTED, "a new goal took its place")
        self.waiting = goal

    def _on_planner_result(self, message: Any) -> None:
        result = from_json(message, Result)
        if result.stamp == self._node.stamp and result.reason:
            self.end(result.code, result.reason)

    def _on_cancel(self, _: object) -> None:
        if not self.drop_all(Outcome.CANCELLED, "a client cancelled it"):
            raise GoalError(Outcome.IDLE, "there is no goal")

    def _announce(self, goal: Goal, ending: Ending) -> None:
        word, reason = ending.outcome.word, ending.reason
        self.last_ending = word
        point = goal.point if all(map(math.isfinite, goal.point)) else None
        self._results.publish(json_message(GoalResult(point, goal.stamp, word, reason)))
        if reason or not self.is_quiet:
            text = f"goal {point_text(goal.point)}: {word}"
            self._node.get_logger().info(f"{text} ({reason})" if reason else text)
