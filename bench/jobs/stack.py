"""NumPy's cholesky on a stack of small matrices, with a million entries in all."""

import numpy as np
from passes import RANDOM, SIZE, time_passes

x = RANDOM.normal(size=(10**6 // SIZE**2 + 1, SIZE, SIZE))
stack = x @ x.swapaxes(1, 2) + np.eye(SIZE)
time_passes(lambda: np.linalg.cholesky(stack))
