"""The rover crosses a maze. `--show-args` lists the arguments."""

from launch import LaunchDescription

from hide_bringup.launching import maze_description


def generate_launch_description() -> LaunchDescription:
    return maze_description("rover")
