"""What the tests share."""

import contextlib
import io
from pathlib import Path
from typing import NamedTuple

import cv2
import hypothesis
import hypothesis.strategies
import numpy as np
import pytest

from hide_bringup.cli import main
from hide_core.body import BodyState
from hide_core.learner import Training
from hide_core.networks import seeded
from hide_core.policy_file import read_tensors
from hide_core.protocol import LAYERS, Outcome, Report, Snapshot
from hide_core.run_directory import policy_path

SHARED = Path(__file__).resolve().parents[2] / "shared"
COMPLEX_TESTS = ("complex-forward", "complex-backward", "complex-flipped", "random")

# A run that takes a second or two, in which every layer is updated.
TINY_RUN = {
    "robot": "ball",
    "steps": 1200,
    "worlds": 8,
    "episode-steps": 60,
    "learning.control.random-steps": 200,
    "learning.planner.batch": 8,
    "learning.planner.updates": 0.5,
    "learning.interface.batch": 16,
    "learning.interface.updates": 0.3,
    "learning.control.batch": 32,
    "learning.control.updates": 0.05,
    "learning.control.width": 16,
}

# A robot of a user's own: a sled on two slides, with a mast that it can swing.
OWN_MODEL = """<mujoco>
  <option timestep="0.02"/>
  <worldbody>
    <body name="hull" pos="0 0 0.5">
      <joint name="east" type="slide" axis="1 0 0" damping="2"/>
      <joint name="north" type="slide" axis="0 1 0" damping="2"/>
      <geom size="0.3" mass="0.5"/>
      <body name="mast" pos="0 0 0.4">
        <joint name="swing" axis="0 0 1" range="-45 45" damping="0.1"/>
        <geom size="0.1" mass="0.1"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor joint="east" gear="3" ctrlrange="-2 2"/>
    <motor joint="north" gear="3" ctrlrange="-2 2"/>
  </actuator>
  <keyframe><key name="swung" qpos="0 0 0.5"/></keyframe>
</mujoco>
"""
OWN_ROBOT = """name: sled
model: sled model.xml
body: hull
tick: 0.1
footprint: 0.3
cell: 1.0
tolerance: 1.0
speed: 2.5
has_heading: false
reset:
  keyframe: swung
symmetries:
  - kind: mirror
    sources: {north: -north, swing: -swing}
"""

seeds = hypothesis.strategies.integers(0, 2**32)


def examples(count):
    """Settings for a property test that tries the same `count` examples every time."""
    return hypothesis.settings(
        max_examples=count,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=[
            hypothesis.HealthCheck.too_slow,
            hypothesis.HealthCheck.function_scoped_fixture,
        ],
    )


def shared_maze(name):
    """The path of one of other people's mazes, which are kept outside the repository."""
    path = SHARED / "maps/mazes" / f"{name}.txt"
    if not path.is_file():
        pytest.skip(f"../shared/maps/mazes/{path.name} is absent")
    return path


def own_robot(directory, text=OWN_ROBOT, model=OWN_MODEL):
    """Write a robot file and its model, and return the former's path."""
    directory.mkdir(exist_ok=True)
    (directory / "sled model.xml").write_text(model)
    (directory / "my sled.yaml").write_bytes(text.encode())
    return directory / "my sled.yaml"


def short_maze(directory):
    """A file whose route bends round one block."""
    (directory / "short.txt").write_text("....\n.S..\n.#G.\n....\n")
    return str(directory / "short.txt")


def map_file(directory, values, resolution=0.05, origin=(0, 0, 0)):
    """Write an OccupancyGrid's values as a map_server map, and return the YAML file's path."""
    greys = np.select([values < 0, values > 0], [205, 0], 254).astype(np.uint8)
    cv2.imwrite(str(directory / "floor.pgm"), greys[::-1])
    (directory / "floor.yaml").write_text(
        f"image: floor.pgm\nresolution: {resolution}\norigin: {list(origin)}\n"
        "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )
    return str(directory / "floor.yaml")


def flat(door=12):
    """Values for two rooms of 2.5 x 4 m at 5 cm, joined by a door near the top of a thin wall."""
    values = np.pad(np.zeros((80, 100), dtype=np.int8), 1, constant_values=100)
    values[:, 50], values[60 : 60 + door, 50] = 100, 0
    return values


class Result(NamedTuple):
    code: int
    out: str
    err: str


def hide(*words):
    """Run the `hide` command in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = main([str(word) for word in words])
    return Result(code, out.getvalue(), err.getvalue())


def assert_refused(result, *words, code=2):
    """The command ended with a short message that holds all of `words`."""
    assert result.code == code, result
    assert result.err.startswith("hide: ")
    assert len(result.err.splitlines()) <= 2, result.err
    assert "Traceback" not in result.err
    for word in words:
        assert str(word) in result.err


def tiny_training(out, *flags):
    """The words of a very short `hide train`. Later flags override earlier ones."""
    tiny = [word for name, value in TINY_RUN.items() for word in (f"--{name}", value)]
    return [str(word) for word in ("train", *tiny, "--out", out, *flags)]


def train_tiny(out, *flags):
    result = hide(*tiny_training(out, *flags))
    assert result.code == 0, result.err
    return out


def policy_of(directory, layer):
    return read_tensors(policy_path(directory, layer), "policy", layer)


def weights_of(directory):
    """By layer, the bytes of its policy's weights."""
    tensors = {layer: policy_of(directory, layer).tensors for layer in LAYERS}
    return {layer: [t[name].tobytes() for name in sorted(t)] for layer, t in tensors.items()}


def contents_of(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def new_layer(kind, robot, worlds=1, settings=None, device="cpu", seed=0):
    """A layer with random weights. It learns if it is given `settings`."""
    rng = np.random.default_rng(seed)
    with seeded(rng):
        policy = kind.new_policy(robot, settings.width if settings else 16)
    return kind(robot, policy, worlds, device, settings and Training(settings, rng))


def standing(robot, xy, tick=0, outcome=Outcome.RUNNING):
    """A snapshot of robots that are upright and still at the points `xy`."""
    xy = np.reshape(xy, (-1, 2)).astype(float)
    count, joints = len(xy), len(robot.joints)
    body = BodyState(
        position=np.column_stack([xy, np.full(count, robot.height)]),
        orientation=np.tile([1.0, 0.0, 0.0, 0.0], (count, 1)),
        velocity=np.zeros((count, 3)),
        spin=np.zeros((count, 3)),
        joint_positions=np.zeros((count, joints)),
        joint_velocities=np.zeros((count, joints)),
    )
    return Snapshot(body, np.full(count, tick), np.full(count, outcome))


def random_body(robot, rng, count):
    orientation = rng.normal(0, (1, 0.2, 0.2, 1), (count, 4))
    return BodyState(
        position=rng.uniform((0, 0, 0.3), (24, 24, 0.8), (count, 3)),
        orientation=orientation / np.linalg.norm(orientation, axis=1, keepdims=True),
        velocity=rng.normal(size=(count, 3)),
        spin=rng.normal(size=(count, 3)),
        joint_positions=rng.normal(size=(count, len(robot.joints))),
        joint_velocities=rng.normal(size=(count, len(robot.joints))),
    )


def report(outcome, tested=False):
    """What the layer below says of world 0."""
    return Report(np.array([0]), np.array([outcome]), np.array([tested]))
