import dataclasses

import numpy as np
import pytest

from helpers import OWN_MODEL, own_robot
from hide_sim.arena import Arena, Schedule
from hide_sim.robots import ROBOTS, find_robot
from hide_sim.task import load_tasks


def play(robot, name="random", episodes=5, seed=0, worlds=1, threads=1, training=False, **ends):
    """The records of episodes in which the commands follow from the tick alone."""
    tasks = load_tasks(name, robot, episodes, 0, **{"max_steps": 12} | ends)
    arena = Arena(robot, Schedule(tasks, seed, range(episodes), training), worlds, threads)
    script = np.random.default_rng(0).uniform(-1, 1, (999, len(robot.info.actuators)))
    while not arena.is_idle:
        arena.step(script[arena.snapshot.ticks])
    return sorted(arena.take_records(), key=lambda record: record.episode)


@pytest.mark.parametrize("name", ROBOTS)
@pytest.mark.parametrize(("worlds", "threads"), [(2, 1), (5, 2), (8, 2)])
def test_the_same_seed_gives_the_same_episodes_whatever_the_batch(name, worlds, threads):
    robot = find_robot(name)
    assert play(robot, worlds=worlds, threads=threads) == play(robot)


def test_other_seeds_episodes_and_training_have_other_resets():
    ant = find_robot("ant")
    records = [
        record
        for options in ({}, {"seed": 1}, {"training": True})
        for record in play(ant, "complex-forward", episodes=2, **options)
    ]
    assert len({tuple(record.xy[-1]) for record in records}) == 6


def test_the_step_limit_ends_an_episode_with_a_position_for_each_tick():
    (record,) = play(find_robot("ant"), "complex-forward", episodes=1)
    assert (record.outcome, record.success, record.steps) == ("missed", False, 12)
    assert len(record.xy) == 13
    assert record.xy[0] == [6, 6]


@pytest.mark.parametrize(("goal", "success"), [((6.99, 6.99), True), ((6, 7.01), False)])
def test_success_is_both_axis_errors_within_a_metre(goal, success):
    (record,) = play(find_robot("ball"), "complex-forward", episodes=1, goal=goal)
    assert (record.success and record.steps == 0) == success


def test_a_fall_ends_an_episode_as_a_failure():
    ant = find_robot("ant")
    reset = dataclasses.replace(ant.file.reset, velocity_noise=4.0)
    tossed = dataclasses.replace(ant, file=dataclasses.replace(ant.file, reset=reset))
    records = play(tossed, "complex-forward", episodes=20, worlds=4)
    falls = [record for record in records if record.outcome == "fallen"]
    assert len(records) == 20
    assert min(record.steps for record in falls) < 12
    assert not any(record.success for record in falls)


def test_physics_that_blows_up_is_a_fall_on_the_spot_and_spoils_no_later_episode(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)  # for MuJoCo's log
    model = OWN_MODEL.replace('range="-45 45" damping="0.1"', 'stiffness="1e9"')
    records = play(find_robot(own_robot(tmp_path, model=model)), "complex-forward", episodes=2)
    assert [(r.outcome, r.steps, r.xy[-1]) for r in records] == [("fallen", 1, [6, 6])] * 2


def test_a_model_that_lets_bodies_sleep_runs_as_one_that_does_not(tmp_path):
    sleepy = OWN_MODEL.replace('0.02"/>', '0.02"><flag sleep="enable"/></option>')
    first, second = (
        play(find_robot(own_robot(tmp_path, model=model))) for model in (OWN_MODEL, sleepy)
    )
    assert first == second
