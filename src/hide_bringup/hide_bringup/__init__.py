"""The `hide` command, the node graph, the shipped policies and the Python API."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hide_bringup.api import Navigator, Simulation, evaluate, plan, train

__all__ = ["Navigator", "Simulation", "evaluate", "plan", "train"]


def __getattr__(name: str) -> Any:
    # Importing on first use keeps MuJoCo and numba out of `hide --help`.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from hide_bringup import api

    return getattr(api, name)
