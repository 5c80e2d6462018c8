"""torchcfm's side: flow matching with its own network, on principal components."""

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torchcfm.conditional_flow_matching import ConditionalFlowMatcher
from torchcfm.models import MLP

from . import Values, timed_rows

WIDTH, BATCH, ODE_STEPS, VARIANCE_KEPT = 128, 256, 50, 0.999


def _generate(X: np.ndarray, n: int, steps: int) -> np.ndarray:
    axes = make_pipeline(StandardScaler(), PCA(VARIANCE_KEPT, whiten=True))
    data = torch.tensor(axes.fit_transform(X), dtype=torch.float32)
    network = MLP(data.shape[1], w=WIDTH, time_varying=True)
    optimiser, matcher = torch.optim.Adam(network.parameters()), ConditionalFlowMatcher(0.0)

    def velocity(x: torch.Tensor, t: torch.Tensor) -> torch.Tensor:
        return network(torch.cat([x, t.expand(len(x))[:, None]], dim=1))

    for _ in range(steps):
        target = data[torch.randint(len(data), (BATCH,))]
        t, x, u = matcher.sample_location_and_conditional_flow(torch.randn_like(target), target)
        optimiser.zero_grad()
        ((velocity(x, t) - u) ** 2).mean().backward()
        optimiser.step()
    x, dt = torch.randn(n, data.shape[1]), 1 / ODE_STEPS
    with torch.no_grad():
        for t in torch.arange(ODE_STEPS) * dt:
            x = x + dt * velocity(x + dt / 2 * velocity(x, t), t + dt / 2)
    return axes.inverse_transform(x.double().numpy())


def rows(train: np.ndarray, n: int, seed: int, steps: int = 4000) -> Values:
    """Train, and draw by the midpoint rule."""
    _generate(np.random.default_rng(0).random((40, 2)), 40, steps=5)
    torch.manual_seed(seed)
    return timed_rows(lambda X, n: _generate(X, n, steps), train, n)
