"""The jobs behind the tables. Each names its files, so that it can run on another machine."""

import dataclasses
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from hide_bringup.jobs import evaluate_maps, train_run
from hide_bringup.options import EvalOptions, TrainOptions
from hide_bringup.reproduction.tables import Source
from hide_bringup.runs import changed_settings, default_settings
from hide_core.errors import HideError
from hide_core.files import write_atomically
from hide_core.progress import saved_steps
from hide_core.protocol import LAYERS
from hide_core.record import Summary
from hide_core.run_directory import RunDirectory, policy_path

Files = dict[Path, bytes]
"""Contents, by path below the results' directory, in the order in which to write them."""

_EPISODE_EFFORT = 70  # training steps that take about as long as one test episode


@dataclass(frozen=True)
class Train:
    source: Source
    steps: int
    seed: int

    needs = ()

    @property
    def path(self) -> Path:
        words = *dataclasses.astuple(self.source), self.steps, self.seed
        return Path("runs", "-".join(map(str, words)))

    @property
    def effort(self) -> int:
        return self.steps

    def progress(self, root: Path) -> int:
        return min(saved_steps(RunDirectory(root / self.path)), self.steps)

    def is_done(self, root: Path) -> bool:
        whole = all(policy_path(root / self.path, layer).exists() for layer in LAYERS)
        return whole and self.progress(root) == self.steps

    def inputs(self) -> list[Path]:
        return []

    def perform(self, root: Path) -> None:
        train_run(self._options(root), quiet=True)

    def check_current(self, root: Path) -> None:
        """Refuse a run that was made when its method or robot had other defaults."""
        if RunDirectory(path := root / self.path).is_run() and (
            changed := changed_settings(self._options(root))
        ):
            raise HideError(
                f"{path} was trained with other settings ({', '.join(changed)}); "
                "delete it, or choose another --out"
            )

    def _options(self, root: Path) -> TrainOptions:
        asked = vars(self.source) | {"steps": self.steps, "seed": self.seed, "resume": True}
        defaults = default_settings(self.source.robot, self.source.method)
        return TrainOptions.of(defaults, out=root / self.path, **asked)

    def outputs(self, root: Path) -> list[Path]:
        """No checkpoints, which are large. What marks the run as done comes last."""
        run = RunDirectory(root / self.path)
        own = [path for path in run.path.iterdir() if path.is_file()]
        curves = sorted(run.curves.glob("*"), key=lambda path: path.name == "episodes.csv")
        own.sort(key=lambda path: path.suffix == ".safetensors")
        return [path.relative_to(root) for path in own + curves]


@dataclass(frozen=True)
class Test:
    needs: tuple[Train, ...]
    """The runs that give the planner, the interface and the control layer."""
    map: str | Path
    """A built-in map's name, or a maze file below the results' directory."""
    episodes: int

    @property
    def path(self) -> Path:
        planner, interface, control = (run.path.name for run in self.needs)
        whose = planner if planner == interface == control else f"{planner}+{interface}+{control}"
        return Path("scores", whose, f"{Path(self.map).stem}-{self.episodes}.json")

    @property
    def effort(self) -> int:
        return self.episodes * _EPISODE_EFFORT

    def progress(self, root: Path) -> int:
        return self.effort * self.is_done(root)

    def is_done(self, root: Path) -> bool:
        return (root / self.path).exists()

    def inputs(self) -> list[Path]:
        policies = [policy_path(run.path, n) for run, n in zip(self.needs, LAYERS, strict=True)]
        return policies + ([self.map] if isinstance(self.map, Path) else [])

    def perform(self, root: Path) -> None:
        planner, interface, control = (str(root / run.path) for run in self.needs)
        options = EvalOptions(
            robot=self.needs[-1].source.robot,
            planner=planner,
            interface=interface,
            control=control,
            map=(str(root / self.map) if isinstance(self.map, Path) else self.map,),
            episodes=self.episodes,
        )
        (records,) = evaluate_maps(options, in_background=True)
        summary = dataclasses.replace(Summary.of(records), map=str(self.map))
        write_atomically(root / self.path, msgspec.json.encode(summary))

    def outputs(self, root: Path) -> list[Path]:
        return [self.path]

    def score(self, root: Path) -> Summary | None:
        try:
            return msgspec.json.decode((root / self.path).read_bytes(), type=Summary)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError:
            raise HideError(f"{root / self.path} is damaged; delete it") from None


Job = Train | Test


def read_files(root: Path, paths: Iterable[Path]) -> Files:
    return {path: (root / path).read_bytes() for path in paths}


def write_files(root: Path, files: Files) -> None:
    for path, content in files.items():
        write_atomically(root / path, content)


def perform_elsewhere(job: Job, inputs: Files) -> Files:
    """Do a job on a machine that cannot see the results' directory."""
    with tempfile.TemporaryDirectory(prefix="hide-") as scratch:
        root = Path(scratch)
        write_files(root, inputs)
        job.perform(root)
        return read_files(root, job.outputs(root))


def describe(error: BaseException) -> str:
    """One line on why a job failed."""
    first_line = str(error).strip().partition("\n")[0]
    return first_line if isinstance(error, HideError) else f"{type(error).__name__}: {first_line}"
