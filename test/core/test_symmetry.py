import itertools
from types import SimpleNamespace

import numpy as np
import pytest

from hide_core.arrays import lengths
from hide_core.body import feature_count, sense
from hide_core.grid import Grid
from hide_core.symmetry import symmetry_group
from hide_sim.robots import ROBOTS, find_robot
from hide_sim.world import Worlds


@pytest.mark.parametrize("name", ROBOTS)
def test_the_group_is_a_mirror_or_the_eight_symmetries_of_a_square(name):
    group = symmetry_group(find_robot(name).info)
    assert len(group) == (2 if name in ("humanoid", "rover") else 8)
    assert np.array_equal(group[0], np.eye(group.shape[1]))
    for first, second in itertools.product(group, repeat=2):
        assert (group == first @ second).all(axis=(1, 2)).sum() == 1


class NoNoise:
    """A generator for resets that leaves the robot in its symmetric rest pose."""

    def uniform(self, low, high, size=()):
        return np.zeros(size)

    def standard_normal(self, size):
        return np.zeros(size)


@pytest.mark.parametrize("name", sorted(ROBOTS.keys() - {"arm"}))
def test_mirrored_commands_give_the_mirrored_motion_in_the_simulator(name):
    robot, ground = find_robot(name), Grid(np.zeros((1, 1), dtype=bool), 100.0)
    group, features = symmetry_group(robot.info), feature_count(robot.info)
    on_state, on_commands = np.s_[:, : features + 2, : features + 2], np.s_[features + 2 :]
    worlds, rng = Worlds(robot, [ground], len(group)), np.random.default_rng(0)
    for world in range(len(group)):
        worlds.reset(world, ground, (0.0, 0.0), NoNoise())

    for _ in range(6):
        commands = rng.uniform(-1, 1, len(robot.info.actuators))
        worlds.step(np.arange(len(group)), commands @ group[:, on_commands, on_commands])
        body = worlds.body()
        state = np.column_stack([sense(robot.info, body).features, body.xy])
        np.testing.assert_allclose(state, state[0] @ group[on_state], atol=0.02)
    assert np.abs(state[1:] - state[0]).max(axis=1).min() > 0.1


def test_turned_and_mirrored_pushes_move_the_cube_alike():
    """The arm stands on one side of the table, so only its left and right are exactly alike."""
    arm, ground = find_robot("arm"), Grid(np.zeros((9, 9), dtype=bool), 0.05)
    group, features = symmetry_group(arm.info), feature_count(arm.info)
    planes, worlds, middle = group[:, -2:, -2:], Worlds(arm, [ground], 8), (0.225, 0.225)
    for world, (x, y) in enumerate((-1, 0.1) @ planes):
        draws = iter([0.0, np.arctan2(y, x), 0.06])  # the noise, then the tip's bearing and range
        rng = SimpleNamespace(uniform=lambda *_, d=draws: next(d), standard_normal=np.zeros)
        worlds.reset(world, ground, middle, rng)
    for _ in range(12):
        worlds.step(np.arange(8), (0.5, 0) @ planes)
    body = worlds.body()
    moved, felt = body.xy - middle, sense(arm.info, body).features
    assert moved[0, 0] > 0.01
    np.testing.assert_allclose(moved / lengths(moved)[:, None], (1, 0) @ planes, atol=0.25)
    (mirror,) = np.flatnonzero((planes == np.diag([1, -1])).all(axis=(1, 2)))
    np.testing.assert_allclose(moved[mirror], moved[0] @ planes[mirror], atol=0.001)
    np.testing.assert_allclose(
        felt[mirror], felt[0] @ group[mirror, :features, :features], atol=0.02
    )
