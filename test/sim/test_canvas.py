import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import examples
from hide_core.grid import UNKNOWN, Grid
from hide_sim.canvas import Canvas


def pixel_at(canvas, point):
    """The colour at a point, which is found by drawing there."""
    canvas.disc(point, 4 * canvas.pixel, (1, 0, 0))
    row, column = np.argwhere((canvas.pixels == (255, 0, 0)).all(axis=2)).mean(axis=0).astype(int)
    canvas.wipe()
    return canvas.pixels[row, column].tolist()


@pytest.mark.parametrize("yaw", [0.0, 1.0, -2.5])
def test_walls_unknown_space_and_shades_are_drawn_where_they_lie(yaw):
    grid = Grid.of_occupancy(np.array([[100, UNKNOWN, 0], [30, 0, 0]]), 2.0, (-30.0, 7.0), yaw)
    canvas = Canvas(grid, 120)
    canvas.shade(grid, np.array([[50, 50, 50], [0, 0, 0]]))
    centres = grid.to_metres(np.array([(0, 0), (1, 0), (2, 0), (0, 1), (1, 1)]) + 0.5)
    wall, unknown, shaded, graded, free = (pixel_at(canvas, centre) for centre in centres)
    assert max(wall) < 100 < min(unknown) and max(unknown) < 220 < min(free)
    assert np.ptp(unknown) < 10 < np.ptp(shaded)
    assert graded == free


@examples(60)
@given(*[st.sampled_from([0, -1]) | st.integers(0, 300)] * 2, st.just(0.0) | st.floats(-4, 4))
def test_a_single_wall_cell_shows_on_a_shrunken_map(row, column, yaw):
    walls = np.zeros((301, 433), dtype=bool)
    walls[row, column] = True
    assert (Canvas(Grid(walls, 0.05, (1.0, 2.0), yaw), 40).pixels < 100).any()
