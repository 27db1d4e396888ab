"""The directory that a training run fills."""

import fcntl
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hide_core.errors import HideError
from hide_core.files import read_text, write_atomically
from hide_core.protocol import LAYERS
from hide_core.settings import TrainSettings
from hide_core.yaml_file import read_yaml, yaml_text

_MILESTONES = 20


def policy_path(directory: Path, layer: str) -> Path:
    return directory / f"{layer}.safetensors"


@dataclass(frozen=True)
class RunDirectory:
    path: Path

    @property
    def settings_path(self) -> Path:
        return self.path / "settings.yaml"

    @property
    def maze_path(self) -> Path:
        """A copy of the maze file, if the run trains on one."""
        return self.path / "maze.txt"

    @property
    def curves(self) -> Path:
        return self.path / "curves"

    @property
    def picture(self) -> Path:
        return self.path / "curves.png"

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    @cached_property
    def settings(self) -> TrainSettings:
        return read_yaml(self.settings_path, TrainSettings)

    @cached_property
    def command(self) -> str:
        """The command that began the run."""
        return read_text(self._command_path).strip()

    @property
    def _command_path(self) -> Path:
        return self.path / "command.txt"

    @property
    def map(self) -> str:
        return str(self.maze_path) if self.maze_path.exists() else self.settings.map

    @property
    def total_steps(self) -> int:
        return self.settings.steps

    def milestone(self, steps: int) -> int:
        """Everything is saved each time this number goes up."""
        return steps * _MILESTONES // max(self.total_steps, 1)

    def is_run(self) -> bool:
        return self.settings_path.is_file() and self._command_path.is_file()

    def create(self, settings: TrainSettings, command: str, copies: Mapping[str, bytes]) -> None:
        """Begin a run, with `copies` of files under the given names, in one atomic step."""
        target = self.path.resolve()
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            way_out = "add --resume or --overwrite, or " if self.is_run() else ""
            raise HideError(f"{self.path} already exists; {way_out}choose another --out")
        draft = RunDirectory(target.with_name(f".{target.name}.{os.getpid()}.partial"))
        try:
            # A mount point or the working directory cannot be swapped, so it is filled in place.
            filled = self if target.exists() else draft
            for name, content in copies.items():
                write_atomically(filled.path / name, content)
            write_atomically(filled._command_path, f"{command}\n".encode())
            filled.change_settings(settings)
            if filled is draft:
                draft.path.rename(target)
        except OSError as error:
            raise HideError(f"cannot create {self.path}: {error.strerror}") from None

    def change_settings(self, settings: TrainSettings) -> None:
        write_atomically(self.settings_path, yaml_text(settings).encode())
        vars(self).pop("settings", None)

    def clear(self) -> None:
        """Delete a run. A directory that holds anything else is refused and left as it is."""
        if foreign := sorted(set(self.path.rglob("*")) - self._own_paths()):
            raise HideError(
                f"{foreign[0]} is no part of a run; move it away, or choose another --out"
            )
        with self.claimed("control"):
            for path in self.path.iterdir():
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _own_paths(self) -> set[Path]:
        paths = {self.maze_path, self.picture, self._command_path, self.settings_path}
        for layer in LAYERS:
            paths |= {policy_path(self.path, layer), policy_path(self.checkpoints, layer)}
        for part in (*LAYERS, "episodes"):
            paths |= {self.curves / f"{part}.csv", self.checkpoints / f"{part}.lock"}
        paths |= {path.with_name(f".{path.name}.partial") for path in paths}
        return paths | {self.checkpoints, self.curves, *self.curves.glob("events.out.tfevents.*")}

    @contextmanager
    def claimed(self, part: str) -> Iterator[None]:
        """Keep other processes from training `part` of the run. Death gives the claim up."""
        self.checkpoints.mkdir(exist_ok=True)
        with (self.checkpoints / f"{part}.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise HideError(f"another process is training in {self.path}") from None
            yield
