"""Markers for rviz and for the video."""

from collections.abc import Sequence

from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from hide_core.arrays import Floats, Point
from hide_core.ros.messages import header, point_message, pose_message, vector_message

Vector = Sequence[float] | Floats

COLOURS = {
    "robot": (0.4, 0.18, 0.05, 1.0),
    "arm": (0.45, 0.5, 0.6, 0.8),
    "obstacle": (0.6, 0.3, 0.6, 1.0),
    "trail": (0.1, 0.1, 0.1, 0.8),
    "goal": (0.93, 0.27, 0.27, 0.85),
    "window": (0.1, 0.42, 1.0, 1.0),
    "planner_subgoal": (0.1, 0.42, 1.0, 1.0),
    "interface_subgoal": (1.0, 0.55, 0.0, 1.0),
}
"""By marker namespace."""


def shape_marker(
    namespace: str,
    stamp: int,
    shape: int,
    size: Vector,
    position: Vector = (0, 0),
    orientation: Vector = (1, 0, 0, 0),
    number: int = 0,
) -> Marker:
    red, green, blue, alpha = COLOURS[namespace]
    return Marker(
        header=header(stamp),
        ns=namespace,
        id=number,
        type=shape,
        pose=pose_message(position, orientation),
        scale=vector_message(size),
        color=ColorRGBA(r=red, g=green, b=blue, a=alpha),
    )


def ball_marker(namespace: str, stamp: int, diameter: float, point: Floats) -> Marker:
    """A ball that rests on the ground at `point`."""
    return shape_marker(namespace, stamp, Marker.SPHERE, (diameter,) * 3, (*point, diameter / 2))


def goal_marker(stamp: int, goal: Point, tolerance: float) -> Marker:
    side = 2 * tolerance
    return shape_marker("goal", stamp, Marker.CUBE, (side, side, side / 40), (*goal, side / 80))


def line_marker(namespace: str, stamp: int, width: float, points: Sequence[Vector]) -> Marker:
    """A line on the ground, lifted so that the map does not hide it."""
    marker = shape_marker(namespace, stamp, Marker.LINE_STRIP, (width, 0), (0, 0, width))
    marker.points = [point_message(point) for point in points]
    return marker


def removal_marker(namespace: str, stamp: int) -> Marker:
    return Marker(header=header(stamp), ns=namespace, action=Marker.DELETE)
