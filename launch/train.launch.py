"""Each layer trains inside its own node. `--show-args` lists the arguments."""

from launch import LaunchDescription

from hide_bringup.launching import training_description


def generate_launch_description() -> LaunchDescription:
    return training_description()
