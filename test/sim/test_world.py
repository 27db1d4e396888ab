import mujoco
import numpy as np
import pytest
from hypothesis import given

from helpers import examples, seeds
from hide_core.body import sense
from hide_core.grid import Grid
from hide_sim.robots import find_robot
from hide_sim.task import load_tasks
from hide_sim.world import Worlds

OPEN = Grid(np.zeros((1, 1), dtype=bool), 100.0)


def model_of(name, blocks=OPEN):
    return Worlds(find_robot(name), [blocks], 1).models[0]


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


@pytest.mark.parametrize("name", ["ant", "rover"])
@pytest.mark.parametrize("yaw", [0.0, 2.5, -1.0])
def test_a_reset_can_set_the_heading(name, yaw):
    worlds = Worlds(find_robot(name), [OPEN], 1)
    worlds.reset(0, OPEN, (6.0, 7.0), np.random.default_rng(0), yaw)
    heading = sense(worlds.robot.info, worlds.body()).heading[0]
    assert heading == pytest.approx([np.cos(yaw), np.sin(yaw)])


def test_a_body_that_cannot_turn_ignores_the_heading():
    worlds = Worlds(find_robot("ball"), [OPEN], 2)
    for world, yaw in enumerate((None, 2.0)):
        worlds.reset(world, OPEN, (6.0, 7.0), np.random.default_rng(0), yaw)
    assert np.array_equal(*worlds.body().orientation)


@pytest.mark.parametrize(
    ("cells", "is_off"),
    [((0.1, 0.1), False), ((8.4, 2.4), False), ((8.6, 1), True), ((4, -0.6), True), ((1, 3), True)],
)
def test_the_edge_of_a_table_is_where_its_map_lies(cells, is_off):
    table = Grid(np.zeros((2, 8), dtype=bool), 0.05, (3.0, -2.0), 2.0)
    worlds = Worlds(find_robot("puck"), [OPEN, table], 1)
    worlds.reset(0, table, tuple(table.to_metres(np.array(cells))), np.random.default_rng(0))
    assert worlds.have_fallen(worlds.body()).tolist() == [is_off]
