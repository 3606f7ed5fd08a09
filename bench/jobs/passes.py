"""What the Python jobs share: their arguments, their clock and their output."""

import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]

SIZE, PASSES = int(sys.argv[1]), int(sys.argv[2])
RANDOM = np.random.default_rng(SIZE)


def positive_definite(n: int) -> Array:
    a = RANDOM.uniform(-0.5, 0.5, (n, n))
    return np.asarray(a + a.T + (2 * n**0.5 + 1) * np.eye(n))


def time_passes(job: Callable[[], Array]) -> None:
    """Prints the mean seconds of a pass, and up to 2000 numbers from all over the last answer."""
    answer = job()
    start = time.perf_counter()
    for _ in range(PASSES):
        answer = job()
    seconds = (time.perf_counter() - start) / PASSES
    print(seconds, *RANDOM.choice(answer.ravel(), min(answer.size, 2000), replace=False))
