"""Finding policy files."""

from pathlib import Path

from hide_bringup.options import PolicyOptions
from hide_core.errors import HideError
from hide_core.policy_file import read_policy
from hide_core.protocol import LAYERS
from hide_core.run_directory import policy_path
from hide_sim.robots import ROBOTS, find_robot

SHIPPED = Path(__file__).parent / "policies"


def find_policy(source: str, layer: str, robot: str) -> Path:
    """A layer's file, from a robot's name or a directory, once it is known to be sound."""
    directory = SHIPPED / source.lower() if source.lower() in ROBOTS else Path(source).expanduser()
    if not directory.is_dir():
        raise HideError(
            f"cannot take the {layer} layer from '{source}': it is neither a directory "
            f"nor a robot ({', '.join(ROBOTS)})"
        )
    return read_policy(policy_path(directory, layer).absolute(), layer, robot).path


def find_policies(options: PolicyOptions) -> dict[str, Path]:
    robot = find_robot(options.robot).info.name
    return {
        layer: find_policy(getattr(options, layer) or options.policy or robot, layer, robot)
        for layer in LAYERS
    }
