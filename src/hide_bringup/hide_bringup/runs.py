"""Beginning or resuming a training run."""

import dataclasses
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, get_args

from hide_bringup.options import TrainOptions
from hide_bringup.policies import default_source, open_policy
from hide_core.device import pick_device
from hide_core.errors import HideError
from hide_core.protocol import LAYERS
from hide_core.run_directory import RunDirectory
from hide_core.settings import LayerName, MethodName, TrainSettings
from hide_core.yaml_file import checked, read_yaml
from hide_sim.arena import training_tasks
from hide_sim.maps import is_built_in, load_maps
from hide_sim.robots import Robot, find_robot
from hide_train.presets import PRESETS, owner


def training_options(override: Callable[[TrainOptions], TrainOptions]) -> TrainOptions:
    """The robot's defaults, the method's, the settings file, then the flags in `override`.

    A resumed run has its settings file in its directory.
    """
    options = override(TrainOptions())
    file, run = options.settings, RunDirectory(options.directory)
    if not file and options.resume and run.is_run():
        return override(TrainOptions.of(run.settings, out=run.path))
    if file:
        options = override(TrainOptions.of(read_yaml(file, TrainSettings)))
    base = default_settings(options.robot, options.method)
    return override(TrainOptions.of(read_yaml(file, TrainSettings, base) if file else base))


def default_settings(robot: str, method: MethodName) -> TrainSettings:
    own = dataclasses.replace(find_robot(robot).file.training, robot=robot, method=method)
    return PRESETS[method].applied_to(own)


def open_run(options: TrainOptions) -> RunDirectory:
    """The run that `options` ask for, ready to train. Nothing is touched if they are refused."""
    if options.resume and options.overwrite:
        raise HideError("choose one of --resume and --overwrite")
    run = RunDirectory(options.directory)
    asked = checked(options.of_the_run())
    robot = find_robot(asked.robot)
    settings = _resolved(asked, robot)
    pick_device(settings.device)
    if options.resume and run.is_run():
        if others := changed_settings(options):
            raise HideError(
                f"{run.path} began with other settings ({', '.join(others)}); "
                f"resume without those flags, or edit {run.settings_path}"
            )
        run.change_settings(settings)
        return run

    training_tasks(settings.map, robot, settings)
    copies = {
        f"{layer}.safetensors": _starting_policy(source, layer, robot, settings.method)
        for layer in LAYERS
        if (source := getattr(settings, layer))
    }
    if settings.layers == "all" and _is_maze_file(settings.map, robot):
        copies[run.maze_path.name] = Path(settings.map).expanduser().read_bytes()
    if options.overwrite and run.is_run():
        run.clear()
    run.create(settings, _command(asked, run), copies)
    return run


def changed_settings(options: TrainOptions) -> list[str]:
    """The names of those in which the run in the directory differs. Any device will do."""
    asked = _resolved(options.of_the_run(), find_robot(options.robot))
    differences = _differences(asked, RunDirectory(options.directory).settings)
    return [name for name, _ in differences if name != "device"]


def _is_maze_file(name: str, robot: Robot) -> bool:
    """A real map is several files, and is read from where it lies."""
    return not is_built_in(name) and load_maps(name, robot, 1, 0)[0].is_maze


def _starting_policy(source: str, layer: str, robot: Robot, method: str) -> bytes:
    file = open_policy(source, layer, robot)
    if file.method != owner(method, layer):
        raise HideError(
            f"{file.path} is a {layer} layer of the method {file.method}, which {method} cannot "
            f"start from; leave --{layer} out, or name a run of {method}"
        )
    return file.path.read_bytes()


def _check_method(settings: TrainSettings) -> None:
    replaced = PRESETS[settings.method].replaces
    if settings.via == "ros" and (replaced or settings.goals == "random"):
        what = f"the method {settings.method}" if replaced else "random goals"
        raise HideError(f"the ROS nodes cannot train with {what}; leave --via ros out")
    if replaced and (settings.layers == "control" or set(replaced) & set(settings.freeze)):
        raise HideError(
            f"the method {settings.method} trains its own {' and '.join(replaced)} in a maze; "
            "use --layers all, and freeze none of them"
        )


def _resolved(settings: TrainSettings, robot: Robot) -> TrainSettings:
    """With every default that depends on another setting filled in."""
    _check_method(settings)
    frozen = set(settings.freeze)
    if settings.layers == "control":
        frozen |= {"planner", "interface"}  # they only make the directory a whole hierarchy
        if settings.via == "ros":
            raise HideError(
                "the ROS graph trains in a maze, not on open ground; "
                "use --layers all --freeze planner interface"
            )
    if frozen == set(LAYERS):
        raise HideError("every layer is frozen, so there is nothing to train")
    sources: dict[str, Any] = {
        layer: getattr(settings, layer) or default_source(robot, layer)
        for layer in frozen.union(PRESETS[settings.method].borrows)
    }
    return dataclasses.replace(
        settings,
        robot=robot.reference,
        worlds=1 if settings.via == "ros" else settings.worlds,
        freeze=tuple(layer for layer in get_args(LayerName) if layer in frozen),
        **sources,
    )


def _command(settings: TrainSettings, run: RunDirectory) -> str:
    """The command that makes this run, however it was asked for."""
    where = {"map": settings.map} if settings.layers == "all" else {"layers": "control"}
    method = {} if settings.method == "hide" else {"method": settings.method}
    flags = {"robot": settings.robot, **method, **where, "seed": settings.seed}
    defaults = default_settings(settings.robot, settings.method)
    words = ["hide", "train"]
    for name, value in (flags | dict(_differences(settings, defaults))).items():
        words.append(f"--{name.replace('_', '-')}")
        words += map(str, value if isinstance(value, tuple | list) else [value])
    return shlex.join([*words, "--out", run.path.absolute().name])


def _differences(settings: Any, other: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The dotted names and values in `settings` that `other` does not share."""
    for field in dataclasses.fields(settings):
        value, others = getattr(settings, field.name), getattr(other, field.name)
        if dataclasses.is_dataclass(value):
            yield from _differences(value, others, f"{prefix}{field.name}.")
        elif value != others:
            yield prefix + field.name, value
