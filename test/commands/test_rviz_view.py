import pytest
import yaml

from helpers import flat, map_file
from hide_bringup.graph import base_graph, run_graph
from hide_bringup.launch_options import BaseOptions
from hide_bringup.options import RunOptions
from hide_bringup.rviz_view import CONFIG, write_config


def view_of(nodes, directory):
    """The camera's focus and distance, and the plan's width."""
    view = yaml.safe_load(write_config(nodes, directory).read_text())["Visualization Manager"]
    camera, focus = view["Views"]["Current"], view["Views"]["Current"]["Focal Point"]
    return focus["X"], focus["Y"], camera["Distance"], view["Displays"][2]["Line Width"]


def test_the_stored_config_is_that_of_the_ants_maze(tmp_path):
    written = write_config(run_graph(RunOptions()), tmp_path)
    assert yaml.safe_load(written.read_text()) == yaml.safe_load(CONFIG.read_text())


def test_the_camera_fits_a_table_and_a_map_far_from_the_origin(tmp_path):
    arm = run_graph(RunOptions(robot="arm"))
    assert view_of(arm, tmp_path) == pytest.approx((0.225, 0.225, 0.675, 0.004))
    floor = map_file(tmp_path, flat(), origin=(-100, 50, 0))
    rover = run_graph(RunOptions(robot="rover", map=floor))
    assert view_of(rover, tmp_path) == pytest.approx((-97.45, 52.05, 7.65, 0.02))


def test_a_real_base_keeps_the_camera(tmp_path):
    assert view_of(base_graph(BaseOptions()), tmp_path) == pytest.approx((12, 12, 36, 0.02))
