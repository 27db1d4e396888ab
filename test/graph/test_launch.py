"""The launch files under the real `ros2 launch`, on a colcon build."""

import importlib.util
import os
import signal

import pytest
from geometry_msgs.msg import Twist

from graph.harness import KINEMATIC_BASE, OWN_CONTROL, assert_never_backwards, probing
from helpers import flat, map_file, short_maze
from hide_bringup.domain import claimed_domain
from hide_core.progress import saved_steps
from hide_core.protocol import LAYERS
from hide_core.ros import topics
from hide_core.run_directory import RunDirectory, policy_path

# Not `launch`: the workspace's folder of that name imports as an empty package.
pytest.importorskip("launch_ros", reason="needs a sourced ROS 2 with launch_ros")


@pytest.fixture
def domain():
    with claimed_domain() as claimed:
        yield claimed


@pytest.fixture
def launch(start, install, domain, tmp_path):
    def launched(name, *arguments):
        sourced = "bash", "-c", '. "$0" && exec "$@"', install / "local_setup.bash"
        command = "ros2", "launch", "hide_bringup", f"{name}.launch.py", *arguments
        environment = {"ROS_DOMAIN_ID": str(domain), "ROS_LOG_DIR": str(tmp_path)}
        return start(*sourced, *command, **environment, PYTHONUNBUFFERED="1")

    return launched


def has_rviz():
    from ament_index_python.packages import get_packages_with_prefixes

    return "rviz2" in get_packages_with_prefixes()


def assert_quiet(run):
    assert not any(word in run.output for word in ("Traceback", "ERROR", "died")), run.output
    assert not run.descendants()


def interrupt(run, nodes=4):
    assert len(run.descendants()) >= nodes
    os.killpg(run.process.pid, signal.SIGINT)
    assert run.finish() == 0, run.output


@pytest.mark.parametrize(("robot", "namespace"), [("ant", ""), ("ball", "left/one")])
def test_the_robot_reaches_the_goal_and_ctrl_c_is_quiet(launch, domain, tmp_path, robot, namespace):
    arguments = [f"namespace:={namespace}", "video:=a run.mp4"] if namespace else []
    arguments += ["use_rviz:=false"] if has_rviz() else []
    run = launch(f"maze_{robot}", "speed:=0", "map:=complex-flipped", *arguments)
    with probing(domain, namespace) as probe:
        run.wait_until(lambda: "process started" in run.output)
        ending = probe.ending(0)
        assert (ending.robot, ending.outcome) == (robot, "reached")
        if importlib.util.find_spec("tf2_msgs"):
            from tf2_msgs.msg import TFMessage

            heard = probe.hear(topics.Topic("tf", TFMessage))
            (stamped,) = probe.wait_until(lambda: heard)[0].transforms
            assert (stamped.header.frame_id, stamped.child_frame_id) == ("map", "base_link")
            position = stamped.transform.translation
            assert (position.x, position.y) == pytest.approx(ending.goal, abs=1)
        names = {name for name, _ in probe.node.get_topic_names_and_types()}
        outside = {name for name in names if not name.startswith(f"/{namespace}")}
        assert outside <= {"/diagnostics", "/parameter_events", "/rosout"}
    interrupt(run)
    assert_quiet(run)
    assert has_rviz() or "rviz2 is not installed" in run.output
    assert not namespace or (tmp_path / "a run.mp4").stat().st_size


@pytest.mark.parametrize("robot", ["humanoid", "arm", "rover"])
def test_each_robots_file_takes_it_through_a_maze(launch, install, domain, tmp_path, robot):
    run = launch(f"maze_{robot}", "speed:=0", "use_rviz:=false", f"map:={short_maze(tmp_path)}")
    with probing(domain) as probe:
        run.wait_until(lambda: "process started" in run.output)
        ending = probe.ending(0)
    assert (ending.robot, ending.outcome) == (robot, "reached")
    for node in run.descendants():  # it is the build that runs, and no other copy
        assert any(word.startswith(str(install)) for word in node.cmdline())
    interrupt(run)
    assert_quiet(run)


def test_robots_are_swapped_under_the_upper_layers(launch, domain, tmp_path):
    upper = launch("upper_layers", "planner:=ball", "interface:=ball", "use_rviz:=false")
    with probing(domain) as probe:
        clock = probe.hear(topics.CLOCK)
        probe.wait_until(lambda: probe.status("/planner") and probe.status("/interface"))
        for robot in ("ant", "ball"):
            pair = launch("robot", f"robot:={robot}", "speed:=0", f"map:={short_maze(tmp_path)}")
            assert probe.ending(0, robot).outcome == "reached"
            interrupt(pair, nodes=2)
            assert_quiet(pair)
    assert_never_backwards(clock)
    interrupt(upper, nodes=2)
    assert_quiet(upper)


