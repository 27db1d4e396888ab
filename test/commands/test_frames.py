import math

import numpy as np
import pytest

from hide_bringup.frames import Frames, Pose, Reading, Track


def planar(x, y, yaw):
    return Pose(np.array([x, y, 0.0]), np.array([math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)]))


def plain(pose):
    return pytest.approx([*pose.position[:2], pose.yaw], abs=1e-9)


def test_a_frame_is_found_up_down_and_across_its_tree_but_not_in_another():
    frames = Frames()
    frames.set("map", "odom", planar(1, 0, math.pi / 2))
    frames.set("odom", "base", planar(2, 0, 0))
    frames.set("map", "dock", planar(1, 5, 0))
    assert plain(frames.find("base", "map")) == [1, 2, math.pi / 2]
    assert plain(frames.find("map", "base")) == [-2, 1, -math.pi / 2]
    assert plain(frames.find("dock", "base")) == [3, 0, -math.pi / 2]
    assert frames.find("laser", "map") is None


def test_frames_that_are_each_others_parents_end_the_search():
    frames = Frames()
    frames.set("a", "b", planar(1, 0, 0))
    frames.set("b", "a", planar(1, 0, 0))
    assert frames.find("a", "map") is None


def test_a_pose_between_readings_follows_the_nearest_ones_velocities():
    track, motion = Track(), (np.array([0.5, 0, 0]), np.array([0, 0, 1.0]))
    for second in (1, 2):
        track.readings.append(
            Reading(second * 10**9, "odom", "base", planar(second, 0, math.pi / 2), *motion)
        )
    assert plain(track.pose_at(1_100_000_000)) == [1, 0.05, math.pi / 2 + 0.1]
    assert plain(track.pose_at(0)) == [2, 0, math.pi / 2]
