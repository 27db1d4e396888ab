"""The layers of each method, and how they are stacked."""

from collections.abc import Mapping
from typing import Any

from hide_control.layer import ControlLayer
from hide_core.layer import Layer
from hide_core.policy_file import TensorFile
from hide_core.protocol import LAYERS
from hide_core.robot import RobotInfo
from hide_interface.layer import InterfaceLayer
from hide_planner.layer import PlannerLayer
from hide_train.ablations.absolute import AbsoluteControl, AbsoluteInterface
from hide_train.ablations.classical import ClassicalPlanner
from hide_train.ablations.direct import DirectInterface
from hide_train.ablations.windows import with_fixed_window
from hide_train.baselines.hac import HacMiddle, HacTop, RelHacTop
from hide_train.baselines.hiro import HiroControl, HiroManager
from hide_train.baselines.hiro_lr import ImageManager, Representation, SeeingHierarchy
from hide_train.hierarchy import Hierarchy

_KINDS: dict[str, tuple[type[Layer], ...]] = {
    "hide": (PlannerLayer, InterfaceLayer, ControlLayer),
    "hac": (HacTop, HacMiddle),
    "relhac": (RelHacTop,),
    "hiro": (HiroManager, DirectInterface, HiroControl),
    "hiro-lr": (ImageManager, Representation, HiroControl),
    "hide-a": (AbsoluteInterface, AbsoluteControl),
    "hide-ar": (AbsoluteInterface, AbsoluteControl),
    "hide-ni": (DirectInterface,),
    **{f"window-{side}": (with_fixed_window(side),) for side in (3, 5, 9)},
    "classical": (ClassicalPlanner, DirectInterface),
}


def layer_kind(method: str, layer: str) -> type[Layer]:
    """The class of a layer that `method` brings."""
    return next(kind for kind in _KINDS[method] if kind.name == layer)


def stack_layers(planner: Any, interface: Any, control: Any) -> Hierarchy:
    """Whatever its method, a layer has the calls of the HiDe layer whose place it takes."""
    stack = SeeingHierarchy if isinstance(interface, Representation) else Hierarchy
    hierarchy = stack(planner, interface, control)
    if isinstance(planner, HiroManager):
        planner.stand_on(control)
    return hierarchy


def load_hierarchy(
    robot: RobotInfo, files: Mapping[str, TensorFile], worlds: int, device: str, safety_mask: bool
) -> Hierarchy:
    """Stack the policies in `files`, which has one of any method for each layer."""
    layers = [
        layer_kind(files[name].method, name).load(files[name].path, robot, worlds, device)
        for name in LAYERS
    ]
    if isinstance(layers[0], PlannerLayer):
        layers[0].safety_mask, layers[0].watches_progress = safety_mask, True
    return stack_layers(*layers)
