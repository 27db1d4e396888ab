import json
import math

import cv2
import numpy as np
import pytest

from helpers import SHARED, assert_refused, flat, hide, map_file
from hide_bringup import evaluate, plan

ENDS = ("--start", 1.2, 0.6, "--goal", 4.0, 0.6)


def test_the_path_goes_through_the_door_and_is_drawn(tmp_path):
    floor, picture = map_file(tmp_path, flat()), tmp_path / "plan.PNG"
    result = hide("plan", "--robot", "rover", "--map", floor, *ENDS, "--json", "--picture", picture)
    found = json.loads(result.out)
    path = np.array(found["path"])
    assert result.code == 0 and [*path[0], *path[-1]] == [1.2, 0.6, 4.0, 0.6]
    assert found["length"] == pytest.approx(np.hypot(*np.diff(path, axis=0).T).sum(), abs=0.01)
    assert 3.15 < np.interp(2.525, *path.T) < 3.45
    assert plan("rover", floor, start=(1.2, 0.6), goal=(4, 0.6)).path == found["path"]

    pixels = cv2.imread(str(picture))
    scale = pixels.shape[1] / 5.1
    for x, y in path[1:-1]:
        blue, green, red = pixels[round((4.1 - y) * scale), round(x * scale)].astype(int)
        assert green > red + 60 and green > blue + 30


def test_with_no_flags_it_plans_the_default_maze():
    result = hide("plan")
    assert result.code == 0 and "complex-forward" in result.out


def test_a_door_that_is_too_narrow_is_no_path(tmp_path):
    floor = map_file(tmp_path, flat(door=5))
    assert_refused(
        hide("plan", "--robot", "rover", "--map", floor, *ENDS), "no path", floor, code=1
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--goal", 10, 6), "inside a wall"),
        (("--start", -1, 6), "outside"),
        (("--picture", "plan.doc"), ".png"),
        (("--picture", "nowhere/plan.png"), "no directory"),
    ],
)
def test_bad_input_is_refused(flags, cause):
    assert_refused(hide("plan", *flags), cause)


def test_the_rover_drives_drawn_pairs_on_a_turned_map_without_touching_a_wall(tmp_path):
    floor = map_file(tmp_path, flat(door=9), origin=(-3.01, 2.02, math.pi / 5))
    summary = evaluate("rover", floor, episodes=20)
    assert (summary.successes, summary.mean_wall_contacts) == (20, 0)


@pytest.mark.parametrize("name", ["nav2_depot", "nav2_tb3_sandbox", "f1tenth_berlin"])
def test_the_rover_drives_other_peoples_maps(name):
    if not (found := list((SHARED / "maps/ros" / name).glob("*.yaml"))):
        pytest.skip("../shared/maps is absent")
    assert evaluate("rover", found[0], episodes=5, seed=11).successes == 5
