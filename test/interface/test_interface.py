import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import examples, new_layer, report, standing
from hide_bringup import Navigator
from hide_core.protocol import Outcome
from hide_core.settings import InterfaceSettings
from hide_interface.layer import InterfaceLayer
from hide_interface.policy import actions_of, offsets_of, policy_inputs
from hide_sim.robots import find_robot

ANT = find_robot("ant").info
FIRST = np.array([0])
START, REMAINING, ACHIEVED = np.array([10.0, 20.0]), np.array([[0.0, 2.5]]), np.array([[0.0, 0.4]])


@examples(100)
@given(st.floats(-1, 1), st.floats(0.01, 50), st.floats(-np.pi, np.pi))
def test_every_offset_lies_on_the_segment_that_the_planner_checked(action, length, angle):
    cos, sin = np.cos(angle), np.sin(angle)
    remaining = length * np.array([[cos, sin]])
    offset = offsets_of(np.array([[action]]), remaining)
    assert -1e-9 <= offset[0] @ (cos, sin) <= length + 1e-9
    assert offset[0] @ (-sin, cos) == pytest.approx(0, abs=1e-9)
    np.testing.assert_allclose(actions_of(offset, remaining), [[action]], atol=1e-9)


@pytest.mark.parametrize("robot", ["ant", "ball"])
def test_the_shipped_interface_always_picks_a_point_nearer_to_the_subgoal(robot):
    layer = Navigator(robot).hierarchy.interface
    snapshot = standing(layer.robot, START)
    for length in np.linspace(layer.tolerance, 7, 20):
        remaining = length * np.array([[0.6, -0.8]])
        layer.assign(snapshot, FIRST, remaining)
        assert np.linalg.norm(remaining - layer.decide(snapshot, FIRST)) < 0.9 * length


def test_no_remaining_offset_gives_no_offset():
    assert offsets_of(np.ones((1, 1)), np.zeros((1, 2))).tolist() == [[0, 0]]


def test_the_layer_knows_only_the_remaining_offset():
    layer, worlds = new_layer(InterfaceLayer, ANT, worlds=2), np.arange(2)
    layer.assign(standing(ANT, [(0, 0), (63, -8)]), worlds, np.array([[2.0, 1.0], [3.0, 1.0]]))
    here, there = layer.decide(standing(ANT, [(0, 0), (64, -8)]), worlds)
    assert here.any()
    assert np.array_equal(here, there)


def one_attempt(outcome, tested, hindsight=0.0):
    """The proposed offset, and samples of an attempt at it that moved the robot by ACHIEVED."""
    settings = InterfaceSettings(hindsight=hindsight, discount=0.5, worst_return=7)
    layer, start = new_layer(InterfaceLayer, ANT, settings=settings), standing(ANT, START)
    layer.observe(start, report(Outcome.IDLE))
    layer.assign(start, FIRST, REMAINING)
    proposed = layer.decide(start, FIRST)
    layer.observe(standing(ANT, START + ACHIEVED, tick=5), report(outcome, tested))
    return proposed, layer.learner.sample(400)


def assert_offsets(actions, expected):
    assert len(actions)
    offsets = offsets_of(actions, REMAINING)
    np.testing.assert_allclose(offsets, expected.repeat(len(actions), 0), atol=1e-5)


def test_a_missed_offset_is_replaced_by_what_was_achieved():
    _, drawn = one_attempt(Outcome.MISSED, tested=False)
    assert_offsets(drawn.actions, ACHIEVED)
    assert (set(drawn.returns), set(drawn.discounts)) == ({-1}, {0.5})
    np.testing.assert_allclose(drawn.inputs[:1], policy_inputs(REMAINING), atol=1e-5)
    np.testing.assert_allclose(drawn.next_inputs[:1], policy_inputs(np.array([[0, 2.1]])), 1e-5)


def test_a_reached_offset_is_kept_as_proposed_and_passes_its_test():
    proposed, drawn = one_attempt(Outcome.REACHED, tested=True)
    assert_offsets(drawn.actions, proposed)
    assert set(drawn.returns) == {-1}


def test_a_failed_test_adds_a_final_penalty_for_the_proposed_offset():
    proposed, drawn = one_attempt(Outcome.MISSED, tested=True)
    assert set(zip(drawn.returns, drawn.discounts, strict=True)) == {(-7, 0), (-1, 0.5)}
    assert_offsets(drawn.actions[drawn.returns == -7], proposed)
    assert_offsets(drawn.actions[drawn.returns == -1], ACHIEVED)


def test_in_hindsight_a_miss_is_an_arrival():
    _, drawn = one_attempt(Outcome.MISSED, tested=False, hindsight=1.0)
    assert (set(drawn.returns), set(drawn.discounts)) == ({0}, {0})
    tolerance = InterfaceLayer.tolerance_share * ANT.tolerance
    assert (drawn.inputs > policy_inputs(ACHIEVED)).all()
    assert (drawn.inputs < policy_inputs(ACHIEVED + (0, tolerance))).all()
