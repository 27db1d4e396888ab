import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import examples, seeds
from hide_core.errors import HideError
from hide_sim.maps import MAP_NAMES, is_built_in, load_maps
from hide_sim.robots import find_robot

ANT = find_robot("ant")


def parts(charts):
    return [(chart.grid.blocked.tolist(), chart.start, chart.goal) for chart in charts]


def route_blocks(chart):
    """Steps from start to goal, by flooding."""
    free, cross = ~chart.grid.blocked, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    wet = np.zeros(free.shape, np.uint8)
    wet[chart.grid.cell_of(chart.start)] = 1
    for steps in range(free.size):
        if wet[chart.grid.cell_of(chart.goal)]:
            return steps
        wet = cv2.dilate(wet, cross) * free
    return None


@pytest.mark.parametrize("name", [*MAP_NAMES, "HARD-7X9"])
def test_a_built_in_map_is_a_maze_with_both_ends(name):
    (chart,) = load_maps(name, ANT, 1, 0)
    assert is_built_in(name) and not is_built_in(f"{name}.txt")
    assert chart.is_maze and chart.grid.resolution == 4 and route_blocks(chart)


def test_the_reader_is_chosen_by_suffix_in_any_case(tmp_path):
    files = {
        "a.MAP": "height 1\nwidth 2\nmap\n.@",
        "a.Scen": "0 a.MAP 2 1 0 0 0 0 0\n" * 3,
        "a.YML": "{image: a.pgm, resolution: 0.1, origin: [0, 0, 0], negate: 1,"
        " free_thresh: 0.2, occupied_thresh: 0.6}",
        "a.pgm": "P2 2 1 1 0 1",
        "a": "S#\n\n" * 3,
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    expected = {"a.MAP": (1, 1), "a.Scen": (2, 1), "a.YML": (1, 0.1), "a": (2, 4)}
    for name, (count, resolution) in expected.items():
        charts = load_maps(str(tmp_path / name), ANT, 2, 0)
        assert [chart.grid.resolution for chart in charts] == [resolution] * count
        assert charts[0].grid.blocked.tolist() == [[False, True]]
        assert charts[0].is_maze == (name == "a")
    assert (charts[1].start, charts[1].label) == ((2, 2), f"maze 2 of {tmp_path / 'a'}")
    with pytest.raises(HideError, match="name the map_server YAML"):
        load_maps(str(tmp_path / "a.pgm"), ANT, 1, 0)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("hard-4", "at least 5 blocks"),
        ("hard-9x0", "at least 5 blocks"),
        ("hard-99999", "99999 x 99999 blocks; the limit"),
        ("hard-big", "unknown map 'hard-big'.*hard-WxH"),
    ],
)
def test_a_bad_size_of_hard_maze_is_refused(name, cause):
    with pytest.raises(HideError, match=cause):
        load_maps(name, ANT, 1, 0)


@examples(50)
@given(seeds, st.integers(5, 24), st.integers(5, 24))
def test_a_hard_maze_is_a_walled_tree_of_narrow_corridors(seed, width, height):
    (chart,) = load_maps(f"hard-{width}x{height}", ANT, 1, seed)
    free = ~chart.grid.blocked
    assert free.shape == (height, width) and free.sum() == free[1:-1, 1:-1].sum()
    assert free[1:-1:2, 1:-1:2].all()
    assert cv2.connectedComponents(free.astype(np.uint8), connectivity=4)[0] == 2
    joins = (free[1:] & free[:-1]).sum() + (free[:, 1:] & free[:, :-1]).sum()
    assert joins == free.sum() - 1
    assert route_blocks(chart)


def test_hard_mazes_follow_from_seed_and_episode_and_have_long_routes():
    charts = load_maps("hard", ANT, 30, 1)
    assert parts(charts[:3]) == parts(load_maps("hard-21", ANT, 3, 1))
    assert len(set(map(str, parts(charts + load_maps("hard", ANT, 30, 2))))) == 60
    assert min(map(route_blocks, charts)) > 4 * 21


def test_few_huge_mazes_are_made_however_many_are_asked_for():
    assert len(load_maps("hard-3001", ANT, 10**6, 0)) == 2
