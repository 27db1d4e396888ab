"""`hide run --video`, on paths that YAML, ffmpeg or a shell might take for something else."""

import re
import shutil

import imageio_ffmpeg
import numpy as np
import pytest

from hide_bringup.policies import SHIPPED
from hide_bringup.video import FRAMES_PER_SECOND
from hide_core.ros.markers import COLOURS

TALL_MAZE = "###\n#G#\n#.#\n#.#\n#.#\n#S#\n###"


def read_frames(path):
    reader = imageio_ffmpeg.read_frames(f"file:{path}", output_params=["-fps_mode", "passthrough"])
    width, height = next(reader)["size"]
    return [np.frombuffer(frame, np.uint8).reshape(height, width, 3) for frame in reader]


def rows_showing(frame, name):
    """The row of each pixel above the caption that has a marker's colour."""
    error = np.abs(frame[:576] - 255 * np.array(COLOURS[name][:3])).max(axis=2)
    return np.nonzero(error < 25)[0]


@pytest.mark.parametrize(
    ("video", "maze", "policy"),
    [("a: 'b' \"c\" #é.mp4", "1e3", "true"), ("100%d [x].GIF", "it's: a maze", "010")],
)
def test_a_video_has_a_frame_per_tick_and_shows_the_run(hide, tmp_path, video, maze, policy):
    (tmp_path / maze).write_text(TALL_MAZE)
    shutil.copytree(SHIPPED / "ball", tmp_path / policy)
    flags = "--map", maze, "--policy", policy, "--video", video
    run = hide("run", "--robot", "ball", "--speed", 0, *flags)
    assert run.finish() == 0, run.output
    _, result, where = run.output.splitlines()
    assert result.endswith(f"on {maze}") and where == f"the video is at {tmp_path / video}"

    ticks = int(re.search(r"in (\d+) ticks", result)[1])
    frames = read_frames(tmp_path / video)
    assert len(frames) == 1 + ticks + FRAMES_PER_SECOND  # the start, and a second of the ending
    for name in ("robot", "goal", "window", "interface_subgoal"):
        assert any(len(rows_showing(frame, name)) > 10 for frame in frames[:3]), name
    rows_per_block = 576 / 7
    first, last = (np.median(rows_showing(frames[i], "robot")) for i in (0, -1))
    assert first == pytest.approx(5.5 * rows_per_block, abs=3)
    assert last == pytest.approx(1.5 * rows_per_block, abs=0.3 * rows_per_block)


def test_a_run_that_begins_at_its_goal_still_has_a_video(hide, tmp_path):
    run = hide("run", "--robot", "ball", "--start", 6, 6, "--goal", 6, 6, "--video", "still.mp4")
    assert run.finish() == 0, run.output
    assert len(read_frames(tmp_path / "still.mp4")) == 1 + FRAMES_PER_SECOND
