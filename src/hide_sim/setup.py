from setuptools import find_packages, setup

NAME = "hide_sim"

setup(
    name=NAME,
    version="0.1.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
    ],
    package_data={NAME: ["models/*"]},
    entry_points={"console_scripts": ["sim = hide_sim.__main__:main"]},
)
