"""SciPy's solve, told that the matrix is positive definite."""

from passes import RANDOM, SIZE, positive_definite, time_passes
from scipy.linalg import solve

a, b = positive_definite(SIZE), RANDOM.uniform(-1, 1, SIZE)
time_passes(lambda: solve(a, b, assume_a="pos"))
