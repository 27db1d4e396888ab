"""What each method changes. `methods` has the layers' code; this table needs no torch."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hide_core.errors import HideError
from hide_core.policy_file import TensorFile
from hide_core.protocol import LAYERS
from hide_core.settings import TrainSettings


@dataclass(frozen=True)
class Preset:
    title: str
    """Its name in tables."""
    replaces: tuple[str, ...] = ()
    """The layers that are not HiDe's own."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Its defaults, shaped like a settings file."""
    borrows: tuple[str, ...] = ()
    """The layers that start from the robot's shipped policies, unless others are named."""
    indivisible: bool = False
    """Whether its layers work only with one another."""

    def applied_to(self, settings: TrainSettings) -> TrainSettings:
        return _changed(settings, self.settings)


def _changed(group: Any, changes: Mapping[str, Any]) -> Any:
    values = {
        name: _changed(getattr(group, name), value) if isinstance(value, dict) else value
        for name, value in changes.items()
    }
    return dataclasses.replace(group, **values)


BASELINES = ("hac", "relhac", "hiro", "hiro-lr")

_RANDOM = {"goals": "random"}
_HAC_MIDDLE = {
    "width": 64,
    "memory": 20_000,
    "noise": 0.1,
    "hindsight": 0.8,
    "hindsight_span": 8,
    "return_steps": 2,
}
_HAC_TOP = {
    "discount": 0.9,
    "worst_return": 10.0,
    "noise": 0.2,
    "hindsight": 0.7,
    "hindsight_span": 30,
    "return_steps": 3,
    "action_penalty": 0.02,
}
_RELHAC_TOP = {"worst_return": 20.0, "noise": 0.5, "hindsight": 0.0, "return_steps": 2}
_HIRO_TOP = {"discount": 0.97, "updates": 0.5, "noise": 0.5, "action_penalty": 0.02}
_ENCODER = {"width": 64, "updates": 0.015, "memory": 100_000, "rate": 3e-3}
# The upper levels need many steps, and steps cost half as much once control has learned.
_QUICK_CONTROL = {"until": 0.2}
_DENSE_CONTROL = {"updates": 0.1}
_LONG_EPISODES = {"episode_steps": 500}
_ABSOLUTE = {"learning": {"interface": _HAC_MIDDLE}}


def _baseline(steps: int, **learning: Mapping[str, Any]) -> dict[str, Any]:
    return _RANDOM | {"map": "simple-forward", "steps": steps, "learning": learning}


PRESETS = {
    "hide": Preset("HiDe"),
    "hac": Preset(
        "HAC",
        ("planner", "interface"),
        _baseline(160_000, manager=_HAC_TOP, interface=_HAC_MIDDLE, control=_QUICK_CONTROL),
    ),
    "relhac": Preset(
        "RelHAC",
        ("planner",),
        _baseline(160_000, manager=_RELHAC_TOP, interface={"updates": 0.05}, control=_QUICK_CONTROL)
        | _LONG_EPISODES,
    ),
    "hiro": Preset(
        "HIRO",
        LAYERS,
        _baseline(100_000, manager=_HIRO_TOP, control=_DENSE_CONTROL),
        indivisible=True,
    ),
    "hiro-lr": Preset(
        "HIRO-LR",
        LAYERS,
        _baseline(
            160_000,
            manager=_HIRO_TOP,
            interface=_ENCODER,
            control=_DENSE_CONTROL | {"until": 0.5},
        )
        | _LONG_EPISODES,
        indivisible=True,
    ),
    "hide-r": Preset("HiDe-R", settings=_RANDOM),
    "hide-a": Preset("HiDe-A", ("interface", "control"), _ABSOLUTE),
    "hide-ar": Preset("HiDe-AR", ("interface", "control"), _ABSOLUTE | _RANDOM),
    "hide-ni": Preset("HiDe-NI", ("interface",)),
    "window-3": Preset("Fixed 3x3 window", ("planner",)),
    "window-5": Preset("Fixed 5x5 window", ("planner",)),
    "window-9": Preset("Fixed 9x9 window", ("planner",)),
    "sparse": Preset("No tilt cost", settings={"learning": {"control": {"tilt_cost": 0.0}}}),
    "classical": Preset(
        "Classical planner", ("planner", "interface"), {"steps": 0}, borrows=("control",)
    ),
}


def owner(method: str, layer: str) -> str:
    """The method whose code runs that layer of `method`."""
    return method if layer in PRESETS[method].replaces else "hide"


def check_stack(files: Mapping[str, TensorFile]) -> None:
    """Refuse policies, by layer, that cannot act together."""
    for layer, file in files.items():
        if file.method not in PRESETS or owner(file.method, layer) != file.method:
            raise HideError(
                f"{file.path} is for a method, {file.method}, that this HiDe lacks; upgrade it"
            )
        if PRESETS[file.method].indivisible and any(
            f.method != file.method for f in files.values()
        ):
            raise HideError(
                f"{file.path} works only with the other layers of {file.method}; "
                "name its run with --policy alone"
            )
