"""The graph as launch descriptions, for `ros2 launch`."""

import dataclasses
import functools
import sys
import tempfile
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_packages_with_prefixes
from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node

from hide_bringup.flags import parse, parse_training
from hide_bringup.graph import LOCAL_ONLY, NODES, NodeSpec, base_graph, run_graph, training_graph
from hide_bringup.launch_options import BaseOptions, LaunchOptions
from hide_bringup.launch_words import flag_words, help_text, truth
from hide_bringup.options import TrainOptions
from hide_bringup.parameter_file import with_parameter_file
from hide_bringup.runs import open_run
from hide_bringup.rviz_view import write_config
from hide_core.errors import HideError, RunError
from hide_core.protocol import LAYERS

_RESPAWN_DELAY = 1.0
_SAVING_TIME = "60"  # seconds that a node gets to write its files before launch kills it


def maze_description(robot: str | None = None, nodes: Sequence[str] = NODES) -> LaunchDescription:
    """Some or all of the four nodes, and rviz. They stay up for goals from rviz.

    Without `robot`, that is a launch argument.
    """
    defaults = LaunchOptions(robot=robot or "ant")

    def graph(flags: list[str]) -> list[NodeSpec]:
        options = parse(defaults, "run", flags)
        return run_graph(options, nodes, options.own_control)

    hidden = {"network", "robot"} if robot else {"network"}
    if "planner" not in nodes:
        hidden |= {"planner", "interface", "safety_mask"}
    if "sim" not in nodes:
        hidden |= {"control", "seed", "start", "goal", "max_steps", "map", "speed", "video"}
        hidden |= {"obstacles", "viewer", "cmd_vel", "max_speed", "max_turn"}
    return _description(defaults, graph, use_rviz="planner" in nodes, hidden=hidden)


def base_description() -> LaunchDescription:
    """The layers and the bridge, on someone's own map, odometry and `cmd_vel`."""
    return _description(
        BaseOptions(), lambda flags: base_graph(parse(BaseOptions(), "run", flags)), True, ()
    )


def training_description() -> LaunchDescription:
    """Training inside the nodes. The launch ends when the run does."""

    def nodes(flags: list[str]) -> list[NodeSpec]:
        return training_graph(open_run(parse_training([*flags, "--via", "ros"])))

    return _description(TrainOptions(), nodes, use_rviz=False, hidden=("via", "worlds", "learning"))


def _description(
    defaults: Any,
    nodes: Callable[[list[str]], list[NodeSpec]],
    use_rviz: bool,
    hidden: Collection[str],
) -> LaunchDescription:
    names = [field.name for field in dataclasses.fields(defaults) if field.name not in hidden]
    declare = functools.partial(DeclareLaunchArgument, default_value="")
    arguments = [declare(name, description=help_text(defaults, name)) for name in names] + [
        declare("use_rviz", default_value=str(use_rviz).lower(), description="Start rviz"),
        declare("rviz_config_file", description="An rviz config, in place of HiDe's"),
        declare("namespace", description="Namespace of the nodes and their topics"),
        declare("params_file", description="A ROS parameter file; given arguments override it"),
        declare("use_respawn", default_value="false", description="Restart a node that ends"),
        declare("network", default_value="false", description="Let DDS reach other machines"),
        declare("log_level", default_value="info", description="The nodes' log level"),
    ]

    def start(context: LaunchContext) -> list[Any]:
        given = context.launch_configurations
        try:
            flags = [word for name in names for word in flag_words(defaults, name, given[name])]
            switches = [truth(name, given[name]) for name in ("use_rviz", "network", "use_respawn")]
            graph = nodes(flags)
            if file := given["params_file"]:
                kept = {"policy" if name in LAYERS else name for name in names if given[name]}
                graph = with_parameter_file(
                    graph, Path(file).expanduser(), given["namespace"], kept
                )
            return _actions(graph, given, *switches)
        except HideError as error:
            print(f"hide: {error}", file=sys.stderr)
            raise SystemExit(error.exit_code) from None

    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _actions(
    nodes: list[NodeSpec], given: dict[str, str], rviz: bool, network: bool, respawn: bool
) -> list[Any]:
    scratch = tempfile.TemporaryDirectory(prefix="hide-")
    node = functools.partial(
        Node,
        namespace=given["namespace"],
        additional_env={} if network else LOCAL_ONLY,
        ros_arguments=["--log-level", given["log_level"]],
        output="screen",
    )
    actions = [
        node(
            package=spec.package,
            executable=spec.name,
            parameters=[spec.write_parameters(Path(scratch.name))],
            sigterm_timeout=_SAVING_TIME,
            remappings=list(spec.remappings.items()),
            respawn=respawn and "run" not in spec.parameters,
            respawn_delay=_RESPAWN_DELAY,
            on_exit=functools.partial(_on_exit, spec, respawn),
        )
        for spec in nodes
    ]
    if rviz and "rviz2" not in get_packages_with_prefixes():
        actions.append(LogInfo(msg="rviz2 is not installed; video:=run.mp4 draws the same view"))
    elif rviz:
        config = given["rviz_config_file"] or str(write_config(nodes, Path(scratch.name)))
        actions.append(
            node(
                package="rviz2",
                executable="rviz2",
                arguments=["-d", config],
                parameters=[{"use_sim_time": nodes[0].parameters.get("use_sim_time", True)}],
                remappings=[
                    ("/tf", "tf"),
                    ("/tf_static", "tf_static"),
                    *_rviz_remappings(nodes[0]),
                ],
            )
        )
    return [*actions, RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: scratch.cleanup()))]


def _rviz_remappings(world: NodeSpec) -> list[tuple[str, str]]:
    return [("map", world.remappings["map"])] if world.name == "bridge" else [("/clock", "clock")]


def _on_exit(node: NodeSpec, respawn: bool, event: Any, context: LaunchContext) -> Any:
    """A crash ends the launch. Nodes that were told to stop leave the rest up, for a swap."""
    if context.is_shutdown or (respawn and "run" not in node.parameters):
        return None
    if event.returncode:  # only an exception makes `ros2 launch` exit non-zero
        raise RunError(f"the {node.name} node died with exit code {event.returncode}")
    return Shutdown(reason=f"the {node.name} node ended") if "run" in node.parameters else None
