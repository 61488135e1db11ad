"""NOTEARS with multilayer perceptrons (Zheng et al.): learning an acyclic graph by continuous optimisation.

Each variable has a small network that predicts it from the others. The size of a first-layer weight is an edge's.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import expm
from scipy.optimize import Bounds, minimize
from scipy.special import expit

Array = NDArray[np.float64]
HIDDEN = 10
PENALTY = 0.01  # both L1, on first layers, and L2, on all weights
ACYCLIC = 1e-8
MAX_RHO_POWER = 16
MAX_ROUNDS = 100
WEAKEST_EDGE = 0.3


@dataclass(frozen=True)
class Equations:
    first: Array  # [from, to, hidden]
    first_bias: Array
    second: Array
    second_bias: Array

    @classmethod
    def of(cls, vector: Array, count: int) -> "Equations":
        """First layers are a difference of two non-negative arrays, which makes the L1 term smooth."""
        size, small = count * count * HIDDEN, count * HIDDEN
        positive, negative, first_bias, second, second_bias = np.split(vector, np.cumsum([size, size, small, small]))
        first = (positive - negative).reshape(count, count, HIDDEN)
        return cls(first, first_bias.reshape(count, HIDDEN), second.reshape(count, HIDDEN), second_bias)

    def hidden(self, data: Array) -> Array:
        sums = data @ self.first.reshape(len(self.first), -1) + self.first_bias.ravel()
        return np.asarray(expit(sums).reshape(len(data), -1, HIDDEN))

    def errors(self, data: Array, hidden: Array | None = None) -> Array:
        hidden = self.hidden(data) if hidden is None else hidden
        return np.asarray(np.einsum("ndh,dh->nd", hidden, self.second) + self.second_bias - data)

    @property
    def squared_edges(self) -> Array:
        return np.asarray(np.einsum("ijh,ijh->ij", self.first, self.first))

    @property
    def graph(self) -> Array:
        """`[i, j]` is the strength of the edge from i to j."""
        strengths = np.sqrt(self.squared_edges)
        return np.where(strengths < WEAKEST_EDGE, 0, strengths)


def objective(vector: Array, data: Array, rho: float, alpha: float) -> tuple[float, Array]:
    """The augmented Lagrangian, and its gradient."""
    rows, count = data.shape
    model = Equations.of(vector, count)
    hidden = model.hidden(data)
    errors, exponential = model.errors(data, hidden), expm(model.squared_edges)
    cycles = np.trace(exponential) - count
    weights = (model.first**2).sum() + (model.second**2).sum()
    value = (errors**2).sum() / (2 * rows) + PENALTY * (vector[: 2 * model.first.size].sum() + weights / 2)
    errors /= rows
    inner = errors[..., None] * model.second * hidden * (1 - hidden)
    first = (data.T @ inner.reshape(rows, -1)).reshape(model.first.shape)
    first += model.first * (PENALTY + 2 * (alpha + rho * cycles) * exponential.T[..., None])
    second = np.einsum("nd,ndh->dh", errors, hidden) + PENALTY * model.second
    gradient = [PENALTY + first, PENALTY - first, inner.sum(axis=0), second, errors.sum(axis=0)]
    return float(value + alpha * cycles + rho / 2 * cycles**2), np.concatenate([part.ravel() for part in gradient])


def learn(data: Array, iterations: int, advance: Callable[[int], None] = lambda done: None) -> Equations:
    """`iterations` bounds each inner solve. `advance` is told each time that rho rises."""
    count, rng = data.shape[1], np.random.default_rng(0)
    others = np.tile(np.repeat(1 - np.eye(count), HIDDEN), 2)  # no variable may predict itself
    rest = count * (2 * HIDDEN + 1)
    bounds = Bounds(np.append(0 * others, [-np.inf] * rest), np.append(np.where(others, np.inf, 0), [np.inf] * rest))
    vector = np.append(rng.uniform(0, 0.3 / count**0.5, len(others)) * others, rng.normal(0, 0.3, rest))
    power, alpha, cycles = 0, 0.0, np.inf
    for _ in range(MAX_ROUNDS):
        while power < MAX_RHO_POWER:
            arguments = (data, 10.0**power, alpha)
            vector = minimize(
                objective, vector, arguments, "L-BFGS-B", True, bounds=bounds, options={"maxiter": iterations}
            ).x
            now = np.trace(expm(Equations.of(vector, count).squared_edges)) - count
            if now <= cycles / 4:
                break
            power += 1
            advance(1)
        alpha, cycles = alpha + 10.0**power * now, now
        if cycles <= ACYCLIC or power >= MAX_RHO_POWER:
            break
    return Equations.of(vector, count)
