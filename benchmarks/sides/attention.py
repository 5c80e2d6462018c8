"""The kernel mean by torch's fused attention, with -|x|²/2 as an extra column of the keys."""

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import pad, scaled_dot_product_attention

from . import Values, timed


def mean(queries: np.ndarray, points: np.ndarray, epsilon: float) -> Values:
    def attend(at: np.ndarray) -> np.ndarray:
        q, x = torch.from_numpy(at)[None, None], torch.from_numpy(points)[None, None]
        keys = torch.cat([x, -(x * x).sum(-1, keepdim=True) / 2], dim=-1)
        # The fused kernel wants values as wide as the keys.
        with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
            means = scaled_dot_product_attention(
                pad(q, (0, 1), value=1), keys, keys, scale=1 / epsilon
            )
        return means[0, 0, :, :-1].numpy()

    attend(queries[:100])
    means, seconds = timed(lambda: attend(queries))
    return {"means": means, "seconds": seconds}
