import numpy as np
import pytest
import torch

from helpers import new_layer
from hide_core.grid import Grid
from hide_core.networks import infer, one_thread
from hide_core.settings import PlannerSettings
from hide_planner.layer import PlannerLayer
from hide_planner.terrain import Terrain
from hide_planner.window import outline
from hide_sim.robots import find_robot

BALL = find_robot("ball").info
ATTEMPTS = 3000
SETTINGS = PlannerSettings(width=16, rate=1e-2, batch=128, updates=0.1, memory=ATTEMPTS)


def taught(walls, is_reached, attempts=ATTEMPTS):
    """A planner that has been told of random attempts from the free cells of a map."""
    layer = new_layer(PlannerLayer, BALL, settings=SETTINGS)
    terrain, learner, rng = Terrain(Grid(walls, 1.0), BALL), layer.learner, np.random.default_rng(0)
    free, image = np.argwhere(~walls), learner.image_number(terrain.image)
    for row, column in free[rng.integers(len(free), size=attempts)]:
        position = np.array([column, row]) + rng.random(2)
        subgoal = position + rng.uniform(-4, 4, 2)
        reached = is_reached(position, subgoal, rng)
        learner.replay.add(
            np.array([0]),
            np.array([False]),
            image=image,
            crop=terrain.crop(row, column),
            position=position,
            subgoal=subgoal,
            next_position=subgoal if reached else position,
            ticks=np.hypot(*(subgoal - position)),
            reached=reached,
        )
    return layer, terrain


def learn(layer):
    with one_thread():
        layer.learner.learn(progress=0)


def reach(layer, terrain, row, column):
    """The window's radius along x and along y."""
    precision = infer(layer.policy.window, terrain.crop(row, column)[None], "cpu")[0]
    return np.hypot(*outline(precision, points=5)[:2].T)


def test_every_weight_of_the_window_and_the_flow_gets_a_gradient():
    walls = np.pad(np.zeros((6, 6), dtype=bool), 1, constant_values=True)
    layer, terrain = taught(walls, lambda start, end, rng: rng.random() < 0.5, attempts=64)
    learner, rows = layer.learner, np.arange(64)
    image = torch.tensor(terrain.image, dtype=torch.float32)
    (learner.window_loss(rows) + learner.bellman_loss(image, rows)).backward()
    for name, weights in layer.policy.named_parameters():
        assert weights.grad.isfinite().all() and weights.grad.any(), name


@pytest.mark.parametrize("radius", [1.3, 3.5])
def test_the_window_grows_or_shrinks_to_where_half_of_the_subgoals_are_reached(radius):
    def is_reached(start, end, rng):
        return rng.random() < 0.5 ** (np.sum((end - start) ** 2) / radius**2)

    layer, terrain = taught(np.zeros((30, 30), dtype=bool), is_reached)
    learn(layer)
    assert reach(layer, terrain, 15, 15) == pytest.approx([radius, radius], rel=0.2)


@pytest.fixture(scope="module")
def in_a_corridor():
    """A planner whose robot gets anywhere along a corridor, and never into its walls."""
    walls = np.ones((11, 30), dtype=bool)
    walls[4:7] = False
    layer, terrain = taught(walls, lambda start, end, _: 4 <= end[1] < 7 and 0 <= end[0] < 30)
    learn(layer)
    return layer, terrain


def test_the_window_learns_to_lie_along_a_corridor(in_a_corridor):
    along, across = reach(*in_a_corridor, 5, 15)
    assert along > 1.5 * across


def test_the_flow_learns_that_walls_cost_more(in_a_corridor):
    layer, terrain = in_a_corridor
    cost = infer(layer.policy.flow, terrain.image, "cpu")
    assert cost[terrain.image == 1].min() > 3 * cost[5, 15]
