"""A robot's simulator and control nodes alone. `--show-args` lists the arguments."""

from launch import LaunchDescription

from hide_bringup.launching import maze_description


def generate_launch_description() -> LaunchDescription:
    return maze_description(nodes=("sim", "control"))
