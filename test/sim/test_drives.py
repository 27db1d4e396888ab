"""The arm and the rover, whose commands are not their actuators'."""

import mujoco
import numpy as np
import pytest

from hide_sim.robots import find_robot
from hide_sim.task import open_ground
from hide_sim.world import Worlds

FIRST = np.array([0])
ARM = find_robot("arm")


def on_open_ground(robot, seed=0):
    task = open_ground(robot, 99)
    worlds = Worlds(robot, [task.blocks], 1)
    worlds.reset(0, task.blocks, task.start, np.random.default_rng(seed))
    return worlds


def hold(worlds, command, ticks):
    for _ in range(ticks):
        worlds.step(FIRST, np.array([command], dtype=float))
    return worlds.body()


def tip_of(body):
    return body.joint_positions[0, -3:]


def towards_cube(body):
    offset = body.xy[0] - tip_of(body)[:2]
    return offset / np.linalg.norm(offset)


def test_a_push_is_plain_mujoco_steps_under_the_arms_seven_servos():
    worlds = on_open_ground(ARM)
    model, start = worlds.models[0], worlds.body()
    assert (model.nu, model.nmocap, model.neq) == (7, 0, 0)
    plain, seen = mujoco.MjData(model), mujoco.MjData(model)
    worlds.copy_into(0, plain)
    for _ in range(12):
        hold(worlds, towards_cube(start), 1)
        worlds.copy_into(0, seen)
        plain.ctrl = seen.ctrl
        mujoco.mj_step(model, plain, nstep=round(ARM.info.tick / model.opt.timestep))
        np.testing.assert_allclose(seen.qpos, plain.qpos, atol=1e-6)
    assert (worlds.body().xy - start.xy)[0] @ towards_cube(start) > 0.02


@pytest.mark.parametrize("seed", range(4))
def test_the_tip_follows_commands_at_its_height_and_the_cube_stays(seed):
    worlds, pusher = on_open_ground(ARM, seed), ARM.file.pusher
    start = worlds.body()
    assert tip_of(hold(worlds, (0, 0), 5)) == pytest.approx(tip_of(start), abs=0.001)
    away = -towards_cube(start)
    body = hold(worlds, away, 8)
    moved = (tip_of(body) - tip_of(start))[:2]
    assert np.linalg.norm(moved) == pytest.approx(8 * pusher.step, rel=0.3)
    assert moved / np.linalg.norm(moved) == pytest.approx(away, abs=0.15)
    assert body.joint_velocities[0, -3:-1] @ away > 0
    assert tip_of(body)[2] == pytest.approx(pusher.height, abs=0.003)
    assert body.xy == pytest.approx(start.xy, abs=1e-4)


@pytest.mark.parametrize("command", [(1, 0), (-0.5, 0), (0, 1), (0.5, -0.5), (9, 0)])
def test_the_rover_drives_and_turns_at_its_share_of_the_limits(command):
    rover = find_robot("rover")
    body, wheels = hold(on_open_ground(rover), command, 20), rover.info.wheels
    speed, turn = np.clip(command, -1, 1) * (wheels.max_speed, wheels.max_turn)
    assert body.velocity[0, :2] == pytest.approx([speed, 0], abs=0.02)
    assert body.spin[0, 2] == pytest.approx(turn, abs=0.1)
