"""How a robot's symmetries act on the control policy's features, goal and commands."""

from collections.abc import Sequence

import numpy as np

from hide_core.arrays import Floats
from hide_core.body import feature_count
from hide_core.errors import HideError
from hide_core.robot import RobotInfo, Symmetry


def symmetry_group(robot: RobotInfo) -> Floats:
    """(k, d, d) matrices, the identity first, for row vectors of features, goal and commands."""
    generators = [_matrix(robot, symmetry) for symmetry in robot.symmetries]
    group: list[Floats] = [np.eye(feature_count(robot) + 2 + len(robot.actuators))]
    goal = slice(feature_count(robot), feature_count(robot) + 2)
    for member in group:
        for generator in generators:
            product = member @ generator
            if not any(np.allclose(product, known) for known in group):
                group.append(product)
        # Each turn or mirror of the ground may act on the joints in only one way.
        planes = np.unique([known[goal, goal] for known in group], axis=0)
        if len(planes) < len(group) or not np.allclose(member @ member.T, group[0]):
            raise HideError(
                "the symmetries contradict themselves: each must use every joint once, "
                "and two mirrors or a full turn must change nothing"
            )
    return np.stack(group)


def _matrix(robot: RobotInfo, symmetry: Symmetry) -> Floats:
    plane = np.array(symmetry.plane)
    space = np.eye(3)
    space[:2, :2] = plane
    joints = _signed_permutation([joint.name for joint in robot.sensed_joints], symmetry)
    commands = _signed_permutation(robot.actuators, symmetry)
    spin = np.linalg.det(plane) * space  # a mirror reverses rotation
    tip = [space, plane, np.diag([1, np.linalg.det(plane)])] if robot.pushes else []
    blocks = [np.eye(1), space, space, spin, joints, joints, *tip, plane, commands]
    edges = np.cumsum([0, *map(len, blocks)])
    matrix = np.zeros((edges[-1], edges[-1]))
    for block, start, end in zip(blocks, edges, edges[1:], strict=False):
        matrix[start:end, start:end] = block.T
    return matrix


def _signed_permutation(names: Sequence[str], symmetry: Symmetry) -> Floats:
    matrix = np.zeros((len(names), len(names)))
    for row, name in enumerate(names):
        source = symmetry.sources[name]
        if source.removeprefix("-") not in names:
            raise HideError(f"a symmetry pairs {name} with {source}, but only one is an actuator")
        matrix[row, names.index(source.removeprefix("-"))] = -1 if source.startswith("-") else 1
    return matrix
