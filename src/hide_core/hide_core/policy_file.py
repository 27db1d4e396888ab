"""Policies and checkpoints on disk: safetensors, with what they are in the metadata."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from hide_core.errors import HideError
from hide_core.files import write_atomically
from hide_core.robot import RobotInfo

FORMAT_VERSION = 1

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class TensorFile:
    path: Path
    tensors: Arrays
    metadata: dict[str, str]

    @property
    def method(self) -> str:
        """The method whose code runs this layer."""
        return self.metadata.get("method", "hide")


def write_tensors(path: Path, tensors: Arrays, **metadata: str) -> None:
    tensors = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    metadata |= {"format_version": str(FORMAT_VERSION), "checksum": _checksum(tensors)}
    write_atomically(path, safetensors.numpy.save(tensors, metadata))


def read_policy(path: Path, layer: str, robot: RobotInfo) -> TensorFile:
    """Open a layer's policy. Only a control policy is tied to the robot that trained it."""
    file = read_tensors(path, "policy", layer)
    trained_for, signature = file.metadata["robot"], file.metadata.get("signature")
    if layer == "control" and trained_for != robot.name:
        raise HideError(
            f"{path} is a control policy for the {trained_for}, not the {robot.name}; "
            "train one with `hide train --layers control`"
        )
    if layer == "control" and signature not in (None, robot.signature):
        raise HideError(
            f"{path} is a control policy for a {trained_for} with other joints or actuators "
            "than this one has; train one with `hide train --layers control`"
        )
    if not all(np.isfinite(tensor).all() for tensor in file.tensors.values()):
        raise HideError(f"{path} holds weights that are not finite; restore it or train again")
    return file


def read_tensors(path: Path, kind: str, layer: str) -> TensorFile:
    """Open a `kind` ("policy" or "checkpoint") of `layer`, and refuse anything else."""
    if not path.is_file():
        raise HideError(f"there is no {layer} {kind} at {path}")
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            metadata = file.metadata() or {}
            _check_identity(path, metadata, kind, layer)
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, OSError) as error:
        raise HideError(f"{path} is damaged ({error}); restore it or train again") from None
    if metadata["checksum"] != _checksum(tensors):
        raise HideError(f"{path} is damaged (wrong checksum); restore it or train again")
    return TensorFile(path, tensors, metadata)


def _check_identity(path: Path, metadata: dict[str, str], kind: str, layer: str) -> None:
    version = metadata.get("format_version", "")
    if version.isdecimal() and int(version) > FORMAT_VERSION:
        raise HideError(
            f"{path} has format {version}, and this HiDe reads up to {FORMAT_VERSION}; upgrade it"
        )
    if not version.isdecimal() or not {"kind", "layer", "robot", "checksum"} <= metadata.keys():
        raise HideError(f"{path} is not a HiDe {kind}; `hide train` makes them")
    if (metadata["layer"], metadata["kind"]) != (layer, kind):
        raise HideError(
            f"{path} is the {metadata['layer']} layer's {metadata['kind']}, "
            f"not the {layer} layer's {kind}"
        )


def _checksum(tensors: Arrays) -> str:
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].data, checksum)
    return f"{checksum:08x}"
