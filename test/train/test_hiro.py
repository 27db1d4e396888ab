import math

import numpy as np
import pytest
import torch

from helpers import standing
from hide_core.body import feature_count
from hide_core.grid import Grid
from hide_core.learner import Training
from hide_core.networks import seeded
from hide_core.settings import ControlSettings, InterfaceSettings, ManagerSettings
from hide_sim.arena import Arena, Schedule
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks
from hide_train.ablations.direct import DirectInterface
from hide_train.baselines.hiro import PERIOD, HiroControl, HiroManager, Stretches, likeliest_offsets
from hide_train.baselines.hiro_lr import Representation, contrastive_loss, top_down
from hide_train.methods import stack_layers

BALL = find_robot("ball")
(TASK,) = load_tasks("simple-forward", BALL, 1, 0)


class Chaser(torch.nn.Module):
    """Its command is what it sees: for the ball, the offset over 1.5 m, at most 1 long."""

    def forward(self, inputs):
        return inputs[:, -2:].clamp(-0.999, 0.999).atanh()


def stretch(moved, commands, lived=None):
    ticks = len(moved)
    features, heading = np.zeros((ticks, feature_count(BALL.info))), [(1, 0)] * ticks
    parts = features, heading, moved, commands, np.reshape(lived or [1] * ticks, (-1, 1))
    return Stretches(*(np.array([part], dtype=float) for part in parts))


def corrected(stretches, *candidates):
    choices = np.array([candidates], dtype=float)
    return likeliest_offsets(Chaser(), BALL.info, stretches, choices, "cpu")[0].tolist()


def test_the_correction_takes_the_offset_with_the_least_squared_error():
    # Commands of (0.6, 0) twice. Offsets of 0.6, 0.75 and 1.2 m would give 0.4, 0.5 and 0.8:
    # errors of 0.08, 0.02 and 0.08. (0, 0.9) would give (0, 0.6), an error of 1.44.
    still = stretch([(0, 0), (0, 0)], [(0.6, 0), (0.6, 0)])
    assert corrected(still, (0.6, 0), (0, 0.9), (0.75, 0), (1.2, 0)) == [0.75, 0]


def test_the_correction_shrinks_the_offset_as_the_robot_moves():
    # 1.2 m gives 0.8, and then 0.2 from 0.9 m on: no error. If the offset stayed as it was given,
    # 0.75 m would be best, at 0.18 against 0.36.
    moving = stretch([(0, 0), (0.9, 0)], [(0.8, 0), (0.2, 0)])
    assert corrected(moving, (0.75, 0), (1.2, 0)) == [1.2, 0]


def test_the_correction_ignores_ticks_after_the_episode_ended():
    ticks = [(0, 0)] * 3, [(0.6, 0), (0, 0.6), (0, 0.6)]
    assert corrected(stretch(*ticks), (0.9, 0), (0, 0.9)) == [0, 0.9]
    assert corrected(stretch(*ticks, lived=[1, 0, 0]), (0.9, 0), (0, 0.9)) == [0.9, 0]


def learning(kind, settings, worlds=1):
    rng = np.random.default_rng(0)
    with seeded(rng):
        policy = kind.new_policy(BALL.info, settings.width)
    return kind(BALL.info, policy, worlds, "cpu", Training(settings, rng, ground=TASK.grid))


@pytest.fixture
def rolled_out():
    """HIRO after three periods with a control policy that chases its offset, and the trail."""
    manager = learning(HiroManager, ManagerSettings(hindsight=0, noise=0.5))
    control = learning(HiroControl, ControlSettings(random_steps=0, noise=0, return_steps=1))
    control.policy = Chaser()
    hierarchy = stack_layers(manager, learning(DirectInterface, InterfaceSettings()), control)
    arena = Arena(BALL, Schedule([TASK], 0, range(1)), worlds=1)
    for _ in range(3 * PERIOD + 1):
        arena.step(hierarchy.answer(arena))
    return manager.learner, control.learner, np.array(arena.trails[0])


