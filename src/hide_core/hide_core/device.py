"""Where the networks run. torch loads only when a GPU is in question."""

from hide_core.errors import HideError, unknown
from hide_core.settings import LearnerSettings

# Multiply-adds per layer and update. Under this, launching a kernel takes longer than the sum.
_GPU_WORTHY = 1024 * 256 * 256
_DEVICES = ("auto", "cpu", "cuda")


def pick_device(name: str, learning: LearnerSettings | None = None) -> str:
    """`auto` takes a GPU only to train large networks: acting is quicker on the CPU."""
    if name not in _DEVICES:
        raise unknown("device", name, _DEVICES)
    large = learning is not None and learning.batch * learning.width**2 >= _GPU_WORTHY
    if name == "cpu" or (name == "auto" and not large):
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda"
    if name == "cuda":
        cause = "no GPU was found" if torch.version.cuda else "this torch is a CPU build"
        raise HideError(f"device 'cuda' is not available: {cause}; use 'cpu' or 'auto'")
    return "cpu"
