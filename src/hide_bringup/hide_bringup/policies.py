"""From the options that name policies to their files."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from hide_bringup.options import PolicyOptions
from hide_core.device import pick_device
from hide_core.errors import HideError
from hide_core.policy_file import TensorFile, read_policy
from hide_core.protocol import LAYERS
from hide_core.run_directory import policy_path
from hide_sim.robots import ROBOTS, Robot, find_robot
from hide_train.presets import check_stack

if TYPE_CHECKING:
    from hide_train.hierarchy import Hierarchy

SHIPPED = Path(__file__).parent / "policies"


def default_source(robot: Robot, layer: str) -> str:
    """Whose policy a robot uses for a layer unless told otherwise."""
    name = robot.info.name
    if name in ROBOTS and policy_path(SHIPPED / name, layer).exists():
        return name
    if layer == "control":
        raise HideError(
            f"no control policy comes with the {name}; train one with "
            f"`hide train --robot {shlex.quote(robot.reference)} --layers control`, "
            "and name it with --policy"
        )
    upper = robot.file.upper_layers
    return upper if upper.lower() in ROBOTS else str(Path(robot.reference).parent / upper)


def open_policy(source: str, layer: str, robot: Robot) -> TensorFile:
    """A layer's file, from a robot's name or a directory, once it is known to be sound."""
    directory = Path(source).expanduser()
    if source.lower() in ROBOTS:
        directory = SHIPPED / default_source(find_robot(source), layer)
    elif not directory.is_dir():
        raise HideError(
            f"cannot take the {layer} layer from '{source}': it is neither a directory "
            f"nor a robot ({', '.join(ROBOTS)})"
        )
    return read_policy(policy_path(directory, layer).absolute(), layer, robot.info)


def find_policies(
    options: PolicyOptions, layers: tuple[str, ...] = LAYERS
) -> dict[str, TensorFile]:
    """The files of HiDe's own layers, which are the only ones that the nodes and the API run."""
    files = open_policies(options, layers)
    for layer, file in files.items():
        if file.method != "hide":
            raise HideError(
                f"{file.path} is a {layer} layer of the method {file.method}, which is only for "
                "comparison; run it with `hide eval`, without --via ros"
            )
    return files


def stacker(options: PolicyOptions, any_method: bool = False) -> Callable[[int], "Hierarchy"]:
    """Checks the policies now. What it returns loads torch, and stacks them for so many worlds."""
    robot = find_robot(options.robot).info
    check_stack(files := (open_policies if any_method else find_policies)(options))
    device = pick_device(options.device)

    def stack(worlds: int) -> "Hierarchy":
        from hide_train.methods import load_hierarchy

        return load_hierarchy(robot, files, worlds, device, options.safety_mask)

    return stack


def open_policies(
    options: PolicyOptions, layers: tuple[str, ...] = LAYERS
) -> dict[str, TensorFile]:
    robot = find_robot(options.robot)
    whole = options.policy
    if whole and Path(whole).is_dir():
        whole = str(Path(whole).absolute())  # it may be called `ant`
    return {
        layer: open_policy(
            getattr(options, layer) or whole or default_source(robot, layer), layer, robot
        )
        for layer in layers
    }
