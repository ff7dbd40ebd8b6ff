"""Times SciPy's unproved estimate of the errors that the benchmark `cubature` encloses. See docs/performance.md."""

import time
from collections.abc import Callable

import numpy as np
from scipy.integrate import cubature

from densities import Array

Density = Callable[[Array, Array], Array]

COMPONENTS = 20
SPREAD = 0.12


def banana(x1: Array, x2: Array) -> Array:
    return np.asarray(np.exp(-(x1**2) / 2 - (x2 - x1**2) ** 2 / 2) / (2 * np.pi))


def cusp(x1: Array, x2: Array) -> Array:
    return np.asarray(np.exp(-np.hypot(x1, x2)) / (2 * np.pi))


def normal(x1: Array, x2: Array) -> Array:
    return np.asarray(np.exp(-(x1**2 + x1 * x2 + x2**2)) * np.sqrt(3) / (2 * np.pi))


def mixture(x1: Array, x2: Array) -> Array:
    """Gaussians along the banana's ridge, each tilted to follow it."""
    steps = np.linspace(-2.6, 2.6, COMPONENTS)
    weights, centres = np.exp(-(steps**2) / 2), 0.93 * steps
    along = x1[:, None] - centres
    across = x2[:, None] - centres**2 - SPREAD - 2 * centres * along
    heights = weights / weights.sum() / (2 * np.pi * np.sqrt(SPREAD))
    return np.asarray(np.exp(-(along**2) / (2 * SPREAD) - across**2 / 2) @ heights)


def report(target: Density) -> None:
    def squared_error(points: Array) -> Array:
        return (mixture(*points.T) - target(*points.T)) ** 2

    seconds = []
    for _ in range(10):
        start = time.perf_counter()
        # A relative error of 1e-3 either way in the square is a width of 1e-3 in the norm.
        result = cubature(squared_error, [-np.inf] * 2, [np.inf] * 2, rtol=1e-3)
        seconds.append(time.perf_counter() - start)
    print(f"{target.__name__}: {np.sqrt(result.estimate):.6g} in {1e3 * np.median(seconds):.1f} ms")


if __name__ == "__main__":
    for density in (banana, cusp, normal):
        report(density)
