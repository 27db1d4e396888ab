import dataclasses

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from helpers import examples, seeds
from hide_core.grid import Grid
from hide_core.protocol import GoalError, Outcome
from hide_planner.terrain import Terrain
from hide_planner.value_map import ValueMap
from hide_planner.window import EDGE, MAX_RADIUS
from hide_sim.robots import ROBOTS, find_robot

BALL = find_robot("ball").info


def round_window(radius):
    return np.array([1.0, 0.0, 1.0]) * EDGE / radius**2


def even_value_map(walls, goal, safety_mask=True):
    terrain = Terrain(Grid(walls, 1.0), BALL)
    return ValueMap(terrain, np.full(walls.shape, 0.1), goal, safety_mask)


def crosses_a_wall(walls, start, end):
    """Whether a line enters a wall, or slips between two that meet at a corner."""
    columns, rows = np.linspace(start, end, 500).astype(int).T
    squeezed = walls[rows[:-1], columns[1:]] & walls[rows[1:], columns[:-1]]
    return bool(walls[rows, columns].any() or squeezed.any())


@pytest.mark.parametrize("block", [1, 2, 4])
@examples(40)
@given(seeds, st.sampled_from(sorted(ROBOTS)), st.floats(0.3, 9))
def test_subgoals_lead_to_the_goal_without_crossing_a_wall(block, seed, robot, radius):
    """Whatever the costs and the window, since a learner may come up with any."""
    rng = np.random.default_rng(seed)
    grid = Grid(rng.random((24 // block,) * 2) < 0.06 * (1 + block), block).refined(block)
    info = find_robot(robot).info
    terrain = Terrain(
        grid,
        dataclasses.replace(
            info, footprint=info.footprint / info.cell, cell=1, margin=info.margin / info.cell
        ),
    )
    roomy = terrain.anchors[~terrain.cells.blocked]
    goal = roomy[rng.integers(len(roomy))]
    value_map = ValueMap(terrain, rng.uniform(0.01, 1, (24, 24)), tuple(goal), safety_mask=True)

    joined = np.argwhere(np.isfinite(value_map.distance))[:, ::-1]
    assume(len(joined) > 20)
    for start in joined[rng.integers(len(joined), size=8)]:
        position = start + rng.random(2)
        for _ in range(4 * len(joined)):
            subgoal = value_map.subgoal(position, round_window(radius))
            assert not crosses_a_wall(grid.blocked, position, subgoal)
            assert np.hypot(*(subgoal - position)) <= MAX_RADIUS
            if np.allclose(subgoal, goal):
                break
            # Round a tight corner, the robot may first have to move within its own cell.
            assert value_map.distance_from(subgoal) <= value_map.distance_from(position)
            position = subgoal
        np.testing.assert_allclose(subgoal, goal)


def test_a_diagonal_gap_is_no_way_through():
    value_map = even_value_map(np.eye(12, dtype=bool), goal=(8.5, 3.5))
    assert np.isinf(value_map.distance[8, 3])
    with pytest.raises(GoalError) as failure:
        value_map.subgoal(np.array([4.5, 6.5]), round_window(6))
    assert failure.value.outcome == Outcome.NO_PATH


def test_only_the_mask_keeps_an_ignorant_planner_out_of_walls():
    walls, start = np.zeros((12, 12), dtype=bool), np.array([4.5, 2.5])
    walls[:9, 6] = True
    masked, unmasked = (
        even_value_map(walls, (8.5, 2.5), mask).subgoal(start, round_window(5))
        for mask in (True, False)
    )
    assert not crosses_a_wall(walls, start, masked)
    assert crosses_a_wall(walls, start, unmasked)


@pytest.mark.parametrize(("radius", "step"), [(0.1, 1), (2.2, 2), (4.2, 4), (99, MAX_RADIUS)])
def test_in_the_open_the_subgoal_is_at_the_windows_edge(radius, step):
    value_map = even_value_map(np.zeros((9, 30), dtype=bool), goal=(27.5, 4.5))
    subgoal = value_map.subgoal(np.array([3.5, 4.5]), round_window(radius))
    assert subgoal.tolist() == [3.5 + step, 4.5]


def test_a_goal_in_the_window_is_the_subgoal_itself():
    value_map = even_value_map(np.zeros((9, 9), dtype=bool), goal=(5.2, 4.9))
    assert value_map.subgoal(np.array([3.5, 4.5]), round_window(3)).tolist() == [5.2, 4.9]


def test_the_mask_closes_a_door_only_to_a_robot_that_is_too_wide():
    walls = np.zeros((40, 40), dtype=bool)
    walls[:, 20:22], walls[17:23, 20:22] = True, False  # a door 1.5 m wide, across two cells

    def is_open(footprint):
        terrain = Terrain(Grid(walls, 0.25), dataclasses.replace(BALL, footprint=footprint))
        value_map = ValueMap(terrain, np.ones((10, 10)), (8.5, 5.0), safety_mask=True)
        return np.isfinite(value_map.distance[5, 1])

    assert is_open(0.5)
    assert not is_open(1.2)


@pytest.mark.parametrize(
    ("goal", "position", "outcome"),
    [
        ((25.0, 5.0), (2.0, 2.0), Outcome.OUTSIDE_MAP),
        ((2.0, 2.0), (-9.0, 2.0), Outcome.OUTSIDE_MAP),
        ((15.0, 15.0), (2.0, 2.0), Outcome.OCCUPIED),
        ((2.0, 2.0), (15.0, 15.0), Outcome.OCCUPIED),
    ],
)
def test_a_goal_or_robot_with_no_place_on_the_map_has_an_outcome(goal, position, outcome):
    walls = np.zeros((20, 20), dtype=bool)
    walls[10:, 10:] = True
    with pytest.raises(GoalError) as failure:
        even_value_map(walls, goal).subgoal(np.array(position), round_window(3))
    assert failure.value.outcome == outcome


def test_a_goal_against_a_wall_is_approached_from_its_own_side():
    walls = np.zeros((100, 100), dtype=bool)
    walls[:90, 50] = True
    terrain = Terrain(Grid(walls, 0.05), find_robot("rover").info)
    x, y = ValueMap(terrain, np.ones((20, 20)), (2.56, 1.0), safety_mask=True).end
    assert 2.7 <= x < 2.56 + 0.25 and y == pytest.approx(1.0, abs=0.05)
