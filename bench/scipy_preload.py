"""Times scipy.linalg.cho_factor with cho_solve, with and without libtchol_lapack preloaded."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path


def measure(sizes: list[int]) -> None:
    """Prints the median seconds for each size. Every solution is checked."""
    import numpy as np
    from scipy.linalg import cho_factor, cho_solve

    for n in sizes:
        random = np.random.default_rng(n)
        a, b = random.uniform(-0.5, 0.5, (n, n)), random.uniform(-1, 1, n)
        a = np.asfortranarray(a + a.T + (2 * n**0.5 + 1) * np.eye(n))
        times: list[float] = []
        solutions = []
        while len(times) < 3 or (sum(times) < 0.2 and len(times) < 2000):
            start = time.perf_counter()
            solutions.append(cho_solve(cho_factor(a, check_finite=False), b, check_finite=False))
            times.append(time.perf_counter() - start)
        if not np.allclose(np.array(solutions) @ a, b, rtol=0, atol=1e-12):
            sys.exit(f"wrong solution at n = {n}")
        print(sorted(times)[len(times) // 2])


def run(sizes: list[int], threads: int, preload: str) -> list[float]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    environment |= {"OMP_NUM_THREADS": str(threads), "LD_PRELOAD": preload}
    command = [sys.executable, __file__, "--measure", *map(str, sizes)]
    return [float(line) for line in subprocess.check_output(command, env=environment, text=True).split()]


def best_of(runs: list[list[float]]) -> list[float]:
    return [min(times) for times in zip(*runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[16, 64, 256, 1000, 4000])
    parser.add_argument("--threads", type=int, default=1, help="SciPy alone also runs with 1, if that is faster")
    parser.add_argument("--library", type=Path, default=Path(__file__).parent.parent / "build/libtchol_lapack.so")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(options.sizes)
        return
    if not options.library.exists():
        sys.exit(f"{options.library} is missing: run make")
    alone, preloaded = [], []
    for _ in range(3):
        alone += [run(options.sizes, threads, "") for threads in {1, options.threads}]
        preloaded.append(run(options.sizes, options.threads, str(options.library.resolve())))
    print(f"{'n':>6} {'SciPy, us':>12} {'with tchol':>12} {'ratio':>6}")
    for n, before, after in zip(options.sizes, best_of(alone), best_of(preloaded)):
        print(f"{n:6} {before * 1e6:12.1f} {after * 1e6:12.1f} {before / after:6.2f}")


if __name__ == "__main__":
    main()