def test_the_example_drives_and_a_stopped_node_leaves_the_rest_up(launch, start, domain, tmp_path):
    arguments = "robot:=rover", "own_control:=true", "cmd_vel:=twist_stamped", "use_rviz:=false"
    run = launch("maze", *arguments, "speed:=5", "max_steps:=9999", f"map:={short_maze(tmp_path)}")
    with probing(domain) as probe:
        subgoals = probe.hear(topics.INTERFACE_SUBGOAL)
        probe.wait_until(lambda: subgoals)
        start(*OWN_CONTROL, ROS_DOMAIN_ID=str(domain), ROS_LOG_DIR=str(tmp_path))
        assert probe.ending(0).outcome == "reached"
        nodes = {node.name(): node for node in run.descendants()}
        assert nodes.keys() == {"sim", "planner", "interface"}
        nodes["sim"].send_signal(signal.SIGINT)
        run.wait_until(lambda: "finished cleanly" in run.output)
        statuses = probe.hear(topics.DIAGNOSTICS)
        probe.wait_until(lambda: len(statuses) > 6)
    interrupt(run, nodes=2)
    assert_quiet(run)


def test_the_layers_drive_a_base_by_tf_under_a_parameter_file(launch, start, domain, tmp_path):
    (tmp_path / "slow.yaml").write_text(
        "control:\n  ros__parameters: {max_speed: 0.3, max_turn: 1}"
    )
    arguments = "cmd_vel:=twist", "params_file:=slow.yaml", "max_turn:=1.5", "use_respawn:=true"
    run = launch("base", *arguments, "use_rviz:=false")
    floor, environment = map_file(tmp_path, flat()), {"ROS_LOG_DIR": str(tmp_path)}
    start(
        *KINEMATIC_BASE,
        floor,
        "--ties",
        "tf",
        "--start",
        1,
        3,
        ROS_DOMAIN_ID=str(domain),
        **environment,
    )
    with probing(domain) as probe:
        commands = probe.hear(topics.Topic("cmd_vel", Twist))
        probe.wait_until(lambda: probe.status("/bridge").get("state") == "waiting for a goal")
        goal = probe.send_goal((3.2, 1.5))
        probe.wait_until(lambda: any(command.linear.x for command in commands))
        (planner,) = (node for node in run.descendants() if node.name() == "planner")
        planner.kill()
        assert probe.result(goal).outcome == "reached"
    assert max(command.linear.x for command in commands) == 0.3
    assert max(abs(command.angular.z) for command in commands) == 1.5
    interrupt(run)
    assert "Traceback" not in run.output and not run.descendants()


def test_training_ends_the_launch_when_it_is_done(launch, tmp_path):
    run = launch("train", "robot:=ball", "steps:=400", "out:=a run", "freeze:=[planner]")
    assert run.finish() == 0, run.output
    assert_quiet(run)
    directory = RunDirectory(tmp_path / "a run")
    assert saved_steps(directory) == 400 and directory.picture.exists()
    assert all(policy_path(directory.path, layer).exists() for layer in LAYERS)


def test_a_node_that_dies_ends_the_launch_with_an_error(launch):
    run = launch("maze_ball", "use_rviz:=false", "speed:=0")
    run.wait_until(lambda: "reached" in run.output)
    (planner,) = (node for node in run.descendants() if node.name() == "planner")
    planner.kill()
    assert run.finish() != 0
    assert "the planner node died" in run.output and "Traceback" not in run.output
    assert not run.descendants()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("maze_ant", "goal:=[2, 2]"), "hide: goal (2.0, 2.0) is inside a wall"),
        (("robot", "robot:=rover", "control:=ant"), "control policy for the ant, not the rover"),
    ],
)
def test_bad_input_is_refused_before_any_node_starts(launch, words, cause):
    run = launch(*words)
    assert run.finish() == 2
    assert cause in run.output
    assert "Traceback" not in run.output and "process started" not in run.output


def test_the_arguments_are_described(launch):
    run = launch("maze_ant", "--show-args")
    assert run.finish() == 0
    assert "Multiple of real time" in run.output and "Where the networks run" in run.output
