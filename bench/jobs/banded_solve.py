"""SciPy's solveh_banded, with 16 diagonals above the main one."""

from passes import RANDOM, SIZE, time_passes
from scipy.linalg import solveh_banded

WIDTH = 16
band, b = RANDOM.uniform(-1, 1, (WIDTH + 1, SIZE)), RANDOM.uniform(-1, 1, SIZE)
band[-1] = 2 * WIDTH + 1
time_passes(lambda: solveh_banded(band, b))
