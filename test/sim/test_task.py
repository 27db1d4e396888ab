import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import examples
from hide_core.errors import HideError, NoPathError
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
    with pytest.raises(NoPathError, match="in maze 2 of"):
        load_tasks(str(tmp_path / "set.txt"), ANT, episodes=2, seed=0)


def test_an_unmarked_goal_must_be_given(tmp_path):
    (tmp_path / "maze.txt").write_text("S..\n")
    with pytest.raises(HideError, match="has no goal"):
        load(tmp_path / "maze.txt")
    assert load(tmp_path / "maze.txt", goal=(9, 2)).goal == (9, 2)
