"""ROS map_server maps: a YAML file and the image that it names."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from hide_core.arrays import Ints
from hide_core.errors import HideError
from hide_core.grid import UNKNOWN, Grid
from hide_core.settings import Share
from hide_core.yaml_file import read_yaml
from hide_sim.map_image import WHITE, read_greys

_OCCUPIED = 100


@dataclass(frozen=True)
class MapFile:
    image: str
    resolution: Annotated[float, Meta(ge=1e-6, le=1e6)]
    origin: Annotated[
        tuple[Annotated[float, Meta(ge=-1e9, le=1e9)], ...], Meta(min_length=3, max_length=3)
    ]
    """x, y and yaw of the lower-left corner."""
    negate: bool | int
    free_thresh: Share
    occupied_thresh: Share
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def read_map_server(path: Path) -> Grid:
    file = read_yaml(path, MapFile, ignore_unknown=True)
    if file.mode != "raw" and file.free_thresh > file.occupied_thresh:
        raise HideError(
            f"{path}: free_thresh ({file.free_thresh:g}) is above "
            f"occupied_thresh ({file.occupied_thresh:g}); swap them"
        )
    try:
        greys, see_through = read_greys(path.parent / Path(file.image).expanduser())
    except HideError as error:
        raise HideError(f"{path}: {error}") from None
    values = _occupancy_by_grey(file)[greys[::-1]]
    if see_through is not None and file.mode != "raw":
        values[see_through[::-1]] = UNKNOWN
    x, y, yaw = file.origin
    return Grid.of_occupancy(values, file.resolution, (x, y), yaw)


def _occupancy_by_grey(file: MapFile) -> Ints:
    grey = np.arange(WHITE + 1)
    if file.mode == "raw":
        return np.where(grey <= _OCCUPIED, grey, UNKNOWN).astype(np.int8)
    chance = grey / WHITE if file.negate else 1 - grey / WHITE
    free, occupied = file.free_thresh, file.occupied_thresh
    values = np.full(len(grey), UNKNOWN, np.int8)
    if file.mode == "scale":
        values[:] = np.floor(np.interp(chance, (free, occupied), (0, _OCCUPIED)) + 0.5)
    values[chance >= occupied] = _OCCUPIED
    values[chance <= free] = 0
    return values
