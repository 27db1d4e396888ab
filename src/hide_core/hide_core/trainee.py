"""A layer in training, tied to its files in a run. The trainer and the nodes share it."""

import dataclasses
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
import numpy as np

from hide_core.curves import Curves
from hide_core.device import pick_device
from hide_core.errors import HideError, RunError
from hide_core.grid import Grid
from hide_core.layer import Layer
from hide_core.learner import Learner, Training
from hide_core.networks import seeded, to_arrays, to_tensors
from hide_core.policy_file import read_tensors, write_tensors
from hide_core.protocol import LAYERS
from hide_core.robot import RobotInfo
from hide_core.run_directory import RunDirectory, policy_path
from hide_core.settings import LearnerSettings, TrainSettings

AnyLayer = TypeVar("AnyLayer", bound=Layer)


class Trainee(Generic[AnyLayer]):
    """Takes up the layer's checkpoint; failing that, its starting policy or random weights."""

    def __init__(
        self,
        kind: type[AnyLayer],
        run: RunDirectory,
        robot: RobotInfo,
        method: str = "hide",
        ground: Grid | None = None,
    ) -> None:
        """`method` is the one that `kind` comes from, and `ground` is the training map."""
        self._run = run
        self._method = method
        self._section: str = getattr(kind, "settings_section", kind.name)
        self._policy_path = policy_path(run.path, kind.name)
        self._checkpoint_path = policy_path(run.checkpoints, kind.name)
        self._steps = self._saved_steps = 0
        self._open = ExitStack()
        self._open.enter_context(run.claimed(kind.name))
        self._curves = self._open.enter_context(Curves(run.curves, kind.name))
        try:
            self.layer = self._make_layer(kind, robot, ground)
            if self.layer.learner and self._checkpoint_path.exists():
                self._restore(self.layer.learner)
            elif self.layer.learner:
                self._save(self.layer.learner)
            elif not self._policy_path.exists():  # a fixed rule, which has nothing to learn
                self._save_policy()
        except BaseException:
            self._open.close()
            raise

    def _make_layer(self, kind: type[AnyLayer], robot: RobotInfo, ground: Grid | None) -> AnyLayer:
        settings = self._run.settings
        if kind.name in settings.freeze:
            return kind.load(
                self._policy_path, robot, settings.worlds, pick_device(settings.device)
            )
        learning: LearnerSettings = getattr(settings.learning, self._section)
        # Whatever was saved keeps a resumed run from replaying the same draws.
        resumed = len(self._curves.rows)
        rng = np.random.default_rng([settings.seed, resumed, 10 + LAYERS.index(kind.name)])
        from_scratch = getattr(settings, kind.name) is None
        if from_scratch:
            with seeded(rng):
                policy = kind.new_policy(robot, learning.width)
        else:
            policy = kind.read_policy(self._policy_path, robot)
        device = pick_device(settings.device, learning)
        training = Training(learning, rng, from_scratch, ground)
        return kind(robot, policy, settings.worlds, device, training)

    def _restore(self, learner: Learner) -> None:
        checkpoint = read_tensors(self._checkpoint_path, "checkpoint", self.layer.name)
        try:
            learner.restore(to_tensors(checkpoint.tensors))
        except (KeyError, ValueError, IndexError, RuntimeError):
            raise HideError(
                f"{checkpoint.path} does not fit {self._run.settings_path}; "
                "widths, memories and the number of worlds cannot change within a run"
            ) from None
        self._steps = self._saved_steps = int(checkpoint.metadata["steps"])

    def advance(self, steps: int) -> None:
        """Learn, now that the run has taken `steps` environment steps, and save when it is due."""
        if (learner := self.layer.learner) is None:
            return
        self._steps = steps
        updates = learner.updates
        learner.learn(steps / max(self._run.total_steps, 1))
        if learner.updates > updates and not learner.is_healthy():
            raise RunError(
                f"the {self.layer.name} layer diverged at step {steps}; {self._policy_path} keeps "
                f"its last good policy, from step {self._saved_steps}\nlower "
                f"learning.{self._section}.rate in {self._run.settings_path}, and --resume"
            )
        if self._run.milestone(steps) > self._run.milestone(self._saved_steps):
            self._save(learner)

    def close(self) -> None:
        """Save what is unsaved, unless it has diverged."""
        with self._open:
            learner = self.layer.learner
            if learner and self._steps > self._saved_steps and learner.is_healthy():
                self._save(learner)

    def _save(self, learner: Learner) -> None:
        state = to_arrays(learner.state())
        write_tensors(self._checkpoint_path, state, kind="checkpoint", **self._metadata())
        self._save_policy()
        if notes := learner.take_notes():
            self._curves.add(self._steps, notes)
        self._saved_steps = self._steps

    def _save_policy(self) -> None:
        weights = to_arrays(self.layer.policy.state_dict())
        write_tensors(self._policy_path, weights, kind="policy", **self._metadata())

    def _metadata(self) -> dict[str, str]:
        return {
            "layer": self.layer.name,
            "method": self._method,
            "robot": self.layer.robot.name,
            "signature": self.layer.robot.signature,
            "steps": str(self._steps),
            "width": str(self.layer.policy.width),
            "settings": msgspec.json.encode(_without_folders(self._run.settings)).decode(),
            "command": self._run.command,
        }


def _without_folders(settings: TrainSettings) -> TrainSettings:
    """Policies get passed round, and these paths have been made absolute."""
    paths = {name: getattr(settings, name) for name in ("robot", *LAYERS)}
    names: dict[str, Any] = {name: Path(path).name for name, path in paths.items() if path}
    return dataclasses.replace(settings, **names)
