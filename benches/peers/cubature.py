"""Times SciPy's unproved estimate of the errors that the benchmark `cubature` encloses. See docs/performance.md."""

import time
from collections.abc import Callable

import numpy as np
from scipy.integrate import cubature
from scipy.special import expit, ndtr

from densities import Array

Density = Callable[[Array, Array], Array]
Box = tuple[list[float], list[float]]

PLANE: Box = ([-np.inf] * 2, [np.inf] * 2)
COMPONENTS = 20
SPREAD = 0.12


def banana(x1: Array, x2: Array) -> Array:
    return np.asarray(np.exp(-(x1**2) / 2 - (x2 - x1**2) ** 2 / 2) / (2 * np.pi))


def cusp(x1: Array, x2: Array) -> Array:
    return np.asarray(np.exp(-np.hypot(x1, x2)) / (2 * np.pi))


def normal(x1: Array, x2: Array) -> Array:
    return np.asarray(np.exp(-(x1**2 + x1 * x2 + x2**2)) * np.sqrt(3) / (2 * np.pi))


def student(x1: Array, x2: Array) -> Array:
    return np.asarray((1 + (x1**2 + x1 * x2 + x2**2) / 4) ** -3 * np.sqrt(3) / (4 * np.pi))


def skewed_product(x1: Array, x2: Array) -> Array:
    return np.asarray(np.exp(-x1 - np.exp(np.minimum(-x1, 700))) * expit(x2) * expit(-x2))


def skew_normal(x1: Array, x2: Array) -> Array:
    return np.asarray(np.exp(-(x1**2 + x2**2) / 2) * ndtr(3 * x1 + 2 * x2) / np.pi)


def wave(x1: Array, x2: Array) -> Array:
    return np.asarray((2 + np.sin(x1 * x2)) / 32)


def ladder(x1: Array, x2: Array) -> Array:
    """The trapezoid rule on the correlated t's own scale mixture."""
    precisions = np.exp(0.5 * np.arange(COMPONENTS) - 6.5)
    heights = precisions**3 * np.exp(-precisions) * np.sqrt(3) / (16 * np.pi)
    return np.asarray(np.exp(-np.outer(x1**2 + x1 * x2 + x2**2, precisions) / 4) @ heights)


def ridge(x1: Array, x2: Array) -> Array:
    """Gaussians along the banana's ridge, each tilted to follow it."""
    steps = np.linspace(-2.6, 2.6, COMPONENTS)
    weights, centres = np.exp(-(steps**2) / 2), 0.93 * steps
    along = x1[:, None] - centres
    across = x2[:, None] - centres**2 - SPREAD - 2 * centres * along
    heights = weights / weights.sum() / (2 * np.pi * np.sqrt(SPREAD))
    return np.asarray(np.exp(-(along**2) / (2 * SPREAD) - across**2 / 2) @ heights)


def square(mixture: Density, target: Density, box: Box | None) -> float:
    """A relative error of 1e-3 either way in the square is a width of 1e-3 in the norm."""

    def integral(function: Density, sides: Box) -> float:
        return float(cubature(lambda points: function(*points.T), *sides, rtol=1e-3).estimate)

    if box is None:
        return integral(lambda *x: (mixture(*x) - target(*x)) ** 2, PLANE)
    # Two smooth integrals are far quicker than one with a jump.
    inside = integral(lambda *x: (value := target(*x)) * (value - 2 * mixture(*x)), box)
    return inside + integral(lambda *x: mixture(*x) ** 2, PLANE)


def report(mixture: Density, target: Density, box: Box | None = None) -> None:
    seconds = []
    for _ in range(10):
        start = time.perf_counter()
        error = np.sqrt(square(mixture, target, box))
        seconds.append(time.perf_counter() - start)
    print(f"{mixture.__name__}, {target.__name__}: {error:.6g} in {1e3 * np.median(seconds):.1f} ms")


if __name__ == "__main__":
    for density in (banana, cusp, student, skewed_product, skew_normal, normal):
        report(ridge, density)
    report(ladder, student)
    report(ridge, wave, ([-2, -1], [2, 3]))
