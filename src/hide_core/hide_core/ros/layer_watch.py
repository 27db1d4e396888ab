"""The watchdog on the layers' nodes."""

import time
from typing import Any

from hide_core.ros import topics
from hide_core.ros.node import HideNode
from hide_core.ros.payloads import Heartbeat, from_json

BEAT_PERIOD = 0.08
"""Seconds between a layer's heartbeats, while there is a goal."""
SILENCE = 0.3
"""Seconds without a word after which the robot is stopped."""


class LayerWatch:
    """Watches the layers that have been heard during the present goal."""

    def __init__(self, node: HideNode) -> None:
        self.revision = 0
        """Counts the times that the planner has withdrawn its subgoal."""
        self._episode = -1
        self._beats: dict[str, tuple[Heartbeat, float]] = {}
        node.listen(topics.HEARTBEAT, self._on_heartbeat)

    def begin(self, episode: int) -> None:
        self._episode = episode
        self._beats.clear()

    def objection(self, now: float) -> str:
        """Why the robot must stand still; empty if it may go on."""
        for layer, (beat, heard_at) in self._beats.items():
            if now - heard_at > SILENCE:
                return f"the {layer} node is silent"
            if beat.objection:
                return beat.objection
        return ""

    def _on_heartbeat(self, message: Any) -> None:
        beat = from_json(message, Heartbeat)
        if beat.episode == self._episode:
            self._beats[beat.layer] = beat, time.monotonic()
            self.revision += beat.withdraws
