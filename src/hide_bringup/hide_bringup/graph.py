"""The node graph, as data. Launch files and `hide run` both start what is described here."""

from dataclasses import dataclass
from pathlib import Path

import yaml

from hide_bringup.options import EpisodeOptions, RunOptions
from hide_bringup.policies import find_policies
from hide_bringup.video import check_video_path
from hide_core.device import pick_device
from hide_core.protocol import LAYERS
from hide_core.run_directory import RunDirectory
from hide_core.yaml_file import checked
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks
from hide_sim.viewer import require_display

LOCAL_ONLY = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "ROS_STATIC_PEERS": "",
    "ROS_DISCOVERY_SERVER": "",
}
"""The environment that keeps DDS on this machine."""


@dataclass(frozen=True)
class NodeSpec:
    name: str
    """The node's name, and its executable's."""
    parameters: dict[str, object]
    """Those that are None keep the node's default."""

    @property
    def package(self) -> str:
        return "hide_bringup" if self.name == "recorder" else f"hide_{self.name}"

    @property
    def module(self) -> str:
        return "hide_bringup.recorder" if self.name == "recorder" else self.package

    def write_parameters(self, directory: Path) -> Path:
        """Write a ROS parameter file. Text is quoted, so that a path like `1e3` stays text."""
        values = {name: value for name, value in self.parameters.items() if value is not None}
        document = {"/**": {"ros__parameters": values}}
        path = directory / f"{self.name}.yaml"
        path.write_text(yaml.dump(document, Dumper=_QuotingDumper, allow_unicode=True), "utf-8")
        return path


class _QuotingDumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style='"')


_QuotingDumper.add_representer(str, _QuotingDumper.represent_str)


def episode_graph(
    options: EpisodeOptions, map_name: str, episodes: int, **sim_parameters: object
) -> list[NodeSpec]:
    """The four nodes. Bad input is refused here, once, before any of them starts."""
    checked(options)
    robot = find_robot(options.robot).info
    load_tasks(map_name, robot, episodes, options.seed, options.start, options.goal)
    pick_device(options.device)
    layers = {
        layer: {"policy": str(file.parent), "device": options.device}
        for layer, file in find_policies(options).items()
    }
    sim = {
        "robot": robot.name,
        "map": map_name,
        "episodes": episodes,
        "seed": options.seed,
        "max_steps": options.max_steps,
        "start": options.start and list(map(float, options.start)),
        "goal": options.goal and list(map(float, options.goal)),
    }
    return [
        NodeSpec("sim", sim | sim_parameters),
        NodeSpec("planner", {**layers["planner"], "safety_mask": options.safety_mask}),
        *(NodeSpec(layer, {**layers[layer]}) for layer in LAYERS[1:]),
    ]


def run_graph(options: RunOptions, **sim_parameters: object) -> list[NodeSpec]:
    """One episode, paced, with whatever there is to look at."""
    sim_parameters["await_recorder"] = bool(options.video)
    nodes = episode_graph(
        options, options.map, 1, speed=options.speed, viewer=options.viewer, **sim_parameters
    )
    if options.viewer:
        require_display()
    if options.video:
        check_video_path(options.video)
        nodes.append(NodeSpec("recorder", {"video": str(options.video.absolute())}))
    return nodes


def training_graph(run: RunDirectory) -> list[NodeSpec]:
    """The four nodes, each learning or keeping count in the run's directory."""
    shared: dict[str, object] = {"run": str(run.path.absolute())}
    sim = shared | {"robot": run.settings.robot, "speed": 0.0, "stay": False}
    return [NodeSpec("sim", sim), *(NodeSpec(layer, shared) for layer in LAYERS)]
