"""Each conversion survives the wire: serialisation is where rclpy corrupts numbers."""

from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import String

from hide_core.body import BodyState
from hide_core.errors import HideError
from hide_core.grid import Grid
from hide_core.robot import RobotInfo
from hide_core.ros import messages, payloads
from hide_sim.robots import ROBOTS, find_robot

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)
numbers = st.floats(-1e6, 1e6)
stamps = st.integers(0, 2**31 * 10**9 - 1)
grids = st.builds(
    Grid,
    arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)),
    st.sampled_from([0.025, 0.05, 0.1, 1, 4.0]),
    st.tuples(numbers, numbers),
)
bodies = st.builds(
    BodyState, *(arrays(float, (1, width), elements=numbers) for width in (3, 4, 3, 3, 2, 2))
)


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


@seeded
@given(bodies, stamps)
def test_a_body_comes_back_exactly_whatever_the_order_of_its_joints(body, stamp):
    odometry = sent(messages.odometry_message(body, stamp))
    values = {"position": body.joint_positions[0, ::-1], "velocity": body.joint_velocities[0, ::-1]}
    joints = sent(messages.joint_message(["knee", "hip"], stamp, **values))
    received = messages.body_state(odometry, joints, ["hip", "knee"])
    assert messages.stamp_of(odometry) == messages.stamp_of(joints) == stamp
    for field in fields(BodyState):
        np.testing.assert_array_equal(getattr(received, field.name), getattr(body, field.name))


@seeded
@given(grids, stamps)
def test_a_grid_comes_back_exactly(grid, stamp):
    received = messages.grid_of(sent(messages.grid_message(grid, stamp)))
    np.testing.assert_array_equal(received.blocked, grid.blocked)
    assert (received.resolution, received.origin) == (grid.resolution, grid.origin)


@seeded
@given(arrays(st.sampled_from([np.int64, np.float32, np.float64]), 2, elements=st.integers(-9, 9)))
def test_an_offset_of_any_number_type_keeps_its_value(offset):
    vector = sent(messages.offset_message(offset, 0)).vector
    assert [vector.x, vector.y, vector.z] == [*offset.tolist(), 0]


@seeded
@given(st.lists(st.tuples(numbers, numbers), max_size=8))
def test_a_path_keeps_its_points(points):
    path = sent(messages.path_message(np.reshape(points, (-1, 2)), 0))
    assert [(p.pose.position.x, p.pose.position.y) for p in path.poses] == points


@seeded
@given(stamps, st.tuples(numbers, numbers), st.text())
def test_an_episode_state_comes_back_exactly(stamp, goal, robot):
    state = payloads.EpisodeState(
        stamp,
        "running",
        episode=1,
        tick=2,
        position=goal[::-1],
        goal=goal,
        map_stamp=3,
        robot=robot,
        steps=4,
    )
    assert payloads.from_json(sent(payloads.json_message(state)), type(state)) == state


@pytest.mark.parametrize("name", ROBOTS)
def test_robot_info_comes_back_exactly(name):
    info = find_robot(name).info
    assert payloads.from_json(sent(payloads.json_message(info)), RobotInfo) == info


def test_unknown_and_probably_occupied_cells_are_blocked():
    message = messages.grid_message(
        Grid(np.zeros((1, 4), bool), 1), 0, np.array([[64, -1, 65, 100]])
    )
    assert messages.grid_of(sent(message)).blocked.tolist() == [[False, True, True, True]]


def test_a_missing_joint_is_named():
    message = messages.joint_message(["hip"], 0, effort=np.zeros(1))
    with pytest.raises(HideError, match="no effort for knee"):
        messages.joint_values(message, "effort", ["hip", "knee"])


@pytest.mark.parametrize("text", ["", "{", "[]", '{"stamp": "soon", "outcome": "reached"}'])
def test_malformed_json_is_refused(text):
    with pytest.raises(HideError, match="not a valid Result"):
        payloads.from_json(String(data=text), payloads.Result)
