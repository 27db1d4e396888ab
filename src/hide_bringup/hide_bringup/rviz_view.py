"""rviz's config, with the camera on the map: a table and a warehouse differ a hundredfold."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from hide_bringup.graph import NodeSpec
from hide_sim.maps import load_maps
from hide_sim.robots import find_robot

CONFIG = Path(__file__).parent / "rviz" / "hide.rviz"
"""For a maze of 24 m and cells of 1 m."""

_DISTANCE = 1.5  # of the map's longer side


def write_config(nodes: Sequence[NodeSpec], directory: Path) -> Path:
    """Without a simulator, the map is not known yet, and the camera stays."""
    config, world = yaml.safe_load(CONFIG.read_bytes()), nodes[0]
    view = config["Visualization Manager"]
    robot = find_robot(str(world.parameters.get("robot", "ant")))
    (plan,) = (display for display in view["Displays"] if display["Name"] == "Plan")
    plan["Line Width"] *= robot.info.cell
    plan["Offset"]["Z"] *= robot.info.cell
    if world.name == "sim":
        low, high = load_maps(str(world.parameters["map"]), robot, 1, 0)[0].grid.bounds
        (x, y), camera = ((low + high) / 2).tolist(), view["Views"]["Current"]
        camera["Focal Point"] |= {"X": x, "Y": y}
        camera["Distance"] = _DISTANCE * float((high - low).max())
    path = directory / CONFIG.name
    path.write_text(yaml.safe_dump(config, sort_keys=False), "utf-8")
    return path
