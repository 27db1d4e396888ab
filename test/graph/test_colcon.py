"""What `colcon build` installs."""

import os

import pytest

from hide_bringup.graph import NodeSpec
from hide_core.protocol import LAYERS
from hide_sim.robots import ROBOTS

PACKAGES = [f"hide_{name}" for name in ("core", "sim", *LAYERS, "train", "bringup")]
LAUNCHED = ("ant", "ball", "humanoid", "arm", "rover")
WHOLE = ("ant", "ball", "puck")  # they ship all three layers


def test_the_seven_packages_are_installed_and_indexed(install):
    markers = install.glob("*/share/ament_index/resource_index/packages/*")
    assert sorted(marker.name for marker in markers) == sorted(PACKAGES)


@pytest.mark.parametrize("name", ["sim", *LAYERS, "recorder", "bridge"])
def test_each_node_is_where_launch_looks_for_it(install, name):
    package = NodeSpec(name, {}).package
    assert os.access(install / package / "lib" / package / name, os.X_OK)


def test_launch_files_rviz_config_models_and_policies_are_installed(install):
    launch = install / "hide_bringup/share/hide_bringup/launch"
    assert {path.name for path in launch.iterdir()} == {
        f"{name}.launch.py"
        for name in (
            "maze",
            "base",
            "robot",
            "upper_layers",
            "train",
            *(f"maze_{r}" for r in LAUNCHED),
        )
    }
    policies = [f"policies/{r}/{layer}.safetensors" for r in WHOLE for layer in LAYERS]
    policies += [f"policies/{robot}/control.safetensors" for robot in LAUNCHED]
    for data in ("rviz/hide.rviz", "params.yaml", *policies):
        assert list(install.glob(f"hide_bringup/**/hide_bringup/{data}")), data
    for model in ("ball.xml", "puck.xml", "rover.xml", *(path.name for path in ROBOTS.values())):
        assert list(install.glob(f"hide_sim/**/hide_sim/models/{model}")), model
