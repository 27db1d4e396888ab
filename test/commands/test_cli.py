import subprocess
import sys

import pytest

from helpers import hide


def in_new_process(*words):
    """The command's result, with the packages that it imported."""
    command = [sys.executable, "-X", "importtime", "-m", "hide_bringup.cli", *words]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    return result, {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("--help", "usage: hide COMMAND"),
        ("run --help", "--video"),
        ("eval --help", "--episodes"),
        ("train --help", "--learning.control.rate"),
    ],
)
def test_help_loads_none_of_the_heavy_libraries(words, shown):
    result, imported = in_new_process(*words.split())
    assert result.returncode == 0
    assert shown in result.stdout
    assert "hide_core.errors" in imported
    assert not imported & {"torch", "mujoco", "numba", "rclpy"}


def test_bad_input_ends_the_process_with_2_before_torch_loads():
    result, imported = in_new_process("eval", "--robot", "spider")
    assert result.returncode == 2
    assert "torch" not in imported
    assert "Traceback" not in result.stderr


def test_no_arguments_show_the_commands():
    assert hide() == hide("--help")
