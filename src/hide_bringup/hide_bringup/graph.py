"""The node graph, as data. Launch files and `hide run` both start what is described here."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from hide_bringup.launch_options import BaseOptions
from hide_bringup.options import EpisodeOptions, PolicyOptions, RunOptions
from hide_bringup.policies import find_policies
from hide_bringup.video import check_video_path
from hide_core.device import pick_device
from hide_core.errors import HideError
from hide_core.protocol import LAYERS
from hide_core.run_directory import RunDirectory
from hide_core.yaml_file import checked
from hide_sim.robots import Robot, find_robot
from hide_sim.task import load_tasks
from hide_sim.viewer import require_display

NODES = ("sim", *LAYERS)
BRIDGED = {name: f"bridge/{name}" for name in ("odom", "scan", "cmd_vel")}
"""On a real base, the layers' topics that go through the bridge."""
_TOPIC = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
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
    remappings: dict[str, str] = field(default_factory=dict)

    @property
    def package(self) -> str:
        return f"hide_{self.name}" if self.name in NODES else "hide_bringup"

    @property
    def module(self) -> str:
        return self.package if self.name in NODES else f"hide_bringup.{self.name}"

    def write_parameters(self, directory: Path) -> Path:
        """Write a ROS parameter file. Text is quoted, so that a path like `1e3` stays text."""
        values = {name: value for name, value in self.parameters.items() if value is not None}
        document = {"/**": {"ros__parameters": values}}
        path = directory / f"{self.name}.yaml"
        path.write_text(yaml.dump(document, Dumper=_QuotingDumper, allow_unicode=True), "utf-8")
        return path

    def command(self, directory: Path) -> list[str]:
        """Starts the node as a plain process, with its parameters in a file in `directory`."""
        # -P keeps a stray hide_* folder in the working directory from standing in for the package.
        words = [sys.executable, "-P", "-m", self.module, "--ros-args"]
        words += ["--params-file", str(self.write_parameters(directory))]
        for name, new_name in self.remappings.items():
            words += ["--remap", f"{name}:={new_name}"]
        return words


class _QuotingDumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, style='"')


_QuotingDumper.add_representer(str, _QuotingDumper.represent_str)


def layer_parameters(
    options: PolicyOptions, layers: tuple[str, ...] = LAYERS
) -> dict[str, dict[str, object]]:
    pick_device(options.device)
    parameters: dict[str, dict[str, object]] = {
        layer: {"policy": str(file.path.parent), "device": options.device}
        for layer, file in find_policies(options, layers).items()
    }
    parameters.get("planner", {})["safety_mask"] = options.safety_mask
    return parameters


def episode_graph(
    options: EpisodeOptions,
    map_name: str | None,
    episodes: int,
    nodes: Sequence[str] = NODES,
    **more: Mapping[str, object],
) -> list[NodeSpec]:
    """Those of the four nodes that are named; `more` holds further parameters, by node.

    Bad input is refused here, once, before any of them starts.
    """
    checked(options)
    robot = find_robot(options.robot)
    map_name = map_name or robot.maps[0]
    obstacles = list(map(float, getattr(options, "obstacles", ())))
    load_tasks(
        map_name, robot, episodes, options.seed, options.start, options.goal, None, obstacles
    )
    parameters = layer_parameters(options, tuple(layer for layer in LAYERS if layer in nodes))
    parameters["sim"] = {
        "robot": robot.reference,
        "map": map_name,
        "episodes": episodes,
        "seed": options.seed,
        "max_steps": options.max_steps,
        "start": options.start and list(map(float, options.start)),
        "goal": options.goal and list(map(float, options.goal)),
        "obstacles": obstacles or None,
    }
    return [NodeSpec(name, {**parameters[name], **more.get(name, {})}) for name in nodes]


def run_graph(
    options: RunOptions, nodes: Sequence[str] = NODES, own_control: bool = False
) -> list[NodeSpec]:
    """One episode, paced, with whatever there is to look at."""
    shown = {
        "speed": options.speed,
        "viewer": options.viewer,
        "await_recorder": bool(options.video),
    }
    limits = {"max_speed": options.max_speed, "max_turn": options.max_turn}
    graph = episode_graph(
        options,
        options.map,
        1,
        [name for name in nodes if not (own_control and name == "control")],
        sim={**shown, "cmd_vel": options.cmd_vel},
        interface={"own_control": own_control},
        control={**limits, "cmd_vel": options.cmd_vel},
    )
    if options.viewer:
        require_display()
    if options.video:
        check_video_path(options.video)
        graph.append(NodeSpec("recorder", {"video": str(options.video.absolute())}))
    return graph


def wheeled_robot(name: str) -> Robot:
    if not (robot := find_robot(name)).info.wheels:
        raise HideError(f"the {robot.info.name} takes no cmd_vel; choose a robot that has wheels")
    return robot


def base_graph(options: BaseOptions) -> list[NodeSpec]:
    """The three layers on someone's own base, with the bridge in the simulator's place."""
    robot = wheeled_robot(checked(options).robot)
    theirs = {
        "map": options.map_topic,
        "odom": options.odom_topic,
        "scan": options.scan_topic,
        "amcl_pose": options.pose_topic,
        "cmd_vel": options.cmd_vel_topic,
    }
    for name in theirs.values():
        if not _TOPIC.fullmatch(name):
            raise HideError(f"'{name}' is not a topic's name")
    layers = layer_parameters(options)
    limits = {"max_speed": options.max_speed, "max_turn": options.max_turn}
    layers["control"] |= limits | {"cmd_vel": "twist_stamped"}
    own = {
        "robot": robot.reference,
        "cmd_vel": options.cmd_vel,
        "use_sim_time": options.use_sim_time,
    }
    remappings = BRIDGED | {"map": options.map_topic, "base_cmd_vel": options.cmd_vel_topic}
    return [
        NodeSpec("bridge", own, theirs),
        *(NodeSpec(layer, parameters, remappings) for layer, parameters in layers.items()),
    ]


def training_graph(run: RunDirectory) -> list[NodeSpec]:
    """The four nodes, each learning or keeping count in the run's directory."""
    shared: dict[str, object] = {"run": str(run.path.absolute())}
    sim = shared | {"robot": run.settings.robot, "speed": 0.0, "stay": False}
    return [NodeSpec("sim", sim), *(NodeSpec(layer, shared) for layer in LAYERS)]
