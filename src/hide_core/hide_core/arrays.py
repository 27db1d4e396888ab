"""Array types, and the plane geometry that every layer needs."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Point = tuple[float, float]


def lengths(vectors: Floats) -> Floats:
    """Lengths of (..., 2) vectors."""
    return np.hypot(vectors[..., 0], vectors[..., 1])


def into_frame(vectors: Floats, axis: Floats) -> Floats:
    """(n, 2) vectors as seen from frames whose x axes are the (n, 2) unit vectors `axis`."""
    x, y, cos, sin = vectors[:, 0], vectors[:, 1], axis[:, 0], axis[:, 1]
    return np.stack([cos * x + sin * y, cos * y - sin * x], axis=1)


def turned(vectors: Floats, angle: float) -> Floats:
    """(..., 2) vectors, turned anticlockwise."""
    if not angle:
        return vectors
    x, y, cos, sin = vectors[..., 0], vectors[..., 1], math.cos(angle), math.sin(angle)
    return np.stack([cos * x - sin * y, sin * x + cos * y], axis=-1)


def yaw_quaternion(yaw: float) -> Floats:
    """w, x, y, z of a turn about the vertical."""
    return np.array([math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)])


def point_text(point: Point | Floats) -> str:
    """For a message."""
    return f"({round(float(point[0]), 2)}, {round(float(point[1]), 2)})"
