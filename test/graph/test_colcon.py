"""What `colcon build` installs."""

import os

import pytest

from hide_bringup.graph import NodeSpec
from hide_core.protocol import LAYERS

PACKAGES = [f"hide_{name}" for name in ("core", "sim", *LAYERS, "train", "bringup")]


def test_the_seven_packages_are_installed_and_indexed(install):
    markers = install.glob("*/share/ament_index/resource_index/packages/*")
    assert sorted(marker.name for marker in markers) == sorted(PACKAGES)


@pytest.mark.parametrize("name", ["sim", *LAYERS, "recorder"])
def test_each_node_is_where_launch_looks_for_it(install, name):
    package = NodeSpec(name, {}).package
    assert os.access(install / package / "lib" / package / name, os.X_OK)


def test_launch_files_rviz_config_models_and_policies_are_installed(install):
    launch = install / "hide_bringup/share/hide_bringup/launch"
    assert {path.name for path in launch.iterdir()} == {
        f"{name}.launch.py" for name in ("maze_ant", "maze_ball", "train")
    }
    policies = [f"policies/{r}/{layer}.safetensors" for r in ("ant", "ball") for layer in LAYERS]
    for data in ("rviz/hide.rviz", *policies):
        assert list(install.glob(f"hide_bringup/**/hide_bringup/{data}")), data
    assert list(install.glob("hide_sim/**/hide_sim/models/ball.xml"))
