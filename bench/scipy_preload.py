"""Times scipy.linalg.cho_factor with cho_solve, with and without libtchol_lapack preloaded."""

import argparse
import os
import statistics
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


def measure_loop(sizes: list[int]) -> None:
    """Prints the mean seconds of a pass for each size. The last factor is checked."""
    import numpy as np
    from scipy.linalg import cho_factor

    for n in sizes:
        x = np.random.default_rng(n).uniform(-1, 1, (2 * n, n))
        factor, _ = cho_factor(x.T @ x)  # starts the threads
        passes, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < 0.5 or not passes:
            factor, _ = cho_factor(x.T @ x)
            passes += 1
        upper = np.triu(factor)
        if not np.allclose(upper.T @ upper, x.T @ x, rtol=0, atol=1e-12 * n):
            sys.exit(f"wrong factor at n = {n}")
        print(elapsed / passes)


def environment_with(variables: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")} | variables


def run(arguments: list[str], **variables: str) -> list[float]:
    command = [sys.executable, __file__, "--measure", *arguments]
    output = subprocess.check_output(command, env=environment_with(variables), text=True)
    return [float(line) for line in output.split()]


def require_preload_to_work(library: str) -> None:
    command = [sys.executable, "-c", "import scipy.linalg; scipy.linalg.cho_factor([[2, 1], [1, 2.0]])"]
    environment = environment_with({"LD_PRELOAD": library, "TCHOL_VERBOSE": "1"})
    messages = subprocess.run(command, env=environment, stderr=subprocess.PIPE, text=True, check=False).stderr
    if "tchol: dpotrf" not in messages:
        sys.exit(f"{messages}SciPy does not call {library}")


def best_of(runs: list[list[float]]) -> list[float]:
    return [min(times) for times in zip(*runs)]


def compare_calls(sizes: list[str], threads: int, library: str) -> tuple[list[float], list[float]]:
    alone, preloaded = [], []
    for _ in range(3):
        alone += [run(sizes, OMP_NUM_THREADS=str(count), LD_PRELOAD="") for count in {1, threads}]
        preloaded.append(run(sizes, OMP_NUM_THREADS=str(threads), LD_PRELOAD=library))
    return best_of(alone), best_of(preloaded)


def compare_loops(sizes: list[str], library: str) -> tuple[list[float], list[float]]:
    """No thread count is set, and the median turn counts: stalls are what this looks for."""
    turns = [run(["--loop", *sizes], LD_PRELOAD=preload) for preload in ["", library] * 5]
    alone, preloaded = ([statistics.median(times) for times in zip(*turns[side::2])] for side in (0, 1))
    return alone, preloaded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", help="16 to 4000; with --loop, 500")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--loop", action="store_true", help="time a loop of X.T @ X and cho_factor, for X of 2n by n")
    mode.add_argument("--threads", type=int, default=1, help="SciPy alone also runs with 1, if that is faster")
    parser.add_argument("--library", type=Path, default=Path(__file__).parent.parent / "build/libtchol_lapack.so")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    sizes = options.sizes or ([500] if options.loop else [16, 64, 256, 1000, 4000])
    if options.measure:
        (measure_loop if options.loop else measure)(sizes)
        return
    if not options.library.exists():
        sys.exit(f"{options.library} is missing: run make")
    library, words = str(options.library.resolve()), [str(n) for n in sizes]
    require_preload_to_work(library)
    times = compare_loops(words, library) if options.loop else compare_calls(words, options.threads, library)
    print(f"{'n':>6} {'SciPy, us':>12} {'with tchol':>12} {'ratio':>6}")
    for n, before, after in zip(sizes, *times):
        print(f"{n:6} {before * 1e6:12.1f} {after * 1e6:12.1f} {before / after:6.2f}")


if __name__ == "__main__":
    main()
