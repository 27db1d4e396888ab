"""Everything that decides a training run. The command line and YAML files both fill it."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta

Device = Literal["auto", "cpu", "cuda"]
Via = Literal["process", "ros"]
LayerName = Literal["planner", "interface", "control"]
MethodName = Literal[
    "hide",
    "hac",
    "relhac",
    "hiro",
    "hiro-lr",
    "hide-r",
    "hide-a",
    "hide-ar",
    "hide-ni",
    "window-3",
    "window-5",
    "window-9",
    "sparse",
    "classical",
]

Share = Annotated[float, Meta(ge=0, le=1)]
Discount = Annotated[float, Meta(gt=0, lt=1)]
Amount = Annotated[float, Meta(ge=0, le=1e9)]
Count = Annotated[int, Meta(ge=1, le=10**7)]
Size = Annotated[int, Meta(ge=1, le=2**14)]
Whole = Annotated[int, Meta(ge=0, le=2**62)]


@dataclass(frozen=True)
class LearnerSettings:
    width: Size = 128
    """Units in each of the networks' two hidden layers."""
    rate: Amount = 2e-3
    """Adam's learning rate. It falls to a twentieth over the second half of the run."""
    batch: Size = 256
    """Samples per update."""
    updates: Annotated[float, Meta(gt=0, le=100)] = 0.25
    """Updates per decision of this layer."""
    memory: Count = 400_000
    """Decisions kept for replay."""
    discount: Discount = 0.95
    """Discount per decision (planner: per tick)."""
    until: Annotated[float, Meta(gt=0, le=1)] = 1.0
    """Share of the run after which this layer stops learning. Its rate falls within that share."""


@dataclass(frozen=True)
class ActorCriticSettings(LearnerSettings):
    noise: Amount = 0.3
    """Standard deviation of the exploration noise, on actions that run from -1 to 1."""
    hindsight: Share = 0.5
    """Share of samples whose goal is replaced by a position that was reached later."""
    hindsight_span: Size = 20
    """How many decisions later that position may be."""
    return_steps: Size = 3
    """Steps of reward summed before the critic takes over."""
    actor_every: Literal[1, 2, 4, 8] = 1
    """Critic updates per actor update."""
    target_step: Share = 0.05
    """Share by which the target networks follow, per update."""
    action_penalty: Amount = 0.1
    """Weight of the actor's squared output before its tanh."""
    worst_return: Annotated[float, Meta(gt=0, le=1e6)] = 40.0
    """What a fall or a failed subgoal test costs, and the floor of every value."""


@dataclass(frozen=True)
class Shaping:
    """Costs per tick. If `speed` is above zero they replace the 0/-1 reward and hindsight."""

    speed: Amount = 0.0
    """Per unit of error in the speed towards the subgoal, as a share of the robot's speed."""
    sideways: Amount = 0.0
    """Per unit of speed across that direction, likewise."""
    facing: Amount = 0.0
    """Times one less the cosine of the subgoal's bearing."""
    effort: Amount = 0.0
    """Times the mean squared command."""
    tilt: Amount = 0.0
    """Times one less the cosine of the tilt."""
    crouch: Amount = 0.0
    """Per metre below the robot's usual height."""
    bounce: Amount = 0.0
    """Times the squared vertical speed."""
    posture: Amount = 0.0
    """Times the mean squared joint position."""


@dataclass(frozen=True)
class ControlSettings(ActorCriticSettings):
    random_steps: Whole = 1000
    """Steps of uniformly random commands that start a run from random weights."""
    test_share: Share = 0.3
    """Share of subgoals pursued without noise, as subgoal tests."""
    tilt_cost: Amount = 20.0
    """Cost per tick and per unit that the tilt's cosine is under 0.97. 0 leaves only 0/-1."""
    tilt_cost_from: Whole = 10_000
    """The step at which the tilt cost starts; any sooner, it makes a timid robot."""
    shaping: Shaping = field(default_factory=Shaping)


@dataclass(frozen=True)
class InterfaceSettings(ActorCriticSettings):
    width: Size = 32
    batch: Size = 128
    updates: Annotated[float, Meta(gt=0, le=100)] = 0.2
    memory: Count = 8000
    discount: Discount = 0.8
    noise: Amount = 0.2
    hindsight_span: Size = 3
    return_steps: Size = 1
    action_penalty: Amount = 0.02
    worst_return: Annotated[float, Meta(gt=0, le=1e6)] = 5.0


@dataclass(frozen=True)
class PlannerSettings(LearnerSettings):
    width: Size = 32
    rate: Amount = 1e-2
    updates: Annotated[float, Meta(gt=0, le=100)] = 0.25
    memory: Count = 4000
    discount: Discount = 0.99
    goals: Size = 4
    """Hindsight goals per batch. Samples with the same goal share one value map."""
    exploration: Share = 0.2
    """Share of subgoals drawn at random around the robot, walls included."""


@dataclass(frozen=True)
class ManagerSettings(ActorCriticSettings):
    """The top level of a baseline, which stands in for the planner. HiDe has none."""

    width: Size = 64
    batch: Size = 128
    updates: Annotated[float, Meta(gt=0, le=100)] = 1.0
    memory: Count = 20_000
    return_steps: Size = 1


@dataclass(frozen=True)
class Learning:
    planner: PlannerSettings = field(default_factory=PlannerSettings)
    interface: InterfaceSettings = field(default_factory=InterfaceSettings)
    control: ControlSettings = field(default_factory=ControlSettings)
    manager: ManagerSettings = field(default_factory=ManagerSettings)


@dataclass(frozen=True)
class TrainSettings:
    robot: str = "ant"
    """A built-in robot's name, or a robot file. Its `training` section sets the defaults here."""
    method: MethodName = "hide"
    """HiDe, or a baseline or ablation to compare it with. It sets further defaults here."""
    layers: Literal["all", "control"] = "all"
    """Train all three together in the maze, or the control layer alone on open ground."""
    map: str = "complex-forward"
    """A built-in map's name, or a maze file."""
    goals: Literal["fixed", "random"] = "fixed"
    """Train towards the map's own goal, or towards a random free point in each episode."""
    seed: Whole = 1
    """Decides the first weights, the exploration and the resets."""
    steps: Whole = 200_000
    """Environment steps in all."""
    episode_steps: Count = 300
    """Ticks after which a training episode is cut short."""
    worlds: Size = 32
    """Robots simulated side by side. The ROS graph has one."""
    via: Via = "process"
    """Train in this process, or inside the ROS nodes."""
    device: Device = "auto"
    """Where the networks run."""
    planner: str | None = None
    """Start the planner from a robot's shipped policy, or from a run's directory."""
    interface: str | None = None
    """The same for the interface layer."""
    control: str | None = None
    """The same for the control layer."""
    freeze: tuple[LayerName, ...] = ()
    """Layers that act but do not learn. Unless named above, they are the robot's shipped ones."""
    learning: Learning = field(default_factory=Learning)
