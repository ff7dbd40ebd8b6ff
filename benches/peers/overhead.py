"""Times calls from Python beside the same calls from Rust, and densities beside scikit-learn's."""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import mixcert
from densities import Array

LOG_CHI_SQUARED = "exp((x-exp(x))/2)"
ROUNDS = 21


def points(count: int) -> Array:
    steps = 4.0 * np.arange(count) / count - 2.0
    return steps * steps * steps


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def against_rust(program: str) -> None:
    comb, ten = mixcert.Mixture(np.full(3200, 1 / 3200), points(3200), 0.1), mixcert.Mixture([0.1] * 10, points(10), 1)
    certificate = mixcert.certify(ten, LOG_CHI_SQUARED).to_json()
    jobs: dict[str, Callable[[], object]] = {
        "approximate": partial(mixcert.approximate, LOG_CHI_SQUARED, 11),
        "greedy": partial(mixcert.approximate, LOG_CHI_SQUARED, 2400, method="greedy"),
        "certify": partial(mixcert.certify, comb, LOG_CHI_SQUARED),
        "constants": partial(mixcert.constants, "dbeta(x,0.8,2)", 64),
        "verify": partial(mixcert.verify, certificate),
        "estimate": partial(mixcert.estimate, ten.sample(100_000, 1)),
        "log_pdf": partial(ten.log_pdf, points(4_000_000)),
        "sample": partial(ten.sample, 1_000_000, 1),
    }
    print("| Call | Rust, ms | Python, ms | Ratio |\n|---|--:|--:|--:|")
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as rust:

        def rust_seconds(job: str) -> float:
            assert rust.stdin and rust.stdout
            print(job, file=rust.stdin, flush=True)
            return float(rust.stdout.readline())

        for job, call in jobs.items():
            theirs, ours = 1e3 * np.median([(rust_seconds(job), seconds(call)) for _ in range(ROUNDS)], axis=0)
            print(f"| {job} | {theirs:.1f} | {ours:.1f} | {ours / theirs:.2f} |")


def against_scikit_learn() -> None:
    generator = np.random.default_rng(0)
    print("\n| d | m | Points | score_samples, ms | ÷ pdf | ÷ log_pdf |\n|--:|--:|--:|--:|--:|--:|")
    for d, m in [(1, 10), (1, 100), (2, 10), (10, 10)]:
        factors = generator.normal(size=(m, d, 2 * d))
        mixture = mixcert.Mixture(
            generator.random(m), generator.normal(0, 3, (m, d)), covariances=factors @ factors.mT / (2 * d)
        )
        model = mixture.to_sklearn()
        for n in (100, 10_000, 10_000_000 // m):
            rows = mixture.sample(n, generator).reshape(n, d)
            calls = [partial(function, rows) for function in (model.score_samples, mixture.pdf, mixture.log_pdf)]
            rounds = ROUNDS if n <= 10_000 else 3
            peer, pdf, log_pdf = (np.median([seconds(call) for _ in range(rounds)]) for call in calls)
            print(f"| {d} | {m} | {n} | {1e3 * peer:.3g} | {peer / pdf:.0f} | {peer / log_pdf:.0f} |")


if __name__ == "__main__":
    against_rust(sys.argv[1])
    against_scikit_learn()
