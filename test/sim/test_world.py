import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from helpers import examples, seeds
from hide_core.grid import Grid
from hide_sim.robots import find_robot
from hide_sim.scene import Scenes, wall_boxes
from hide_sim.task import load_tasks
from hide_sim.world import Worlds

OPEN = Grid(np.zeros((1, 1), dtype=bool), 100.0)


def model_of(name, blocks=OPEN):
    return Scenes(find_robot(name), [blocks]).model(blocks)


@examples(100)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=8), fill=st.nothing()))
def test_wall_boxes_cover_each_wall_once_and_nothing_else(walls):
    grid, covered = Grid(walls, 4.0, (-8.0, 2.0)), np.zeros(walls.shape, dtype=int)
    for (left, bottom), (right, top) in grid.to_cells(wall_boxes(grid).reshape(-1, 2, 2)):
        covered[int(bottom) : int(top), int(left) : int(right)] += 1
    assert np.array_equal(covered, walls)


def test_a_block_is_four_metres_wide_and_two_high():
    model = model_of("ant", Grid(np.array([[False, True]]), 4.0))
    (wall,) = np.flatnonzero(model.geom_type == mujoco.mjtGeom.mjGEOM_BOX)
    assert model.geom_pos[wall].tolist() == [6, 2, 1]
    assert model.geom_size[wall].tolist() == [2, 2, 1]


def test_the_ant_is_the_papers():
    model, info = model_of("ant"), find_robot("ant").info
    assert model.body("torso").subtreemass[0] == pytest.approx(0.911, abs=0.001)
    assert (model.opt.timestep, info.tick, info.tolerance) == (0.02, 0.2, 1.0)
    assert model.opt.integrator == mujoco.mjtIntegrator.mjINT_RK4
    assert model.actuator_gear[:, 0].tolist() == [16] * 8
    assert model.actuator_ctrlrange.tolist() == [[-1, 1]] * 8
    assert tuple(model.actuator(index).name for index in range(8)) == info.actuators
    for joint in info.sensed_joints:
        assert model.joint(joint.name).range == pytest.approx([joint.low, joint.high])


def test_the_ball_is_the_papers():
    model = model_of("ball")
    assert model.body("ball").mass[0] == pytest.approx(0.3)
    assert (model.opt.timestep, find_robot("ball").info.tick) == (0.02, 0.1)
    assert model.actuator_gear[:, 0].tolist() == [10, 10]


def test_the_ant_is_reset_with_the_papers_noise():
    worlds, rng = Worlds(find_robot("ant"), [OPEN], 200), np.random.default_rng(0)
    for world in range(200):
        worlds.reset(world, OPEN, (6.0, 7.0), rng)
    body = worlds.body()
    assert np.array_equal(body.xy, [(6, 7)] * 200)
    assert 0.09 < np.abs(body.position[:, 2] - 0.75).max() <= 0.1
    assert 0.09 < np.abs(body.joint_positions).max() <= 0.1
    assert body.joint_velocities.std() == pytest.approx(0.1, rel=0.1)


def test_a_tick_of_the_ant_is_ten_plain_mujoco_steps():
    worlds, rng = Worlds(find_robot("ant"), [OPEN], 2), np.random.default_rng(0)
    worlds.reset(1, OPEN, (6.0, 7.0), rng)
    model, idle = worlds.models[1], worlds.body().position[0]
    worlds.copy_into(1, data := mujoco.MjData(model))
    for commands in rng.uniform(-1, 1, (3, 8)):
        worlds.step(np.array([1]), commands[None])
        data.ctrl = commands
        mujoco.mj_step(model, data, nstep=10)
    body = worlds.body()
    np.testing.assert_allclose(body.position[1], data.qpos[:3], atol=1e-6)
    np.testing.assert_allclose(body.joint_velocities[1], data.qvel[6:], atol=1e-5)
    assert np.array_equal(body.position[0], idle)


@examples(5)
@given(seeds)
def test_the_ball_never_ends_a_tick_in_a_wall_or_beyond_the_maze(seed):
    ball, rng = find_robot("ball"), np.random.default_rng(seed)
    tasks = load_tasks("random", ball, 8, seed)
    worlds, touched = Worlds(ball, [task.blocks for task in tasks], 8), False
    for world, task in enumerate(tasks):
        worlds.reset(world, task.blocks, task.start, rng)
    for commands in rng.choice([-1.0, 0.0, 1.0], (8, 8, 2)).repeat(25, axis=0):
        worlds.step(np.arange(8), commands)
        touched |= worlds.touching_walls().any()
        for task, xy in zip(tasks, worlds.body().xy, strict=True):
            assert not task.blocks.blocked[task.blocks.cell_of(xy)]
    assert touched
