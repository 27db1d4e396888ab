"""The three layers on a real base, with no simulator. `--show-args` lists the arguments."""

from launch import LaunchDescription

from hide_bringup.launching import base_description


def generate_launch_description() -> LaunchDescription:
    return base_description()
