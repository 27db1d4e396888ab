"""The graph as launch descriptions, for `ros2 launch`."""

import dataclasses
import functools
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.event_handlers import OnShutdown
from launch_ros.actions import Node
from tyro import _docstrings

from hide_bringup.flags import parse, parse_training
from hide_bringup.graph import LOCAL_ONLY, NodeSpec, run_graph, training_graph
from hide_bringup.options import RunOptions, TrainOptions
from hide_bringup.runs import open_run
from hide_core.errors import HideError

RVIZ_CONFIG = Path(__file__).parent / "rviz" / "hide.rviz"

_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_LISTS = ("start", "goal", "freeze")
_SAVING_TIME = "60"  # seconds that a node gets to write its files before launch kills it


def maze_description(robot: str) -> LaunchDescription:
    """The four nodes and rviz. The graph stays up for goals from rviz."""
    defaults = RunOptions(robot=robot)

    def nodes(flags: list[str]) -> list[NodeSpec]:
        return run_graph(parse(defaults, "run", flags))

    return _description(defaults, nodes, use_rviz=True, hidden=("robot", "network"))


def training_description() -> LaunchDescription:
    """Training inside the nodes. The launch ends when the run does."""

    def nodes(flags: list[str]) -> list[NodeSpec]:
        return training_graph(open_run(parse_training([*flags, "--via", "ros"])))

    return _description(TrainOptions(), nodes, use_rviz=False, hidden=("via", "worlds", "learning"))


def _description(
    defaults: Any,
    nodes: Callable[[list[str]], list[NodeSpec]],
    use_rviz: bool,
    hidden: Sequence[str],
) -> LaunchDescription:
    names = [field.name for field in dataclasses.fields(defaults) if field.name not in hidden]
    declare = functools.partial(DeclareLaunchArgument, default_value="")
    arguments = [declare(name, description=_help(defaults, name)) for name in names] + [
        declare("use_rviz", default_value=str(use_rviz).lower(), description="Start rviz"),
        declare("rviz_config_file", description="An rviz config, in place of HiDe's"),
        declare("namespace", description="Namespace of the nodes and their topics"),
        declare("network", default_value="false", description="Let DDS reach other machines"),
        declare("log_level", default_value="info", description="The nodes' log level"),
    ]

    def start(context: LaunchContext) -> list[Any]:
        given = context.launch_configurations
        try:
            flags = [word for name in names for word in _flag(defaults, name, given[name])]
            wants_rviz, network = (_truth(name, given[name]) for name in ("use_rviz", "network"))
            return _actions(nodes(flags), given, wants_rviz, network)
        except HideError as error:
            print(f"hide: {error}", file=sys.stderr)
            raise SystemExit(error.exit_code) from None

    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _actions(nodes: list[NodeSpec], given: dict[str, str], rviz: bool, network: bool) -> list[Any]:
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
            on_exit=Shutdown(reason=f"the {spec.name} node ended"),
        )
        for spec in nodes
    ]
    if rviz:
        config = given["rviz_config_file"] or str(RVIZ_CONFIG)
        actions.append(
            node(
                package="rviz2",
                executable="rviz2",
                arguments=["-d", config],
                parameters=[{"use_sim_time": True}],
                remappings=[("/clock", "clock"), ("/tf", "tf")],
            )
        )
    return [*actions, RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: scratch.cleanup()))]


def _help(defaults: Any, name: str) -> str:
    text = _docstrings.get_field_docstring(type(defaults), name, ()) or name
    default = getattr(defaults, name)
    return text if default in (None, ()) else f"{text} Empty means {str(default).lower()}."


def _flag(defaults: Any, name: str, value: str) -> list[str]:
    """A launch argument as command-line words; none if it is empty."""
    flag = name.replace("_", "-")
    if not value:
        return []
    if isinstance(getattr(defaults, name), bool):
        return [f"--{flag}" if _truth(name, value) else f"--no-{flag}"]
    if name in _LISTS:
        return [f"--{flag}", *value.strip("[]()").replace(",", " ").split()]
    return [f"--{flag}={value}"]


def _truth(name: str, value: str) -> bool:
    if value.lower() not in _TRUTH:
        raise HideError(f"{name}:={value} should be true or false")
    return _TRUTH[value.lower()]
