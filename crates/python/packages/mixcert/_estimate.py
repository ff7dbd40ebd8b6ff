"""Estimating a density from an array, a frame or a file."""

import os
from typing import Any, Literal, TypeAlias

import numpy as np

from _mixcert import native
from mixcert._input import Array, Constant, Support, doubles, is_a, options, ranges, require_shape
from mixcert._mixture import Mixture
from mixcert._results import Estimate

Method: TypeAlias = Literal["average", "one-scale", "paper"]


def estimate(
    data: Any,
    *,
    column: Any = None,
    weights: Any = None,
    method: Method | None = None,
    m: int | None = None,
    scale: float | None = None,
    kernel: str | None = None,
    alpha: Constant | None = None,
    k2: Constant | None = None,
    support: Support | None = None,
    threads: int | None = None,
) -> Estimate:
    """Estimates a density from data, as a compact mixture. The defaults need no tuning.

    Parameters
    ----------
    data
        An array of shape (n,) or (n, d), a pandas frame or series, or a table's path. Rows with a missing value are
        dropped and counted, but a NaN in a plain array is an error.
    column : name, or list of names
        The columns of a frame or a file. By default, every numeric one but the weights.
    weights : array of shape (n,), or a column's name
        Whole numbers count repeats, and any others are relative.
    method : "average", "one-scale" or "paper"
        The average is the most accurate, and the default unless `scale` or another kernel is given. "one-scale" is
        least squares at one scale, and "paper" takes that scale from Theorem 3.
    m : int
        The most components.
    scale : float
        The scale of every component. By default it is chosen from the data.
    kernel : str
        As for `approximate`. A formula must be bounded.
    alpha, k2 : number or constant formula
        For the method "paper": the smoothness of the unknown density.
    support : pair, or one pair per axis
        Reports the estimate's mass outside this interval. It does not change the estimate.
    threads : int
        By default, one per core. No result depends on it.
    """
    how = options(method=method, m=m, scale=scale, kernel=kernel, alpha=alpha, k2=k2, threads=threads)
    columns = [] if column is None else list(column) if _is_list(column) else [column]
    if isinstance(data, str | os.PathLike):
        if _is_list(weights):
            raise ValueError("the weights of a file are one of its columns, so give that column's name")
        named = None if weights is None else str(weights)
        held = native.estimate_file(data, [str(name) for name in columns], named, ranges(support), how)
    else:
        is_frame = is_a(data, "pandas", "DataFrame") or is_a(data, "pandas", "Series")
        rows, masses, description = (_frame if is_frame else _array)(data, columns, weights)
        held = native.estimate_rows(rows, masses, description, ranges(support), how)
    return Estimate._of(held.printed(), mixture=Mixture._of(held.mixture()), _with_data=held)


# The rows, their weights, the names of both, and the number of rows that were dropped.
Table: TypeAlias = tuple[Array, Array | None, tuple[list[str], str | None, int]]


def _is_list(value: object) -> bool:
    return np.iterable(value) and not isinstance(value, str)


def _array(data: Any, columns: list[Any], weights: Any) -> Table:
    if columns or isinstance(weights, str):
        raise ValueError("an array has no named columns, so index it, and give the weights as an array")
    rows, masses = _rows(data, weights)
    if not np.ma.is_masked(data):
        return rows, masses, ([], None, 0)
    return _without(data.mask.reshape(rows.shape).any(axis=1), rows, masses, [], None)


def _frame(data: Any, columns: list[Any], weights: Any) -> Table:
    frame = data if data.ndim == 2 else data.to_frame("x" if data.name is None else data.name)
    named = [] if weights is None or _is_list(weights) else [weights]
    numeric = list(frame.select_dtypes(include="number", exclude=["timedelta", "complex"]))
    columns = columns or [name for name in numeric if name not in named]
    for name in columns + named:
        if (count := list(frame).count(name)) != 1:
            raise ValueError(f"the frame has {count or 'no'} columns named {name!r}; its columns are {list(frame)}")
        if name not in numeric:
            raise ValueError(f"the column {name!r} is not numeric: its type is {frame[name].dtype}")
    if not columns:
        raise ValueError(f"the frame has no numeric column of observations; its columns are {list(frame)}")
    if named:
        weights = frame[weights]
    if is_a(weights, "pandas", "Series"):
        if not weights.index.equals(frame.index):
            raise ValueError("the weights have another index than the data, so align them or give an array")
        weights = weights.to_numpy(float, na_value=np.nan)
    rows, masses = _rows(frame[columns].to_numpy(float, na_value=np.nan), weights)
    is_missing = np.isnan(rows).any(axis=1) | (masses is not None and np.isnan(masses))
    return _without(is_missing, rows, masses, [str(name) for name in columns], str(named[0]) if named else None)


def _rows(data: Any, weights: Any) -> tuple[Array, Array | None]:
    rows, masses = doubles("data", data), None if weights is None else doubles("weights", weights)
    if rows.ndim not in (1, 2):
        raise ValueError(f"the data must have the shape (n,) or (n, d), but theirs is {rows.shape}")
    if masses is not None:
        require_shape("weights", masses, [rows.shape[:1]])
    return rows if rows.ndim == 2 else rows[:, None], masses


def _without(is_missing: Any, rows: Array, masses: Array | None, columns: list[str], weights: str | None) -> Table:
    if dropped := int(is_missing.sum()):
        # With a weight of zero they keep their places, and a message gives another row's true number.
        rows = np.where(is_missing[:, None], 0.0, rows)
        masses = np.where(is_missing, 0.0, 1.0 if masses is None else masses)
    return rows, masses, (columns, weights, dropped)
