"""How the interface layer learns: DDPG with hindsight goals and actions, and subgoal tests."""

import numpy as np

from hide_core.actor_critic import ActorCritic, Transitions
from hide_core.arrays import Floats
from hide_core.learner import Training
from hide_core.networks import Mlp
from hide_core.replay import GOAL_COLUMNS, Replay, sample_with_hindsight
from hide_interface.policy import actions_of, policy_inputs

_RANDOM_SHARE = 0.1
_WILDEST_ACTION = 2.0  # a goal right beside the robot would blow a hindsight action up


class InterfaceLearner(ActorCritic):
    def __init__(
        self,
        actor: Mlp,
        cell: float,
        worlds: int,
        tolerance: float,
        training: Training,
        device: str,
    ) -> None:
        replay = Replay(
            worlds, training.settings.memory, **GOAL_COLUMNS, offset=2, reached=1, failed_test=1
        )
        super().__init__(actor, replay, training, device)
        self._cell = cell
        self._tolerance = tolerance

    def explore(self, actions: Floats) -> Floats:
        """The actions to try in place of the policy's."""
        noisy = np.clip(actions + self.rng.normal(0, self.settings.noise, actions.shape), -1, 1)
        at_random = self.rng.random((len(actions), 1)) < _RANDOM_SHARE
        return np.where(at_random, self.rng.uniform(-1, 1, actions.shape), noisy)

    def sample(self, count: int) -> Transitions:
        replay = self.replay
        drawn = sample_with_hindsight(replay, count, self._tolerance, self.settings, self.rng)
        rows = drawn.first
        position = replay["position"][rows]
        remaining = (drawn.goal - position) / self._cell

        # A failed test stands for two transitions: the hindsight one, and the penalty.
        penalised = (replay["failed_test"][rows, 0] > 0) & (self.rng.random(count) < 0.5)
        as_proposed = (replay["reached"][rows, 0] > 0) | penalised
        achieved = replay["next_position"][rows] - position
        offsets = np.where(as_proposed[:, None], replay["offset"][rows], achieved) / self._cell
        actions = np.clip(actions_of(offsets, remaining), -_WILDEST_ACTION, _WILDEST_ACTION)
        return Transitions(
            policy_inputs(remaining),
            actions,
            np.where(penalised, -self.settings.worst_return, drawn.returns),
            np.where(penalised, 0.0, drawn.discounts),
            policy_inputs((drawn.goal - replay["next_position"][drawn.last]) / self._cell),
        )
