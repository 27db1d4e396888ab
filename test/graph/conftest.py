import itertools
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from graph.harness import HIDE, Program

ROOT = Path(__file__).parents[2]


@pytest.fixture
def start(tmp_path: Path) -> Iterator[Callable[..., Program]]:
    """Starts a command in `tmp_path`, with keywords added to its environment."""
    numbers = itertools.count()
    with ExitStack() as programs:

        def started(*command: object, **changes: str) -> Program:
            environment = os.environ | {"TMPDIR": str(tmp_path)} | changes
            program = Program(command, tmp_path / f"{next(numbers)}.log", environment)
            return programs.enter_context(closing(program))

        yield started


@pytest.fixture
def hide(start: Callable[..., Program]) -> Callable[..., Program]:
    return lambda *flags, **changes: start(*HIDE, *flags, **changes)


@pytest.fixture(scope="session")
def install(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The install space of a plain `colcon build`, in the root of a copy of the workspace."""
    root = tmp_path_factory.mktemp("workspace")
    for name in ("src", "launch"):
        ignored = shutil.ignore_patterns("__pycache__", "*.egg-info")
        shutil.copytree(ROOT / name, root / name, symlinks=True, ignore=ignored)
    for name in ("colcon.meta", "pyproject.toml"):
        shutil.copy(ROOT / name, root)
    # The ROS wheels put package manifests in .venv. Crawling it would find a duplicate here.
    shutil.copytree(root / "src/hide_train", root / ".venv/share/hide_train")
    command = [sys.executable, "-m", "colcon", "build"]
    build = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert build.returncode == 0, build.stdout + build.stderr
    return root / "install"
