import numpy as np
import pytest
import torch

from hide_core.actor_critic import ActorCritic, Transitions
from hide_core.learner import Training
from hide_core.networks import Mlp, infer, one_thread, seeded, to_arrays, to_tensors
from hide_core.replay import Replay
from hide_core.settings import ActorCriticSettings

SETTINGS = ActorCriticSettings(
    width=32, rate=3e-3, batch=64, updates=1, action_penalty=0.01, worst_return=10
)


class TwoMoves(ActorCritic):
    """A state is (moves made, x). The first move sets x, and only the second is rewarded.

    It costs (x - 0.5)^2 + (action + x)^2, so the best moves are 0.5 and then -x.
    """

    def __init__(self, seed=0, from_scratch=True):
        rng = np.random.default_rng(seed)
        with seeded(rng):
            self.actor = Mlp(2, 32, 1)
        training = Training(SETTINGS, rng, from_scratch)
        super().__init__(self.actor, Replay(1, 1, unused=1), training, "cpu")

    def sample(self, count):
        second = self.rng.random(count) < 0.5
        x, action = self.rng.uniform(-1, 1, (2, count))
        returns = -(second * ((x - 0.5) ** 2 + (action + x) ** 2))
        next_inputs = np.column_stack([np.ones(count), action])
        inputs = np.column_stack([second, x * second])
        return Transitions(inputs, action[:, None], returns, 1.0 - second, next_inputs)

    def live(self, steps):
        for _ in range(steps):
            self.replay.add(np.array([0]), np.array([True]), unused=[0])
        with one_thread():
            self.learn(progress=0)
        return self

    def act(self, *states):
        return infer(self.actor, np.array(states), "cpu", squash=True)[:, 0]


def test_ddpg_learns_a_move_whose_reward_comes_a_step_later():
    learner = TwoMoves().live(1500)
    assert learner.act((0, 0), (1, 0.5), (1, -0.5)) == pytest.approx([0.5, -0.5, 0.5], abs=0.2)


def test_updates_wait_for_a_batch_and_then_keep_pace_with_experience():
    learner = TwoMoves().live(SETTINGS.batch)
    assert learner.updates == 0
    assert learner.live(3 * learner.updates_at_once).updates == 3 * learner.updates_at_once


def test_a_trained_actor_is_left_alone_while_its_new_critic_starts():
    learner = TwoMoves(from_scratch=False)
    before, critic = learner.act((1, 0.5)), learner.critic.last.weight.clone()
    assert learner.live(100).act((1, 0.5)) == before
    assert not torch.equal(learner.critic.last.weight, critic)


def test_a_restored_learner_has_the_saved_weights_moments_and_counts():
    saved, restored = to_arrays(TwoMoves().live(100).state()), TwoMoves(seed=1)
    restored.restore(to_tensors(saved))
    assert any(name.endswith("exp_avg_sq") for name in saved)
    state = to_arrays(restored.state())
    del state["replay/episodes"], saved["replay/episodes"]  # a restore ends running episodes
    np.testing.assert_equal(state, saved)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), -1e9])
def test_one_wild_weight_makes_a_learner_unhealthy(value):
    learner = TwoMoves()
    assert learner.is_healthy()
    learner.critic.second.weight.data[3, 3] = value
    assert not learner.is_healthy()
