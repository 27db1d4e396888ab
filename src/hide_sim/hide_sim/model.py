"""A robot's MuJoCo model, as its file asks for it."""

import importlib.util
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import mujoco

from hide_core.errors import HideError, unknown
from hide_sim.pusher import build_arm
from hide_sim.robot_file import RobotFile

_PACKAGE = "package://"


def model_path(file: RobotFile, directory: Path) -> Path:
    if not file.model.startswith(_PACKAGE):
        return directory / Path(file.model).expanduser()
    name, _, inside = file.model.removeprefix(_PACKAGE).partition("/")
    # Only its folder is wanted, and importing it would slow every start.
    package = importlib.util.find_spec(name) if name.isidentifier() else None
    if package is None or package.origin is None:
        raise HideError(f"the model is in the Python package '{name}', which is not installed")
    return Path(package.origin).parent / inside


def robot_spec(file: RobotFile, path: Path) -> mujoco.MjSpec:
    """The robot on an endless floor, with nothing else."""
    if not path.is_file():
        raise HideError(f"there is no model at {path}")
    spec = mujoco.MjSpec.from_file(str(path))
    physics = file.physics
    for name in physics.remove:
        spec.delete(named("body", name, spec.bodies[1:]))
    named("body", file.body, spec.bodies[1:])
    _clear_scenery(spec)

    spec.option.enableflags &= ~mujoco.mjtEnableBit.mjENBL_SLEEP.value  # a batch cannot keep it
    spec.option.timestep = physics.timestep or spec.option.timestep
    if physics.integrator:
        spec.option.integrator = getattr(
            mujoco.mjtIntegrator, f"mjINT_{physics.integrator.upper()}"
        )
    if physics.solver:
        spec.option.solver = getattr(mujoco.mjtSolver, f"mjSOL_{physics.solver.upper()}")
    if file.pusher:
        for joint in (*file.pusher.joints, *file.pusher.fixed):
            named("joint", joint, spec.joints)
        named("site", file.pusher.site, spec.sites)
        build_arm(spec, file, named("body", file.pusher.base, spec.bodies[1:]))
    for number, joint in enumerate(spec.joints):
        joint.name = joint.name or f"joint_{number}"
    for motor in spec.actuators:
        motor.name = motor.name or motor.target
        motor.gear[0] = physics.gear or motor.gear[0]
    return spec


def named(kind: str, name: str, elements: Iterable[Any]) -> Any:
    """The element with that name, or an error that lists the names there are."""
    by_name = {element.name: element for element in elements if element.name}
    if name not in by_name:
        raise unknown(kind, name, by_name)
    return by_name[name]


def _clear_scenery(spec: mujoco.MjSpec) -> None:
    """Keep the model's floor, with its friction. Textures and sensors would only cost time."""
    world = spec.worldbody
    planes = [geom for geom in world.geoms if geom.type == mujoco.mjtGeom.mjGEOM_PLANE]
    floor = planes[0] if planes else world.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, conaffinity=1)
    floor.size, floor.pos, floor.material, floor.rgba = (0, 0, 1), (0, 0, 0), "", (0.6, 0.6, 0.6, 1)
    for material in spec.materials:
        material.textures = [""] * len(material.textures)
    others = [geom for geom in world.geoms if geom != floor]
    for element in (*spec.sensors, *others, *spec.lights, *spec.textures, *spec.hfields):
        spec.delete(element)
    world.add_light(type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, dir=(0.2, 0.3, -1))
