import json
from statistics import fmean

import numpy as np
import pytest

from helpers import COMPLEX_TESTS, hide, shared_maze
from hide_bringup import evaluate


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def traced(tmp_path, *flags):
    """The summaries and the episodes from `hide eval`."""
    result = hide("eval", "--json", "--trace", tmp_path / "trace.jsonl", *flags)
    assert (result.code, result.err) == (0, "")
    return json_lines(result.out), json_lines((tmp_path / "trace.jsonl").read_text())


def test_json_and_trace_come_in_order_and_agree(tmp_path):
    maps = ["random", "simple-forward"]
    summaries, episodes = traced(tmp_path, "--robot", "ball", "--map", *maps, "--episodes", 6)
    assert [(e["map"], e["episode"]) for e in episodes] == [(m, i) for m in maps for i in range(6)]
    assert [summary["map"] for summary in summaries] == maps
    for summary, own in zip(summaries, (episodes[:6], episodes[6:]), strict=True):
        ticks = [len(episode["xy"]) - 1 for episode in own if episode["success"]]
        assert (summary["episodes"], summary["successes"], summary["falls"]) == (6, len(ticks), 0)
        assert summary["mean_steps"] == pytest.approx(fmean(ticks), abs=0.01)
    for episode in episodes:
        there = np.abs(np.subtract(episode["xy"], episode["goal"])).max(axis=1) <= 1
        assert there.tolist() == [False] * episode["steps"] + [episode["success"]]


def test_failed_episodes_are_a_result_and_not_an_error(tmp_path):
    flags = "--robot", "ball", "--episodes", 2, "--max-steps", 3, "--map", "simple-forward"
    (summary,), episodes = traced(tmp_path, *flags)
    assert (summary["successes"], summary["mean_steps"]) == (0, None)
    assert [len(episode["xy"]) for episode in episodes] == [4, 4]
    header, row = hide("eval", *flags).out.splitlines()
    assert header.split()[:3] == ["map", "success", "episodes"]
    assert row.split()[:5] == ["simple-forward", "0.0%", "2", "0", "-"]


def test_episode_i_takes_maze_i_modulo_their_number(tmp_path):
    (tmp_path / "set.txt").write_text("SG\n\nS.G\n")
    _, episodes = traced(tmp_path, "--map", tmp_path / "set.txt", "--episodes", 5, "--max-steps", 1)
    assert [episode["goal"][0] for episode in episodes] == [6, 10, 6, 10, 6]


def test_start_and_goal_replace_the_maps_own(tmp_path):
    flags = "--map", "complex-forward", "--start", 18, 18, "--goal", 6.5, 13, "--episodes", 1
    _, (episode,) = traced(tmp_path, "--robot", "ball", *flags)
    assert (episode["xy"][0], episode["goal"], episode["success"]) == ([18, 18], [6.5, 13], True)


def test_an_episode_depends_on_its_seed_and_not_on_how_many_run_beside_it(tmp_path):
    def episodes(count, seed):
        flags = "--map", "random", "--max-steps", 40, "--episodes", count, "--seed", seed
        return traced(tmp_path, *flags)[1]

    assert episodes(2, seed=3) == episodes(7, seed=3)[:2] != episodes(2, seed=4)


@pytest.mark.parametrize("name", COMPLEX_TESTS)
@pytest.mark.parametrize(("robot", "least"), [("ant", 18), ("ball", 20)])
def test_the_shipped_policies_solve_the_complex_tests(robot, least, name):
    assert evaluate(robot, name, episodes=20).successes >= least


@pytest.mark.parametrize("name", ["wall_giant", "ogbench_giant"])
@pytest.mark.parametrize(("robot", "least"), [("ant", 4), ("ball", 5)])
def test_the_same_files_solve_far_larger_mazes(robot, least, name):
    assert evaluate(robot, shared_maze(name), episodes=5).successes >= least


@pytest.mark.parametrize(("robot", "other"), [("ant", "ball"), ("ball", "ant")])
def test_one_robots_upper_layers_drive_the_other(robot, other):
    options = {"map": "simple-forward", "episodes": 5}
    swapped = evaluate(robot, planner=other, interface=other, **options)
    assert swapped.successes >= 4
    assert swapped != evaluate(robot, **options)
