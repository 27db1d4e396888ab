"""What the commands take. The command line and the launch arguments are derived from these."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from msgspec import Meta
from tyro.conf import Positional

from hide_core.settings import Amount, Count, Device, MethodName, Size, TrainSettings, Via, Whole

Limit = Annotated[float, Meta(gt=0, le=1e6)]


@dataclass(frozen=True, kw_only=True)
class PolicyOptions:
    robot: str = "ant"
    """ant, ball, humanoid, arm, rover or puck; or a robot file."""
    policy: str | None = None
    """A directory from `hide train`, in place of the robot's shipped policies."""
    planner: str | None = None
    """Replace the planner, by a robot's name or a directory."""
    interface: str | None = None
    """Replace the interface layer, by a robot's name or a directory."""
    control: str | None = None
    """Replace the control layer, by a robot's name or a directory."""
    safety_mask: bool = True
    """Keep the planner off ground where the robot's footprint cannot be, whatever it learned."""
    device: Device = "auto"
    """Where the networks run."""


@dataclass(frozen=True, kw_only=True)
class EpisodeOptions(PolicyOptions):
    seed: Whole = 0
    """Decides the reset noise, the random mazes, and the start and goal where a map has none."""
    start: tuple[float, float] | None = None
    """Start at this x and y, in metres, in place of the map's S."""
    goal: tuple[float, float] | None = None
    """Walk to this x and y, in metres, in place of the map's G."""
    max_steps: Count | None = None
    """Ticks after which an episode has failed. The default depends on the map."""


@dataclass(frozen=True, kw_only=True)
class RunOptions(EpisodeOptions):
    """Walk one robot to its goal, with the simulator and the layers as four ROS 2 nodes."""

    map: str | None = None
    """simple- or complex- with forward, backward or flipped; random; hard-21 or any other size;
    or a map file. The default is complex-forward, or random on a table."""
    obstacles: tuple[float, ...] = ()
    """Boxes that are in the world but not on the map: x, y and side for each, in metres."""
    speed: Amount = 1.0
    """Multiple of real time. 0 is as fast as the graph answers."""
    video: Path | None = None
    """Draw the run from above into this .mp4 or .gif file."""
    viewer: bool = False
    """Open MuJoCo's window."""
    network: bool = False
    """Let DDS discover nodes on other machines."""
    cmd_vel: Literal["auto", "twist", "twist_stamped"] = "auto"
    """For a wheeled base, the type of cmd_vel. auto is Twist on Jazzy, and else TwistStamped."""
    max_speed: Limit | None = None
    """For a wheeled base, a limit on cmd_vel below the robot's own, in m/s."""
    max_turn: Limit | None = None
    """The same for turning, in rad/s."""


@dataclass(frozen=True, kw_only=True)
class PlanOptions(PolicyOptions):
    """Find a path with the planner alone."""

    map: str | None = None
    """A built-in map or a map file; of a set, the first is taken."""
    seed: Whole = 0
    """Decides a random maze, and the start and goal where a map has none."""
    start: tuple[float, float] | None = None
    """Start at this x and y, in metres."""
    goal: tuple[float, float] | None = None
    """End at this x and y, in metres."""
    picture: Path | None = None
    """Draw the value map and the path into this .png or .jpg file."""
    json: bool = False
    """Print one JSON object, with the path and its length."""


@dataclass(frozen=True, kw_only=True)
class EvalOptions(EpisodeOptions):
    """Measure the success rate over many episodes."""

    map: tuple[str, ...] = ()
    """Built-in maps or map files; in a set, episode i takes maze or scenario i. The default is
    the three complex mazes and random, or random alone on a table."""
    episodes: Count = 200
    """Episodes on each map."""
    via: Via = "process"
    """Run in this process on all cores, or through the ROS graph. The episodes are the same."""
    json: bool = False
    """Print one JSON object per map."""
    trace: Path | None = None
    """Write one JSON object per episode, with the position at every tick, to this file."""


@dataclass(frozen=True, kw_only=True)
class ReproduceOptions:
    """Train and test what one of the paper's tables needs. Run it again to go on."""

    table: Positional[
        Literal["simple", "complex", "ablations", "transfer", "arm", "all"] | None
    ] = None
    """Which table to make."""
    seeds: Size = 5
    """Training seeds for each row, counted from 1."""
    episodes: Count = 500
    """Test episodes for each seed and map."""
    steps: Count | None = None
    """Training steps for HiDe and its ablations, in place of each robot's default."""
    baseline_steps: Count | None = None
    """The same for HAC, RelHAC, HIRO and HIRO-LR."""
    methods: tuple[MethodName, ...] = ()
    """Make only the rows of these methods."""
    mazes: Path | None = None
    """A file of mazes to test on, in place of generated ones."""
    out: Path = Path("runs/reproduce")
    """Where the runs, the scores and the tables go."""
    workers: Size | None = None
    """Jobs at once. The default is one for each core."""
    ray: str | None = None
    """Run the jobs on the Ray cluster at this HOST:PORT, or `auto`. It needs no shared disk."""


@dataclass(frozen=True, kw_only=True)
class TrainOptions(TrainSettings):
    """Train the three layers together."""

    out: Path | None = None
    """The run's directory. The default is runs/ROBOT-SEED, or runs/METHOD-ROBOT-SEED."""
    settings: Path | None = None
    """A YAML file with any of these settings. Flags override it."""
    resume: bool = False
    """Go on with the run in the directory, under the settings that it began with."""
    overwrite: bool = False
    """Delete the run in the directory first."""

    @classmethod
    def of(cls, base: TrainSettings, **changes: Any) -> Self:
        return cls(**(vars(base) | changes))

    @property
    def directory(self) -> Path:
        method = "" if self.method == "hide" else f"{self.method}-"
        return self.out or Path("runs") / f"{method}{Path(self.robot).stem.lower()}-{self.seed}"

    def of_the_run(self) -> TrainSettings:
        """Without the options that only say where the run is kept."""
        return TrainSettings(**{f.name: getattr(self, f.name) for f in fields(TrainSettings)})
