"""The wheel, installed in new environments outside the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from helpers import short_maze

ROOT = Path(__file__).parents[2]
LIBRARIES = Path(sysconfig.get_path("purelib"))
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """An environment that has the wheel, and links to this one's libraries but not to HiDe."""
    scratch = tmp_path_factory.mktemp("wheel")
    ignored = shutil.ignore_patterns("__pycache__", "*.egg-info", "launch")
    shutil.copytree(ROOT / "src", scratch / "src", ignore=ignored)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, scratch)
    build = "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", scratch, scratch
    subprocess.run([*PIP, *build], check=True)
    shutil.rmtree(scratch / "src")

    venv.create(home := scratch / "a new environment", system_site_packages=True)
    (wheel,), (libraries,) = scratch.glob("*.whl"), home.glob("lib/*/site-packages")
    install = "--python", home / "bin/python", "install", "--no-deps", "--no-index", wheel
    subprocess.run([*PIP, *install], check=True)
    for library in LIBRARIES.iterdir():
        if "hide" not in library.name and library.suffix != ".pth":
            (libraries / library.name).symlink_to(library)
    return home


def hide(home, *words):
    command = [home / "bin/hide", *map(str, words)]
    return subprocess.run(command, cwd=home, capture_output=True, text=True)


def test_it_is_the_wheel_that_runs(installed):
    command = [installed / "bin/python", "-c", "import hide_sim; print(hide_sim.__file__)"]
    assert subprocess.check_output(command, cwd=installed, text=True).startswith(str(installed))


def test_run_has_its_policies_and_robot_files(installed):
    flags = "--robot", "rover", "--map", short_maze(installed), "--speed", 0
    result = hide(installed, "run", *flags)
    assert result.returncode == 0 and "reached the goal" in result.stdout, result.stderr


def test_without_ros_eval_works_and_the_graph_says_what_to_install(installed):
    # Hiding them by name also works where they come from a sourced ROS.
    hidden = ["rclpy", *(f"{name}_msgs" for name in ("geometry", "nav", "sensor", "std"))]
    (libraries,) = installed.glob("lib/*/site-packages")
    (libraries / "no_ros.pth").write_text(
        f"import sys; sys.modules.update(dict.fromkeys({hidden}))"
    )
    result = hide(installed, "eval", "--map", "random", "--episodes", 2, "--json")
    assert json.loads(result.stdout)["successes"] == 2, result.stderr
    for words in (["run"], ["eval", "--via", "ros"], ["train", "--via", "ros"]):
        result = hide(installed, *words)
        assert result.returncode == 2 and "hide-ros[ros]" in result.stderr, result.stderr
