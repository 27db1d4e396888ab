import heapq
import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import SHARED, examples, seeds
from hide_core.search import Search
from hide_sim.movingai import read_scenarios


def textbook(cost, goal):
    distance, frontier = np.full(cost.shape, np.inf), [(0.0, goal)]
    walled = np.pad(cost, (0, 1), constant_values=np.inf)
    while frontier:
        settled, (row, column) = heapq.heappop(frontier)
        if settled < distance[row, column]:
            distance[row, column] = settled
            for r, c in itertools.product(range(row - 1, row + 2), range(column - 1, column + 2)):
                if max(walled[r, c], walled[r, column], walled[row, c]) < np.inf:
                    step = cost[r, c] * math.hypot(r - row, c - column)
                    heapq.heappush(frontier, (settled + step, (r, c)))
    return distance


@examples(40)
@given(seeds, st.sampled_from([0, 1, 8]))
def test_distances_are_dijkstras_however_unequal_the_costs_and_wherever_it_pauses(seed, decades):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 25, 2)
    cost = np.where(rng.random(shape) < 0.25, np.inf, 10 ** rng.uniform(-decades, 0, shape))
    goal = tuple(rng.integers(shape).tolist())
    cost[goal] = 1
    expected, search = textbook(cost, goal), Search(cost, goal)
    for cell in map(tuple, rng.integers(shape, size=(3, 2)).tolist()):
        assert search.settle(cell) == pytest.approx(expected[cell])
        nearer = expected <= expected[cell]
        np.testing.assert_allclose(search.distance[nearer], expected[nearer])
        if expected[cell] < np.inf:
            route = search.route(cell)
            steps = np.hypot(*np.diff(route, axis=0).T) * cost[*route[:-1].T]
            assert tuple(route[-1]) == goal and steps.sum() == pytest.approx(expected[cell])
    np.testing.assert_allclose(search.finish(), expected)


def test_a_near_cell_leaves_the_far_ones_unsolved():
    search = Search(np.ones((200, 200)), (0, 0))
    assert search.settle((0, 5)) == 5
    assert np.isfinite(search.distance).sum() < 100


def test_lengths_are_those_that_movingai_publishes():
    path = SHARED / "maps/movingai/maze512-32-9.map.scen"
    if not path.exists():
        pytest.skip("../shared/maps is absent")
    lines = path.read_text().splitlines()[1:]
    for (grid, start, goal), line in list(
        zip(read_scenarios(path, len(lines)), lines, strict=True)
    )[::800]:
        search = Search(np.where(grid.blocked, np.inf, 1.0), grid.cell_of(goal))
        assert search.settle(grid.cell_of(start)) == pytest.approx(
            float(line.split()[-1]), rel=1e-5
        )