def test_an_offset_is_corrected_only_once_the_control_policy_has_changed(rolled_out):
    manager, _, trail = rolled_out
    rows = manager.replay.stored_rows()
    given = manager.replay["offset"][rows].copy()
    assert manager.replay["achieved"][rows] == pytest.approx(
        np.diff(trail[::PERIOD], axis=0), abs=1e-5
    )
    manager.correct(rows)
    assert (manager.replay["corrected"][rows] == given).all()

    class Contrary(Chaser):
        def forward(self, inputs):
            return -super().forward(inputs)

    manager.below = Contrary()
    manager.correct(rows)
    actions = manager.replay["corrected"][rows]
    asks_for_motion = given.any(axis=1)  # the contrary of standing still is standing still
    assert asks_for_motion.any()
    assert (actions != given).any(axis=1)[asks_for_motion].all()
    sampled = manager.sample(50).actions * manager.reach
    assert np.unique(sampled, axis=0) == pytest.approx(np.unique(actions, axis=0))


def test_both_rewards_are_dense(rolled_out):
    manager, control, trail = rolled_out
    # The free space is 12 m across, so distances count in units of 6 m.
    away = np.linalg.norm(trail[PERIOD::PERIOD] - TASK.goal, axis=1)
    assert np.unique(manager.sample(50).returns) == pytest.approx(np.sort(-away / 6), abs=1e-5)

    subgoals = np.repeat(trail[:-2:PERIOD] + manager.replay["offset"][:3], PERIOD, axis=0)
    before, after = (np.linalg.norm(subgoals - trail[n : n + 3 * PERIOD], axis=1) for n in (0, 1))
    expected = (before - after) / 0.75 - 1  # the ball's longest stride is taken as 0.75 m
    returns = control.sample(100).returns
    assert np.abs(returns[:, None] - expected).min(axis=1).max() < 1e-4


def test_the_image_is_the_share_of_wall_round_the_robot():
    walls = np.zeros((5, 5), dtype=bool)
    walls[2, 3] = True  # from (12, 8) to (16, 12)
    centred, shifted, far = top_down(Grid(walls, 4.0), np.array([(10, 10), (11, 12), (90, 9.0)]))
    assert (centred.reshape(5, 5) == walls).all()
    expected = np.zeros((5, 5))
    expected[1:3, 2:4] = [[0.125, 0.375], [0.125, 0.375]]
    assert shifted.reshape(5, 5) == pytest.approx(expected)
    assert not far.any()


def test_the_contrastive_loss_of_two_points():
    points = torch.tensor([[0.0, 0.0], [0.12, 0.16]])  # one temperature apart
    assert contrastive_loss(points, points).item() == pytest.approx(math.log(1 + 1 / math.e))
    assert contrastive_loss(points, points.flip(0)).item() == pytest.approx(math.log(1 + math.e))


def test_the_representation_learns_a_map_from_images_and_felt_motion():
    worlds, tick, rng = 16, BALL.info.tick, np.random.default_rng(1)
    layer = learning(Representation, InterfaceSettings(width=64, updates=0.4, rate=5e-3), worlds)
    layer.maps = [TASK.blocks] * worlds
    phases = rng.uniform(0, 2 * np.pi, (worlds, 2))

    def seen_at(step):
        angle = phases + step * tick * np.array([1.0, 0.7])
        snapshot = standing(BALL.info, (10, 14) + (4, 1) * np.sin(angle), tick=step)
        snapshot.body.velocity[:, :2] = np.cos(angle) * (4, 0.7)
        return layer.see(snapshot)

    def error():
        first, second = seen_at(0), seen_at(15)
        return np.abs(second.body.xy - (second.true_positions - first.true_positions)).mean()

    for step in range(100):
        seen_at(step)
    learner, layer.learner = layer.learner, None
    untrained = error()
    learner.learn(0)
    assert error() < 0.3 < 1.2 < untrained
