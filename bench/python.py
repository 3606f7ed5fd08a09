"""Times each function of the installed tchol package beside its NumPy or SciPy twin, and prints the ratios."""

import argparse
import functools
import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

# They are read when NumPy is imported, and would keep its OpenBLAS from its own best choice.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np
import scipy.linalg
import tchol
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

Array = NDArray[Any]
Call = Callable[[], Any]

DENSE = ["4", "16", "64", "256", "1000"]
STACKS = ["10000x2", "10000x4", "10000x8", "1000x32"]
BANDS = ["100x1", "100000x1", "100000x2", "100000x8", "20000x32", "5000x200"]
SIZES = {
    "cholesky": DENSE + STACKS,
    "solve": DENSE + STACKS,
    "inv": DENSE + STACKS,
    "cho_factor": DENSE,
    "cho_solve": DENSE,
    "solve_triangular": DENSE,
    "cholesky_banded": BANDS,
    "cho_solve_banded": BANDS,
    "solveh_banded": BANDS,
}


def random(shape: tuple[int, ...], dtype: str) -> Array:
    parts = np.random.default_rng(0).uniform(-1, 1, (2, *shape))
    return np.asarray(parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0], dtype)


def in_order(a: Array, order: str) -> Array:
    """Each matrix of a stack in that order."""
    return np.ascontiguousarray(a) if order == "C" or a.ndim < 2 else a.swapaxes(-1, -2).copy().swapaxes(-1, -2)


def arguments_for(name: str, size: list[int], order: str, options: argparse.Namespace) -> tuple[Any, ...]:
    if name.endswith("banded"):
        stack, (n, diagonals) = [], size
        a = random((diagonals + 1, n), options.dtype)
        a[-1] = 3 * diagonals + 1
        a = scipy.linalg.cholesky_banded(a) if name == "cho_solve_banded" else a
    else:
        *stack, n = size
        a = random((*stack, n, n), options.dtype)
        a = np.asarray(a + a.swapaxes(-1, -2).conj() + (5 * n**0.5 + 1) * np.eye(n), options.dtype)
        a = tchol.cholesky(a, upper=True) if name == "cho_solve" else a
    a = in_order(a, order)
    if "solve" not in name:
        return (a,)
    b = random((*stack, n, options.columns) if stack or options.columns > 1 else (n,), options.dtype)
    return (a, False) if name.startswith("cho_solve") else a, in_order(b, order)


def twins_of(name: str, arguments: tuple[Any, ...]) -> Iterator[Call]:
    """For solve and inv, both NumPy's and SciPy's, which is told that the matrix is positive definite."""
    yield functools.partial(getattr(np.linalg if hasattr(np.linalg, name) else scipy.linalg, name), *arguments)
    if name in ("solve", "inv"):
        yield functools.partial(getattr(scipy.linalg, name), *arguments, assume_a="pos")


def check(name: str, ours: Any, theirs: Any) -> None:
    if name == "cho_factor":
        ours, theirs = np.triu(ours[0]), np.triu(theirs[0])
    if not np.abs(ours - theirs).max() <= 1000 * np.finfo(ours.dtype).eps * np.abs(theirs).max():
        sys.exit(f"{name} differs from its twin")


def seconds(call: Call, repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def best_times(calls: list[Call], options: argparse.Namespace) -> list[float]:
    """The calls take turns. Between turns, the idle threads of one get the time to stop spinning."""
    repeats = [math.ceil(0.005 / min(seconds(call, 1), seconds(call, 1))) for call in calls]
    best = [math.inf] * len(calls)
    for _ in range(options.rounds):
        for i, call in enumerate(calls):
            if options.threads > 1:
                time.sleep(0.15)
                call()
            best[i] = min(best[i], seconds(call, repeats[i]))
    return best


def report(name: str, size: str, options: argparse.Namespace) -> None:
    line = f"{name:17}{size:>10}"
    for order in "CF":
        arguments = arguments_for(name, [int(number) for number in size.split("x")], order, options)
        calls: list[Call] = [functools.partial(getattr(tchol, name), *arguments), *twins_of(name, arguments)]
        check(name, calls[0](), calls[1]())
        ours, *theirs = best_times(calls, options)
        line += f"{ours * 1e6:13.1f}{' '.join(f'{each / ours:6.2f}' for each in theirs):>14}"
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("functions", nargs="*", default=list(SIZES), help=f"of {', '.join(SIZES)}")
    parser.add_argument("--sizes", nargs="+", help="N, or COUNTxN for a stack, or NxDIAGONALS for a band")
    parser.add_argument("--dtype", default="float64", choices=["float32", "float64", "complex64", "complex128"])
    parser.add_argument("--columns", type=int, default=1, help="of the right-hand side")
    parser.add_argument("--threads", type=int, default=1, help="for both sides")
    parser.add_argument("--rounds", type=int, default=5, help="the best one counts")
    options = parser.parse_args()
    if unknown := set(options.functions) - set(SIZES):
        parser.error(f"no such function: {', '.join(unknown)}")
    print(f"tchol {tchol.__version__}, NumPy {np.__version__}, SciPy {scipy.__version__}.", end=" ")
    print("A ratio is the twin's time over tchol's; a second one is SciPy's with assume_a='pos'.")
    print(f"{'':17}{'size':>10}{'C order, us':>13}{'ratio':>14}{'Fortran, us':>13}{'ratio':>14}")
    with threadpool_limits(options.threads):
        for name in options.functions:
            for size in options.sizes or SIZES[name]:
                report(name, size, options)


if __name__ == "__main__":
    main()
