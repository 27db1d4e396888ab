"""What the map lacks: obstacles that a scan sees, and those that the robot runs into."""

import math

import numpy as np
import pytest

from helpers import flat, standing
from hide_bringup import Navigator
from hide_bringup.options import PolicyOptions
from hide_bringup.policies import stacker
from hide_core.arrays import lengths
from hide_core.grid import Grid
from hide_core.protocol import GoalError, Outcome
from hide_planner.live_map import LiveMap
from hide_planner.obstacles import Scan, Sightings
from hide_sim import lidar
from hide_sim.arena import Arena, Schedule
from hide_sim.robots import find_robot
from hide_sim.task import Task
from hide_train.evaluation import run_episodes

ROVER = find_robot("rover")
FLOOR = Grid.of_occupancy(flat(), 0.05)
WITH_BOX = FLOOR.with_walls(np.arange(40, 48)[:, None], np.arange(20, 28))
HERE, BEYOND = np.array([1.2, 0.8]), (1.2, 3.4)


def scan_of(world, error=0.0, position=HERE):
    ranges = lidar.scan(world, position, 0.7)
    return Scan(tuple(position), 0.7 + error, math.tau / lidar.RAYS, ranges, position)


def test_a_scan_measures_to_the_faces_of_the_walls():
    turned = Grid(FLOOR.blocked, 0.05, (3.0, -1.0), 0.5)
    ranges = lidar.scan(turned, turned.to_metres(HERE / 0.05), 0.5)
    assert ranges[::90] == pytest.approx([1.3, 3.25, 1.15, 0.75])
    assert np.isinf(lidar.scan(Grid(np.zeros((9, 9), dtype=bool), 1.0), HERE, 0.0)).all()


@pytest.mark.parametrize("error", [0, 0.03])
def test_mapped_walls_are_no_news_even_with_the_heading_a_little_off(error):
    assert not Sightings(ROVER.info).update(FLOOR, scan_of(FLOOR, error))


def test_the_robots_own_parts_are_no_obstacle():
    scan = scan_of(FLOOR)
    scan.ranges[40:50] = 0.1
    assert not Sightings(ROVER.info).update(FLOOR, scan)


def test_a_box_is_marked_once_kept_while_hidden_and_dropped_when_it_has_gone():
    sightings = Sightings(ROVER.info)
    assert sightings.update(FLOOR, scan_of(WITH_BOX))
    assert len(sightings.points) > 5 and lengths(sightings.points - (1.2, 2.0)).max() < 0.21
    assert not sightings.update(FLOOR, scan_of(WITH_BOX))
    assert not sightings.update(FLOOR, scan_of(FLOOR, position=np.array([4.0, 0.5])))
    blind = scan_of(FLOOR)._replace(ranges=np.full(lidar.RAYS, np.nan))
    assert not sightings.update(FLOOR, blind)
    assert sightings.update(FLOOR, scan_of(FLOOR)) and not len(sightings.points)


def test_a_change_is_solved_in_the_background_and_stops_only_a_robot_that_it_blocks():
    live = LiveMap(Navigator("rover").hierarchy.planner, FLOOR)
    live.catch_up()
    live.replace(Grid(FLOOR.blocked.copy(), 0.05), HERE)
    assert not live.is_behind
    live.replace(WITH_BOX, HERE)
    assert live.is_behind and live.ready is FLOOR
    assert live.blocks(HERE, np.array([1.2, 1.95])) and not live.blocks(HERE, np.array([2.0, 1.0]))
    while not live.advance(HERE, BEYOND):
        pass
    assert live.ready is WITH_BOX and not live.is_behind


def test_a_distant_sighting_is_doubted_once():
    sightings = Sightings(ROVER.info)
    assert not sightings.doubt(HERE)
    sightings.update(FLOOR, scan_of(WITH_BOX, position=np.array([1.2, 0.3])))
    assert sightings.doubt(np.array([1.2, 0.3])) and not len(sightings.points)
    assert sightings.update(FLOOR, scan_of(WITH_BOX, position=np.array([1.2, 1.4])))
    assert not sightings.doubt(HERE)


def episode(world, goal):
    task = Task("flat", world, FLOOR, tuple(HERE), goal, max_steps=3000)
    (record,) = run_episodes(
        ROVER, Schedule([task], 0, range(1)), stacker(PolicyOptions(robot="rover"))
    )
    return record


def test_a_robot_that_runs_into_an_unseen_box_replans_round_it():
    record = episode(WITH_BOX, BEYOND)
    assert record.success and record.wall_contacts > 0


def test_a_robot_that_cannot_get_round_gives_up():
    record = episode(FLOOR.with_walls(np.arange(82), 50), (4.0, 3.3))
    assert record.outcome == "no_progress" and record.steps < 1000


def test_the_navigator_says_when_it_gives_up():
    navigator = Navigator("rover")
    navigator.set_goal(FLOOR, BEYOND)
    with pytest.raises(GoalError) as failure:
        for _ in range(300):
            navigator.step(standing(ROVER.info, HERE).body)
    assert failure.value.outcome == Outcome.NO_PROGRESS


def test_an_episode_that_is_ended_gets_no_last_command():
    arena = Arena(
        ROVER, Schedule([Task("flat", FLOOR, FLOOR, tuple(HERE), BEYOND, 99)], 0, range(1)), 1
    )
    arena.end(0, Outcome.CANCELLED)
    arena.step(np.ones((1, 2)))
    (record,) = arena.take_records()
    assert record.outcome == "cancelled" and record.xy[-1] == pytest.approx(HERE, abs=1e-3)
