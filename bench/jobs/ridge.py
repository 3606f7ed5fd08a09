"""Ridge regression with n features and 4 n samples, for 20 penalties."""

import numpy as np
from passes import RANDOM, SIZE, Array, time_passes
from scipy.linalg import cho_factor, cho_solve

x, y = RANDOM.normal(size=(4 * SIZE, SIZE)), RANDOM.normal(size=4 * SIZE)


def job() -> Array:
    gram, moments, identity = x.T @ x, x.T @ y, np.eye(SIZE)
    return np.array([cho_solve(cho_factor(gram + penalty * identity), moments) for penalty in np.logspace(-2, 3, 20)])


time_passes(job)
