from glob import glob

from setuptools import find_packages, setup

NAME = "hide_bringup"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", sorted(glob("launch/*.launch.py"))),
    ],
    package_data={NAME: ["policies/*/*", "rviz/*.rviz", "params.yaml"]},
    entry_points={
        "console_scripts": [
            "bridge = hide_bringup.bridge:main",
            "recorder = hide_bringup.recorder:main",
            "hide = hide_bringup.cli:main",
        ]
    },
)
