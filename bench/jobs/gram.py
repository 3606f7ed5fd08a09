"""X.T @ X, for X of 2 n by n, and cho_factor: tchol's threads right after those of NumPy's BLAS."""

from passes import RANDOM, SIZE, time_passes
from scipy.linalg import cho_factor

x = RANDOM.uniform(-1, 1, (2 * SIZE, SIZE))
time_passes(lambda: cho_factor(x.T @ x)[0])
