"""The graph as launch descriptions, for `ros2 launch`."""

import ast
import dataclasses
import functools
import inspect
import itertools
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
from hide_bringup.graph import LOCAL_ONLY, NODES, NodeSpec, run_graph, training_graph
from hide_bringup.options import RunOptions, TrainOptions
from hide_bringup.runs import open_run
from hide_core.errors import HideError, RunError

RVIZ_CONFIG = Path(__file__).parent / "rviz" / "hide.rviz"

_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_LISTS = ("start", "goal", "freeze")
_SAVING_TIME = "60"  # seconds that a node gets to write its files before launch kills it


@dataclasses.dataclass(frozen=True, kw_only=True)
class LaunchOptions(RunOptions):
    own_control: bool = False
    """Leave the control node out, for one of your own that follows interface/subgoal."""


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
        hidden |= {"viewer", "cmd_vel", "max_speed", "max_turn"}
    return _description(defaults, graph, use_rviz="planner" in nodes, hidden=hidden)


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
            on_exit=functools.partial(_on_exit, spec),
        )
        for spec in nodes
    ]
    if rviz and "rviz2" not in get_packages_with_prefixes():
        actions.append(LogInfo(msg="rviz2 is not installed; video:=run.mp4 draws the same view"))
    elif rviz:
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


def _on_exit(node: NodeSpec, event: Any, context: LaunchContext) -> Any:
    """A crash ends the launch. Nodes that were told to stop leave the rest up, for a swap."""
    if context.is_shutdown:
        return None
    if event.returncode:  # only an exception makes `ros2 launch` exit non-zero
        raise RunError(f"the {node.name} node died with exit code {event.returncode}")
    return Shutdown(reason=f"the {node.name} node ended") if "run" in node.parameters else None


@functools.cache
def _field_docstrings(options: type) -> dict[str, str]:
    """The strings under a dataclass's fields, which Python itself does not keep."""
    texts = {}
    for base in filter(dataclasses.is_dataclass, reversed(options.__mro__)):
        (definition,) = ast.parse(inspect.getsource(base)).body
        assert isinstance(definition, ast.ClassDef)
        for pair in itertools.pairwise(definition.body):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    texts[name] = text
    return texts


def _help(defaults: Any, name: str) -> str:
    text = _field_docstrings(defaults.__class__).get(name, name)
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
