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


def _pairs(x: Floats, y: Floats) -> Floats:
    """As `np.stack` on the last axis, which takes several times as long over one robot."""
    pairs = np.empty((*x.shape, 2), x.dtype)
    pairs[..., 0], pairs[..., 1] = x, y
    return pairs


def directions(angles: Floats) -> Floats:
    """(..., 2) unit vectors."""
    return _pairs(np.cos(angles), np.sin(angles))


def into_frame(vectors: Floats, axis: Floats) -> Floats:
    """(n, 2) vectors as seen from frames whose x axes are the (n, 2) unit vectors `axis`."""
    x, y, cos, sin = vectors[:, 0], vectors[:, 1], axis[:, 0], axis[:, 1]
    return _pairs(cos * x + sin * y, cos * y - sin * x)


def turned(vectors: Floats, angle: float) -> Floats:
    """(..., 2) vectors, turned anticlockwise."""
    if not angle:
        return vectors
    x, y, cos, sin = vectors[..., 0], vectors[..., 1], math.cos(angle), math.sin(angle)
    return _pairs(cos * x - sin * y, sin * x + cos * y)


def yaw_quaternion(yaw: float) -> Floats:
    """w, x, y, z of a turn about the vertical."""
    return np.array([math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)])


def point_text(point: Point | Floats) -> str:
    """For a message."""
    return f"({round(float(point[0]), 2)}, {round(float(point[1]), 2)})"
