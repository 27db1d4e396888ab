import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import examples, map_file
from hide_core.errors import HideError
from hide_core.protocol import GoalError
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks

ANT = find_robot("ant")


def load(name="complex-forward", **options):
    return load_tasks(str(name), ANT, episodes=1, seed=0, **options)[0]


def test_blocks_are_four_metres_and_the_planner_gets_a_pixel_per_metre():
    task = load()
    assert (task.start, task.goal) == ((6, 6), (14, 6))
    assert (task.grid.resolution, task.grid.blocked.shape) == (1, (24, 24))


@pytest.mark.parametrize(
    ("name", "limit"), [("complex-flipped", 800), ("Simple-Forward", 500), ("random", 500)]
)
def test_built_in_maps_have_the_protocols_step_limit(name, limit):
    assert load(name).max_steps == limit
    assert load(name, max_steps=7).max_steps == 7


def test_a_file_gets_three_times_its_shortest_route(tmp_path):
    (tmp_path / "maze.txt").write_text("S#G\n.#.\n...\n")
    assert load(tmp_path / "maze.txt").max_steps == pytest.approx(
        3 * 24 / ANT.info.speed / ANT.info.tick, abs=1
    )


@pytest.mark.parametrize(
    ("ends", "cause"),
    [
        ({"goal": (10, 6)}, "goal (10.0, 6.0) is inside a wall of complex-forward"),
        ({"start": (1, 1)}, "start (1.0, 1.0) is inside a wall"),
        ({"start": (4.1, 6)}, "too close, for the ant, to a wall"),
        ({"goal": (24, 6)}, "outside complex-forward, which spans (0.0, 0.0) to (24.0, 24.0)"),
        ({"start": (-0.5, 6)}, "outside"),
        ({"goal": (math.nan, 6)}, "outside"),
        ({"start": (math.inf, 6)}, "outside"),
    ],
)
def test_a_bad_start_or_goal_is_refused(ends, cause):
    with pytest.raises(HideError, match=re.escape(cause)):
        load(**ends)


@examples(60)
@given(st.floats(0, 23.99), st.floats(0, 23.99))
def test_a_start_is_accepted_or_the_suggested_one_is(x, y):
    try:
        start = load(start=(x, y)).start
    except HideError as error:
        suggested = re.search(r"nearest free point is \((.*), (.*)\)", str(error)).groups()
        start = load(start=tuple(map(float, suggested))).start
    assert math.dist(start, (x, y)) < 12
    assert not load().grid.blocked[int(start[1]), int(start[0])]


def test_a_diagonal_gap_is_no_path_and_the_maze_is_named(tmp_path):
    (tmp_path / "set.txt").write_text("SG\n\nS#\n#G\n")
    with pytest.raises(GoalError, match=r"no path .* in maze 2 of"):
        load_tasks(str(tmp_path / "set.txt"), ANT, episodes=2, seed=0)


def test_an_unmarked_goal_is_drawn_if_there_is_room_and_else_must_be_given(tmp_path):
    (tmp_path / "maze.txt").write_text("S..\n")
    assert load(tmp_path / "maze.txt").goal == (10, 2)
    (tmp_path / "maze.txt").write_text("S.\n")
    with pytest.raises(HideError, match="has no goal"):
        load(tmp_path / "maze.txt")
    assert load(tmp_path / "maze.txt", goal=(7, 2)).goal == (7, 2)


def two_rooms(door):
    """4 m square each, and unknown space beyond them."""
    values = np.zeros((80, 200), dtype=np.int8)
    values[:, 80], values[40 : 40 + door, 80], values[:, 160:] = 100, 0, -1
    return values


@pytest.mark.parametrize(("door", "is_crossed"), [(6, False), (8, True)])
def test_drawn_pairs_are_apart_and_joined_for_a_wider_disc(tmp_path, door, is_crossed):
    path = map_file(tmp_path, two_rooms(door), origin=(-3, 2, 0.7))
    tasks = load_tasks(path, find_robot("rover"), 40, seed=5)
    ends = np.array([(task.start, task.goal) for task in tasks])
    columns = tasks[0].grid.to_cells(ends)[..., 0]
    assert len(np.unique(ends, axis=0)) == 40
    assert min(math.dist(*pair) for pair in ends) >= 2 and columns.max() < 157
    assert np.diff(columns > 80).any() == is_crossed
    again, other = (load_tasks(path, find_robot("rover"), 3, seed)[2] for seed in (5, 6))
    assert again.goal == tasks[2].goal != other.goal


@pytest.mark.parametrize(
    ("goal", "cause"),
    [((9, 2), "in unknown space"), ((4.02, 1), "inside a wall"), ((6, 2), "no path joins")],
)
def test_a_goal_that_a_real_map_rules_out_is_refused(tmp_path, goal, cause):
    with pytest.raises(GoalError, match=cause):
        load_tasks(map_file(tmp_path, two_rooms(5)), find_robot("rover"), 1, 0, (1, 1), goal)


def test_obstacles_are_in_the_world_and_not_on_the_map():
    task = load(obstacles=(6, 14, 2))
    assert np.argwhere(task.blocks.blocked != task.grid.blocked).tolist() == [
        [row, column] for row in (13, 14) for column in (5, 6)
    ]
    for boxes, cause in [
        ((6, 14), "three numbers"),
        ((6, 6, 1), "start"),
        ((99, 6, 1), "on the map"),
    ]:
        with pytest.raises(HideError, match=cause):
            load(obstacles=boxes)
