"""The densities on which estimators are compared."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Array = NDArray[np.float64]
Curve = Callable[[Array], Array]


@dataclass(frozen=True)
class Density:
    """A weighted sum of SciPy's frozen distributions."""

    parts: list[tuple[float, Any]]

    def sample(self, size: int, generator: np.random.Generator) -> Array:
        counts = generator.multinomial(size, [weight for weight, _ in self.parts])
        draws = [part.rvs(count, random_state=generator) for (_, part), count in zip(self.parts, counts, strict=True)]
        return generator.permutation(np.concatenate(draws))

    def squared_error(self, estimate: Curve) -> float:
        """The integrated squared error, by the midpoint rule on a grid that grows finer towards zero."""
        edges = np.sinh(np.linspace(-6, 6, 24_001))
        points = (edges[1:] + edges[:-1]) / 2
        truth = sum(weight * part.pdf(points) for weight, part in self.parts)
        return float(np.diff(edges) @ (estimate(points) - truth) ** 2)


def normals(*groups: Iterable[tuple[float, float, float]]) -> Density:
    return Density([(weight, stats.norm(mean, sd)) for group in groups for weight, mean, sd in group])


def single(distribution: Any) -> Density:
    return Density([(1.0, distribution)])


# The first 15 are from Marron and Wand, "Exact mean integrated squared error", Annals of Statistics 20 (1992).
STANDARD = {
    "1 Gaussian": normals([(1, 0, 1)]),
    "2 skewed": normals([(0.2, 0, 1), (0.2, 1 / 2, 2 / 3), (0.6, 13 / 12, 5 / 9)]),
    "3 strongly skewed": normals((1 / 8, 3 * ((2 / 3) ** k - 1), (2 / 3) ** k) for k in range(8)),
    "4 kurtotic": normals([(2 / 3, 0, 1), (1 / 3, 0, 0.1)]),
    "5 outlier": normals([(0.1, 0, 1), (0.9, 0, 0.1)]),
    "6 bimodal": normals([(0.5, -1, 2 / 3), (0.5, 1, 2 / 3)]),
    "7 separated": normals([(0.5, -1.5, 0.5), (0.5, 1.5, 0.5)]),
    "8 skewed bimodal": normals([(0.75, 0, 1), (0.25, 1.5, 1 / 3)]),
    "9 trimodal": normals([(0.45, -1.2, 0.6), (0.45, 1.2, 0.6), (0.1, 0, 0.25)]),
    "10 claw": normals([(0.5, 0, 1)], ((0.1, k / 2 - 1, 0.1) for k in range(5))),
    "11 double claw": normals([(0.49, -1, 2 / 3), (0.49, 1, 2 / 3)], ((1 / 350, (k - 3) / 2, 0.01) for k in range(7))),
    "12 asymmetric claw": normals([(0.5, 0, 1)], ((2.0 ** (1 - k) / 31, k + 0.5, 2.0**-k / 10) for k in range(-2, 3))),
    "13 asymmetric double claw": normals(
        [(0.46, -1, 2 / 3), (0.46, 1, 2 / 3)],
        ((1 / 300, -k / 2, 0.01) for k in (1, 2, 3)),
        ((7 / 300, k / 2, 0.07) for k in (1, 2, 3)),
    ),
    "14 smooth comb": normals((2 ** (5 - k) / 63, (65 - 96 / 2**k) / 21, 32 / 63 / 2**k) for k in range(6)),
    "15 discrete comb": normals(
        ((2 / 7, (12 * k - 15) / 7, 2 / 7) for k in range(3)), ((1 / 21, 2 * k / 7, 1 / 21) for k in (8, 9, 10))
    ),
    "Gumbel": single(stats.gumbel_r()),
    "t(3)": single(stats.t(3)),
    "Laplace": single(stats.laplace()),
    "gamma(2)": single(stats.gamma(2)),
    "lognormal": single(stats.lognorm(1)),
    "beta(2, 5)": single(stats.beta(2, 5)),
}

# None of the estimator's constants was tuned on these.
OTHERS = {
    "uniform": single(stats.uniform()),
    "exponential": single(stats.expon()),
    "logistic": single(stats.logistic()),
    "triangular": single(stats.triang(0.3)),
    "Weibull(1.5)": single(stats.weibull_min(1.5)),
    "skew normal(5)": single(stats.skewnorm(5)),
    "beta(2, 2)": single(stats.beta(2, 2)),
    "t(5) and gamma(4)": Density([(0.4, stats.t(5, -2, 0.7)), (0.6, stats.gamma(4, 0, 0.5))]),
    "three Laplace peaks": Density(
        [(0.3, stats.laplace(-2, 0.3)), (0.5, stats.laplace()), (0.2, stats.laplace(3, 0.1))]
    ),
}
