"""Beginning or resuming a training run."""

import dataclasses
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hide_bringup.options import TrainOptions
from hide_bringup.policies import find_policy
from hide_core.device import pick_device
from hide_core.errors import HideError
from hide_core.protocol import LAYERS
from hide_core.run_directory import RunDirectory
from hide_core.settings import TrainSettings
from hide_core.settings_file import checked
from hide_sim.arena import training_tasks
from hide_sim.robots import find_robot
from hide_sim.task import MAP_NAMES


def open_run(options: TrainOptions) -> RunDirectory:
    """The run that `options` ask for, ready to train. Nothing is touched if they are refused."""
    if options.resume and options.overwrite:
        raise HideError("choose one of --resume and --overwrite")
    run = RunDirectory(options.directory)
    asked = checked(options.of_the_run())
    settings = _resolved(asked)
    pick_device(settings.device)
    if options.resume and run.is_run():
        changed = dict(_differences(settings, run.settings))
        changed.pop("device", None)
        if changed:
            raise HideError(
                f"{run.path} began with other settings ({', '.join(changed)}); "
                f"resume without those flags, or edit {run.settings_path}"
            )
        run.change_settings(settings)
        return run

    training_tasks(settings.map, find_robot(settings.robot), settings)
    copies = {
        f"{layer}.safetensors": find_policy(source, layer, settings.robot).read_bytes()
        for layer in LAYERS
        if (source := getattr(settings, layer))
    }
    if settings.map.lower() not in MAP_NAMES:
        copies[run.maze_path.name] = Path(settings.map).expanduser().read_bytes()
    if options.overwrite and run.is_run():
        run.clear()
    run.create(settings, _command(asked, run), copies)
    return run


def _resolved(settings: TrainSettings) -> TrainSettings:
    """With every default that depends on another setting filled in."""
    robot = find_robot(settings.robot)
    if set(settings.freeze) == set(LAYERS):
        raise HideError("every layer is frozen, so there is nothing to train")
    sources: dict[str, Any] = {
        layer: getattr(settings, layer) or robot.info.name for layer in settings.freeze
    }
    return dataclasses.replace(
        settings,
        robot=robot.info.name,
        steps=robot.training_steps if settings.steps is None else settings.steps,
        worlds=1 if settings.via == "ros" else settings.worlds,
        **sources,
    )


def _command(settings: TrainSettings, run: RunDirectory) -> str:
    """The command that makes this run, however it was asked for."""
    flags = {"robot": settings.robot, "map": settings.map, "seed": settings.seed}
    words = ["hide", "train"]
    for name, value in (flags | dict(_differences(settings, TrainSettings()))).items():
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
