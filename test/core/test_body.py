import dataclasses

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import examples, random_body, seeds
from hide_core.body import feature_count, rotations, sense
from hide_sim.robots import find_robot

ANT, BALL = find_robot("ant").info, find_robot("ball").info


def test_rotations_and_uprightness_agree_with_mujoco():
    body = random_body(ANT, np.random.default_rng(0), 10)
    matrices = np.empty((10, 9))
    for matrix, quaternion in zip(matrices, body.orientation, strict=True):
        mujoco.mju_quat2Mat(matrix, quaternion)
    np.testing.assert_allclose(rotations(body.orientation).reshape(10, 9), matrices, atol=1e-12)
    np.testing.assert_allclose(body.uprightness, matrices[:, 8], atol=1e-12)


@examples(30)
@given(seeds, st.floats(-np.pi, np.pi))
def test_the_ant_feels_the_same_wherever_it_stands_and_faces(seed, angle):
    body = random_body(ANT, np.random.default_rng(seed), 1)
    turn, turned = np.array([np.cos(angle / 2), 0, 0, np.sin(angle / 2)]), np.empty((1, 4))
    mujoco.mju_mulQuat(turned[0], turn, body.orientation[0])
    moved = dataclasses.replace(body, position=body.position + (70, -9, 0), orientation=turned)
    before, after = sense(ANT, body), sense(ANT, moved)
    assert before.features.shape == (1, feature_count(ANT))
    np.testing.assert_allclose(after.features, before.features, atol=1e-9)
    assert complex(*after.heading[0]) == pytest.approx(
        complex(*before.heading[0]) * np.exp(1j * angle)
    )


def test_the_ball_does_not_feel_its_joints_which_are_its_place():
    body = random_body(BALL, np.random.default_rng(0), 4)
    moved = dataclasses.replace(
        body, position=body.position + (5, 5, 0), joint_positions=body.joint_positions + 5
    )
    assert np.array_equal(sense(BALL, moved).features, sense(BALL, body).features)
    assert np.array_equal(sense(BALL, body).heading, [(1, 0)] * 4)
