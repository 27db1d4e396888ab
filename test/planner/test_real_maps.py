"""The shipped rover's planner at a map's own resolution."""

import dataclasses
import itertools

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import examples, seeds
from hide_bringup import Navigator
from hide_bringup.planning import follow_subgoals
from hide_core import clearance
from hide_core.arrays import lengths, turned
from hide_core.grid import Grid
from hide_core.networks import infer
from hide_core.passages import Passages
from hide_core.protocol import GoalError, Outcome
from hide_planner.flow import costs_of
from hide_planner.layer import PlannerLayer

RADIUS = 0.15
resolutions = st.sampled_from([0.02, 0.03, 0.05, 0.1])


@pytest.fixture(scope="module")
def planner():
    return Navigator("rover").hierarchy.planner


def path_on(planner, grid, start, goal):
    return follow_subgoals(planner, planner.solve(planner.survey(grid), tuple(goal)), start)


def least_gap(grid, path):
    """From the lines of a path to the nearest blocked square, in metres."""
    points = np.concatenate([np.linspace(a, b, 30) for a, b in itertools.pairwise(path)])
    walls = np.argwhere(grid.blocked)[:, ::-1] + 0.5
    gaps = (lengths(np.maximum(abs(walls - p) - 0.5, 0)).min() for p in grid.to_cells(points))
    return min(gaps) * grid.resolution


def wall_with_door(rng, resolution, width):
    """A wall of any angle, place and thickness. Returns the grid and a point on each side."""
    angle, door = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)]), rng.uniform(2.2, 2.8, 2)
    side = round(5 / resolution)
    across, along = np.moveaxis(
        turned((np.indices((side, side)).T + 0.5) * resolution - door, -angle), -1, 0
    )
    half_pixel = resolution / 2 * (abs(np.cos(angle)) + abs(np.sin(angle)))
    in_wall = abs(across) <= half_pixel + rng.choice([0, rng.uniform(0, 0.3)])
    if angle % (np.pi / 2) == 0:  # as many whole pixels as the width takes, and no more
        in_door = (along > 0) & (along <= np.ceil(width / resolution - 1e-9) * resolution)
    else:
        in_door = abs(along) < width / 2 + half_pixel
    grid = Grid(
        in_wall & ~(in_door & (width > 0)), resolution, tuple(rng.normal(size=2)), rng.normal()
    )
    ends = door + turned(np.column_stack([(-1, 1), rng.uniform(-1, 1, 2)]), angle)
    return grid, *grid.to_metres(ends / resolution)


@examples(150)
@given(seeds, resolutions)
def test_it_finds_every_door_a_third_wider_than_the_robot(planner, seed, resolution):
    grid, start, goal = wall_with_door(np.random.default_rng(seed), resolution, 8 / 3 * RADIUS)
    path = path_on(planner, grid, start, goal)
    assert path[-1] == pytest.approx(goal)
    assert least_gap(grid, path) > RADIUS - 0.03


@examples(60)
@given(seeds, resolutions, st.sampled_from([0, 0.1]))
def test_it_never_aims_through_a_thin_wall_or_a_slit(planner, seed, resolution, width):
    with pytest.raises(GoalError) as failure:
        path_on(planner, *wall_with_door(np.random.default_rng(seed), min(resolution, 0.05), width))
    assert failure.value.outcome == Outcome.NO_PATH


@examples(40)
@given(seeds)
def test_among_clutter_it_joins_whatever_a_wider_disc_joins(planner, seed):
    rng, image = np.random.default_rng(seed), np.zeros((130, 130), dtype=np.uint8)
    for x, y, width, height, angle in rng.uniform(0, (130, 130, 30, 6, 180), (22, 5)).tolist():
        cv2.fillPoly(image, [cv2.boxPoints(((x, y), (width, height), angle)).astype(int)], 1)
    image[*rng.integers(130, size=(2, 25))] = 1
    grid = Grid(image > 0, 0.05)
    room = cv2.distanceTransform(np.pad(1 - image, 1), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    regions = cv2.connectedComponents((room[1:-1, 1:-1] >= 4).view(np.uint8), connectivity=4)[1]
    largest = np.argwhere(regions == np.bincount(regions[regions > 0]).argmax())[:, ::-1]
    for start, goal in grid.to_metres(rng.choice(largest, (3, 2)) + 0.5):
        path = path_on(planner, grid, start, goal)
        assert path[-1] == pytest.approx(goal)
        assert len(path) < 2 or least_gap(grid, path) > RADIUS - 0.03


@pytest.mark.parametrize("wall", range(7, 12))
def test_a_cell_wider_than_the_robot_loses_no_corridor_along_a_thin_wall(planner, wall):
    coarse = PlannerLayer(dataclasses.replace(planner.robot, cell=1.0), planner.policy, 1, "cpu")
    walls = np.zeros((60, 120), dtype=bool)
    walls[wall, 20:], walls[: max(wall - 8, 0), 20:] = True, True
    grid, goal = Grid(walls, 0.05), (5.5, (wall - 3.5) * 0.05)
    path = path_on(coarse, grid, np.array([5.5, 2.0]), goal)
    assert path[-1] == pytest.approx(goal) and least_gap(grid, path) > RADIUS - 0.03


@pytest.mark.parametrize("shape", [(14, 3000), (3000, 14)])
def test_a_long_narrow_map_is_crossed_from_end_to_end(planner, shape):
    grid = Grid(np.zeros(shape, dtype=bool), 0.05)
    path = path_on(planner, grid, np.array([0.35, 0.35]), np.subtract(grid.size, 0.35))
    assert lengths(np.diff(path, axis=0)).sum() == pytest.approx(149.3, rel=0.02)


def test_a_round_room_is_crossed_and_not_walked_round(planner):
    grid = Grid(lengths(np.indices((140, 140)).T - 69.5) > 68, 0.05)
    path = path_on(planner, grid, np.array([0.5, 3.5]), (3.5, 0.5))
    assert lengths(np.diff(path, axis=0)).sum() < 1.02 * np.hypot(3, 3)


def test_a_spiral_is_followed_to_its_middle(planner):
    walls = np.zeros((241, 241), dtype=bool)
    for turn in range(8):  # rings with their gaps on alternate sides
        ring = walls[14 * turn : 241 - 14 * turn, 14 * turn : 241 - 14 * turn]
        ring[[0, -1]] = ring[:, [0, -1]] = True
        ring[-(turn % 2), len(ring) // 2 - 5 : len(ring) // 2 + 5] = turn == 0
    grid = Grid(walls, 0.05)
    path = path_on(planner, grid, np.array([0.35, 0.35]), (6.0, 6.0))
    assert lengths(np.diff(path, axis=0)).sum() > 80 and least_gap(grid, path) > RADIUS


@examples(10)
@given(seeds, st.sampled_from([0.03, 0.05, 0.3]))
def test_the_seams_between_tiles_do_not_show(planner, monkeypatch, seed, resolution):
    shape = np.rint(np.array([35, 9]) / resolution).astype(int)
    grid = Grid(np.random.default_rng(seed).random(shape) < resolution**2 * 2, resolution)
    results = []
    for tile in (10**6, 1):
        monkeypatch.setattr(clearance, "_TILE_SAMPLES", tile)
        results.append(Passages(grid, RADIUS, 0.25))
    whole, tiled = results
    for name in ("image", "anchors", "links"):
        np.testing.assert_array_equal(getattr(whole, name), getattr(tiled, name))
    flow = planner.policy.flow
    np.testing.assert_array_equal(
        costs_of(flow, whole.image, "cpu"), infer(flow, whole.image, "cpu")
    )
