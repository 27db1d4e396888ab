"""A node that draws what rviz would show, from the same topics, into a video."""

import heapq
import itertools
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Empty
from visualization_msgs.msg import Marker, MarkerArray

from hide_bringup.video import FRAMES_PER_SECOND, VideoWriter
from hide_core.arrays import Floats
from hide_core.body import rotations
from hide_core.ros import topics
from hide_core.ros.markers import COLOURS
from hide_core.ros.messages import grid_of, grid_values, stamp_of
from hide_core.ros.node import HideNode
from hide_core.ros.payloads import EpisodeState, from_json
from hide_sim.canvas import Canvas, Colour

_PLAN_COLOUR = (0.0, 0.55, 0.25)
_FRAMES_HELD_BACK = 30  # the upper layers' messages for a tick arrive after the simulator's
_QUIET = 0.05  # seconds without a message that show the backlog to be empty
_LEAST_DISC = 4  # pixels across, so that the robot shows on a large map
_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_OUTLINED = ("planner_subgoal", "interface_subgoal", "robot")
_FROM_LAYERS = {"value_map", "plan", "window", "interface_subgoal"}
_BACK_TO_FRONT = ("goal", "obstacle", "trail", "window", "arm", *_OUTLINED)
_LEGEND = [
    ("goal", COLOURS["goal"]),
    ("plan", _PLAN_COLOUR),
    ("planner's window, subgoal", COLOURS["window"]),
    ("interface's subgoal", COLOURS["interface_subgoal"]),
]


class RecorderNode(HideNode):
    """One frame per tick, however fast the graph runs."""

    def __init__(self, resources: ExitStack) -> None:
        super().__init__("recorder", resources)
        path = Path(self.parameter("video", str, "hide.mp4", "The .mp4 or .gif file to write"))
        self._video = resources.enter_context(closing(VideoWriter(path)))
        self._canvas: Canvas | None = None
        self._plan: Floats = np.empty((0, 2))
        self._markers: dict[tuple[str, int], Marker] = {}
        self._waiting: list[tuple[int, int, Callable[[Any], None], Any]] = []
        self._arrivals = 0
        self._frames: list[int] = []
        self._unheard = {"map", "robot", *_FROM_LAYERS}
        self._ready = self.advertise(topics.RECORDER_READY)
        self._follow(topics.MAP, self._set_map)
        self._follow(topics.VALUE_MAP, self._set_values)
        self._follow(topics.PLAN._replace(qos=topics.EVERYTHING), self._set_plan)
        self.listen(topics.MARKERS._replace(qos=topics.EVERYTHING), self._on_markers)
        self.listen(topics.EPISODE, self._on_episode)

    def _follow(self, topic: topics.Topic, apply: Callable[[Any], None]) -> None:
        def on_message(message: Any) -> None:
            self._hold(stamp_of(message), apply, message)
            self._heard({topic.name})

        self.listen(topic, on_message)

    def _heard(self, parts: set[str]) -> None:
        """The simulator holds its first tick until every part of the view has come through."""
        if self._unheard and self._unheard <= parts:
            self._ready.publish(Empty())
        self._unheard -= parts

    def _on_episode(self, message: Any) -> None:
        self._arrivals += 1
        if from_json(message, EpisodeState).outcome != "running":  # it began at its goal
            self._heard(_FROM_LAYERS)

    def _hold(self, stamp: int, apply: Callable[[Any], None], message: Any) -> None:
        self._arrivals += 1
        heapq.heappush(self._waiting, (stamp, self._arrivals, apply, message))

    def _on_markers(self, message: MarkerArray) -> None:
        if not message.markers:
            return
        stamp = stamp_of(message.markers[0])
        self._hold(stamp, self._set_markers, message)
        self._heard({marker.ns for marker in message.markers})
        if message.markers[-1].ns == "robot" and stamp > self.stamp:
            self.stamp = stamp
            self._frames.append(stamp)

    def work(self, now: float) -> float:
        while len(self._frames) > _FRAMES_HELD_BACK:
            self._add_frame(self._frames.pop(0))
        if len(self._waiting) > 100 * _FRAMES_HELD_BACK:  # an idle graph repeats its last view
            self._flush()
            self._catch_up(self.stamp)
        return super().work(now)

    def wind_down(self, executor: Any) -> None:
        is_drained = False
        while not is_drained:
            arrivals, began = self._arrivals, time.monotonic()
            executor.spin_once(_QUIET)
            is_drained = self._arrivals == arrivals and time.monotonic() - began >= _QUIET
            self.work(began)
        self._flush()
        for _ in range(FRAMES_PER_SECOND if self._canvas and self.stamp else 0):
            self._add_frame(self.stamp)  # linger on the ending

    def _flush(self) -> None:
        while self._frames:
            self._add_frame(self._frames.pop(0))

    def _set_map(self, message: OccupancyGrid) -> None:
        self._canvas = Canvas(grid_of(message))

    def _set_values(self, message: OccupancyGrid) -> None:
        if self._canvas:
            self._canvas.shade(grid_of(message), grid_values(message))

    def _set_plan(self, message: Any) -> None:
        self._plan = _points([stamped.pose.position for stamped in message.poses])

    def _set_markers(self, message: MarkerArray) -> None:
        for marker in message.markers:
            if marker.action == Marker.ADD:
                self._markers[marker.ns, marker.id] = marker
            else:
                self._markers.pop((marker.ns, marker.id), None)

    def _catch_up(self, stamp: int) -> None:
        while self._waiting and self._waiting[0][0] <= stamp:
            *_, apply, message = heapq.heappop(self._waiting)
            apply(message)

    def _add_frame(self, stamp: int) -> None:
        self._catch_up(stamp)
        if (canvas := self._canvas) is None:
            return
        canvas.wipe()
        if len(self._plan):
            canvas.line(self._plan, 2 * canvas.pixel, _PLAN_COLOUR)
        for name in _BACK_TO_FRONT:
            markers = [marker for marker in self._markers.values() if marker.ns == name]
            for marker in markers if name in _OUTLINED else ():
                _draw(canvas, marker, (1, 1, 1), margin=3 * canvas.pixel)
            for marker in markers:
                _draw(canvas, marker, COLOURS[name])
        canvas.caption(_LEGEND, f"{stamp / 1e9:.1f} s")
        self._video.add(canvas.pixels)
        self.outputs += 1


def _points(points: list[Any]) -> Floats:
    return np.reshape([(point.x, point.y) for point in points], (-1, 2))


def _draw(canvas: Canvas, marker: Marker, colour: Colour, margin: float = 0.0) -> None:
    centre, size, turn = _points([marker.pose.position])[0], marker.scale, marker.pose.orientation
    if marker.type == Marker.LINE_STRIP:
        canvas.line(centre + _points(marker.points), size.x, colour)
    elif marker.type == Marker.SPHERE:
        canvas.disc(centre, max(size.x, _LEAST_DISC * canvas.pixel) + margin, colour)
    else:
        axes = rotations(np.array([[turn.w, turn.x, turn.y, turn.z]]))[0, :2]
        if marker.type == Marker.CYLINDER:
            canvas.line(
                centre + np.outer((-0.5, 0.5), axes[:, 2] * size.z), size.x + margin, colour
            )
        else:
            canvas.solid(centre + _CORNERS * (size.x, size.y, size.z) @ axes.T, colour)
