import math

import numpy as np
import pytest

from helpers import OWN_MODEL, OWN_ROBOT, own_robot
from hide_core.errors import HideError
from hide_sim.robots import ROBOTS, find_robot
from hide_sim.task import open_ground
from hide_sim.world import Worlds


def refusal(path):
    with pytest.raises(HideError) as caught:
        find_robot(path)
    assert str(path) in str(caught.value)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_the_description_follows_from_the_file_and_the_model(tmp_path):
    info = find_robot(own_robot(tmp_path)).info
    assert (info.name, info.tick, info.height, info.patience) == ("sled", 0.1, 0.5, 10)
    assert (info.joints, info.actuators) == (("east", "north", "swing"), ("east", "north"))
    (swing,) = info.sensed_joints
    assert (swing.name, swing.high) == ("swing", pytest.approx(math.pi / 4))


def test_the_robot_starts_in_its_keyframe_and_commands_span_the_control_range(tmp_path):
    robot = find_robot(own_robot(tmp_path))
    task = open_ground(robot, 99)
    worlds = Worlds(robot, [task.blocks], 1)
    worlds.reset(0, task.blocks, task.start, np.random.default_rng(0))
    assert worlds.body().joint_positions[0] == pytest.approx([*task.start, 0.5], abs=0.01)
    for _ in range(30):
        worlds.step(np.array([0]), np.array([[1.0, -0.5]]))
    assert worlds.body().velocity[0] == pytest.approx([3, -1.5, 0], abs=0.01)  # force / damping


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(OWN_ROBOT.replace("\n", "\r\n"), id="crlf"),
        pytest.param("\ufeff" + OWN_ROBOT, id="bom"),
        pytest.param(OWN_ROBOT.replace("tick", "Tick").replace("body", "BODY"), id="capital keys"),
        pytest.param(OWN_ROBOT.replace("mirror", "Mirror"), id="capital choice"),
        pytest.param(OWN_ROBOT.replace("has_heading: false", "has-heading: No"), id="no"),
        pytest.param(OWN_ROBOT.replace("false", "FALSE"), id="capital truth"),
        pytest.param(OWN_ROBOT.replace("0.1", "1e-1"), id="exponent"),
        pytest.param(OWN_ROBOT.replace("0.3", ".30"), id="no leading zero"),
        pytest.param(OWN_ROBOT.replace("1.0", "1"), id="whole number"),
        pytest.param(OWN_ROBOT.replace("2.5", "'+2.5'"), id="quoted and signed"),
        pytest.param(OWN_ROBOT.replace("sled model", "./sled model"), id="dot in the path"),
        pytest.param(OWN_ROBOT.replace("  - kind", "    kind"), id="one entry for a list"),
        pytest.param(OWN_ROBOT + "fall:\nwheels: null\n", id="empty sections"),
    ],
)
def test_each_way_of_writing_the_file_gives_the_same_robot(tmp_path, text):
    assert text != OWN_ROBOT
    assert find_robot(own_robot(tmp_path, text)).info == find_robot(own_robot(tmp_path)).info


@pytest.mark.parametrize(
    ("old", "new", "causes"),
    [
        ("body: hull", "body: Hull", ["unknown body 'Hull'", "mean 'hull'", "are hull, mast"]),
        ("reset:", "physics: {remove: [keel]}\nreset:", ["body 'keel'", "are hull, mast"]),
        ("swung", "home", ["unknown keyframe 'home'", "the choices are swung"]),
        ("-swing", "-boom", ["joint or actuator 'boom'", "are east, north, swing"]),
        ("{north:", "{south:", ["joint or actuator 'south'", "are east, north, swing"]),
        ("sled model.xml", "absent.xml", ["there is no model at", "absent.xml"]),
        ("sled model.xml", "package://absent/a.xml", ["'absent', which is not installed"]),
        ("sled model.xml", "package://gymnasium/a.xml", ["there is no model at"]),
        ("sled model.xml", "my sled.yaml", []),
        ("tick: 0.1", "tick: 0.05", ["tick is 0.05", "timestep (0.02) times a whole number"]),
        ("tick: 0.1", "tick: 0.005", ["tick is 0.005"]),
        ("tick: 0.1", "tick: 0", ["'tick'"]),
        ("tick: 0.1", "tick: 0,1", ["'tick'"]),
        ("tick: 0.1", "tick: 100 ms", ["'tick'"]),
        ("tick: 0.1", "tick: nan", ["'tick'"]),
        ("tick: 0.1\n", "", ["needs the key 'tick'"]),
        ("footprint", "footprnt", ["did you mean 'footprint'"]),
        ("name: sled", "name: my sled", ["name 'my sled' may hold only letters"]),
        ("reset:", "mazes: {block: 2.5}\nreset:", ["mazes.block is 2.5", "cell (1)"]),
        ("mirror", "spiral", ["spiral"]),
        ("north: -north", "north: east, east: east", ["contradict"]),
        ("north: -north", "north: east, east: -north", ["contradict"]),
        ("north: -north, swing: -swing", "north: swing", ["only one is an actuator"]),
    ],
)
def test_a_mistake_in_the_file_is_named_with_the_way_out(tmp_path, old, new, causes):
    message = refusal(own_robot(tmp_path, OWN_ROBOT.replace(old, new)))
    assert all(cause in message for cause in causes), message


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        pytest.param("", "", id="empty"),
        pytest.param(OWN_MODEL[:200], "XML", id="cut short"),
        pytest.param(OWN_MODEL.replace('joint="east"', 'joint="west"'), "west", id="inconsistent"),
        pytest.param(OWN_MODEL.replace('"1 0 0"', '"0 0 1"'), "a free joint", id="cannot move"),
        pytest.param(
            OWN_MODEL.replace("<actuator>", "<!--").replace("</actuator>", "-->"),
            "no actuators",
            id="no actuators",
        ),
    ],
)
def test_a_broken_model_is_refused(tmp_path, model, cause):
    assert cause in refusal(own_robot(tmp_path, model=model))


@pytest.mark.parametrize(
    ("name", "old", "new", "kind", "valid"),
    [
        ("rover", "left: left_wheel", "left: port", "actuator 'port'", "left_wheel, right_wheel"),
        ("arm", "site: robot0:grip", "site: tip", "site 'tip'", "robot0:grip"),
        ("arm", "robot0:wrist_roll_joint", "wrist", "joint 'wrist'", "robot0:elbow_flex_joint"),
        ("arm", "base: robot0:base_link", "base: foot", "body 'foot'", "robot0:base_link"),
    ],
)
def test_a_drives_wrong_name_lists_the_valid_ones(tmp_path, name, old, new, kind, valid):
    text = ROBOTS[name].read_text().replace("rover.xml", str(ROBOTS[name].with_suffix(".xml")))
    message = refusal(own_robot(tmp_path, text.replace(old, new)))
    assert f"unknown {kind}" in message
    assert valid in message.partition("the choices are")[2]


@pytest.mark.parametrize("name", ROBOTS)
def test_a_built_in_robot_is_such_a_file(name):
    assert find_robot(ROBOTS[name]).info == find_robot(name.upper()).info
    assert find_robot(name).info.name == name
