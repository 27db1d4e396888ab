import csv
import dataclasses
import os
import re
import shutil
import signal
import subprocess
import sys

import cv2
import numpy as np
import psutil
import pytest

from helpers import assert_refused, contents_of, hide, weights_of
from hide_bringup import evaluate
from hide_bringup.options import ReproduceOptions
from hide_bringup.reproduction.study import plan_sheets
from hide_bringup.reproduction.tables import TABLES
from hide_core.progress import saved_steps
from hide_core.run_directory import RunDirectory
from hide_train.presets import PRESETS
from reproduce.small_study import MAZES, RUN, small_study, wait_until


@pytest.fixture
def out(finished, tmp_path):
    return shutil.copytree(finished[0], tmp_path / "out")


def test_the_tables_hold_every_method_and_a_figure_for_each_map():
    rows = [(table, row) for table in TABLES.values() for row in table.rows]
    assert {row.planner.method for _, row in rows} == set(PRESETS)
    assert all(len(row.paper) in (0, len(table.maps)) for table, row in rows)


def test_tables_share_their_runs_and_each_kind_has_its_budget():
    sheets = plan_sheets(ReproduceOptions(table="all", seeds=2, steps=70, baseline_steps=90))
    runs = {s.name: {run for test in s.all_tests() for run in test.needs} for s in sheets}
    assert runs["transfer"] == runs["complex"]
    budgets = {run.source.method: run.steps for run in runs["simple"] | runs["ablations"]}
    assert [budgets[name] for name in ("hide", "hide-r", "hac", "classical")] == [70, 70, 90, 0]


def test_the_table_gives_every_seed_beside_the_paper(finished):
    out, result = finished
    with (out / "arm.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [(row["seed"], row["paper_percent"]) for row in rows] == [("1", "48.8"), ("2", "48.8")]
    puck, arm = (str(out / RUN.format(robot, 2)) for robot in ("puck", "arm"))
    direct = evaluate(
        "arm", out / rows[1]["map"], planner=puck, interface=puck, control=arm, episodes=2
    )
    assert int(rows[1]["successes"]) == direct.successes
    assert float(rows[1]["mean_wall_contacts"]) == direct.mean_wall_contacts

    first, second = (50 * int(row["successes"]) for row in rows)
    line = f"**{(first + second) / 2:g}** ({first}, {second})"
    assert line in (out / "arm.md").read_text()
    assert line in result.out
    assert re.search(r"6 of 6 jobs: 100%.* left", result.err)
    assert (np.ptp(cv2.imread(str(out / "arm.png")), axis=2) > 100).sum() > 50  # coloured lines


def test_what_is_finished_is_skipped(out):
    def times():
        return {
            path: path.stat().st_mtime_ns
            for path in contents_of(out / "runs") | contents_of(out / "scores")
        }

    before = times()
    assert hide(*small_study(out)).code == 0
    assert times() == before


def test_a_run_from_other_defaults_does_not_pass_for_todays(out):
    run = RunDirectory(out / RUN.format("arm", 2))
    run.change_settings(dataclasses.replace(run.settings, episode_steps=7))
    assert_refused(hide(*small_study(out)), run.path, "episode_steps")


def test_one_failed_run_leaves_the_rest_and_is_tried_again(out, finished):
    broken = out / RUN.format("arm", 1)
    shutil.rmtree(out / "scores")
    shutil.rmtree(broken)
    broken.write_text("in the way")
    result = hide(*small_study(out))
    assert result.code == 1
    assert f"{RUN.format('arm', 1)} failed: " in result.err
    assert re.search(r"\(failed, \d+\)", (out / "arm.md").read_text())

    broken.unlink()
    assert hide(*small_study(out)).code == 0
    assert (out / "arm.csv").read_text() == (finished[0] / "arm.csv").read_text()


def test_it_survives_a_killed_job_and_goes_on_after_ctrl_c(out):
    runs = [RunDirectory(out / RUN.format("puck", seed)) for seed in (1, 2)]
    for run in runs:
        shutil.rmtree(run.path)
    command = [sys.executable, "-m", "hide_bringup.cli", *small_study(out), "--workers", "1"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as study:
        wait_until(lambda: saved_steps(runs[0]))
        psutil.Process(study.pid).children(recursive=True)[-1].kill()
        wait_until(lambda: saved_steps(runs[1]))
        os.killpg(study.pid, signal.SIGINT)
        _, complaints = study.communicate(timeout=120)
    assert study.returncode == 130
    assert "died with exit code -9" in complaints
    assert "Traceback" not in complaints
    assert "(failed, not run)" in (out / "arm.md").read_text()

    arm = weights_of(out / RUN.format("arm", 1))
    assert hide(*small_study(out)).code == 0
    assert all(saved_steps(run) >= run.total_steps for run in runs)
    assert weights_of(out / RUN.format("arm", 1)) == arm
    assert "not run" not in (out / "arm.md").read_text()


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ((), "ablations"),
        (("simpel",), "simple"),
        (("simple", "--seeds", 0), "seeds"),
        (("simple", "--methods", "window-3"), "--methods"),
        (("complex", "--mazes", "nowhere.txt"), "nowhere.txt"),
        (("simple", "--mazes", "nowhere.txt"), "--mazes"),
    ],
)
def test_bad_input_is_refused_before_any_work(tmp_path, words, named):
    assert_refused(hide("reproduce", *words, "--out", tmp_path / "out"), named)
    assert not (tmp_path / "out").exists()


def test_an_edited_maze_set_is_tested_afresh(tmp_path):
    def score_path(text):
        (tmp_path / "mine.txt").write_text(text)
        (sheet,) = plan_sheets(ReproduceOptions(table="arm", mazes=tmp_path / "mine.txt"))
        return sheet.all_tests()[0].path

    assert score_path(MAZES) != score_path("S.G\n")
