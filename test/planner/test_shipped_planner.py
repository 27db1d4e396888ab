import numpy as np
import pytest

from helpers import hide
from hide_bringup import Navigator, evaluate
from hide_core.grid import Grid
from hide_core.networks import infer
from hide_planner.terrain import Terrain
from hide_planner.window import outline


def reach_in_corridor(robot, along_x=True):
    """The window's radius along and across a corridor that is one block wide."""
    walls = np.ones((20, 20), dtype=bool)
    walls[8:12] = False
    planner = Navigator(robot).hierarchy.planner
    crop = Terrain(Grid(walls if along_x else walls.T, 1.0), planner.robot).crop(10, 10)
    x, y = np.hypot(*outline(infer(planner.policy.window, crop[None], "cpu")[0], points=5)[:2].T)
    return np.array([x, y] if along_x else [y, x])


@pytest.mark.parametrize("along_x", [True, False])
def test_the_ants_window_is_narrower_across_a_corridor_than_along_it(along_x):
    along, across = reach_in_corridor("ant", along_x)
    assert across < 0.9 * along


def test_the_ant_and_the_ball_have_different_windows():
    assert np.abs(reach_in_corridor("ant") / reach_in_corridor("ball") - 1).max() > 0.1


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    out = tmp_path_factory.mktemp("untrained")
    assert hide("train", "--robot", "ant", "--steps", 0, "--out", out).code == 0
    return out


def test_without_the_mask_the_shipped_planner_finds_the_way():
    assert evaluate("ant", "complex-flipped", episodes=10, safety_mask=False).successes >= 9


def test_without_the_mask_an_untrained_planner_does_not(untrained):
    options = {"episodes": 5, "max_steps": 400, "planner": untrained}
    assert evaluate("ant", "complex-flipped", safety_mask=False, **options).successes == 0
    assert evaluate("ant", "complex-flipped", safety_mask=True, **options).successes >= 3
