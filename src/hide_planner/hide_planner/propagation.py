"""MVProp run to convergence, with gradients.

The paper repeats u = max(u, p * best neighbouring u), where u = 1 + V and p is the flow. Its fixed
point is the best product of flows along a path, so -log u is a shortest distance under the costs
-log p. A search finds the paths, and torch adds up the costs along them.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from hide_core.search import Search


def propagate(cost: Tensor, goals: Sequence[tuple[int, int]]) -> Tensor:
    """-log u for each goal (row, column), as (goals, rows, columns); infinite where cut off."""
    costs = cost.detach().cpu().numpy()
    searches = [Search(costs, goal) for goal in goals]
    parent = np.stack([search.parents().ravel() for search in searches])
    cut_off = np.stack([np.isinf(search.distance) for search in searches])
    columns = cost.shape[1]
    cell = np.arange(cost.numel())
    length = np.hypot(parent // columns - cell // columns, parent % columns - cell % columns)

    finite_cost = cost.flatten().nan_to_num(posinf=0.0)
    distance = finite_cost * torch.as_tensor(length, dtype=cost.dtype, device=cost.device)
    # Each round doubles the stretch of path that has been summed.
    while True:
        distance = distance + distance.gather(1, torch.as_tensor(parent, device=cost.device))
        grandparent = np.take_along_axis(parent, parent, axis=1)
        if np.array_equal(grandparent, parent):
            break
        parent = grandparent
    mask = torch.as_tensor(cut_off, device=cost.device)
    return distance.view(mask.shape).masked_fill(mask, torch.inf)
