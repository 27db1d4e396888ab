import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from hide_bringup import Navigator
from hide_core.errors import HideError
from hide_sim import gym_env

NAMES = [name for name in gymnasium.registry if name.startswith("hide/")]


def test_each_robot_has_a_maze_and_a_reach_environment():
    robots = "Ant", "Ball", "Humanoid", "Arm", "Rover", "Puck"
    assert {f"hide/{r}{job}-v0" for r in robots for job in ("Maze", "Reach")} == {*NAMES}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", NAMES)
def test_gymnasiums_checker_passes(name):
    env = gymnasium.make(name, render_mode="rgb_array").unwrapped
    check_env(env)
    assert len(np.unique(env.render().reshape(-1, 3), axis=0)) > 2


@pytest.mark.parametrize("name", NAMES)
def test_the_shipped_policies_arrive_and_compute_reward_agrees_with_each_step(name):
    env = gymnasium.make(name).unwrapped
    navigator, (_, info) = Navigator(env.robot.info.name), env.reset(seed=0)
    navigator.set_goal(env.task.grid, env.task.goal)
    steps, ended = [], False
    while not ended:
        seen, reward, ended, cut_short, info = env.step(navigator.step(info["body"]))
        assert not cut_short
        steps.append((seen["achieved_goal"], seen["desired_goal"], info, reward))
    achieved, desired, infos, rewards = map(np.array, zip(*steps, strict=True))
    assert info["is_success"]
    assert rewards.tolist() == [-1] * (len(steps) - 1) + [0]
    assert np.array_equal(env.compute_reward(achieved, desired, infos), rewards)
    assert np.array_equal(env.compute_terminated(achieved, desired, infos), rewards == 0)
    assert not env.compute_reward(achieved, achieved, infos).any()


def test_the_step_limit_truncates_and_does_not_terminate():
    env = gymnasium.make("hide/BallMaze-v0", map="simple-forward")
    env.reset(seed=0)
    endings = [env.step(np.zeros(2, np.float32))[2:4] for _ in range(500)]
    assert endings == [(False, False)] * 499 + [(False, True)]


def test_a_fall_is_never_an_arrival():
    env, goals = gym_env.MazeEnv("ant"), np.zeros((2, 2))
    infos = [{"fell": True}, {"fell": False}]
    assert env.compute_reward(goals, goals, infos).tolist() == [-1, 0]
    assert env.compute_terminated(goals, goals + 9, infos).tolist() == [True, False]
    assert env.compute_reward(goals, goals, None).tolist() == [0, 0]


def test_the_environments_can_be_vectorised():
    envs = gymnasium.make_vec("hide/BallReach-v0", 2, vectorization_mode="sync")
    seen, _ = envs.reset(seed=0)
    assert not np.array_equal(*seen["desired_goal"])
    seen, *_ = envs.step(np.array([[1, 0], [-1, 0]], np.float32))
    assert seen["achieved_goal"][0, 0] > seen["achieved_goal"][1, 0]


def test_a_maze_file_may_be_a_path(tmp_path):
    (tmp_path / "maze.txt").write_text("S.G\n")
    seen, _ = gym_env.MazeEnv("ball", tmp_path / "maze.txt").reset(seed=0)
    assert seen["desired_goal"].tolist() == [10, 2]


@pytest.mark.parametrize("action", [[1.0], [1.0, 0.0, 0.0], [np.nan, 0.0]])
def test_a_bad_action_is_refused(action):
    env = gym_env.MazeEnv("ball")
    env.reset(seed=0)
    with pytest.raises(HideError, match="2 finite numbers"):
        env.step(np.array(action))
