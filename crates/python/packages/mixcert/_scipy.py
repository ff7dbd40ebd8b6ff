"""SciPy's distributions as formulas."""

import math
from decimal import Decimal
from typing import Any

import numpy as np

from mixcert._input import is_a

# Each family's density, with SciPy's names for its shapes. All arithmetic on the parameters is left to the formula,
# where it is exact. `z` stands for (x - loc)/scale, and a density in `z` is still to be divided by the scale.
FAMILIES = {
    "beta": "dbeta({z}, {a}, {b})",
    "cauchy": "dcauchy(x, {loc}, {scale})",
    "chi2": "dchisq({z}, {df})",
    "erlang": "dgamma({z}, {a})",
    "expon": "dexp({z})",
    "gamma": "dgamma({z}, {a})",
    "gumbel_r": "dgumbel(x, {loc}, {scale})",
    "laplace": "dlaplace(x, {loc}, {scale})",
    "logistic": "dlogis(x, {loc}, {scale})",
    "lognorm": "dlnorm({z}, 0, {s})",
    "norm": "dnorm(x, {loc}, {scale})",
    "t": "dt({z}, {df})",
    "uniform": "dunif({z})",
    "weibull_min": "dweibull({z}, {c})",
    # These are short formulas in the ones above.
    "chi": "ifelse({z}<=0, 0, 2*{z}*dchisq({z}^2, {df}))",
    "gennorm": "exp(-abs({z})^{beta})/(2*gamma(1+1/{beta}))",
    "gumbel_l": "dgumbel(-{z})",
    "halfcauchy": "ifelse({z}<0, 0, 2*dcauchy({z}))",
    "halfnorm": "ifelse({z}<0, 0, 2*dnorm({z}))",
    "invgamma": "ifelse({z}<=0, 0, exp(-1/{z}-({a}+1)*log({z})-lgamma({a})))",
    "loggamma": "exp({c}*{z}-exp({z})-lgamma({c}))",
    "pareto": "ifelse({z}<1, 0, {b}*{z}^(-{b}-1))",
    "rayleigh": "ifelse({z}<0, 0, {z}*exp(-{z}^2/2))",
    "skewnorm": "2*dnorm({z})*pnorm({a}*{z})",
    "weibull_max": "dweibull(-{z}, {c})",
}

# Beyond this many scales from the origin, the gap between a location's double and its shortest decimal could widen
# an enclosure. SciPy means the double, so that is then written in full.
FAR = 100


def is_distribution(source: object) -> bool:
    return any(is_a(source, "scipy", name) for name in ("rv_frozen", "rv_generic", "_ProbabilityDistribution"))


def formula(frozen: Any) -> str:
    """The formula of a frozen distribution's density."""
    if not is_a(frozen, "scipy", "rv_frozen"):
        raise ValueError(
            "a target from SciPy is a frozen distribution, such as scipy.stats.norm(0, 1), "
            f"and this {type(frozen).__name__} is none"
        )
    name, parameters = _family(frozen.dist), _parameters(frozen)
    is_far = abs(parameters["loc"]) > FAR * parameters["scale"]
    words = {key: _literal(value, in_full=is_far and key == "loc") for key, value in parameters.items()}
    divisor = "" if parameters["scale"] == 1 else f"/{words['scale']}"
    shifted = "x" if parameters["loc"] == 0 else f"(x-{words['loc']})"
    density = FAMILIES[name].format(z=f"({shifted}{divisor})" if divisor else shifted, **words)
    return density + divisor if "{z}" in FAMILIES[name] else density


def _family(family: Any) -> str:
    from scipy import stats

    name = str(family.name)
    if name not in FAMILIES:
        raise ValueError(
            f"SciPy's {name} has no formula here, so write its density as one. "
            f"The families that have one are {', '.join(sorted(FAMILIES))}"
        )
    # Any subclass can take a family's name.
    original = getattr(stats, name)
    if type(family) is not type(original) or (family.a, family.b) != (original.a, original.b):
        raise ValueError(f"this {name} is not SciPy's own, and Python code cannot be certified: give a formula")
    return name


def _parameters(frozen: Any) -> dict[str, float]:
    names = [*(frozen.dist.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = {"loc": 0, "scale": 1, **dict(zip(names, frozen.args, strict=False)), **frozen.kwds}
    for name, value in given.items():
        if np.size(value) != 1 or not math.isfinite(np.asarray(value).item()):
            raise ValueError(f"the {name} of SciPy's {frozen.dist.name} must be one finite number, but it is {value}")
    if np.isnan(frozen.support()).any():
        raise ValueError(f"SciPy's {frozen.dist.name} has no density with the parameters {given}")
    return {name: float(np.asarray(value).item()) for name, value in given.items()}


def _literal(value: float, *, in_full: bool) -> str:
    digits = str(Decimal(value)) if in_full else repr(value).removesuffix(".0")
    return f"({digits})" if digits.startswith("-") else digits
