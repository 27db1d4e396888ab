"""The protocol that the three layers follow, for a batch of worlds and with no ROS in it.

At each tick, reports climb and subgoals descend. A layer `observe`s the worlds in which the one
below has finished. Where its own goal is over too, it reports that and is `assign`ed another.
Then it `decide`s. So each layer runs less often than the one below it.
"""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from torch import nn

from hide_core.arrays import Floats, Ints, lengths
from hide_core.errors import HideError
from hide_core.learner import Learner, Training
from hide_core.networks import seeded, to_tensors
from hide_core.policy_file import read_policy
from hide_core.protocol import NO_REPORT, RUNNING, Outcome, Report, Snapshot
from hide_core.robot import RobotInfo


class Layer(ABC):
    name: ClassVar[str]
    learner: Learner | None

    def __init__(
        self,
        robot: RobotInfo,
        policy: nn.Module,
        worlds: int,
        device: str,
        training: Training | None = None,
    ) -> None:
        self.robot = robot
        self.policy = policy.to(device)
        self.device = device
        self._has_acted = np.zeros(worlds, dtype=bool)
        self._set_up(worlds, training)

    @abstractmethod
    def _set_up(self, worlds: int, training: Training | None) -> None:
        """Make the state for each world, and the learner if there is `training`."""

    @classmethod
    @abstractmethod
    def new_policy(cls, robot: RobotInfo, width: int) -> nn.Module:
        """A policy with random weights."""

    @classmethod
    def read_policy(cls, path: Path, robot: RobotInfo) -> nn.Module:
        """The policy in a file, once it is known to suit this layer and robot."""
        file = read_policy(path, cls.name, robot)
        try:
            with seeded(np.random.default_rng(0)):
                policy = cls.new_policy(robot, int(file.metadata["width"]))
            policy.load_state_dict(to_tensors(file.tensors))
        except (KeyError, ValueError, RuntimeError):
            raise HideError(f"{path} does not hold the weights of a {cls.name} policy") from None
        return policy

    @classmethod
    def load(cls, path: Path, robot: RobotInfo, worlds: int, device: str) -> Self:
        """A layer that acts on a stored policy and does not learn."""
        policy = cls.read_policy(path, robot).double()  # as `infer` would, at every call
        return cls(robot, policy, worlds, device)

    def withdraw(self, worlds: Ints) -> None:
        """Drop what these worlds are pursuing, unjudged; their next report asks for a goal."""
        self._has_acted[worlds] = False

    @abstractmethod
    def observe(self, snapshot: Snapshot, below: Report) -> Report:
        """See what came of the last decision in `below.worlds`, and report the goals that ended."""

    @abstractmethod
    def decide(self, snapshot: Snapshot, worlds: Ints) -> Floats:
        """A row for each of `worlds`: an offset on the map's axes in metres, or motor commands."""


class SubgoalLayer(Layer):
    """A layer that pursues an offset from above, for a limited number of attempts."""

    attempts: int
    tolerance_share: ClassVar[float]
    """How near counts as arriving, as a share of the robot's goal tolerance."""

    def _set_up(self, worlds: int, training: Training | None) -> None:
        self.tolerance = self.tolerance_share * self.robot.tolerance
        self._goal = np.zeros((worlds, 2))
        self._attempts_used = np.zeros(worlds, dtype=int)
        self._tested = np.zeros(worlds, dtype=bool)

    def assign(self, snapshot: Snapshot, worlds: Ints, offsets: Floats) -> None:
        """Take up new goals, given as offsets in metres from where the robots are now."""
        self._goal[worlds] = snapshot.body.xy[worlds] + offsets
        self._attempts_used[worlds] = 0

    def observe(self, snapshot: Snapshot, below: Report) -> Report:
        worlds = below.worlds
        acted = self._has_acted[worlds] & (snapshot.ticks[worlds] > 0)
        if self.learner:
            self._remember(snapshot, below.only(acted))
        self._attempts_used[worlds] = used = self._attempts_used[worlds] + 1
        episode = snapshot.outcome[worlds]
        self._has_acted[worlds] = goes_on = episode == RUNNING
        has_arrived = lengths(self._remaining(snapshot, worlds)) <= self.tolerance
        is_spent = used >= self.attempts
        is_over = has_arrived | is_spent | ~(acted & goes_on)
        if not np.count_nonzero(is_over):
            return NO_REPORT

        outcome = np.where(is_spent, Outcome.MISSED, Outcome.INTERRUPTED)
        outcome[has_arrived] = Outcome.REACHED
        outcome[episode == Outcome.FALLEN] = Outcome.FALLEN
        outcome[~acted] = Outcome.IDLE
        if self.learner:
            judged = (outcome == Outcome.REACHED) | (outcome == Outcome.MISSED)
            self.learner.note("reached", outcome[judged] == Outcome.REACHED)
        return Report(worlds, outcome, self._tested[worlds]).only(is_over)

    def _remaining(self, snapshot: Snapshot, worlds: Ints) -> Floats:
        return (self._goal - snapshot.body.xy).take(worlds, axis=0)

    @abstractmethod
    def _remember(self, snapshot: Snapshot, below: Report) -> None:
        """Hand the finished attempts to the learner."""
