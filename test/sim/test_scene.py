import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from helpers import examples, seeds
from hide_core.grid import UNKNOWN, Grid
from hide_sim.robots import find_robot
from hide_sim.wall_boxes import nearest_boxes, wall_boxes
from hide_sim.world import Worlds

ROVER = find_robot("rover")


def coverage(boxes, shape):
    covered = np.zeros(shape, dtype=int)
    for left, bottom, right, top in boxes:
        covered[bottom:top, left:right] += 1
    return covered


def corridor(barrier):
    """A turned lane between speckled sides, crossed after 15 m by one cell of `barrier`."""
    values = 100 * (np.random.default_rng(0).random((60, 600)) < 0.3)
    values[15:45] = 0
    values[:, 500] = barrier
    return Grid.of_occupancy(values, 0.03, (-40.0, 25.0), 2.0)


def drive(grid, count=1, others=()):
    """World 0's place in cells, after 20 m worth of full speed along the lane."""
    worlds, rng = Worlds(ROVER, [*others, grid], count), np.random.default_rng(0)
    for world in range(count):
        start = grid.to_metres(np.array([10.0 + 37 * world, 30]))
        worlds.reset(world, grid, tuple(start), rng, grid.yaw)
    for _ in range(400):
        worlds.step(np.arange(count), np.tile([1.0, 0.0], (count, 1)))
    return grid.to_cells(worlds.body().xy[0]).tolist()


@examples(100)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=8), fill=st.nothing()))
def test_wall_boxes_cover_each_wall_once_and_nothing_else(walls):
    assert np.array_equal(coverage(wall_boxes(walls), walls.shape), walls)


def test_a_room_is_four_boxes():
    assert len(wall_boxes(np.pad(np.zeros((50, 80), dtype=bool), 3, constant_values=True))) == 4


@examples(50)
@given(seeds, st.integers(1, 40), st.integers(1, 20))
def test_the_nearest_boxes_hold_every_wall_within_their_radius(seed, most, sight):
    rng = np.random.default_rng(seed)
    grid = Grid(rng.random((30, 40)) < rng.random() / 3, 0.5, (3.0, -9.0), rng.uniform(-3, 3))
    place = rng.uniform(-5, 45, 2)
    boxes, radius = nearest_boxes(grid, grid.to_metres(place), most, sight)
    covered = coverage(boxes, grid.walls.shape)
    assert len(boxes) <= most and (covered <= grid.walls).all()
    missing = np.argwhere(grid.walls & (covered == 0))[:, ::-1]
    gaps = np.linalg.norm(np.clip(place, missing, missing + 1) - place, axis=1)
    assert (gaps * grid.resolution >= radius - 1e-9).all()


def test_a_thin_far_wall_of_a_turned_map_stops_the_rover():
    assert drive(corridor(100)) == pytest.approx([500 - 5, 30], abs=1)


@pytest.mark.parametrize("barrier", [UNKNOWN, 64])
def test_unknown_and_graded_cells_are_open_floor(barrier):
    assert drive(corridor(barrier))[0] > 600


def test_an_episode_on_a_large_map_does_not_depend_on_its_batch():
    grid = corridor(100)
    assert drive(grid) == drive(grid, count=3, others=[Grid(grid.blocked, 0.01)])


def test_a_model_does_not_grow_with_its_map():
    walls = np.random.default_rng(0).random((1000, 1000)) < 0.1
    small, large = (Worlds(ROVER, [Grid(walls[:n, :n], 0.05)], 1).models[0] for n in (200, 1000))
    assert small.ngeom == large.ngeom < 200


def test_walls_are_half_a_maze_block_high_whatever_the_resolution():
    model = Worlds(find_robot("ant"), [Grid(np.array([[True]]), 0.05)], 1).models[0]
    (wall,) = np.flatnonzero(model.geom_type == mujoco.mjtGeom.mjGEOM_BOX)
    assert model.geom_size[wall].tolist() == [0.025, 0.025, 1]
