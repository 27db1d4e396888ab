import dataclasses

import numpy as np
import pytest
from hypothesis import given

from helpers import examples, new_layer, random_body, seeds, standing
from hide_control.layer import ControlLayer
from hide_control.policy import policy_inputs
from hide_core.arrays import lengths
from hide_core.body import Senses, feature_count
from hide_core.protocol import Report, Snapshot
from hide_core.settings import ControlSettings
from hide_sim.robots import ROBOTS, find_robot

BALL = find_robot("ball").info


def commands_for(layer, snapshot, offsets):
    worlds = np.arange(len(offsets))
    layer.observe(snapshot, Report.of_tick(snapshot))
    layer.assign(snapshot, worlds, offsets)
    return layer.decide(snapshot, worlds)


@pytest.mark.parametrize("name", ROBOTS)
@examples(10)
@given(seeds)
def test_commands_depend_on_the_offset_and_never_on_the_place(name, seed):
    robot, rng = find_robot(name).info, np.random.default_rng(seed)
    layer, body = new_layer(ControlLayer, robot, worlds=5), random_body(robot, rng, 5)
    shift = np.array([*rng.uniform(-500, 500, 2), 0])
    places = {"x": shift[0], "y": shift[1], "tip_x": shift[0], "tip_y": shift[1]}
    slid = [places.get(joint, 0) for joint in robot.joints]
    moved = dataclasses.replace(
        body, position=body.position + shift, joint_positions=body.joint_positions + slid
    )
    here, there = (Snapshot(b, np.zeros(5, int), np.zeros(5, int)) for b in (body, moved))
    offsets = rng.uniform(-3, 3, (5, 2))
    commands = commands_for(layer, here, offsets)
    assert np.abs(commands).max() <= 1
    np.testing.assert_allclose(commands_for(layer, there, offsets), commands, atol=2e-6)
    assert np.abs(commands_for(layer, here, -offsets) - commands).max() > 1e-4


def test_the_offset_is_seen_from_the_heading_and_a_far_one_only_as_a_direction():
    facing_y = Senses(np.zeros((3, 0)), np.array([[0.0, 1.0]] * 3))
    near, far, further = policy_inputs(BALL, facing_y, np.array([[0.1, 0], [0, 50], [0, 5000]]))
    assert np.sign([near, far]).tolist() == [[0, -1], [1, 0]]
    assert far[0] > -near[1]
    assert far == pytest.approx(further)


def test_subgoal_tests_are_pursued_without_noise():
    settings = ControlSettings(width=16, memory=1000, random_steps=0, test_share=0.25, noise=0.2)
    layer = new_layer(ControlLayer, BALL, 400, settings)
    calm = new_layer(ControlLayer, BALL, 400)
    start, offsets = standing(BALL, np.zeros((400, 2))), np.ones((400, 2))
    quiet = (commands_for(layer, start, offsets) == commands_for(calm, start, offsets)).all(axis=1)
    arrived = standing(BALL, offsets, tick=1)
    assert np.array_equal(layer.observe(arrived, Report.of_tick(arrived)).tested, quiet)
    assert quiet.mean() == pytest.approx(0.25, abs=0.07)


def test_samples_turn_and_mirror_the_goal_and_the_command_together():
    layer = new_layer(ControlLayer, BALL, settings=ControlSettings(memory=10, hindsight=0))
    (command,) = commands_for(layer, standing(BALL, (7, 7)), np.array([[2.0, 1.0]]))
    moved = standing(BALL, (7.5, 7.25), tick=1)
    layer.observe(moved, Report.of_tick(moved))
    drawn = layer.learner.sample(16)
    goals, next_goals = (
        rows[:, feature_count(BALL) :][:, :2] for rows in (drawn.inputs, drawn.next_inputs)
    )
    assert len(np.unique(goals, axis=0)) == 8
    goals, next_goals = (rows / lengths(rows)[:, None] for rows in (goals, next_goals))
    np.testing.assert_allclose(next_goals, goals, atol=1e-5)
    towards_goal = command @ (2, 1) / np.hypot(2, 1)
    np.testing.assert_allclose((goals * drawn.actions).sum(axis=1), towards_goal, atol=1e-5)
