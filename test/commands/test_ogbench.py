import runpy
from pathlib import Path

import pytest

pytest.importorskip("ogbench")

SCRIPT = Path(__file__).parents[2] / "examples/ogbench/evaluate.py"


def test_the_example_solves_ogbenchs_medium_maze(capsys):
    runpy.run_path(str(SCRIPT))["main"](mazes=("medium",), episodes=1)
    *tasks, _ = capsys.readouterr().out.splitlines()
    assert len(tasks) == 5
    assert sum("1 of 1" in line for line in tasks) >= 4
