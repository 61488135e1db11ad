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
    """The networks of all variables: the weights and biases of their first and second layers."""

    first: Array  # [from, to, hidden]
    first_bias: Array
    second: Array
    second_bias: Array

    @classmethod
    def from_vector(cls, vector: Array, count: int) -> "Equations":
        """First layers are a difference of two non-negative arrays, which makes the L1 term smooth."""
        units = count * HIDDEN
        ends = np.cumsum([count * units, count * units, units, units])
        positive, negative, first_bias, second, second_bias = np.split(vector, ends)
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
    model = Equations.from_vector(vector, count)
    hidden = model.hidden(data)
    errors = model.errors(data, hidden)
    exponential = expm(model.squared_edges)
    cycles = np.trace(exponential) - count
    l1 = vector[: 2 * model.first.size].sum()
    l2 = (model.first**2).sum() + (model.second**2).sum()
    value = (errors**2).sum() / (2 * rows) + PENALTY * (l1 + l2 / 2)

    errors /= rows
    inner = errors[..., None] * model.second * hidden * (1 - hidden)
    first = (data.T @ inner.reshape(rows, -1)).reshape(model.first.shape)
    first += model.first * (PENALTY + 2 * (alpha + rho * cycles) * exponential.T[..., None])
    second = np.einsum("nd,ndh->dh", errors, hidden) + PENALTY * model.second
    gradient = [PENALTY + first, PENALTY - first, inner.sum(axis=0), second, errors.sum(axis=0)]
    return float(value + alpha * cycles + rho / 2 * cycles**2), np.concatenate([part.ravel() for part in gradient])


def learn(data: Array, iterations: int, advance: Callable[[int], None] = lambda done: None) -> Equations:
    """`iterations` bounds each inner solve. `advance` is told each time that rho rises."""
    count = data.shape[1]
    vector, bounds = _start(count)
    rho_power = 0
    alpha = 0.0
    last_cycles = np.inf
    for _ in range(MAX_ROUNDS):
        while rho_power < MAX_RHO_POWER:
            arguments = (data, 10.0**rho_power, alpha)
            options = {"maxiter": iterations}
            vector = minimize(objective, vector, arguments, "L-BFGS-B", jac=True, bounds=bounds, options=options).x
            cycles = np.trace(expm(Equations.from_vector(vector, count).squared_edges)) - count
            if cycles <= last_cycles / 4:
                break
            rho_power += 1
            advance(1)
        alpha += 10.0**rho_power * cycles
        last_cycles = cycles
        if cycles <= ACYCLIC or rho_power >= MAX_RHO_POWER:
            break
    return Equations.from_vector(vector, count)


def _start(count: int) -> tuple[Array, Bounds]:
    """Random weights for `count` variables, and the bounds that keep each from predicting itself."""
    rng = np.random.default_rng(0)
    joins_two = np.tile(np.repeat(1 - np.eye(count), HIDDEN), 2)  # for each first-layer weight: 0 on the diagonal
    unbounded = count * (2 * HIDDEN + 1)
    lowest = np.append(np.zeros_like(joins_two), [-np.inf] * unbounded)
    highest = np.append(np.where(joins_two, np.inf, 0), [np.inf] * unbounded)
    first_layers = rng.uniform(0, 0.3 / count**0.5, len(joins_two)) * joins_two
    return np.append(first_layers, rng.normal(0, 0.3, unbounded)), Bounds(lowest, highest)
