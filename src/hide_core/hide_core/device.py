"""Where the networks run."""

import torch

from hide_core.errors import HideError, unknown
from hide_core.settings import LearnerSettings

# Multiply-adds per layer and update. Under this, launching a kernel takes longer than the sum.
_GPU_WORTHY = 1024 * 256 * 256


def pick_device(name: str, learning: LearnerSettings | None = None) -> torch.device:
    """`auto` takes a GPU only to train large networks: acting is always quicker on the CPU."""
    if name not in ("auto", "cpu", "cuda"):
        raise unknown("device", name, ("auto", "cpu", "cuda"))
    if name == "cuda" and not torch.cuda.is_available():
        cause = "no GPU was found" if torch.version.cuda else "this torch is a CPU build"
        raise HideError(f"device 'cuda' is not available: {cause}; use 'cpu' or 'auto'")
    if name == "auto":
        large = learning is not None and learning.batch * learning.width**2 >= _GPU_WORTHY
        name = "cuda" if large and torch.cuda.is_available() else "cpu"
    return torch.device(name)
