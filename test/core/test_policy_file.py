import dataclasses
import pickle

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from helpers import examples, new_layer
from hide_control.layer import ControlLayer
from hide_core.errors import HideError
from hide_core.networks import to_arrays
from hide_core.policy_file import FORMAT_VERSION, read_policy, write_tensors
from hide_sim.robots import find_robot

BALL = find_robot("ball").info
WEIGHTS = to_arrays(new_layer(ControlLayer, BALL).policy.state_dict())


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "control.safetensors")


def write(path, weights=WEIGHTS, **changes):
    metadata = {"kind": "policy", "layer": "control", "robot": "ball", "width": "16"}
    write_tensors(path, weights, **metadata | changes)
    return path


def load(path, robot=BALL):
    return to_arrays(ControlLayer.read_policy(path, robot).state_dict())


def refusal(path, robot=BALL):
    with pytest.raises(HideError) as caught:
        load(path, robot)
    assert str(path) in str(caught.value)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_weights_come_back_exactly(path):
    np.testing.assert_equal(load(path), WEIGHTS)
    assert list(path.parent.iterdir()) == [path]


def test_a_missing_file_is_refused(tmp_path):
    assert "there is no control policy" in refusal(tmp_path / "absent")


@pytest.mark.parametrize("content", [b"", b"not a policy\n", b"\xff" * 99, pickle.dumps(WEIGHTS)])
def test_another_kind_of_file_is_refused(path, content):
    path.write_bytes(content)
    assert "damaged" in refusal(path)


@pytest.mark.parametrize("kept", [4, 8, 100, -100, -1])
def test_a_truncated_file_is_refused(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    assert "damaged" in refusal(path)


@examples(30)
@given(st.integers(1, sum(weights.nbytes for weights in WEIGHTS.values())), st.integers(0, 7))
def test_a_flipped_bit_in_the_weights_is_noticed(path, from_end, bit):
    content = bytearray(path.read_bytes())
    content[-from_end] ^= 1 << bit
    path.with_name("flipped").write_bytes(content)
    assert "checksum" in refusal(path.with_name("flipped"))


def test_no_flipped_bit_in_the_header_crashes_or_changes_the_weights(path):
    sound = path.read_bytes()
    for place in range(8 + int.from_bytes(sound[:8], "little")):
        content = bytearray(sound)
        content[place] ^= 1 << place % 8
        path.write_bytes(content)
        try:
            weights = load(path)
        except HideError as error:
            assert str(path) in str(error)
        else:
            np.testing.assert_equal(weights, WEIGHTS)


def test_another_layers_policy_is_refused_by_name(path):
    assert "the planner layer's policy" in refusal(write(path, layer="planner"))


def test_a_checkpoint_is_not_taken_for_a_policy(path):
    assert "checkpoint" in refusal(write(path, kind="checkpoint"))


def test_another_robots_control_policy_is_refused_by_name(path):
    assert "for the ball, not the ant" in refusal(path, find_robot("ant").info)


def test_a_control_policy_for_other_actuators_is_refused_though_its_shape_fits(path):
    write(path, signature=BALL.signature)
    np.testing.assert_equal(load(path), WEIGHTS)
    rewired = dataclasses.replace(BALL, actuators=BALL.actuators[::-1])
    assert "a ball with other joints or actuators" in refusal(path, rewired)


@pytest.mark.parametrize("layer", ["planner", "interface"])
def test_the_upper_layers_suit_any_robot(path, layer):
    file = read_policy(write(path, layer=layer), layer, find_robot("ant").info)
    assert file.metadata["robot"] == "ball"


def test_a_newer_format_asks_for_an_upgrade(path):
    safetensors.numpy.save_file(WEIGHTS, path, {"format_version": str(FORMAT_VERSION + 1)})
    assert "upgrade" in refusal(path)


def test_someone_elses_safetensors_file_is_refused(path):
    safetensors.numpy.save_file(WEIGHTS, path)
    assert "not a HiDe policy" in refusal(path)


def test_weights_of_the_wrong_shape_are_refused(path):
    assert "does not hold the weights" in refusal(write(path, width="17"))


def test_weights_that_are_not_numbers_are_refused(path):
    weights = WEIGHTS | {"last.bias": np.full_like(WEIGHTS["last.bias"], np.nan)}
    assert "not finite" in refusal(write(path, weights))
