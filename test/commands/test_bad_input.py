import shutil
from pathlib import Path

import pytest

from helpers import assert_refused, hide
from hide_bringup.policies import SHIPPED


@pytest.fixture(autouse=True)
def bad_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ragged.txt").write_text("#####\n#S.G#\n###\n")
    Path("empty.txt").write_text("")
    Path("picture.png").write_bytes(b"\x89PNG\r\n\x1a\n\xff\xfe")
    Path("cut_off.txt").write_text("#####\n#S#G#\n#####\n")
    Path("ten_wide.txt").write_text("S........G\n")
    Path("typo.yaml").write_text("learning:\n  control:\n    widht: 8\n")
    Path("folder").mkdir()
    for name in ("damaged", "swapped"):
        shutil.copytree(SHIPPED / "ant", name)
    Path("damaged/control.safetensors").write_bytes(b"\0" * 100)
    shutil.copy("swapped/planner.safetensors", "swapped/control.safetensors")


@pytest.mark.parametrize("command", ["eval", "train"])
@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--map absent.txt", "no map file at absent.txt"),
        ("--map complex-foward", "did you mean 'complex-forward'"),
        ("--map ragged.txt", "ragged.txt, line 3"),
        ("--map empty.txt", "empty.txt holds no maze"),
        ("--map picture.png", "picture.png is only an image"),
        ("--map folder", "cannot read folder"),
        ("--robot spider", "the choices are ant, arm, ball, humanoid"),
        ("--control damaged", "control.safetensors is damaged"),
        ("--control swapped", "is the planner layer's policy"),
        ("--control ball", "for the ball, not the ant"),
        ("--planner folder", "no planner policy"),
        ("--planner absent", "neither a directory nor a robot"),
        ("--seed -1", "seed"),
        ("--seed many", "many"),
        ("--seed", "--seed"),
        ("--sede 1", "did you mean '--seed'"),
        ("--device tpu", "tpu"),
        ("stray", "stray"),
    ],
)
def test_bad_input_gets_a_short_message_and_starts_nothing(command, flags, cause):
    result = hide(command, *flags.split())
    assert_refused(result, cause)
    assert result.out == ""
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("evaluate", "did you mean 'eval'"),
        ("eval --map complex-forward --start 10 6", "start (10.0, 6.0) is inside a wall"),
        ("eval --map complex-forward --goal 10 6", "the nearest free point is"),
        ("eval --map complex-forward --goal -3 6", "outside complex-forward"),
        ("eval --goal 6", "--goal"),
        ("eval --episodes 0", "episodes"),
        ("eval --robot arm --map ten_wide.txt", "the limit for the arm is 9 x 9"),
        ("eval --robot absent.yaml", "cannot read absent.yaml"),
        ("run --robot rover --control ant", "for the ant, not the rover"),
        ("run --robot rover --max-speed 0", "max_speed"),
        ("run --robot rover --cmd-vel twisted", "twisted"),
        ("train --layers control --via ros", "not on open ground"),
        ("train --layers control --freeze control", "nothing to train"),
        ("eval --map random absent.txt", "absent.txt"),
        ("eval --policy damaged", "damaged"),
        ("eval --trace absent/trace.jsonl", "there is no directory absent"),
        ("eval --trace folder", "it is a directory"),
        ("train --settings typo.yaml", "did you mean 'learning.control.width'"),
        ("train --settings absent.yaml", "cannot read absent.yaml"),
        ("train --learning.control.discount 2", "learning.control.discount"),
        ("train --freeze planner interface control", "nothing to train"),
        ("train --resume --overwrite", "choose one"),
        ("train --out empty.txt", "already exists"),
        ("train --out empty.txt/run", "cannot create"),
    ],
)
def test_each_commands_own_options_are_checked(words, cause):
    result = hide(*words.split())
    assert_refused(result, cause)
    assert result.out == ""


@pytest.mark.parametrize("command", ["eval", "train"])
def test_an_unreachable_goal_exits_with_1(command):
    assert_refused(hide(command, "--map", "cut_off.txt"), "no path", "cut_off.txt", code=1)


def test_a_refused_evaluation_keeps_the_old_trace():
    Path("trace.jsonl").write_text("old")
    assert_refused(hide("eval", "--robot", "spider", "--trace", "trace.jsonl"), "spider")
    assert Path("trace.jsonl").read_text() == "old"
